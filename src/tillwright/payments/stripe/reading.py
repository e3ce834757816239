"""Reads the SDK's objects into the shop's terms.

Stripe leaves some fields out where they have no value, and the SDK then has no such attribute: hence `getattr`.
"""

from datetime import UTC, datetime
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, cast

from tillwright.payments.provider import (
    DisputeStage,
    PaymentState,
    Prompt,
    RefundState,
    RemoteDispute,
    RemotePayment,
    RemoteRefund,
    Session,
)
from tillwright.payments.stripe import holds
from tillwright.payments.stripe.amounts import from_stripe

if TYPE_CHECKING:
    from stripe import Charge, Dispute, Event, PaymentIntent, Refund, checkout

# Keys of the metadata that the shop writes.
SHOP, CHECKOUT, ORDER, OPERATION = "tillwright_shop", "tillwright_checkout", "tillwright_order", "tillwright_operation"

# Add to these when reading another.
_FIELDS_READ = frozenset(
    (
        *("id", "object", "data", "has_more", "url", "type", "created", "livemode", "metadata", "status", "currency"),
        *("amount", "amount_total", "amount_received", "amount_refunded", "payment_intent", "latest_charge"),
        *("payment_method_details", "card", "capture_before", "disputed", "failure_reason", "reason"),
        *("balance_transactions", "is_charge_refundable"),
    )
)
_STATES: MappingProxyType[str, PaymentState] = MappingProxyType(
    {
        "requires_capture": "authorized",
        "succeeded": "captured",
        "canceled": "voided",
        "requires_payment_method": "failed",  # of a completed session: a delayed payment bounced
    }
)
_TAKING_MONEY = ("processing", "requires_capture", "succeeded")
_REFUND_STATES: MappingProxyType[str, RefundState] = MappingProxyType(
    {"succeeded": "succeeded", "failed": "failed", "canceled": "failed"}
)
_STAGES: MappingProxyType[str, DisputeStage] = MappingProxyType({"warning": "inquiry", "appeal": "appeal"})
# Event type: the state it announces, if it is one the shop may already know.
PAYMENT_EVENTS: MappingProxyType[str, PaymentState | None] = MappingProxyType(
    {
        "payment_intent.succeeded": "captured",
        "payment_intent.canceled": "voided",
        "payment_intent.payment_failed": "failed",
        "refund.created": None,
        "refund.updated": None,
        "refund.failed": None,
        "charge.dispute.created": None,
        "charge.dispute.updated": None,
        "charge.dispute.closed": None,
    }
)
# The reconciler reads one more while a payment is pending. As a webhook it would come with every card order, and
# it is news only where a session completed before its authorization did.
RECONCILED_EVENTS: MappingProxyType[str, PaymentState | None] = MappingProxyType(
    {**PAYMENT_EVENTS, "payment_intent.amount_capturable_updated": "authorized"}
)
SESSION_EVENTS = (
    "checkout.session.completed",
    "checkout.session.expired",
    "checkout.session.async_payment_succeeded",
    "checkout.session.async_payment_failed",
)


def only_what_is_read(given: Any) -> Any:
    """The SDK converts every field of a reply in Python, and a paid session has some three hundred."""
    if isinstance(given, list):
        return [only_what_is_read(each) for each in given]
    if isinstance(given, dict):
        return {k: v if k == "metadata" else only_what_is_read(v) for k, v in given.items() if k in _FIELDS_READ}
    return given


def moment(timestamp: int) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def session(given: "checkout.Session", paid: RemotePayment | None) -> Session:
    currency = (given.currency or "").upper()
    return Session(
        id=given.id,
        state="complete" if given.status == "complete" else "expired" if given.status == "expired" else "open",
        url=given.url,
        currency=currency,
        total=from_stripe(given.amount_total or 0, currency),
        payment=paid,
    )


def submitted_intent(given: "checkout.Session") -> "PaymentIntent | None":
    """Stripe does not say what becomes of an attempt that races its session's expiry, so money taken counts."""
    intent = given.payment_intent
    if intent is None or isinstance(intent, str):
        return None
    was_taken = given.status == "expired" and intent.status in _TAKING_MONEY
    return intent if given.status == "complete" or was_taken else None


def charge_of(intent: "PaymentIntent") -> "Charge | None":
    """None unless it was expanded."""
    return None if isinstance(intent.latest_charge, str) else intent.latest_charge


def payment(intent: "PaymentIntent") -> RemotePayment:
    """Decided from the PaymentIntent: an authorized session and an unsettled one both say `unpaid`."""
    currency, state = intent.currency.upper(), _STATES.get(intent.status, "pending")
    deadline, captures_in_part = _hold(intent) if state == "authorized" else (None, True)
    return RemotePayment(
        reference=intent.id,
        state=state,
        currency=currency,
        amount=from_stripe(intent.amount, currency),
        captured=from_stripe(intent.amount_received, currency),
        capture_before=deadline,
        full_capture_only=not captures_in_part,
        is_test=not intent.livemode,
    )


def _hold(intent: "PaymentIntent") -> tuple[datetime, bool]:
    """When it ends, and whether a part of it can be captured."""
    charge = charge_of(intent)
    details = charge.payment_method_details if charge else None
    method = details.type if details else None
    stated = getattr(details.card, "capture_before", None) if details and method == "card" else None
    return moment(stated) if stated else holds.ends(method, moment(intent.created)), holds.captures_in_part(method)


def refund(given: "Refund") -> RemoteRefund:
    return RemoteRefund(
        reference=given.id,
        operation_id=getattr(given.metadata, OPERATION, None),
        amount=from_stripe(given.amount, given.currency.upper()),
        state=_REFUND_STATES.get(given.status or "", "pending"),
        failure=getattr(given, "failure_reason", None),
    )


def dispute(given: "Dispute") -> RemoteDispute:
    status = given.status
    if status == "prevented" and sum(entry.amount for entry in given.balance_transactions) < 0:
        status = "lost"  # prevented by paying the shopper back
    return RemoteDispute(
        reference=given.id,
        amount=from_stripe(given.amount, given.currency.upper()),
        state="lost" if status == "lost" else "won" if status in ("won", "warning_closed", "prevented") else "open",
        reason=given.reason,
        blocks_refunds=not given.is_charge_refundable,
        stage=_STAGES.get(status.partition("_")[0], "chargeback"),
    )


def session_prompt(given: "checkout.Session", shop: str, payment: str | None = None) -> Prompt | None:
    """None for sessions that something else on the same Stripe account made."""
    is_ours = getattr(given.metadata, SHOP, None) == shop
    return Prompt(getattr(given.metadata, CHECKOUT, None), given.id, payment) if is_ours else None


def event_prompt(event: "Event", shop: str) -> Prompt | None:
    kind = event.type
    if kind not in RECONCILED_EVENTS and kind not in SESSION_EVENTS:
        return None
    subject = event.data.object
    intent = subject["id"] if subject["object"] == "payment_intent" else getattr(subject, "payment_intent", None)
    if kind in RECONCILED_EVENTS:
        return Prompt(payment=intent, news=RECONCILED_EVENTS[kind]) if intent else None
    return session_prompt(cast("checkout.Session", subject), shop, intent if "async" in kind else None)
