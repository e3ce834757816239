from typing import Any

import pytest

from tillwright.sandbox import RefusalError, Sandbox

# Each step: the status, the events it sends, and the balance afterwards.
ESCALATED = ("needs_response", ["updated", "funds_withdrawn"], 500)
ANSWERED = ("under_review", ["updated"], 500)
APPEALABLE = ("appeal_needs_response", ["updated"], 500)
WON = ("won", ["closed", "funds_reinstated"], 2000)
LOST = ("lost", ["closed"], 500)


@pytest.mark.parametrize(
    "steps",
    [
        [("warning_under_review", ["updated"], 2000), ("warning_closed", ["closed"], 2000)],
        [ESCALATED, ANSWERED, APPEALABLE, ("appeal_under_review", ["updated"], 500), WON],
        [ESCALATED, ANSWERED, LOST, APPEALABLE, LOST],
        [ESCALATED, LOST, WON],
    ],
)
def test_money_and_events_follow_the_status(merchant: Any, v1: Any, sb: Sandbox, steps: list[Any]) -> None:
    dispute_id = sb.dashboard.dispute(merchant.captured(), 1500, inquiry=True)["id"]
    for status, events, balance in steps:
        seen = len(merchant.event_types())
        sb.dashboard.move_dispute(dispute_id, status)
        dispute = v1.disputes.retrieve(dispute_id)
        assert (dispute.status, dispute.is_charge_refundable) == (status, balance == 2000)
        assert merchant.event_types()[seen:] == [f"charge.dispute.{name}" for name in events]
        assert sb.dashboard.balance("gbp") == balance
        assert sum(entry.amount for entry in dispute.balance_transactions) == balance - 2000


def test_an_inquiry_takes_no_money_and_allows_refunds(merchant: Any, v1: Any, sb: Sandbox) -> None:
    pi = merchant.captured()
    inquiry = v1.disputes.retrieve(sb.dashboard.dispute(pi, inquiry=True)["id"])
    assert (inquiry.status, inquiry.is_charge_refundable) == ("warning_needs_response", True)
    assert (inquiry.payment_method_details.card.case_type, inquiry.balance_transactions) == ("inquiry", [])
    assert (merchant.event_types()[-1], sb.dashboard.balance("gbp")) == ("charge.dispute.created", 2000)
    v1.refunds.create({"payment_intent": pi})
    with pytest.raises(RefusalError, match="refunded in full"):
        sb.dashboard.move_dispute(inquiry.id, "needs_response")
    assert sb.dashboard.close_dispute(inquiry.id, won=True)["status"] == "warning_closed"
    assert sb.dashboard.balance("gbp") == 0


def test_a_chargeback_gives_new_time_to_answer(merchant: Any, v1: Any, sb: Sandbox, sandbox_clock: Any) -> None:
    inquiry = sb.dashboard.dispute(merchant.captured(), inquiry=True)
    sandbox_clock.now += 86400
    sb.dashboard.move_dispute(inquiry["id"], "needs_response")
    dispute = v1.disputes.retrieve(inquiry["id"])
    assert dispute.evidence_details.due_by == inquiry["evidence_details"]["due_by"] + 86400
    assert dispute.payment_method_details.card.case_type == "chargeback"


@pytest.mark.parametrize(("inquiry", "status"), [(True, "lost"), (False, "warning_closed"), (False, "settled")])
def test_an_impossible_move_is_refused(merchant: Any, sb: Sandbox, inquiry: bool, status: str) -> None:
    dispute = sb.dashboard.dispute(merchant.captured(), inquiry=inquiry)
    with pytest.raises(RefusalError, match=f"cannot become {status}"):
        sb.dashboard.move_dispute(dispute["id"], status)
    assert sb.dashboard.objects("dispute") == [dispute]


def test_an_ideal_payment_cannot_be_disputed(merchant: Any, sb: Sandbox) -> None:
    session = sb.pay(merchant.session(line_items=[merchant.line(currency="eur")]).id, "ideal")
    with pytest.raises(RefusalError, match="cannot be disputed"):
        sb.dashboard.dispute(session["payment_intent"])
