"""Reads PayPal's orders into the shop's terms. One order is both a session and, once authorized, its payment."""

from types import MappingProxyType

from tillwright.errors import ProviderUnavailable
from tillwright.payments.paypal.keys import Mode
from tillwright.payments.paypal.resources import Order, Transaction
from tillwright.payments.paypal.terms import HONOR_PERIOD
from tillwright.payments.provider import PaymentState, RefundState, RemotePayment, RemoteRefund, Session

REFUND_LABEL = "refund."  # and then the operation's id. A refund made elsewhere has its order's labels
# PayPal's sandbox and PayPal know nothing of each other's ids, so a test payment has to say what it is.
TEST_REFERENCE = "sandbox-"

_REFUND_STATES: MappingProxyType[str, RefundState] = MappingProxyType(
    {"COMPLETED": "succeeded", "FAILED": "failed", "CANCELLED": "failed"}
)
_HELD_BACK = ("BUYER_COMPLAINT", "CHARGEBACK", "REFUNDED")  # why money that was taken can be pending again


def reference(order_id: str, mode: Mode) -> str:
    return TEST_REFERENCE + order_id if mode == "sandbox" else order_id


def session(order: Order, mode: Mode) -> Session:
    if order.status == "COMPLETED":
        paid = payment(order, mode)
        return Session(order.id, "complete", None, paid.currency, paid.amount, paid)
    if order.status == "VOIDED":
        return Session(order.id, "expired")
    currency, total = (asked.currency_code, asked.units) if (asked := order.unit.amount) else ("", 0)
    url = order.link("payer-action", "approve")
    return Session(order.id, "approved" if order.status == "APPROVED" else "open", url, currency, total)


def payment(order: Order, mode: Mode) -> RemotePayment:
    first, latest = authorizations(order)
    return RemotePayment(
        reference=reference(order.id, mode),
        state=_state(order, latest),
        currency=first.amount.currency_code,
        amount=first.amount.units,
        captured=sum(capture.amount.units for capture in taken(order)),
        capture_before=latest.create_time and latest.create_time + HONOR_PERIOD,
        refunds=tuple(map(refund, order.payments.refunds)),
        is_test=mode != "live",
    )


def authorizations(order: Order) -> tuple[Transaction, Transaction]:
    """The one to void and the one to capture. They differ if staff have reauthorized it in PayPal's dashboard."""
    made = sorted(order.payments.authorizations, key=lambda one: one.create_time.timestamp() if one.create_time else 0)
    if not made:
        raise ProviderUnavailable("PayPal does not show this payment's authorization yet.")
    return made[0], next((one for one in reversed(made) if one.status != "DENIED"), made[0])


def taken(order: Order) -> list[Transaction]:
    return [capture for capture in order.payments.captures if not (has_failed(capture) or _is_awaited(capture))]


def has_failed(capture: Transaction) -> bool:
    return capture.status in ("DECLINED", "DENIED", "FAILED")


def _is_awaited(capture: Transaction) -> bool:
    return capture.status == "PENDING" and capture.status_details.reason not in _HELD_BACK


def _state(order: Order, authorization: Transaction) -> PaymentState:
    status, captures, paid = authorization.status, order.payments.captures, taken(order)
    if any(map(_is_awaited, captures)):
        return "pending"
    if any(capture.final_capture for capture in paid):
        return "captured"
    if status in ("CREATED", "PARTIALLY_CAPTURED"):
        return "authorized"
    if paid:
        return "captured"
    if status in ("VOIDED", "EXPIRED"):
        return "voided"
    return "failed" if status == "DENIED" or captures else "pending"


def refund(given: Transaction) -> RemoteRefund:
    labels = (label for label in (given.custom_id, given.invoice_id) if label.startswith(REFUND_LABEL))
    state = _REFUND_STATES.get(given.status, "pending")
    return RemoteRefund(
        reference=given.id,
        operation_id=next(labels, "").removeprefix(REFUND_LABEL) or None,
        amount=given.amount.units,
        state=state,
        failure="unknown" if state == "failed" else None,
    )
