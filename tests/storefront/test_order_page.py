"""What the order's page, the history and the emails say once an order is placed."""

from datetime import timedelta

import pytest

from tests.after_sale.steps import inspected, intent, outcomes, paid_too_late, received
from tests.support.market import ADDRESS, units

SLOW_REFUNDS = "4000000000007726"


@pytest.fixture(autouse=True)
def mugs(shop):
    variants = [
        {"sku": sku, "options": {"Color": color}, "prices": {"GBP": 1000}, "stock": {"main": 20}}
        for sku, color in (("M1", "Sage"), ("M2", "Ink"), ("M3", "Rust"))
    ]
    shop.products.create({"title": "Mug", "variants": variants})


@pytest.fixture
def page_of(visitor):
    def read(order):
        assert visitor.open(f"/orders/{order.id}").status_code == 200
        return visitor.text

    return read


@pytest.fixture
def mail(shop):
    """The subject and text of each email since the last call, oldest first."""
    seen = set()

    def read():
        shop.jobs.run_due()
        fresh = [message for message in shop.mail.list(limit=250).items if message.id not in seen]
        seen.update(message.id for message in fresh)
        return [f"{message.subject}\n{message.text}" for message in reversed(fresh)]

    return read


@pytest.fixture
def sent(market):
    def buy(quantity=2, **how):
        order = market.buy({"M1": quantity}, **how)
        market.ship(order)
        return order

    return buy


def dispute(market, order):
    opened = market.sandbox.dashboard.dispute(intent(order))
    market.shop.jobs.reconcile()
    return opened["id"]


def test_a_return_closed_with_nothing_paid_says_so(market, shop, visitor, sent, page_of, mail):
    order = sent()
    returned = inspected(market, order, "damaged", M1=1)
    mail()
    shop.returns.refund(returned.id, lines=[])
    assert "1 × Mug (Sage): Not refunded" in page_of(order)
    assert visitor.badges[-1] == "Closed" and "Refunded" not in visitor.text
    (closed,) = mail()
    assert "1 x Mug (Sage): Not refunded" in closed and "No money is paid back" in closed


def test_a_return_paid_in_part_shows_each_units_outcome(market, shop, visitor, sent, page_of, mail):
    order = sent(3)
    returned = received(market, order, M1=3)
    shop.returns.inspect(returned.id, outcomes("restock", M1=2) + outcomes("missing", M1=1))
    mail()
    shop.returns.refund(returned.id, lines=units(M1=1))
    text = page_of(order)
    (closed,) = (message for message in mail() if message.startswith("Your return is closed"))
    for words in ("Refunded", "Not refunded", "Not in the parcel"):
        assert f"1 × Mug (Sage): {words}" in text and f"1 x Mug (Sage): {words}" in closed
    assert visitor.badges[-1] == "Partly refunded"


def test_a_unit_paid_back_before_its_return_is_not_refunded_twice_in_words(market, shop, visitor, sent, page_of):
    order = sent(1)
    returned = inspected(market, order, M1=1)
    market.refund(order, lines=units(M1=1))
    shop.returns.refund(returned.id)
    assert "1 × Mug (Sage): Already paid back" in page_of(order)
    assert visitor.badges[-1] == "Closed"


def test_a_return_on_an_unpaid_order_is_credited_and_not_refunded(market, shop, visitor, page_of, mail):
    order = market.buy({"M1": 2}, payment_method="manual")
    shop.shipments.dispatch(shop.shipments.create(order.id).id, allow_unpaid=True)
    market.take_back(order, M1=1)
    assert "Mug (Sage): Taken off what you are charged" in page_of(order)
    assert visitor.badges[-1] == "Credited"
    assert "Taken off what you are charged" in mail()[-1]


