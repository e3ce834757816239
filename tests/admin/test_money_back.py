"""Where a refund goes, and gift cards on an order."""

import pytest

from tests.support.market import units


@pytest.fixture(autouse=True)
def goods(market):
    market.product("A", 1000)


def page(order):
    return f"/admin/orders/{order.id}"


def paid_partly_by_card(market, shop):
    card = shop.gift_cards.create({"amount": 1200, "currency": "GBP"})
    cart = shop.carts.apply_gift_card(market.cart({"A": 4}).id, card.code)
    market.ship(order := market.pay(market.start(cart)))
    return order, card


def test_staff_choose_where_a_refund_goes(market, shop, owner):
    order, card = paid_partly_by_card(market, shop)
    by_card, by_provider = order.payments
    assert card.id in owner.open(page(order)).page.links[f"Gift card ending in {card.ending}"]
    owner.follow("Refund").press("Preview", {"lines.A": "2", "to": by_card.id})
    assert "more than can be refunded to that payment" in owner.text
    assert "£10.00 through Stripe" in owner.press("Preview", {"lines.A": "1", "to": by_provider.id}).text
    assert owner.press("Confirm").notice == ("Refunded £10.00: £10.00 through Stripe.", "")

    parts = (f"£12.00 to gift card ending in {card.ending}", "£8.00 through Stripe")
    assert " ".join(parts) in owner.follow("Refund").press("Preview", {"lines.A": "2"}).text
    assert owner.press("Confirm").notice == (f"Refunded £20.00: {', '.join(parts)}.", "")
    assert " · ".join(parts) in owner.text


def test_money_that_staff_took_can_go_back_as_store_credit(market, shop, owner):
    customer = shop.customers.create({"email": "shopper@example.com"})
    shop.orders.mark_paid((order := market.buy({"A": 2}, payment_method="manual", customer_id=customer.id)).id)
    market.ship(order)
    owner.open(f"{page(order)}/refund").press("Preview", {"amount": "3", "to": "store_credit"})
    assert "£3.00 is given to the shopper as store credit" in owner.text
    assert owner.press("Confirm").notice == ("Gave £3.00 as store credit.", "")
    owner.follow("Unannounced parcel").press("Preview", {"found.A.restock": "1", "to": "store_credit"}).press("Confirm")
    assert [card.balance for card in shop.gift_cards.list(customer_id=customer.id).items] == [1300]
    assert "£10.00 to store credit" in owner.text
    assert "store credit" in owner.follow("The shopper's page").text


def test_a_return_is_refunded_to_one_payment(market, shop, owner):
    order, card = paid_partly_by_card(market, shop)
    shop.returns.receive(shop.returns.approve(shop.returns.create(order.id, units(A=1)).id).id)
    owner.open(page(order)).follow("Inspect").press("Save findings").follow("Refund return")
    owner.press("Preview", {"to": order.payments[1].id}).press("Confirm")
    assert (shop.gift_cards.get(card.id).balance, market.sandbox.dashboard.balance("gbp")) == (0, 1800)


@pytest.mark.both_databases
def test_a_sold_card_is_chosen_and_refunded_for_what_is_left(market, shop, owner):
    market.product("GIFT", 2500, stock={}, gift_card=True, requires_shipping=False, track_inventory=False)
    cart = market.cart({"A": 1})
    for name in ("First", "Second"):
        cart = shop.carts.add_line(cart.id, "GIFT", gift={"email": f"{name.lower()}@example.com", "name": name})
    order = market.pay(market.start(cart, payment_method="manual"))
    assert "Second second@example.com Not issued yet £25.00" in owner.open(page(order)).text
    shop.orders.mark_paid(order.id)
    cards = {card.name: card for card in shop.gift_cards.list(order_id=order.id).items}
    shop.gift_cards.adjust(cards["Second"].id, amount=-1000, reason="Spent in the shop")
    stale = owner.open(page(order)).follow("Refund").second_tab()
    assert "for Second: £15.00 left of £25.00" in owner.text
    owner.press("Preview", {"gift_cards": [cards["Second"].id]})
    assert "pay £15.00 back" in owner.text and "Only what is left on a gift card is paid back" in owner.text
    assert "Second second@example.com Refunded £0.00" in owner.press("Confirm").text
    assert "left to refund" in stale.press("Preview", {"gift_cards": [cards["Second"].id]}).notice[0]
    assert shop.gift_cards.get(cards["First"].id).balance == 2500


def test_a_refund_at_the_provider_for_failed_ones_is_no_overpayment(market, sandbox, owner):
    market.ship(order := market.buy({"A": 1}, card="4000000000005126"))
    for amount in (300, 400):
        market.refund(order, amount=amount)
    sandbox.tick()
    market.later(hours=1)
    sandbox.dashboard.refund(order.payments[0].reference, 700)
    sandbox.deliver_webhooks()
    assert "Earlier refunds, paid at the payment provider" in owner.open(page(order)).text
    assert "for earlier refunds that were still owed" in owner.text and "verpayment" not in owner.text
