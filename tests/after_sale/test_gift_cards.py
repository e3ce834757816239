"""Gift cards on orders: paying with them, buying them, and refunding to them."""

import pytest

from tests.after_sale.steps import balance, intent, nothing_written, refused
from tests.support.market import ADDRESS, at_once, link_of, units
from tillwright.errors import Refusal


@pytest.fixture
def issue(shop):
    return lambda amount, **fields: shop.gift_cards.create({"amount": amount, "currency": "GBP", **fields})


def left_on(market, card):
    return market.shop.gift_cards.get(card.id).balance


def cart_with(market, lines, *cards, **details):
    cart = market.cart(lines, **details)
    for card in cards:
        cart = market.shop.carts.apply_gift_card(cart.id, card.code.lower(), customer_id=details.get("customer_id"))
    return cart


@pytest.mark.both_databases
def test_cards_pay_first_a_provider_takes_the_rest_and_refunds_go_to_cards_first(market, issue):
    market.product("A", 1000)
    one, two = issue(700), issue(800)
    cart = cart_with(market, {"A": 4}, one, two)
    assert (cart.totals.total, cart.to_pay, [card.amount for card in cart.gift_cards]) == (4000, 2500, [700, 800])
    order = market.pay(market.start(cart))
    market.ship(order)
    assert (left_on(market, one), left_on(market, two), balance(market)) == (0, 0, 2500)
    first = market.take_back(order, A=1)
    assert [(to.card_id, to.amount) for to in first.paid_to] == [(two.id, 800), (one.id, 200)]
    assert market.take_back(order, A=3).state == "succeeded"
    assert (left_on(market, one), left_on(market, two), balance(market)) == (700, 800, 0)


def test_a_card_that_covers_everything_needs_no_provider(market, issue):
    market.product("A", 1000)
    card = issue(5000)
    checkout = market.start(cart_with(market, {"A": 2}, card))
    order = market.shop.orders.get(checkout.order_id)
    assert (checkout.payment_url, order.state, order.payment_method) == (None, "paid", "gift_card")
    assert (left_on(market, card), list(market.sandbox.calls)) == (3000, [])
    market.shop.store.cancel_order(order.id, key=market.key_of(order))
    assert left_on(market, card) == 5000


def test_less_is_taken_where_the_rest_would_be_under_the_providers_minimum(market, issue):
    market.product("A", 1000)
    card = issue(990)
    cart = cart_with(market, {"A": 1}, card)
    market.pay(market.start(cart))
    assert (cart.to_pay, left_on(market, card)) == (30, 20)


@pytest.mark.parametrize("ending", ["abandoned", "expired", "removed"])
def test_a_checkout_holds_its_share_until_it_ends(market, issue, ending):
    market.product("A", 1000)
    card = issue(400)
    cart = cart_with(market, {"A": 1}, card)
    checkout = market.start(cart)
    assert (left_on(market, card), market.shop.carts.get(cart.id).to_pay) == (0, 600)
    assert market.start(cart).id == checkout.id
    if ending == "abandoned":
        market.shop.checkout.abandon(checkout.id)
    elif ending == "expired":
        market.later(hours=1)
    else:
        assert market.shop.carts.remove_gift_card(cart.id, card.id).to_pay == 1000
    assert left_on(market, card) == 400


@pytest.mark.parametrize("how", ["unpaid", "debit_fails"])
def test_an_order_whose_rest_is_never_paid_gives_the_card_back(market, issue, how):
    market.shop.profile.update({"capture": "checkout"})
    market.product("A", 1000)
    card = issue(400)
    checkout = market.start(cart_with(market, {"A": 1}, card), payment_method="manual" if how == "unpaid" else None)
    order = market.pay(checkout, "delayed_fail")
    market.later(days=14)
    assert (market.order(order).state, left_on(market, card), market.alerts()) == ("canceled", 400, [])


