"""Stripe may have acted without saying so. Money still moves exactly once."""

import pytest

from tests.after_sale.steps import CAPTURE, EVERY_ATTEMPT, REFUND, VOID, balance, intent, operations, refused
from tests.support.market import units
from tests.transfer.sheets import exported

SILENCES = [("lose_reply", EVERY_ATTEMPT), ("unreachable", EVERY_ATTEMPT), ("429", EVERY_ATTEMPT), ("500_after", 1)]


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("tillwright.payments.stripe.adapter.RETRY_WAITS", (0,) * (EVERY_ATTEMPT - 1))


def keys_used(market, path):
    return {call.idempotency_key for call in market.sandbox.calls if call.method == "POST" and path in call.path}


@pytest.mark.parametrize(("fault", "times"), SILENCES)
def test_staff_retrying_an_unanswered_refund_pay_it_once(market, sent, fault, times):
    market.sandbox.faults.next(REFUND, fault, times)
    first = market.refund(sent, amount=3000, idempotency_key="click")
    assert first.state == "pending"
    with refused("operation_in_progress"):
        market.refund(sent, amount=3000)
    again = market.refund(sent, amount=3000, idempotency_key="click")
    assert (again.id, again.state, balance(market)) == (first.id, "succeeded", 0)
    assert len(market.sandbox.dashboard.objects("refund")) == len(keys_used(market, "refunds")) == 1


def test_a_refund_whose_key_stripe_has_forgotten_is_looked_up_and_not_sent_again(market, sent):
    market.sandbox.faults.next(REFUND, "lose_reply", EVERY_ATTEMPT)
    refund = market.refund(sent, amount=1000)
    market.later(hours=25)
    assert (market.shop.refunds.get(refund.id).state, balance(market)) == ("succeeded", 2000)
    assert len(market.order(sent).refunds) == 1


def test_a_saved_500_is_flagged_and_goes_through_once_the_key_is_forgotten(market, sent):
    market.sandbox.faults.next(REFUND, "500")
    refund = market.refund(sent, amount=1000)
    market.later(minutes=20)
    assert (market.alerts(), balance(market)) == (["outcome_unknown"], 3000)
    assert market.order(sent).money.refundable == 2000
    market.later(hours=24)
    assert (market.shop.refunds.get(refund.id).state, balance(market), market.alerts()) == ("succeeded", 2000, [])
    assert len(keys_used(market, "refunds")) == 1


@pytest.mark.parametrize(("fault", "times"), SILENCES)
def test_parcels_stay_locked_until_an_unanswered_capture_is_settled(market, paid, fault, times):
    shop = market.shop
    market.sandbox.faults.next(CAPTURE, fault, times)
    parcels = [market.ship(paid, lines=units(A=1)) for _ in range(2)]
    assert ([parcel.state for parcel in parcels], market.stock("A")) == (["dispatching"] * 2, (10, 0, 3))
    with refused("operation_in_progress"):
        shop.orders.cancel(paid.id)
    with refused("wrong_state"):
        shop.shipments.discard(parcels[0].id)
    market.later(minutes=1)
    assert [shop.shipments.get(parcel.id).state for parcel in parcels] == ["dispatched"] * 2
    assert (operations(market, paid), market.stock("A")) == ([("capture", 3000, "succeeded")], (8, 0, 1))


def test_dispatching_again_follows_up_the_capture(market, paid):
    market.sandbox.faults.next(CAPTURE, "500_after")
    assert market.shop.shipments.dispatch(market.ship(paid).id).state == "dispatched"
    assert balance(market) == 3000


def test_an_authorization_that_ends_under_an_unanswered_capture_unlocks_the_parcel(market, paid):
    market.sandbox.faults.next(CAPTURE, "500")
    parcel = market.ship(paid)
    market.sandbox.dashboard.lapse(intent(paid))
    market.later(minutes=1)
    assert market.shop.shipments.get(parcel.id).state == "packing"
    assert "authorization_lost" in market.alerts()


@pytest.mark.parametrize("fault", ["500", "500_after"])
def test_an_unanswered_void_is_finished_by_the_jobs(market, paid, fault):
    market.sandbox.faults.next(VOID, fault)
    market.shop.orders.cancel(paid.id)
    assert (market.stock("A"), operations(market, paid)) == ((10, 0, 0), [("void", 0, "unknown")])
    market.later(hours=25)
    assert (operations(market, paid), market.alerts()) == ([("void", 0, "succeeded")], [])


def test_a_refused_refund_is_owed_and_can_be_reissued(market, sent):
    market.sandbox.faults.next(REFUND, "reject")
    refund = market.refund(sent, lines=units(A=1))
    assert (refund.state, market.alerts(), market.order(sent).money.refundable) == ("failed", ["refund_failed"], 2000)
    assert "Stripe refused" in refund.failure
    assert (market.shop.refunds.reissue(refund.id).state, balance(market)) == ("succeeded", 2000)


def test_a_failed_refund_made_good_in_the_dashboard_is_not_paid_again(market, sent):
    market.sandbox.faults.next(REFUND, "reject")
    refund = market.refund(sent, lines=units(A=1))
    market.sandbox.dashboard.refund(intent(sent), 1000)
    market.shop.jobs.reconcile()
    assert (market.alerts(), market.order(sent).money.refundable) == ([], 2000)
    assert (market.shop.refunds.reissue(refund.id).state, balance(market)) == ("succeeded", 2000)


def test_a_failed_refund_is_not_reissued_once_the_money_has_gone_back_another_way(market, sent):
    market.sandbox.faults.next(REFUND, "reject")
    refund = market.refund(sent, lines=units(A=1))
    market.sandbox.dashboard.refund(intent(sent))
    market.shop.jobs.reconcile()
    with refused("exceeds_refundable"):
        market.shop.refunds.reissue(refund.id)
    with refused("exceeds_refundable"):
        market.shop.refunds.mark_paid(refund.id)
    assert (market.shop.refunds.get(refund.id).state, market.alerts()) == ("succeeded", [])


@pytest.mark.both_databases
def test_a_failed_refund_paid_by_hand_is_settled_and_never_sent_to_stripe(market, sent):
    refunds = market.shop.refunds
    market.sandbox.faults.next(REFUND, "reject")
    refund = market.refund(sent, lines=units(A=1))
    assert refunds.mark_paid(refund.id, note="Bank transfer").state == "succeeded"
    with refused("wrong_state"):
        refunds.mark_paid(refund.id)
    assert (refunds.reissue(refund.id).state, market.alerts()) == ("succeeded", [])
    assert market.refund(sent, lines=units(A=2)).amount == 2000
    market.later(minutes=10)
    money = market.order(sent).money
    assert (money.refunded, money.refundable, market.shop.audit.run().faults) == (3000, 0, [])
    assert [refund["amount"] for refund in market.sandbox.dashboard.objects("refund")] == [2000]
    moved = [(row["Method"], row["Net"]) for row in exported(market.shop, "payments") if row["State"] == "succeeded"]
    assert moved == [("stripe", "30.00"), ("manual", "-10.00"), ("stripe", "-20.00")]
