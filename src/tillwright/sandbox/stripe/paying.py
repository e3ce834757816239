"""The shopper submits the payment form."""

from tillwright.sandbox.errors import CardDeclinedError, PaymentError, SessionExpiredError, UnusableCardError
from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe import intents, labels
from tillwright.sandbox.stripe.cards import CHOICES, Card
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.methods import METHODS
from tillwright.sandbox.stripe.records import CHARGE, INTENT, SESSION, new_id
from tillwright.sandbox.stripe.shapes import merge_metadata
from tillwright.sandbox.wire import Json

COMPLETED = "checkout.session.completed"
DEBIT_SETTLES_AFTER = 3 * 60


def pay(ledger: Ledger, session: Record, number: str) -> PaymentError | None:
    """A failure is returned rather than raised, because a decline has to be committed too."""
    if session["status"] == "complete":
        return None
    if session["status"] != "open":
        return SessionExpiredError("This payment page has expired.")
    if session["amount_total"] == 0:
        ledger.change(session, payment_status="no_payment_required")
    else:
        card = CHOICES.get("".join(number.split()))
        if card is None:
            return UnusableCardError("That is not a test card. Use one from the list.")
        if not is_offered(session, card):
            return UnusableCardError("That payment method is not offered for this payment.")
        _attempt(ledger, session, card)
        if card.decline_code:
            return CardDeclinedError(card.decline_message, card.decline_code)
        if card.needs_action and not card.delayed:
            return CardDeclinedError("Your bank's check was not finished.", "authentication_required")
    shopper = {"email": _email(session), "name": None, "address": None, "phone": None, "tax_exempt": "none"}
    ledger.change(session, status="complete", url=None, customer_details=shopper)
    ledger.schedule(session, None)
    ledger.emit(COMPLETED, session)
    return None


def is_offered(session: Record, card: Card) -> bool:
    return card.method_type(session["currency"]) in session["payment_method_types"]


def _email(session: Record) -> str:
    return session["customer_email"] or "shopper@example.com"


def _attempt(ledger: Ledger, session: Record, card: Card) -> None:
    earlier = session["payment_intent"]
    intent = ledger.get(INTENT, earlier) if earlier else _create_intent(ledger, session)
    intent.notes["card"] = card.number
    ledger.change(intent, last_payment_error=None)
    if not card.needs_action:
        charge_for(ledger, intent)
        return
    action = "verify_with_microdeposits" if card.delayed else "use_stripe_sdk"
    ledger.change(intent, status="requires_action", next_action={"type": action})
    if card.delayed:
        ledger.schedule(intent, ledger.now + DEBIT_SETTLES_AFTER)
    ledger.emit("payment_intent.requires_action", intent)


def charge_for(ledger: Ledger, intent: Record) -> None:
    """There is no charge until the shopper has done all that was asked of them."""
    session, card = ledger.get(SESSION, intent.family), intents.card_of(intent)
    charge = _create_charge(ledger, session, intent, card)
    ledger.change(intent, latest_charge=charge.id, payment_method=charge["payment_method"], next_action=None)
    if card.decline_code:
        intents.mark_failed(ledger, intent, "card_declined")
    elif card.delayed or card.slow:
        ledger.change(intent, status="processing")
        ledger.schedule(intent, ledger.now + DEBIT_SETTLES_AFTER)
        ledger.emit("charge.pending", charge)
        ledger.emit("payment_intent.processing", intent)
    else:
        approve(ledger, intent)


def approve(ledger: Ledger, intent: Record) -> None:
    charge = ledger.get(CHARGE, intent["latest_charge"])
    options = intent["payment_method_options"].get(charge["payment_method_details"]["type"], {})
    if "manual" in (intent["capture_method"], options.get("capture_method")):
        _authorize(ledger, intent, charge)
    else:
        intents.mark_received(ledger, intent, intent["amount"], "charge.succeeded")


def _authorize(ledger: Ledger, intent: Record, charge: Record) -> None:
    details = charge["payment_method_details"]
    deadline = METHODS[details["type"]].hold_ends(ledger.now)
    if details["type"] == "card":  # no other method says when its hold ends
        card = {**details["card"], "amount_authorized": intent["amount"], "capture_before": deadline}
        details = {**details, "card": card}
    ledger.change(charge, status="succeeded", paid=True, payment_method_details=details)
    ledger.change(intent, status="requires_capture", amount_capturable=intent["amount"])
    ledger.schedule(intent, deadline)
    ledger.emit("charge.succeeded", charge)
    ledger.emit("payment_intent.amount_capturable_updated", intent)


def _create_intent(ledger: Ledger, session: Record) -> Record:
    asked = session.notes["intent"]
    echoed = ("description", "receipt_email", "statement_descriptor_suffix", "transfer_group")
    body = {
        "id": new_id("pi"),
        "object": INTENT,
        **{name: asked.get(name) for name in echoed},
        "amount": session["amount_total"],
        "amount_capturable": 0,
        "amount_received": 0,
        "canceled_at": None,
        "cancellation_reason": None,
        "capture_method": asked.get("capture_method", "automatic_async"),
        "confirmation_method": "automatic",
        "currency": session["currency"],
        "customer": None,
        "last_payment_error": None,
        "latest_charge": None,
        "livemode": ledger.livemode,
        "metadata": merge_metadata({}, asked.get("metadata")),
        "next_action": None,
        "payment_method": None,
        "payment_method_options": session["payment_method_options"],
        "payment_method_types": session["payment_method_types"],
        "shipping": labels.shipping(asked.get("shipping")),
        "status": "requires_payment_method",
    }
    intent = ledger.add(body, session.family)
    ledger.change(session, payment_intent=intent.id)
    ledger.emit("payment_intent.created", intent)
    return intent


def _create_charge(ledger: Ledger, session: Record, intent: Record, card: Card) -> Record:
    method = str(card.method_type(session["currency"]))
    body = {
        "id": new_id("ch" if method == "card" else "py"),
        "object": CHARGE,
        "amount": intent["amount"],
        "amount_captured": 0,
        "amount_refunded": 0,
        "billing_details": {"address": None, "email": _email(session), "name": None, "phone": None},
        "captured": False,
        "currency": intent["currency"],
        "customer": None,
        "description": intent["description"],
        "disputed": False,
        "failure_code": None,
        "failure_message": None,
        "livemode": ledger.livemode,
        "metadata": intent["metadata"],
        "paid": False,
        "payment_intent": intent.id,
        "payment_method": new_id("pm"),
        "payment_method_details": {"type": method, method: _method_details(method, card)},
        "receipt_url": None,
        "refunded": False,
        "shipping": intent["shipping"],
        "status": "pending",
    }
    return ledger.add(body, session.family)


def _method_details(method: str, card: Card) -> Json:
    details = dict(METHODS[method].details)
    return {**details, "last4": card.number[-4:]} if method == "card" else details