@pytest.mark.parametrize("reason", ["unknown", "spent", "disabled", "wrong_currency", "expired"])
def test_a_card_that_cannot_pay_is_refused(market, issue, reason):
    market.product("A", 1000)
    soon = {"expires_at": market.clock.now.replace(year=market.clock.now.year + 1, day=1)}
    card = issue(500, **{"wrong_currency": {"currency": "EUR"}, "expired": soon}.get(reason, {}))
    if reason == "spent":
        market.start(cart_with(market, {"A": 1}, card), payment_method="manual")
    elif reason == "disabled":
        market.shop.gift_cards.disable(card.id)
    market.clock.advance(days=400)
    cart = market.cart({"A": 1})
    with nothing_written(market.shop), refused("gift_card_unavailable") as caught:
        market.shop.carts.apply_gift_card(cart.id, "X" * 16 if reason == "unknown" else card.code)
    assert caught.value.reason == reason


def test_a_card_drained_or_given_a_new_code_since_the_review_does_not_raise_the_charge_unseen(market, issue):
    market.product("A", 1000)
    card = issue(1500)
    seen, stolen = cart_with(market, {"A": 1}, card), cart_with(market, {"A": 1}, card)
    market.start(cart_with(market, {"A": 1}, card))
    with nothing_written(market.shop), refused("cart_changed") as caught:
        market.start(seen, expected_fingerprint=seen.fingerprint)
    assert (caught.value.changed, caught.value.quote.to_pay) == (["tenders"], 500)
    market.shop.gift_cards.replace_code(card.id)
    with nothing_written(market.shop), refused("gift_card_unavailable"):
        market.start(stolen)


@pytest.mark.both_databases
def test_a_hundred_buyers_racing_on_one_card_spend_exactly_its_balance(market, issue):
    market.product("A", 300, stock=1000)
    card = issue(5000)
    carts = [cart_with(market, {"A": 1}, card) for _ in range(100)]
    results = at_once(lambda cart=cart: market.start(cart, payment_method="manual") for cart in carts)
    assert {each.code for each in results if isinstance(each, Refusal)} == {"gift_card_unavailable"}
    shares = sorted(order.money.captured for order in market.orders())
    assert (shares, left_on(market, card)) == ([200] + [300] * 16, 0)


def test_a_payment_that_comes_after_its_card_share_was_spent_elsewhere_is_held(market, issue):
    market.product("A", 1000)
    card = issue(400)
    late = market.start(cart_with(market, {"A": 1}, card))
    market.sandbox.pay(late.payment_url)
    market.sandbox.faults.next("*", "500", times=1000)
    market.later(hours=12)
    market.sandbox.faults.clear()
    market.start(cart_with(market, {"A": 1}, card), payment_method="manual")
    order = market.shop.orders.get(market.shop.checkout.confirm(late.id).order_id)
    assert (order.needs_review, order.money.to_pay, left_on(market, card)) == (True, 400, 0)


def test_a_refund_as_store_credit_is_offered_at_the_customers_next_checkout(market):
    market.product("A", 1000)
    owner = {"customer_id": market.shop.customers.create({"email": "regular@example.com"}).id}
    order = market.buy({"A": 2}, **owner)
    market.ship(order)
    refund = market.refund(order, lines=units(A=1), to="store_credit")
    assert (refund.state, refund.paid_to[0].method, balance(market)) == ("succeeded", "store_credit", 2000)
    assert market.order(order).money.refundable == 1000
    cart = market.cart({"A": 3}, **owner)
    assert (cart.store_credit, cart.to_pay) == (1000, 3000)
    cart = market.shop.carts.update(cart.id, {"use_store_credit": True}, **owner)
    assert market.pay(market.start(cart, **owner)).money.outstanding == 2000
    assert market.cart({"A": 1}, **owner).store_credit == 0
    with refused("invalid_input"):
        market.cart({"A": 1}, use_store_credit=True)


def test_a_guests_store_credit_is_a_new_card(market, sent):
    card_id = market.refund(sent, amount=500, to="store_credit").paid_to[0].card_id
    card = market.shop.gift_cards.get(card_id)
    assert (card.balance, card.email) == (500, "shopper@example.com")


def test_staff_may_choose_the_payment_that_is_refunded(market, issue):
    market.product("A", 1000)
    card = issue(1000)
    order = market.pay(market.start(cart_with(market, {"A": 2}, card)))
    market.ship(order)
    with nothing_written(market.shop), refused("exceeds_refundable"):
        market.refund(order, amount=1001, payment_id=order.payments[1].id)
    market.refund(order, amount=600, payment_id=order.payments[1].id)
    assert (left_on(market, card), balance(market)) == (0, 400)


