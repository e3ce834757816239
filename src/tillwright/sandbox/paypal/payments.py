"""Authorizations, their captures, and the refunds of each capture."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import disputes, money, views
from tillwright.sandbox.paypal.bodies import NewCapture, NewRefund
from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.paypal.fundings import SETTLES_IN, funding_of
from tillwright.sandbox.paypal.ledger import AUTHORIZATION, CAPTURE, REFUND, Ledger

_DAY = 24 * 3600
HONORED_FOR, VALID_FOR, REFUNDABLE_FOR = 3 * _DAY, 29 * _DAY, 180 * _DAY
_MOST_PERCENT = 115


def authorize(ledger: Ledger, order: Record) -> None:
    status, expires = funding_of(order).authorization[0], ledger.now + VALID_FOR
    made = ledger.create(AUTHORIZATION, order, status, amount=order["amount"], expires=expires)
    if status != "DENIED":
        ledger.schedule(made, ledger.now + SETTLES_IN if status == "PENDING" else expires)
        views.announce(ledger, "PAYMENT.AUTHORIZATION.CREATED", made)


def end_review(ledger: Ledger, authorization: Record) -> None:
    """With no event, since PayPal names none for it."""
    ledger.update(authorization, funding_of(ledger.order_of(authorization)).authorization[-1])
    if authorization["status"] == "CREATED":
        ledger.schedule(authorization, authorization["expires"])
        if authorization["expires"] <= ledger.now:
            void(ledger, authorization)


def void(ledger: Ledger, authorization: Record) -> Record:
    issues = {"CAPTURED": "PREVIOUSLY_CAPTURED", "VOIDED": "PREVIOUSLY_VOIDED", "DENIED": "CANNOT_BE_VOIDED"}
    if issue := issues.get(authorization["status"]):
        raise PayPalError(issue)
    ledger.update(authorization, "VOIDED")
    views.announce(ledger, "PAYMENT.AUTHORIZATION.VOIDED", authorization)
    return authorization


def capture(ledger: Ledger, authorization: Record, asked: NewCapture) -> Record:
    order = ledger.order_of(authorization)
    funding, taken = funding_of(order), standing(ledger.all(order, CAPTURE))
    issues = {
        "CAPTURED": "AUTHORIZATION_ALREADY_CAPTURED",
        "VOIDED": "AUTHORIZATION_EXPIRED" if ledger.now >= authorization["expires"] else "AUTHORIZATION_VOIDED",
        "DENIED": "AUTHORIZATION_DENIED",
        "PENDING": "TRANSACTION_REFUSED",
    }
    if issue := issues.get(authorization["status"]):
        raise PayPalError(issue)
    rest = authorization["amount"] - taken
    amount = asked.amount.units(order["currency"], "AUTH_CAPTURE_CURRENCY_MISMATCH") if asked.amount else rest
    if (taken + money.positive(amount)) * 100 > authorization["amount"] * _MOST_PERCENT:
        raise PayPalError("MAX_CAPTURE_AMOUNT_EXCEEDED")
    if funding.spent_after_honor and ledger.now >= authorization["created"] + HONORED_FOR:
        raise PayPalError("PAYER_CANNOT_PAY")
    if asked.final_capture or amount >= rest:
        ledger.update(authorization, "CAPTURED")
    else:
        ledger.change(authorization, status="PARTIALLY_CAPTURED", updated=ledger.now)
    made = ledger.create(CAPTURE, authorization, "PENDING", amount=amount, final=asked.final_capture)
    move_capture(ledger, made, funding.capture[0])
    return made


def move_capture(ledger: Ledger, capture: Record, status: str) -> None:
    ledger.update(capture, status)
    views.announce(ledger, f"PAYMENT.CAPTURE.{status}", capture)
    if status == "PENDING":
        ledger.schedule(capture, ledger.now + SETTLES_IN)
    elif status == "COMPLETED" and funding_of(ledger.order_of(capture)).disputed:
        disputes.create(ledger, capture)


def refund(ledger: Ledger, capture: Record, asked: NewRefund) -> Record:
    order = ledger.order_of(capture)
    issues = {"PENDING": "PENDING_CAPTURE", "DECLINED": "REFUND_NOT_ALLOWED", "REFUNDED": "CAPTURE_FULLY_REFUNDED"}
    if issue := issues.get(capture["status"]) or disputes.stops_refund(ledger, capture):
        raise PayPalError(issue)
    if ledger.now >= capture["created"] + REFUNDABLE_FOR:
        raise PayPalError("REFUND_TIME_LIMIT_EXCEEDED")
    rest = capture["amount"] - _refunded(ledger, capture)
    amount = asked.amount.units(order["currency"], "REFUND_CAPTURE_CURRENCY_MISMATCH") if asked.amount else rest
    if money.positive(amount) > rest:
        raise PayPalError("REFUND_AMOUNT_EXCEEDED")
    labels = {"custom_id": asked.custom_id, "invoice_id": asked.invoice_id}
    made = ledger.create(REFUND, capture, "PENDING", amount=amount, **labels)
    move_refund(ledger, made, funding_of(order).refund[0])
    return made


def move_refund(ledger: Ledger, refund: Record, status: str) -> None:
    """Only one that completes has an event."""
    ledger.update(refund, status)
    capture = ledger.get(CAPTURE, refund["parent"])
    gone = _refunded(ledger, capture)
    ledger.update(capture, "REFUNDED" if gone == capture["amount"] else "PARTIALLY_REFUNDED" if gone else "COMPLETED")
    if status == "PENDING":
        ledger.schedule(refund, ledger.now + SETTLES_IN)
    elif status == "COMPLETED":
        views.announce(ledger, "PAYMENT.CAPTURE.REFUNDED", refund)


def standing(records: list[Record]) -> int:
    return sum(each["amount"] for each in records if each["status"] not in ("DECLINED", "FAILED"))


def _refunded(ledger: Ledger, capture: Record) -> int:
    return standing([each for each in ledger.all(capture, REFUND) if each["parent"] == capture.id])
