"""Part payments, overpayments, and money moved in the provider's dashboard."""

from tests.after_sale.steps import REFUND, balance, intent, nothing_written, operations, refused
from tests.support.market import key, units


def credit_notes(market, order):
    market.later(seconds=1)
    return [each.total for each in market.shop.invoices.for_order(order.id) if each.kind == "credit_note"]


def hear(market):
    market.shop.jobs.reconcile()


def on_invoice(market):
    market.product("A", 2400)
    market.product("B", 2795)
    return market.buy({"A": 1, "B": 1}, payment_method="manual")


def test_a_dashboard_refund_of_unsent_goods_holds_the_order_for_staff(market):
    market.shop.profile.update({"capture": "checkout"})
    market.product("A", 1000, stock=10)
    order = market.buy({"A": 3})
    market.sandbox.dashboard.refund(intent(order))
    hear(market)
    assert (market.order(order).needs_review, market.alerts()) == (True, ["needs_review"])
    assert market.shop.orders.list(to_ship=True).items == []
    with refused("needs_review"):
        market.ship(order)
    assert market.shop.orders.resolve_review(order.id, "cancel").state == "canceled"
    assert (market.stock("A"), balance(market), credit_notes(market, order)) == ((10, 0, 0), 0, [3000])


def test_staff_can_send_an_order_that_was_partly_refunded_in_the_dashboard(market, paid):
    market.shop.orders.capture(paid.id)
    for _ in range(2):  # each such refund asks again
        market.sandbox.dashboard.refund(intent(paid), 200)
        hear(market)
        assert market.order(paid).needs_review
        market.shop.orders.resolve_review(paid.id, "accept")
    assert (market.ship(paid).state, balance(market)) == ("dispatched", 2600)


def test_a_dashboard_refund_after_dispatch_needs_no_review(market, sent):
    market.sandbox.dashboard.refund(intent(sent), 500)
    hear(market)
    assert (market.order(sent).needs_review, credit_notes(market, sent)) == (False, [500])


def test_capturing_too_little_in_the_dashboard_leaves_the_rest_outstanding(market, paid):
    market.sandbox.dashboard.capture(intent(paid), 100)
    hear(market)
    order = market.order(paid)
    assert (order.state, order.money.outstanding, market.alerts()) == ("pending_payment", 2900, ["payment_mismatch"])
    shipment = market.shop.shipments.create(paid.id)
    with refused("payment_required"):
        market.shop.shipments.dispatch(shipment.id)
    assert market.shop.orders.mark_paid(paid.id).money.captured == 3000
    assert market.shop.shipments.dispatch(shipment.id).state == "dispatched"

    market.refund(paid, amount=2950)  # the newest payment first, and then the card
    assert operations(market, paid)[2:] == [("refund", 2900, "succeeded"), ("refund", 50, "succeeded")]
    assert balance(market) == 50


def test_staff_can_send_goods_before_the_rest_of_a_part_payment(market, paid):
    market.sandbox.dashboard.capture(intent(paid), 100)
    hear(market)
    market.shop.shipments.dispatch(market.shop.shipments.create(paid.id).id, allow_unpaid=True)
    market.later(days=15)
    assert ("payment_overdue" in market.alerts(), market.order(paid).money.outstanding) == (True, 2900)


def test_giving_back_an_excess_capture_makes_no_second_credit_note(market):
    market.product("A", 1800)
    market.product("B", 2300)
    by_dashboard, by_shop = (market.buy({"A": 1, "B": 1}) for _ in range(2))
    for order in (by_dashboard, by_shop):
        market.shop.orders.cancel(order.id, lines=units(A=1))
        market.sandbox.dashboard.capture(intent(order))
    hear(market)
    assert [order.money.owed_back for order in market.shop.orders.list(owed_back=True).items] == [1800, 1800]
    market.sandbox.dashboard.refund(intent(by_dashboard), 1800)
    hear(market)
    refund = market.refund(by_shop, amount=1800)
    assert (refund.kind, refund.credited, refund.paid_out) == ("overpayment", 0, 1800)
    for order in (by_dashboard, by_shop):
        now = market.order(order)
        assert (now.money.total, now.money.owed_back, now.needs_review) == (2300, 0, False)
        assert credit_notes(market, order) == [1800]
    assert balance(market) == 4600