@pytest.fixture
def bought(market):
    """Two cards of 50.00, captured: one for a friend, and one for the buyer."""
    market.product("CARD", 5000, stock={}, gift_card=True)
    carts = market.shop.carts
    cart = carts.add_line(carts.create().id, "CARD", gift={"email": "Friend@example.com", "message": "Enjoy"})
    carts.add_line(cart.id, "CARD")
    return market.pay(market.start(carts.update(cart.id, {"email": "shopper@example.com", "billing_address": ADDRESS})))


def cards_of(market):
    return sorted(market.shop.gift_cards.list().items, key=lambda card: card.id)


def spend(market, card, amount):
    market.product(f"FOR-{amount}", amount)
    return market.start(cart_with(market, {f"FOR-{amount}": 1}, market.shop.gift_cards.replace_code(card.id)))


def test_bought_cards_are_issued_once_when_their_money_is_captured(market, bought):
    market.later(minutes=6)
    assert (bought.state, balance(market)) == ("fulfilled", 10000)
    assert [(c.balance, c.email) for c in cards_of(market)] == [(5000, "friend@example.com"), (5000, bought.email)]


def test_a_card_bought_by_transfer_waits_for_the_money(market):
    market.product("CARD", 5000, stock={}, gift_card=True)
    order = market.buy({"CARD": 1}, payment_method="manual")
    market.shop.orders.mark_paid(order.id, amount=4999)
    assert cards_of(market) == []
    market.shop.orders.mark_paid(order.id)
    assert [card.balance for card in cards_of(market)] == [5000]


def test_a_card_cannot_buy_a_card(market, issue):
    market.product("CARD", 5000, stock={}, gift_card=True)
    market.product("A", 1000)
    assert cart_with(market, {"CARD": 1, "A": 1}, issue(9000)).to_pay == 5000


def test_refunding_a_card_pays_back_and_voids_only_what_is_unspent(market, bought):
    friends, own = cards_of(market)
    spend(market, friends, 2000)
    assert market.refund(bought, lines=units(CARD=1), gift_cards=[friends.id]).paid_out == 3000
    assert [card.balance for card in cards_of(market)] == [0, 5000]
    with nothing_written(market.shop), refused("exceeds_refundable"):
        market.refund(bought, amount=1)
    spend(market, own, 5000)
    with nothing_written(market.shop), refused("exceeds_refundable"):
        market.refund(bought, lines=units(CARD=1))
    assert balance(market) == 7000


@pytest.mark.parametrize("won", [True, False])
def test_a_chargeback_freezes_the_cards_until_it_is_won(market, bought, won):
    dispute = market.sandbox.dashboard.dispute(intent(bought))
    market.later(minutes=6)
    with refused("gift_card_unavailable"):
        spend(market, cards_of(market)[0], 100)
    market.sandbox.dashboard.close_dispute(dispute["id"], won)
    market.later(minutes=6)
    assert [card.state for card in cards_of(market)] == ["active" if won else "frozen"] * 2


def test_a_refund_at_the_provider_freezes_the_cards_it_paid_for(market, bought):
    market.sandbox.dashboard.refund(intent(bought))
    market.later(minutes=6)
    assert ([card.state for card in cards_of(market)], market.alerts()) == (["frozen"] * 2, ["payment_mismatch"])


def test_goodwill_and_a_cancellation_together_leave_a_bought_card_paid_for(market):
    market.product("CARD", 5000, stock={}, gift_card=True)
    market.product("A", 1000)
    order = market.buy({"CARD": 1, "A": 1})
    market.refund(order, amount=300)
    market.shop.store.cancel_order(order.id, key=market.key_of(order))
    assert (balance(market), [card.state for card in cards_of(market)]) == (5000, ["active"])


