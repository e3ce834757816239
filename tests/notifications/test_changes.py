"""Emails about edits, exchanges, payment links, gift cards, and what shoppers change themselves."""

import pytest

from tests.notifications.test_letters import goods, new_mail, subjects  # noqa: F401
from tests.support.market import ADDRESS, units

pytestmark = pytest.mark.usefixtures("jug")


@pytest.fixture
def jug(market):
    market.product("JUG", 2500, title="Jug")


@pytest.fixture
def read(new_mail):  # noqa: F811
    return new_mail


@pytest.fixture
def order(market, read, jug):
    """Three mugs at 10.00, authorized."""
    order = market.buy({"MUG": 3})
    read()
    return order


def buy_with_card(market, balance, lines, **options):
    card = market.shop.gift_cards.create({"amount": balance, "currency": "GBP"})
    cart = market.shop.carts.apply_gift_card(market.cart(lines).id, card.code)
    return market.pay(market.start(cart, **options)), card.code[-4:]


@pytest.mark.both_databases
def test_a_dearer_edit_asks_for_the_difference_and_thanks_for_it(market, shop, order, read):
    made = market.edit(order, add=units(JUG=1), remove=units(MUG=1), reason="For staff")
    (changed,) = read()
    assert changed.subject == "Order #1001 was changed"
    for part in ("1 x Mug <i>", "1 x Jug: £25.00", "Taken off: -£10.00", "Total: £45.00", "Please pay £15.00 by "):
        assert part in changed.text
    assert f"Pay £15.00 online: {made.payment_url}" in changed.text
    assert "Mug &lt;i&gt;" in changed.html
    assert "For staff" not in changed.text

    market.pay(market.open_link(order))
    (thanks,) = read()
    assert thanks.subject == "We have your payment (order #1001)"
    assert "£15.00 is reserved" in thanks.text
    assert "nothing left to pay" in thanks.text


def test_a_cheaper_edit_has_one_email_before_capture_and_after(market, shop, order, read):
    market.edit(order, remove=units(MUG=1))
    (lowered,) = read()
    assert "Total: £20.00" in lowered.text
    assert "costs £10.00 less" in lowered.text
    market.edit(order, add=units(MUG=1))
    assert "covers the difference" in read()[0].text
    shop.orders.capture(order.id)
    market.edit(order, remove=units(MUG=2))
    (refunded,) = read()
    assert "We are refunding £20.00.\n\nIt goes back the way you paid" in refunded.text


def test_late_emails_give_each_edits_own_total_and_ask_for_nothing_paid(market, shop, order, read):
    market.edit(order, add=units(JUG=1))
    market.edit(order, add=units(JUG=2))
    shop.orders.mark_paid(order.id)
    texts = [message.text for message in read()]
    assert sorted(text.partition("Total: ")[2].split()[0] for text in texts) == ["£105.00", "£55.00"]
    assert not any("Please pay" in text for text in texts)


def test_an_edits_refund_that_fails_is_told(market, shop, read):
    order = market.buy({"MUG": 3}, card="4000000000005126")
    shop.orders.capture(order.id)
    read()
    made = market.edit(order, remove=units(MUG=1))
    assert subjects(read()) == ["Order #1001 was changed"]
    market.later(days=1)
    assert subjects(read()) == ["Your refund of £10.00 did not go through (order #1001)"]
    shop.refunds.mark_paid(made.refund_id)
    assert subjects(read()) == ["Refund of £10.00 for order #1001"]


def test_an_addition_that_lapses(market, shop, order, read):
    market.edit(order, add=units(JUG=1))
    assert "we take the added items off" in read()[0].text
    market.later(days=shop.profile.get().payment_link_days, minutes=1)
    (lapsed,) = read()
    assert lapsed.subject == "The addition to order #1001 was canceled"
    assert "The rest of your order stands" in lapsed.text
    assert "Please pay" not in lapsed.text


def test_a_link_that_was_not_needed_is_not_thanked_for(market, shop, order, read):
    market.edit(order, add=units(JUG=1))
    checkout = market.open_link(order)
    market.sandbox.pay(checkout.payment_url, "4242424242424242")
    shop.orders.cancel(order.id)
    shop.checkout.confirm(checkout.id)
    assert "Your payment was not taken (order #1001)" in subjects(read())


def test_a_debit_by_link_that_fails_asks_again(market, shop, order, read):
    market.edit(order, add=units(JUG=1))
    read()
    market.pay(market.open_link(order), "delayed_fail")
    assert subjects(read()) == ["Your payment is being processed (order #1001)"]
    market.later(days=5)
    (failed,) = (message for message in read() if "payment" in message.subject)
    assert failed.subject == "Your payment did not go through (order #1001)"
    assert "Pay £25.00 online" in failed.text


