"""Disputes, which move only when they are told to."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import views
from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.paypal.ledger import DISPUTE, Ledger

_STAGES = ("INQUIRY", "CHARGEBACK", "PRE_ARBITRATION", "ARBITRATION")
_OPEN = "WAITING_FOR_SELLER_RESPONSE"
_LOST, _WON = "RESOLVED_BUYER_FAVOUR", "RESOLVED_SELLER_FAVOUR"


def create(ledger: Ledger, capture: Record, amount: int | None = None, *, inquiry: bool = False) -> Record:
    if amount is not None and not 0 < amount <= capture["amount"]:
        raise PayPalError("INVALID_DISPUTE_AMOUNT")
    stage, reason = ("INQUIRY", "MERCHANDISE_OR_SERVICE_NOT_RECEIVED") if inquiry else ("CHARGEBACK", "UNAUTHORISED")
    facts = {"amount": amount or capture["amount"], "stage": stage, "reason": reason}
    dispute = ledger.create(DISPUTE, capture, _OPEN, outcome=None, refunded=False, **facts)
    views.announce(ledger, "CUSTOMER.DISPUTE.CREATED", dispute)
    return dispute


def escalate(ledger: Ledger, dispute: Record) -> Record:
    """To its next stage, which reopens one that was lost."""
    if dispute["stage"] == _STAGES[-1] or dispute["outcome"] == _WON or dispute["refunded"]:
        raise PayPalError("ACTION_NOT_ALLOWED_IN_CURRENT_DISPUTE_STATE")
    ledger.update(dispute, _OPEN, stage=_STAGES[_STAGES.index(dispute["stage"]) + 1], outcome=None)
    views.announce(ledger, "CUSTOMER.DISPUTE.UPDATED", dispute)
    return dispute


def close(ledger: Ledger, dispute: Record, *, won: bool, refunded: bool = False) -> Record:
    """`refunded` says that a refund has paid the shopper, so that losing takes nothing more."""
    if dispute["outcome"]:
        raise PayPalError("ACTION_NOT_ALLOWED_IN_CURRENT_DISPUTE_STATE")
    ledger.update(dispute, "RESOLVED", outcome=_WON if won else _LOST, refunded=refunded)
    views.announce(ledger, "CUSTOMER.DISPUTE.RESOLVED", dispute)
    return dispute


def has_withdrawn_funds(dispute: Record) -> bool:
    is_lost = dispute["outcome"] == _LOST and not dispute["refunded"]
    return is_lost or (dispute["outcome"] is None and dispute["stage"] != "INQUIRY")


def stops_refund(ledger: Ledger, capture: Record) -> str | None:
    for dispute in ledger.all(capture, DISPUTE):
        if dispute["parent"] == capture.id and has_withdrawn_funds(dispute):
            return "REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK" if dispute["outcome"] else "TRANSACTION_DISPUTED"
    return None
