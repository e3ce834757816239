"""Chargebacks."""

from tillwright.sandbox.stripe.errors import RefusalError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.records import CHARGE, DISPUTE, Record, new_id

_TIME_TO_ANSWER = 7 * 24 * 3600


def create(ledger: Ledger, intent: Record, amount: int | None = None) -> Record:
    if intent["status"] != "succeeded":
        raise RefusalError(f"PaymentIntent {intent.id} has no captured charge to dispute.")
    charge = ledger.get(CHARGE, intent["latest_charge"])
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
        "is_charge_refundable": False,
        "livemode": False,
        "metadata": {},
        "payment_intent": intent.id,
        "reason": "fraudulent",
        "status": "needs_response",
    }
    dispute = ledger.add(body, intent.family)
    ledger.change(charge, disputed=True)
    ledger.emit("charge.dispute.created", dispute)
    ledger.emit("charge.dispute.funds_withdrawn", dispute)
    return dispute


def close(ledger: Ledger, dispute: Record, *, won: bool) -> Record:
    if dispute["status"] in ("won", "lost"):
        raise RefusalError(f"Dispute {dispute.id} is already closed.")
    ledger.change(dispute, status="won" if won else "lost", is_charge_refundable=won)
    ledger.emit("charge.dispute.closed", dispute)
    if won:
        ledger.emit("charge.dispute.funds_reinstated", dispute)
    return dispute