def test_an_exchange_for_other_goods_has_one_email(market, shop, order, read):
    market.ship(order)
    returned = shop.returns.create(order.id, units(MUG=3))
    for step in (shop.returns.approve, shop.returns.receive):
        step(returned.id)
    shop.returns.inspect(returned.id, [{"sku": "MUG", "quantity": 3, "outcome": "restock"}])
    read()
    shop.returns.exchange(returned.id, add=units(JUG=1))
    (told,) = read()
    assert told.subject == "Your exchange is arranged (order #1001)"
    for part in ("3 x Mug <i>: Exchanged for other items", "1 x Jug: £25.00", "We are refunding £5.00"):
        assert part in told.text


def test_pickup_and_dispatch_follow_the_delivery_as_it_is_now(market, shop, order, read):
    shop.locations.update("main", {"name": "The counter", "pickup": True})
    shop.shipping_methods.create({"code": "collect", "name": "Collect", "prices": {"GBP": 0}, "pickup": True})
    market.edit(order, shipping_method="collect")
    (changed,) = read()
    assert "Pickup at The counter" in changed.text
    assert "The total stays at £30.00" in changed.text
    shop.shipments.mark_ready(shop.shipments.create(order.id).id)
    assert "Pickup at The counter" in read()[0].text
    market.edit(order, shipping_method="post", shipping_address=ADDRESS | {"line1": "2 New Road"})
    assert "2 New Road" in read()[0].text
    market.ship(order)
    assert "The counter" not in read()[0].text


def test_a_shoppers_own_changes_are_told_to_both_sides(market, shop, order, read):
    other = market.buy({"MUG": 1})
    read()
    shop.profile.update({"email": "shop@example.com"})
    shop.store.correct_address(order.id, ADDRESS | {"line1": "2 New Road"}, key=market.key_of(order))
    moved = {message.to: message for message in read()}
    assert "2 New Road" in moved["shopper@example.com"].text
    assert moved["shop@example.com"].subject == "The shopper changed the address of order #1001"
    assert "New Road" not in moved["shop@example.com"].text  # erasure could not reach that copy
    shop.store.cancel_order(order.id, key=market.key_of(order))
    assert sorted(subjects(read())) == ["Order #1001 was canceled", "The shopper canceled order #1001"]

    shop.orders.correct_address(other.id, ADDRESS | {"line1": "3 New Road"})
    shop.orders.cancel(other.id)
    assert subjects(read()) == ["Order #1002 was canceled"]


def test_refunds_say_where_the_money_went(market, shop, read):
    order, ending = buy_with_card(market, 500, {"MUG": 3})
    assert f"ending in {ending}: £5.00\n  Your payment at checkout: £25.00\n  Left to pay: £0.00" in read()[0].text
    market.ship(order)
    read()
    market.refund(order, lines=units(MUG=1))
    (split,) = read()
    assert f"£5.00 is back on your gift card ending in {ending}.\n\n£5.00 goes back the way you paid" in split.text
    market.refund(order, lines=units(MUG=1), to="store_credit")
    (credit,) = (message for message in read() if message.subject.startswith("Refund"))
    assert "It is store credit, on a new gift card" in credit.text
    assert "the way you paid" not in credit.text


def test_a_confirmation_asks_only_for_what_cards_left(market, shop, read):
    shop.profile.update({"manual_payment_instructions": "Account 0000"})
    order, _ = buy_with_card(market, 500, {"MUG": 3}, payment_method="manual")
    (unpaid,) = read()
    for part in ("Please pay £25.00 within", "Account 0000", f"Pay £25.00 online: {order.payment_url}"):
        assert part in unpaid.text
    buy_with_card(market, 5000, {"MUG": 3})
    assert "Please pay" not in read()[0].text


def test_an_unpaid_draft_names_only_the_ways_to_pay_that_are_offered(shop, read):
    shop.profile.update({"manual_payment": False, "manual_payment_instructions": "Old account"})
    delivery = {"shipping_address": ADDRESS, "shipping_method": "post"}
    draft = shop.drafts.create({"email": "shopper@example.com", "lines": units(JUG=1), **delivery})
    shop.drafts.place(draft.id, expected_total=2500)
    (confirmation,) = read()
    assert "Pay £25.00 online" in confirmation.text
    assert "Old account" not in confirmation.text


def test_a_confirmation_says_whom_cards_go_to(market, shop, read):
    market.product("CARD", 5000, gift_card=True)
    cart = market.cart({"CARD": 1})
    cart = shop.carts.add_line(cart.id, "CARD", 1, gift={"email": "friend@example.com", "name": "A <b>friend"})
    market.pay(market.start(cart, payment_method="manual"))
    (confirmation,) = read()
    assert "£50.00 to A <b>friend (friend@example.com)" in confirmation.text
    assert "£50.00 to you" in confirmation.text
    assert "<b>friend" not in confirmation.html
