"""Inquiries and chargebacks."""

from types import MappingProxyType

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe.errors import RefusalError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.methods import METHODS
from tillwright.sandbox.stripe.records import CHARGE, DISPUTE, new_id
from tillwright.sandbox.wire import Json

_TIME_TO_ANSWER = 7 * 24 * 3600

_NEXT_STATUSES = MappingProxyType(
    {
        "warning_needs_response": ("warning_under_review", "warning_closed", "needs_response"),
        "warning_under_review": ("warning_closed", "needs_response"),
        "needs_response": ("under_review", "won", "lost"),
        "under_review": ("appeal_needs_response", "won", "lost"),
        "appeal_needs_response": ("appeal_under_review", "won", "lost"),
        "appeal_under_review": ("won", "lost"),
        "lost": ("appeal_needs_response", "won"),
    }
)
_CLOSED = ("warning_closed", "won", "lost")


def has_withdrawn_funds(status: str) -> bool:
    return status != "won" and not _is_inquiry(status)


def create(ledger: Ledger, intent: Record, amount: int | None = None, *, inquiry: bool = False) -> Record:
    if intent["status"] != "succeeded":
        raise RefusalError(f"PaymentIntent {intent.id} has no captured charge to dispute.")
    charge = ledger.get(CHARGE, intent["latest_charge"])
    method = METHODS[charge["payment_method_details"]["type"]]
    if not method.can_be_disputed:
        raise RefusalError(f"Payments made with {method.type} cannot be disputed.")
    body = {
        "id": new_id("du"),
        "object": DISPUTE,
        "amount": charge["amount_captured"] if amount is None else amount,
        "balance_transactions": [],
        "charge": charge.id,
        "currency": charge["currency"],
        "enhanced_eligibility_types": [],
        "evidence": {"enhanced_evidence": {}},
        "evidence_details": {
            "due_by": ledger.now + _TIME_TO_ANSWER,
            "enhanced_eligibility": {},
            "has_evidence": False,
            "past_due": False,
            "submission_count": 0,
            "submission_method": "not_submitted",
        },
        "is_charge_refundable": inquiry,
        "livemode": ledger.livemode,
        "metadata": {},
        "payment_intent": intent.id,
        **_method_details(charge, inquiry=inquiry),
        "reason": "fraudulent",
        "status": "warning_needs_response" if inquiry else "needs_response",
    }
    dispute = ledger.add(body, intent.family)
    ledger.change(charge, disputed=True)
    if not inquiry:
        _move_funds(ledger, dispute, -dispute["amount"])
    ledger.emit("charge.dispute.created", dispute)
    if not inquiry:
        ledger.emit("charge.dispute.funds_withdrawn", dispute)
    return dispute


def close(ledger: Ledger, dispute: Record, *, won: bool) -> Record:
    if dispute["status"] in _CLOSED:
        raise RefusalError(f"Dispute {dispute.id} is already closed.")
    if won and _is_inquiry(dispute["status"]):
        return move(ledger, dispute, "warning_closed")
    return move(ledger, dispute, "won" if won else "lost")


def move(ledger: Ledger, dispute: Record, status: str) -> Record:
    before = dispute["status"]
    if status not in (allowed := _NEXT_STATUSES.get(before, ())):
        choices = f"It can become: {', '.join(allowed)}." if allowed else "That is final."
        raise RefusalError(f"Dispute {dispute.id} cannot become {status}, because it is {before}. {choices}")
    escalates = _is_inquiry(before) and not _is_inquiry(status)
    if escalates:
        _escalate(ledger, dispute)
    if status == "won":
        _move_funds(ledger, dispute, dispute["amount"])
    ledger.change(
        dispute,
        status=status,
        is_charge_refundable=not has_withdrawn_funds(status),
        evidence_details={**dispute["evidence_details"], **_evidence_changes(dispute, status, ledger.now)},
    )
    ledger.emit("charge.dispute.closed" if status in _CLOSED else "charge.dispute.updated", dispute)
    if escalates:
        ledger.emit("charge.dispute.funds_withdrawn", dispute)
    if status == "won":
        ledger.emit("charge.dispute.funds_reinstated", dispute)
    return dispute


def _is_inquiry(status: str) -> bool:
    return status.startswith("warning_")


def _escalate(ledger: Ledger, dispute: Record) -> None:
    charge = ledger.get(CHARGE, dispute["charge"])
    if charge["refunded"]:
        raise RefusalError(f"Charge {charge.id} was refunded in full, so its inquiry cannot become a chargeback.")
    ledger.change(dispute, **_method_details(charge, inquiry=False))
    _move_funds(ledger, dispute, -dispute["amount"])


def _evidence_changes(dispute: Record, status: str, now: int) -> Json:
    submitted = {"has_evidence": True, "submission_count": dispute["evidence_details"]["submission_count"] + 1}
    match status:
        case "needs_response":
            return {"due_by": now + _TIME_TO_ANSWER, "submission_method": "not_submitted"}
        case "appeal_needs_response":
            return {"due_by": now + _TIME_TO_ANSWER, "appeal_method": "not_submitted"}
        case "warning_under_review" | "under_review":
            return {**submitted, "submission_method": "manual"}
        case "appeal_under_review":
            return {**submitted, "appeal_method": "manual"}
    return {}


def _method_details(charge: Record, *, inquiry: bool) -> Json:
    """The dispute's `payment_method_details` field, which only some methods have."""
    method = charge["payment_method_details"]["type"]
    case_type = "inquiry" if inquiry else "chargeback"
    details: dict[str, Json] = {
        "card": {"brand": "visa", "case_type": case_type, "network": "visa", "network_reason_code": None},
        "klarna": {"reason_code": None},
        "paypal": {"case_id": None, "reason_code": None},
    }
    return {"payment_method_details": {"type": method, method: details[method]}} if method in details else {}


def _move_funds(ledger: Ledger, dispute: Record, amount: int) -> None:
    entry = {
        "id": new_id("txn"),
        "object": "balance_transaction",
        "amount": amount,
        "available_on": ledger.now,
        "balance_type": "payments",
        "created": ledger.now,
        "currency": dispute["currency"],
        "description": f"Chargeback {'withdrawal' if amount < 0 else 'reversal'} for {dispute['charge']}",
        "exchange_rate": None,
        "fee": 0,
        "fee_details": [],
        "net": amount,
        "reporting_category": "dispute" if amount < 0 else "dispute_reversal",
        "source": dispute.id,
        "status": "available",
        "type": "adjustment",
    }
    ledger.change(dispute, balance_transactions=[*dispute["balance_transactions"], entry])
