"""Money that has gone back outside the shop, by the provider's dashboard or the shopper's bank, is not paid again."""

from tests.after_sale.steps import REFUND, balance, inspected, intent, nothing_written, refused
from tests.support.market import units


def refund_in_dashboard(market, order, amount=None):
    market.sandbox.dashboard.refund(intent(order), amount)
    market.shop.jobs.reconcile()


def charge_back(market, order, amount=None):
    dispute = market.sandbox.dashboard.dispute(intent(order), amount)["id"]
    market.sandbox.dashboard.close_dispute(dispute, won=False)
    market.shop.jobs.reconcile()
    return dispute


def failed_refund(market, order, amount):
    market.sandbox.faults.next(REFUND, "reject")
    return market.refund(order, amount=amount)


def test_two_failed_refunds_paid_as_one_are_both_settled(market, sent):
    failed = [failed_refund(market, sent, amount) for amount in (1000, 500)]
    refund_in_dashboard(market, sent, 1500)
    for refund in failed:
        with refused("exceeds_refundable"):
            market.shop.refunds.reissue(refund.id)
    assert (balance(market), market.order(sent).money.total, market.alerts()) == (1500, 1500, [])
    market.refund(sent, amount=200)
    assert ({refund.state for refund in market.order(sent).refunds}, balance(market)) == ({"succeeded"}, 1300)


def test_a_failed_refund_paid_in_part_is_reissued_for_the_rest(market, sent):
    refund = failed_refund(market, sent, 1000)
    refund_in_dashboard(market, sent, 400)
    assert (market.order(sent).money.owed_back, market.alerts()) == (600, ["refund_failed"])
    assert (market.shop.refunds.reissue(refund.id).state, balance(market)) == ("succeeded", 2000)


def test_staff_are_warned_of_a_dashboard_refund_while_a_return_is_open(market, sent):
    returned = inspected(market, sent, A=3)
    refund_in_dashboard(market, sent)
    assert market.alerts() == ["payment_mismatch"]
    settled = market.shop.returns.refund(returned.id)
    assert (settled.state, [each.outcome for each in settled.outcomes]) == ("closed", ["not_refunded"])


def test_a_lost_shipment_refunded_in_the_dashboard_is_not_replaced_without_a_decision(market, sent):
    lost = market.shop.shipments.lose(sent.shipments[0].id)
    refund_in_dashboard(market, sent)
    market.shop.shipments.reship(lost.id)
    with refused("needs_review"):
        market.ship(sent)


def test_accepting_an_old_hold_does_not_end_a_new_one(market, paid):
    market.shop.orders.capture(paid.id)
    refund_in_dashboard(market, paid, 200)
    market.shop.orders.resolve_review(paid.id, "accept", reasons_seen=1)
    refund_in_dashboard(market, paid)
    with nothing_written(market.shop), refused("wrong_state"):
        market.shop.orders.resolve_review(paid.id, "accept", reasons_seen=1)


def test_a_charged_back_order_is_held_and_is_owed_back_if_the_shop_wins_on_appeal(market, paid):
    market.shop.orders.capture(paid.id)
    dispute = charge_back(market, paid)
    assert (market.order(paid).needs_review, market.shop.orders.list(to_ship=True).items) == (True, [])
    refund = market.shop.orders.cancel(paid.id)
    assert (refund.credited, refund.paid_out, market.order(paid).money.owed_back) == (3000, 0, 0)
    for status in ("appeal_needs_response", "won"):
        market.sandbox.dashboard.move_dispute(dispute, status)
        market.shop.jobs.reconcile()
    assert (market.order(paid).money.owed_back, market.alerts()) == (3000, ["payment_mismatch"])
    market.refund(paid, amount=3000)
    assert balance(market) == 0


def test_a_chargeback_counts_toward_what_is_credited_later(market, sent):
    charge_back(market, sent, 400)
    refund = market.take_back(sent, A=1)
    assert (refund.credited, refund.paid_out, refund.state) == (1000, 600, "failed")
    assert market.shop.refunds.mark_paid(refund.id).state == "succeeded"
    assert market.order(sent).money.owed_back == 0


def test_a_held_refund_that_a_chargeback_covered_cannot_be_marked_paid_on_top(market, paid):
    market.ship(paid, lines=units(A=2))
    dispute = market.sandbox.dashboard.dispute(intent(paid))["id"]
    market.shop.jobs.reconcile()
    held = market.shop.orders.cancel(paid.id)
    market.sandbox.dashboard.close_dispute(dispute, won=False)
    market.shop.jobs.reconcile()
    with nothing_written(market.shop), refused("exceeds_refundable"):
        market.shop.refunds.mark_paid(held.id)
