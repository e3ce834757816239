"""A PaymentIntent's life after the shopper has paid: capture, void, lapse, settlement."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe import currencies, disputes, labels
from tillwright.sandbox.stripe.cards import CHOICES, Card
from tillwright.sandbox.stripe.errors import RefusalError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.methods import METHODS
from tillwright.sandbox.stripe.records import CHARGE, SESSION
from tillwright.sandbox.wire import Json


def card_of(intent: Record) -> Card:
    return CHOICES[intent.notes["card"]]


def capture(ledger: Ledger, intent: Record, params: Json) -> Record:
    if intent["cancellation_reason"] == "expired":
        message = "This charge cannot be captured because its authorization has expired."
        raise RefusalError(message, code="charge_expired_for_capture")
    _require(intent, "requires_capture", "captured")
    amount = params.get("amount_to_capture", intent["amount_capturable"])
    if amount > intent["amount_capturable"]:
        message = "The amount to capture is greater than this PaymentIntent's amount_capturable."
        raise RefusalError(message, code="amount_too_large", param="amount_to_capture")
    method = METHODS[ledger.get(CHARGE, intent["latest_charge"])["payment_method_details"]["type"]]
    if amount < intent["amount_capturable"] and not method.captures_in_part:
        message = f"Payments made with {method.type} can only be captured in full."
        raise RefusalError(message, param="amount_to_capture")
    currencies.check_step(amount, intent["currency"], "amount_to_capture")
    currencies.check_chargeable(amount, intent["currency"], "amount_to_capture")
    labels.update(ledger, intent, params)
    mark_received(ledger, intent, amount, "charge.captured")
    return intent


def void(ledger: Ledger, intent: Record, reason: str | None = None) -> Record:
    _require(intent, "requires_capture", "canceled")
    mark_canceled(ledger, intent, reason)
    return intent


def lapse(ledger: Ledger, intent: Record) -> Record:
    void(ledger, intent, "expired")
    ledger.emit("charge.expired", ledger.get(CHARGE, intent["latest_charge"]))
    return intent


def settle(ledger: Ledger, intent: Record, *, succeed: bool) -> Record:
    _require(intent, "processing", "settled")
    if succeed:
        mark_received(ledger, intent, intent["amount"], "charge.succeeded")
    else:
        mark_failed(ledger, intent, "payment_method_provider_decline")
    outcome = "succeeded" if succeed else "failed"
    ledger.emit(f"checkout.session.async_payment_{outcome}", ledger.get(SESSION, intent.family))
    return intent


def mark_received(ledger: Ledger, intent: Record, amount: int, charge_event: str) -> None:
    charge = ledger.get(CHARGE, intent["latest_charge"])
    ledger.change(charge, status="succeeded", paid=True, captured=True, amount_captured=amount)
    ledger.change(intent, status="succeeded", amount_capturable=0, amount_received=amount)
    ledger.schedule(intent, None)
    ledger.change(ledger.get(SESSION, intent.family), payment_status="paid")
    ledger.emit(charge_event, charge)
    ledger.emit("payment_intent.succeeded", intent)
    if card_of(intent).disputed:
        disputes.create(ledger, intent)


def mark_failed(ledger: Ledger, intent: Record, code: str) -> None:
    card = card_of(intent)
    charge = ledger.get(CHARGE, intent["latest_charge"])
    error = {
        "type": "card_error",
        "charge": charge.id,
        "code": code,
        "decline_code": card.decline_code,
        "message": card.decline_message,
    }
    ledger.change(charge, status="failed", failure_code=code, failure_message=card.decline_message)
    ledger.change(intent, status="requires_payment_method", payment_method=None, last_payment_error=error)
    ledger.schedule(intent, None)
    ledger.emit("charge.failed", charge)
    ledger.emit("payment_intent.payment_failed", intent)


def mark_canceled(ledger: Ledger, intent: Record, reason: str | None) -> None:
    ledger.change(intent, status="canceled", amount_capturable=0, canceled_at=ledger.now, cancellation_reason=reason)
    ledger.change(intent, next_action=None)
    ledger.schedule(intent, None)
    ledger.emit("payment_intent.canceled", intent)


def _require(intent: Record, status: str, action: str) -> None:
    if intent["status"] != status:
        raise RefusalError(
            f"This PaymentIntent could not be {action} because it has a status of {intent['status']}. "
            f"Only a PaymentIntent with a status of {status} may be {action}.",
            code="payment_intent_unexpected_state",
            payment_intent=intent.body,
        )