def test_a_refund_that_fails_is_told_and_so_is_its_payment_another_way(market, shop, visitor, sent, page_of, mail):
    order = sent()
    refund = market.take_back(order, M1=1)
    page_of(order)
    assert visitor.badges[-1] == "Refunded"
    mail()
    market.sandbox.dashboard.fail_refund(market.order(order).operations[-1].reference)
    shop.jobs.reconcile()
    assert "Mug (Sage): The refund did not go through" in page_of(order) and "£10.00 owed to you" in visitor.text
    assert visitor.badges[-1] == "Refund failed" and "Refunded" not in visitor.text
    (failed,) = mail()
    assert failed.startswith("Your refund of £10.00 did not go through") and "We still owe you £10.00" in failed
    assert "expired" not in failed + visitor.text

    shop.refunds.mark_paid(refund.id)
    (paid,) = mail()
    assert "We paid it another way" in paid
    assert "owed to you" not in page_of(order) and visitor.badges[-1] == "Refunded"


def test_a_late_email_does_not_say_that_a_failed_refund_was_paid(market, shop, sent, mail):
    order = sent()
    mail()
    market.refund(order, amount=300)
    market.sandbox.dashboard.fail_refund(market.order(order).operations[-1].reference)
    shop.jobs.reconcile()
    (only,) = mail()
    assert "did not go through" in only


def test_a_pending_refund_is_on_its_way_and_not_yet_refunded(market, visitor, sent, page_of):
    order = sent(card=SLOW_REFUNDS)
    market.take_back(order, M1=1)
    assert "Refunded" not in page_of(order) and visitor.badges[-1] == "Refund on its way"


@pytest.mark.parametrize("shop_wins", [True, False])
def test_a_refund_held_by_a_dispute_is_never_on_its_way(market, shop, visitor, page_of, mail, shop_wins):
    order = market.buy({"M1": 3})
    market.ship(order, lines=units(M1=2))
    opened, returned = dispute(market, order), inspected(market, order, M1=1)
    mail()
    shop.orders.cancel(order.id)
    (canceled,) = mail()
    assert "£10.00 is on hold" in canceled and "We are refunding" not in canceled
    shop.returns.refund(returned.id)
    (held,) = mail()
    assert held.startswith("Your refund of £10.00 is on hold")
    assert page_of(order).count("The refund is on hold") == 3 and "refund is on its way" not in visitor.text
    assert visitor.badges[-1] == "Refund on hold"

    market.sandbox.dashboard.close_dispute(opened, shop_wins)
    shop.jobs.reconcile()
    assert "on hold" not in page_of(order)
    if shop_wins:
        assert [message.split("\n")[0] for message in mail()] == ["Refund of £10.00 for order #1001"] * 2
    else:
        (overtaken,) = mail()
        assert "Your bank has returned £30.00" in overtaken and "still owe" not in overtaken
        assert "Refunded" not in visitor.text


def test_an_overpayment_given_back_reads_as_that(market, shop, page_of, mail):
    order = market.buy({"M1": 1}, payment_method="manual")
    shop.orders.mark_paid(order.id, amount=1500)
    assert "£5.00 owed to you" in page_of(order)
    market.refund(order, amount=500)
    assert "Refunded For £5.00 that you overpaid" in page_of(order)
    assert "You had paid £5.00 more than the order costs" in mail()[-1]


def test_an_exchange_is_named_as_what_was_really_sent(market, shop, visitor, sent, page_of, mail):
    def exchange(old, new):
        returned = inspected(market, order, **{old: 1})
        mail()
        shop.returns.exchange(returned.id, lines=[{"sku": old, "quantity": 1, "for_sku": new}])
        market.ship(order)
        return mail()

    order = sent(1)
    arranged, dispatched = exchange("M1", "M2")
    assert "1 x Mug (Sage): Exchanged for Ink" in arranged and "1 x Mug (Ink)" in dispatched
    assert "1 exchanged for Ink" in page_of(order)
    visitor.open(f"/orders/{order.id}/return")
    assert "Mug Ink Up to 1" in visitor.text and "Sage" not in visitor.text

    exchange("M2", "M3")
    assert "1 × Mug (Ink) Sent on" in page_of(order) and "1 × Mug (Ink): Exchanged for Rust" in visitor.text
    assert not any(sku in visitor.text for sku in ("M1", "M2", "M3"))
    market.take_back(order, M3=1)
    assert "1 x Mug (Rust)" in mail()[-1]