def test_canceling_the_goods_cannot_leave_a_card_to_buy_a_card(market, issue):
    market.product("CARD", 5000, stock={}, gift_card=True)
    market.product("A", 5000)
    card = issue(5000)
    order = market.pay(market.start(cart_with(market, {"CARD": 1, "A": 1}, card), payment_method="manual"))
    with nothing_written(market.shop), refused("not_for_gift_cards"):
        market.shop.orders.cancel(order.id, lines=units(A=1))
    market.shop.orders.cancel(order.id)
    assert [each.balance for each in cards_of(market)] == [5000]


def test_a_named_card_must_be_among_those_refunded(market, bought):
    with nothing_written(market.shop), refused("invalid_input"):
        market.refund(bought, lines=units(CARD=1), gift_cards=[card.id for card in cards_of(market)])


def test_a_card_is_not_refunded_while_a_checkout_holds_it(market, bought):
    market.product("A", 9000)
    card = market.shop.gift_cards.replace_code(cards_of(market)[0].id)
    page = market.start(cart_with(market, {"A": 1}, card))
    with nothing_written(market.shop), refused("gift_card_in_use"):
        market.refund(bought, lines=units(CARD=2))
    market.shop.checkout.abandon(page.id)
    assert market.refund(bought, lines=units(CARD=2)).paid_out == 10000


def test_beside_a_provider_that_moves_tens_a_card_pays_in_tens(market, issue):
    market.shop.shipping_methods.update("post", {"prices": {"KWD": 0}})
    market.product("A", {"KWD": 5000})
    card = issue(1005, currency="KWD")
    order = market.pay(market.start(cart_with(market, {"A": 1}, card, currency="KWD")))
    market.ship(order)
    assert (left_on(market, card), market.refund(order, amount=2000).state) == (5, "succeeded")


def test_a_card_can_pay_in_a_shop_with_no_other_way_to(market, issue):
    market.product("A", 1000)
    market.shop.profile.update({"manual_payment": False})
    assert market.start(cart_with(market, {"A": 1}, issue(1000)), payment_method="manual").state == "completed"


def test_a_second_payment_goes_back_the_way_it_came_even_when_reissued(market, issue):
    market.product("A", 2000)
    order = market.pay(market.start(cart_with(market, {"A": 1}, issue(1000)), payment_method="manual"))
    page = market.open_link(order)
    market.shop.orders.mark_paid(order.id)
    market.pay(page, "delayed")
    market.later(minutes=6)
    given_back = market.order(order).operations[-1]
    market.sandbox.dashboard.fail_refund(given_back.reference)
    market.later(minutes=6)
    assert [to.method for to in market.shop.refunds.reissue(given_back.refund_id).paid_to] == ["stripe"]


def test_signing_in_keeps_ones_own_cards_and_not_a_strangers_gift(market, issue):
    shop, account = market.shop, {"email": "shopper@example.com", "password": "a long password"}
    market.product("A", 5000)
    market.product("CARD", 5000, stock={}, gift_card=True)
    owner = {"customer_id": shop.accounts.register(**account).customer.id}
    own = cart_with(market, {"A": 1}, issue(1000), **owner)
    shop.accounts.sign_in(**account, cart_id=cart_with(market, {"A": 1}, issue(2000)).id)
    assert shop.carts.get(own.id, **owner).to_pay == 2000
    strangers = cart_with(market, {"A": 1}, issue(500), email="stranger@example.com")
    shop.carts.add_line(strangers.id, "CARD", gift={"email": "friend@example.com"})
    shop.accounts.sign_in(**account, cart_id=strangers.id)
    merged = shop.carts.get(own.id, **owner)
    assert (len(merged.gift_cards), [line.gifts for line in merged.lines]) == (2, [(), ()])


def test_a_draft_that_staff_change_drops_the_card_put_toward_it_and_is_sold_only_whole(market, issue):
    shop, card = market.shop, issue(5000)
    market.product("A", 1000, stock=1)
    market.product("B", 2000)
    delivery = {"email": "one@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
    draft = shop.drafts.create({"lines": units(A=1), **delivery})
    shop.carts.apply_gift_card(link_of(draft), card.code)
    draft = shop.drafts.update(draft.id, {"lines": units(A=1, B=1), "discount": {"amount": 2000}})
    assert draft.gift_cards == []
    market.buy({"A": 1})
    with refused("out_of_stock"):
        market.start(draft, if_short="ship_available")
