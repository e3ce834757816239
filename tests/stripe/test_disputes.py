"""A dispute's way from inquiry to appeal, as Stripe's webhooks tell it."""

import pytest


@pytest.fixture
def order(market, site):
    market.product("A", 4000)
    order = market.buy({"A": 1})
    market.ship(order)
    return order


def heard(market, order):
    """The dispute's stage and state, and the new alerts, which staff then dismiss."""
    market.sandbox.deliver_webhooks()
    alerts = market.shop.alerts.list().items
    for alert in alerts:
        market.shop.alerts.dismiss(alert.id)
    (dispute,) = market.order(order).disputes
    return dispute.stage, dispute.state, len(alerts)


@pytest.mark.parametrize(
    "moves",
    [
        [
            ("warning_under_review", "inquiry", "open", 0),
            ("needs_response", "chargeback", "open", 1),
            ("under_review", "chargeback", "open", 0),
            ("appeal_needs_response", "appeal", "open", 1),
            ("appeal_under_review", "appeal", "open", 0),
            ("won", "appeal", "won", 0),
        ],
        [
            ("needs_response", "chargeback", "open", 1),
            ("lost", "chargeback", "lost", 1),
            ("appeal_needs_response", "appeal", "open", 1),
            ("lost", "appeal", "lost", 1),
        ],
        [("warning_closed", "inquiry", "won", 0)],
    ],
)
def test_each_escalation_raises_a_new_alert(market, shop, sandbox, order, moves):
    dispute = sandbox.dashboard.dispute(order.payments[0].reference, inquiry=True)
    assert heard(market, order) == ("inquiry", "open", 1)
    for status, *expected in moves:
        sandbox.dashboard.move_dispute(dispute["id"], status)
        assert list(heard(market, order)) == expected, status
    shop.jobs.reconcile()
    assert (market.alerts(), shop.audit.run().faults) == ([], [])


def test_an_inquiry_can_be_refunded_until_it_becomes_a_chargeback(market, sandbox, order):
    dispute = sandbox.dashboard.dispute(order.payments[0].reference, inquiry=True)
    sandbox.deliver_webhooks()
    assert market.refund(order, amount=1000).state == "succeeded"
    sandbox.dashboard.move_dispute(dispute["id"], "needs_response")
    sandbox.deliver_webhooks()
    assert market.order(order).money.refundable == 0
