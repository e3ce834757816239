"""Disputes, which move only when they are told to."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import views
from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.paypal.ledger import DISPUTE, Ledger

_STAGES = ("INQUIRY", "CHARGEBACK", "PRE_ARBITRATION", "ARBITRATION")
_OPEN = "WAITING_FOR_SELLER_RESPONSE"
_LOST, _WON = "RESOLVED_BUYER_FAVOUR", "RESOLVED_SELLER_FAVOUR"


def create(ledger: Ledger, capture: Record, amount: int | None = None, *, inquiry: bool = False) -> Record:
    if capture["status"] in ("PENDING", "DECLINED"):  # no money has been taken
        raise PayPalError("INVALID_TRANSACTION_STATE")
    _check_amount(amount, capture)
    stage, reason = ("INQUIRY", "MERCHANDISE_OR_SERVICE_NOT_RECEIVED") if inquiry else ("CHARGEBACK", "UNAUTHORISED")
    facts = {"amount": amount or capture["amount"], "stage": stage, "reason": reason}
    dispute = ledger.create(DISPUTE, capture, _OPEN, outcome=None, refunded=False, given_back=None, **facts)
    views.announce(ledger, "CUSTOMER.DISPUTE.CREATED", dispute)
    return dispute


def escalate(ledger: Ledger, dispute: Record) -> Record:
    """To its next stage, which reopens one that was lost."""
    if dispute["stage"] == _STAGES[-1] or dispute["outcome"] == _WON or dispute["refunded"]:
        raise PayPalError("ACTION_NOT_ALLOWED_IN_CURRENT_DISPUTE_STATE")
    ledger.update(dispute, _OPEN, stage=_STAGES[_STAGES.index(dispute["stage"]) + 1], outcome=None, given_back=None)
    views.announce(ledger, "CUSTOMER.DISPUTE.UPDATED", dispute)
    return dispute


def close(ledger: Ledger, dispute: Record, *, won: bool, amount: int | None = None, refunded: bool = False) -> Record:
    """`refunded` says that a refund has paid the shopper, so that losing takes nothing more."""
    if dispute["outcome"]:
        raise PayPalError("ACTION_NOT_ALLOWED_IN_CURRENT_DISPUTE_STATE")
    _check_amount(amount, dispute)
    given_back = None if won else amount or dispute["amount"]
    ledger.update(dispute, "RESOLVED", outcome=_WON if won else _LOST, given_back=given_back, refunded=refunded)
    views.announce(ledger, "CUSTOMER.DISPUTE.RESOLVED", dispute)
    return dispute


def _check_amount(amount: int | None, within: Record) -> None:
    if amount is not None and not 0 < amount <= within["amount"]:
        raise PayPalError("INVALID_DISPUTE_AMOUNT")


def withdrawn(dispute: Record) -> int:
    if dispute["outcome"] is None:
        return 0 if dispute["stage"] == "INQUIRY" else int(dispute["amount"])
    return 0 if dispute["refunded"] else dispute["given_back"] or 0


def stops_refund(ledger: Ledger, capture: Record) -> str | None:
    for dispute in ledger.all(capture, DISPUTE):
        if dispute["parent"] == capture.id and withdrawn(dispute):
            return "REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK" if dispute["outcome"] else "TRANSACTION_DISPUTED"
    return None
