"""Rare orders of events that the simulation came upon."""

from functools import partial
from unittest import mock

import pytest

from tests.support.market import at_once, units
from tillwright.payments.stripe import adapter
from tillwright.sandbox.errors import SandboxError


@pytest.fixture
def order(market):
    market.product("A", 1000)
    yield market.buy({"A": 3})
    assert market.shop.audit.run().faults == []


def hear(market, order):
    market.clock.advance(minutes=5)
    market.shop.jobs.reconcile()
    return market.order(order)


def test_canceling_gives_everything_back_after_a_refund_failed_on_a_part_paid_order(market, order):
    dashboard, intent = market.sandbox.dashboard, order.payments[0].reference
    dashboard.capture(intent, 1000)
    refund = dashboard.refund(intent, 400)
    assert hear(market, order).money.total == 2600
    dashboard.fail_refund(refund["id"])
    assert hear(market, order).money.outstanding == 1600
    market.shop.orders.cancel(order.id)
    money = market.order(order).money
    assert (money.total, money.refunded, money.owed_back) == (0, 1000, 0)


def test_staff_are_told_when_a_refund_they_paid_themselves_is_also_made_at_the_provider(market, order):
    dashboard, intent = market.sandbox.dashboard, order.payments[0].reference
    market.ship(order)
    refund = market.refund(order, amount=500)
    dashboard.fail_refund(market.order(order).operations[-1].reference)
    hear(market, order)
    market.shop.refunds.mark_paid(refund.id)
    assert market.alerts() == []
    dashboard.refund(intent)
    assert hear(market, order).money.refunded == 3500
    (alert,) = market.shop.alerts.list().items
    assert alert.kind == "payment_mismatch" and "£5.00 more" in alert.message


@pytest.mark.parametrize("had", [0, 1])
def test_counted_goods_that_an_edit_adds_and_delivers_at_once_leave_the_stock(market, had):
    market.product("A", 1000)
    market.product("TICKET", 400, stock=5, requires_shipping=False)
    order = market.buy({"A": 2} | {"TICKET": 1} if had else {"A": 2})
    market.shop.orders.capture(order.id)
    market.edit(order, remove=units(A=1), add=units(TICKET=2))
    assert market.stock("TICKET") == (3 - had, 0, 0)
    assert market.shop.audit.run().faults == []


@pytest.mark.both_databases
def test_racing_edits_take_no_more_than_the_whole_shop_has_while_one_location_is_short(market):
    market.shop.locations.create({"code": "depot", "name": "Depot"})
    market.product("A", 1000)
    market.product("JUG", 500, stock=7)
    market.buy({"JUG": 7})
    orders = [market.buy({"A": 1}) for _ in range(8)]
    for location, change in (("main", -7), ("depot", 8)):
        market.shop.skus.adjust_stock("JUG", location=location, change=change)
    outcomes = at_once(partial(market.edit, order, add=units(JUG=1)) for order in orders)
    assert [getattr(outcome, "code", None) for outcome in outcomes].count("out_of_stock") == 7
    assert market.stock("JUG") == (8, 0, 8)


def test_a_refund_at_the_provider_that_took_the_place_of_ours_is_all_that_is_owed_when_it_fails(market, order):
    market.ship(order)
    market.edit(order, add=units(A=1))
    intent = market.pay(market.open_link(order)).payments[1].reference
    with mock.patch.object(adapter, "RETRY_WAITS", ()):
        market.sandbox.faults.next("POST */refunds", "unreachable", times=9)
        market.refund(order, amount=1500)
        theirs = market.sandbox.dashboard.refund(intent)
        assert hear(market, order).money.total == 2000
    market.sandbox.dashboard.fail_refund(theirs["id"])
    market.sandbox.faults.clear()
    after = hear(market, order)
    assert (after.money.refunded, after.money.owed_back, after.refunds[-1].state) == (1000, 1000, "failed")


def test_paypals_stand_in_lets_nobody_dispute_a_capture_that_has_taken_nothing(market):
    market.shop.profile.update({"paypal": True})
    market.product("A", 1000)
    reference = market.buy({"A": 1}, card="capture_fail", payment_method="paypal").payments[0].reference
    dashboard = market.sandbox.paypal.dashboard
    dashboard.capture(reference)
    for _ in ("pending", "declined"):
        with pytest.raises(SandboxError, match="INVALID_TRANSACTION_STATE"):
            dashboard.dispute(reference)
        market.later(minutes=5)
    assert dashboard.balance("GBP") == 0


def test_a_failed_refund_that_an_addition_used_up_is_put_before_staff_once_it_is_owed_again(market):
    market.product("A", 1000)
    order = market.buy({"A": 3}, card="4000000000005126")
    market.shop.orders.capture(order.id)
    refund = market.shop.orders.cancel(order.id, lines=units(A=1))
    market.later(minutes=6)
    market.later(minutes=6)
    assert market.alerts() == ["refund_failed"]
    market.edit(order, add=units(A=1))
    assert market.alerts() == []
    market.shop.orders.mark_paid(order.id, amount=1000)
    assert market.shop.refunds.get(refund.id).state == "failed"
    assert "refund_failed" in market.alerts()


def test_a_reissued_refund_is_paid_whole_though_a_newer_payment_takes_only_part(market):
    market.product("A", 1000)
    market.product("B", 200)
    order = market.buy({"A": 3})
    market.shop.orders.capture(order.id)
    refund = market.shop.orders.cancel(order.id, lines=units(A=1))
    market.edit(order, add=units(B=1))
    market.shop.orders.mark_paid(order.id)
    market.sandbox.dashboard.fail_refund(market.order(order).operations[1].reference)
    market.later(minutes=6)
    reissued = market.shop.refunds.reissue(refund.id)
    assert [(to.method, to.amount) for to in reissued.paid_to] == [("manual", 200), ("stripe", 800)]
    assert (reissued.state, market.order(order).money.owed_back, market.alerts()) == ("succeeded", 0, [])


def test_goodwill_beside_an_overpayment_that_a_failed_refund_answers_for_passes_the_audit(market):
    market.product("A", 1000)
    order = market.buy({"A": 3})
    market.shop.orders.capture(order.id)
    market.sandbox.dashboard.refund(order.payments[0].reference)
    assert market.shop.orders.cancel(order.id, lines=units(A=1)).state != "pending"
    market.edit(order, add=units(A=1))
    market.shop.orders.mark_paid(order.id, amount=1500)
    assert market.refund(order, amount=200).goodwill == 200
    assert (market.order(order).money.owed_back, market.shop.audit.run().faults) == (500, [])