def test_an_order_is_delivered_once_every_parcel_is_and_on_the_recorded_day(market, shop, visitor, page_of, clock):
    order = market.buy({"M1": 2})
    first, second = (market.ship(order, lines=units(M1=1)) for _ in range(2))
    arrived = clock.now + timedelta(days=2)
    clock.advance(days=9)
    shop.shipments.deliver(first.id, delivered_at=arrived)
    assert f"arrived on {arrived.day} {arrived:%b}" in page_of(order)
    assert visitor.badges[0] == "Sent"
    shop.shipments.deliver(second.id)
    page_of(order)
    assert visitor.badges[0] == "Delivered"


def test_a_pickup_order_is_ready_and_then_collected(market, shop, visitor, page_of):
    shop.locations.update("main", {"pickup": True, "address": ADDRESS})
    shop.shipping_methods.create({"code": "collect", "name": "Collect", "prices": {"GBP": 0}, "pickup": True})
    order = market.buy({"M1": 1}, shipping_method="collect", pickup_point="main")
    ready = shop.orders.mark_ready(order.id)
    page_of(order)
    assert visitor.badges[0] == "Ready to collect"
    shop.shipments.collect(ready.id)
    assert "Collected on" in page_of(order) and "Sent on" not in visitor.text and visitor.badges[0] == "Collected"


def test_an_order_under_review_is_not_being_got_ready(market, page_of):
    text = page_of(paid_too_late(market))
    assert "We are checking this order" in text and "getting it ready" not in text


def test_the_history_shows_delivery_returns_and_refunds(market, shop, visitor):
    visitor.register()
    order = market.buy({"M1": 3}, customer_id=shop.customers.list().items[0].id)
    shop.shipments.deliver(market.ship(order).id)
    market.take_back(order, M1=1)
    shop.returns.create(order.id, units(M1=1))
    visitor.open("/account")
    assert visitor.badges == ["Delivered"]
    assert all(words in visitor.text for words in (": Refunded", ": Requested", "£10.00 refunded"))


@pytest.mark.parametrize("kept_by", ["shop", "location", "nobody"])
def test_an_approved_return_says_where_to_send_it(shop, sent, page_of, mail, kept_by):
    address = {"address": ADDRESS | {"line1": "7 Returns Row"}}
    if kept_by == "shop":
        shop.profile.update(address)
    elif kept_by == "location":
        shop.locations.update("main", address)
    order = sent()
    returned = shop.store.request_return(order.id, units(M1=1))
    assert "send it" not in page_of(order)
    shop.returns.approve(returned.id)
    text, approved = page_of(order), mail()[-1]
    if kept_by == "nobody":
        assert "ask us for the address" in text and "ask us for the address" in approved
    else:
        assert "send it to: Test Shopper 7 Returns Row" in text
        assert "Send them to:\n  Test Shopper\n  7 Returns Row" in approved


def test_money_is_called_reserved_only_while_it_is(market, shop, page_of):
    held, charged, lapsed, slow = (market.buy({"M1": 1}, card) for card in ["4242424242424242"] * 3 + ["slow_card"])
    shop.orders.capture(charged.id)
    market.sandbox.dashboard.lapse(intent(lapsed))
    shop.jobs.reconcile()
    assert ["reserved" in page_of(order) for order in (held, charged, lapsed, slow)] == [True, False, False, False]
    assert "£10.00 is still to be paid" in page_of(lapsed) and "processing" not in page_of(lapsed)
    assert "Your payment is processing" in page_of(slow)