def test_a_capture_under_the_minimum_takes_all_and_refunds_the_rest(market):
    market.product("A", 1800)
    market.product("PIN", 20)
    order = market.buy({"A": 1, "PIN": 1})
    market.shop.orders.cancel(order.id, lines=units(A=1))
    assert market.ship(order).state == "dispatched"
    assert operations(market, order) == [("capture", 1820, "succeeded"), ("refund", 1800, "succeeded")]
    assert (balance(market), credit_notes(market, order), market.alerts()) == (20, [1800], [])


def test_marking_paid_records_what_arrived_although_the_order_has_become_cheaper(market):
    order = on_invoice(market)
    market.shop.orders.cancel(order.id, lines=units(A=1))
    money = market.shop.orders.mark_paid(order.id, amount=5195, note="Transfer 7").money
    assert (money.captured, money.outstanding, money.owed_back) == (5195, 0, 2400)
    assert [operation.note for operation in market.order(order).operations] == ["Transfer 7"]
    refund = market.refund(order, amount=2500)
    assert (refund.paid_out, refund.goodwill, credit_notes(market, order)) == (2500, 100, [2400, 100])


def test_an_order_is_paid_once_its_parts_add_up(market):
    order, once = on_invoice(market), key()
    for _ in range(2):
        part = market.shop.orders.mark_paid(order.id, amount=2000, idempotency_key=once)
    assert (part.state, part.money.outstanding) == ("pending_payment", 3195)
    with nothing_written(market.shop), refused("idempotency_key_reused"):
        market.shop.orders.mark_paid(order.id, amount=3195, idempotency_key=once)
    with nothing_written(market.shop), refused("invalid_input"):
        market.shop.orders.mark_paid(order.id, amount=0)
    market.later(days=15)
    assert (market.order(order).state, market.alerts()) == ("pending_payment", ["payment_overdue"])
    assert (market.shop.orders.mark_paid(order.id).state, market.alerts()) == ("paid", [])


def test_canceling_a_part_paid_order_gives_back_only_the_part(market):
    order = on_invoice(market)
    market.shop.orders.mark_paid(order.id, amount=2000)
    refund = market.shop.orders.cancel(order.id)
    money = market.order(order).money
    assert (refund.credited, refund.paid_out, money.outstanding, money.owed_back) == (5195, 2000, 0, 0)


def test_money_that_arrives_after_an_unpaid_order_was_canceled_is_owed_back(market):
    order = on_invoice(market)
    market.later(days=15)
    late = market.shop.orders.mark_paid(order.id, amount=5195)
    assert (late.state, late.money.owed_back) == ("canceled", 5195)
    assert (market.refund(order, amount=5195).credited, market.order(order).money.owed_back) == (0, 0)


def test_a_failed_refund_stays_listed_after_its_alert_is_dismissed(market, sent):
    refund = market.refund(sent, amount=1000)
    market.sandbox.dashboard.fail_refund(market.order(sent).operations[-1].reference)
    hear(market)
    market.shop.alerts.dismiss(market.shop.alerts.list().items[0].id)
    assert [order.money.owed_back for order in market.shop.orders.list(owed_back=True).items] == [1000]
    market.shop.refunds.reissue(refund.id)
    assert (market.shop.orders.list(owed_back=True).items, balance(market)) == ([], 2000)


def test_a_refund_in_flight_is_not_listed_as_owed(market, sent):
    market.sandbox.faults.next(REFUND, "500")
    assert market.refund(sent, amount=1000).state == "pending"
    assert market.shop.orders.list(owed_back=True).items == []


def test_what_had_to_be_captured_in_excess_goes_back_the_way_it_came(market, paid):
    market.shop.orders.mark_paid(paid.id, amount=2990)
    market.ship(paid)
    assert (balance(market), market.order(paid).money.owed_back) == (10, 0)


def test_goodwill_on_a_part_paid_order_lowers_what_is_outstanding_first(market):
    order = on_invoice(market)
    market.shop.orders.mark_paid(order.id, amount=5000)
    assert [market.refund(order, amount=150).paid_out for _ in range(2)] == [0, 105]
    assert (market.order(order).state, market.order(order).money.refunded) == ("paid", 105)


def test_part_payments_are_authorized_once(market):
    order = on_invoice(market)
    market.shop.orders.mark_paid(order.id, amount=2000)
    assert market.shop.orders.mark_paid(order.id).money.authorized == 5195


def test_a_debit_that_fails_after_a_part_payment_is_left_to_staff(market):
    market.product("A", 1000)
    order = market.buy({"A": 3}, card="delayed_fail")
    market.shop.orders.mark_paid(order.id, amount=500)
    market.later(minutes=10)
    market.later(days=5)
    assert (market.order(order).money.outstanding, market.alerts()) == (2500, ["authorization_lost"])
