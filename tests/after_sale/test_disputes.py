import pytest

from tests.after_sale.steps import balance, history, intent, nothing_written, refused
from tests.support.market import units


@pytest.fixture
def order(market, paid):
    """Two of its three units are sent."""
    market.ship(paid, lines=units(A=2))
    return paid


def open_dispute(market, order, amount=None):
    dispute = market.sandbox.dashboard.dispute(intent(order), amount)
    market.shop.jobs.reconcile()
    return dispute["id"]


def close(market, dispute, won):
    market.sandbox.dashboard.close_dispute(dispute, won)
    market.shop.jobs.reconcile()


def test_a_dispute_is_flagged_and_stops_refunds_until_it_is_won(market, order):
    dispute = open_dispute(market, order)
    money = market.order(order).money
    assert (money.disputed, money.refundable, market.alerts()) == (3000, 0, ["dispute"])
    for asked in ({"amount": 100}, {"shipping": True}):
        with nothing_written(market.shop), refused("exceeds_refundable") as refusal:
            market.refund(order, **asked)
        assert "disputed" in refusal.value.message
    close(market, dispute, won=True)
    money = market.order(order).money
    assert (money.disputed, money.refundable, market.alerts()) == (0, 3000, [])


def test_what_is_canceled_or_returned_during_a_dispute_is_paid_when_it_is_won(market, order):
    dispute = open_dispute(market, order)
    assert market.shop.orders.preview_cancellation(order.id).amount == 1000
    owed = [market.shop.orders.cancel(order.id), market.take_back(order, A=1)]
    assert [(refund.amount, refund.state, refund.held) for refund in owed] == [(1000, "pending", True)] * 2
    assert "refund held by a dispute" in market.shop.orders.explain(order.id)
    with nothing_written(market.shop):
        market.shop.refunds.reissue(owed[0].id)

    close(market, dispute, won=True)
    assert [(refund.state, refund.held) for refund in market.order(order).refunds] == [("succeeded", False)] * 2
    assert (balance(market), market.order(order).money.refundable, market.alerts()) == (1000, 1000, [])


def test_a_lost_dispute_is_never_refunded_on_top(market, order):
    dispute = open_dispute(market, order)
    held = market.shop.orders.cancel(order.id)
    close(market, dispute, won=False)
    assert market.shop.refunds.get(held.id).state == "failed"
    with refused("exceeds_refundable"):
        market.shop.refunds.reissue(held.id)
    assert market.take_back(order, A=1).paid_out == 0
    assert (market.sandbox.dashboard.objects("refund"), balance(market)) == ([], 0)
    (alert,) = market.shop.alerts.for_order(order.id)
    assert "lost" in alert.message
    assert "£10.00" in alert.message
    assert history(market, order).count("dispute.lost") == 1


def test_what_a_lost_partial_dispute_does_not_cover_is_put_before_staff(market, order):
    close(market, open_dispute(market, order, 500), won=False)
    refund = market.take_back(order, A=2)
    assert (refund.amount, refund.state, market.alerts()) == (
        2000,
        "failed",
        ["dispute", "needs_review", "refund_failed"],
    )
    assert refund.paid_out + market.shop.orders.cancel(order.id).paid_out == 2500


def test_a_lost_dispute_counts_even_where_stripe_would_refund_the_rest(market, order):
    dispute = market.sandbox.dashboard.dispute(intent(order), 500)["id"]
    market.sandbox.dashboard.close_dispute(dispute, won=False)
    market.sandbox.dashboard.tamper(dispute, is_charge_refundable=True)
    market.shop.jobs.reconcile()
    money = market.order(order).money
    assert (money.disputed, money.refundable) == (500, 2500)


def test_a_refund_that_meets_a_dispute_the_shop_has_not_heard_of_stays_owed(market, order):
    dispute = market.sandbox.dashboard.dispute(intent(order))["id"]
    refund = market.take_back(order, A=1)
    assert (refund.state, sorted(market.alerts())) == ("failed", ["dispute", "refund_failed"])
    close(market, dispute, won=True)
    assert (market.shop.refunds.reissue(refund.id).state, balance(market)) == ("succeeded", 2000)
