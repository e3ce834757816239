"""Refunds, and their later success or failure."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe import currencies, intents
from tillwright.sandbox.stripe.errors import ParameterError, RefusalError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.records import CHARGE, DISPUTE, INTENT, REFUND, new_id
from tillwright.sandbox.stripe.shapes import merge_metadata
from tillwright.sandbox.wire import Json

RESOLVES_AFTER = 3 * 60


def create(ledger: Ledger, params: Json) -> Record:
    charge = _named_charge(ledger, params)
    amount = _refundable_amount(ledger, charge, params.get("amount"))
    behavior = intents.card_of(ledger.get(INTENT, charge["payment_intent"])).refunds
    pending = behavior == "start_pending"
    body = {
        "id": new_id("re"),
        "object": REFUND,
        "amount": amount,
        "balance_transaction": None,
        "charge": charge.id,
        "currency": charge["currency"],
        "metadata": merge_metadata({}, params.get("metadata")),
        "payment_intent": charge["payment_intent"],
        "reason": params.get("reason"),
        "status": "pending" if pending else "succeeded",
        **({"pending_reason": "processing"} if pending else {}),
    }
    refund = ledger.add(body, charge.family)
    if behavior != "succeed":
        ledger.schedule(refund, ledger.now + RESOLVES_AFTER)
    _count_refunded(ledger, charge, amount)
    ledger.emit("refund.created", refund)
    ledger.emit("charge.refunded", charge)
    return refund


def settle(ledger: Ledger, refund: Record) -> Record:
    if refund["status"] != "pending":
        raise RefusalError(f"Refund {refund.id} is {refund['status']}, not pending.")
    _resolve(ledger, refund, status="succeeded")
    return refund


def fail(ledger: Ledger, refund: Record) -> Record:
    if refund["status"] not in ("pending", "succeeded"):
        raise RefusalError(f"Refund {refund.id} is already {refund['status']}.")
    _count_refunded(ledger, ledger.get(CHARGE, refund["charge"]), -refund["amount"])
    _resolve(ledger, refund, status="failed", failure_reason="expired_or_canceled_card")
    ledger.emit("refund.failed", refund)
    return refund


def _resolve(ledger: Ledger, refund: Record, **fields: str) -> None:
    refund.body.pop("pending_reason", None)
    ledger.change(refund, **fields)
    ledger.schedule(refund, None)
    ledger.emit("refund.updated", refund)


def _count_refunded(ledger: Ledger, charge: Record, amount: int) -> None:
    total = charge["amount_refunded"] + amount
    ledger.change(charge, amount_refunded=total, refunded=total == charge["amount_captured"])


def _named_charge(ledger: Ledger, params: Json) -> Record:
    if ("charge" in params) == ("payment_intent" in params):
        raise ParameterError("Exactly one of these params must be provided: payment_intent or charge.")
    if "charge" in params:
        return ledger.get(CHARGE, params["charge"], "charge")
    intent = ledger.get(INTENT, params["payment_intent"], "payment_intent")
    if intent["latest_charge"] is None:
        raise RefusalError(f"PaymentIntent {intent.id} has no charge to refund.")
    return ledger.get(CHARGE, intent["latest_charge"])


def _refundable_amount(ledger: Ledger, charge: Record, asked: int | None) -> int:
    if not charge["captured"]:
        raise RefusalError(
            f"PaymentIntent {charge['payment_intent']} has no captured charge to refund. "
            "To release an authorization, cancel the PaymentIntent instead."
        )
    if any(not dispute["is_charge_refundable"] for dispute in ledger.relatives(charge, DISPUTE)):
        message = f"Charge {charge.id} has been charged back; cannot issue a refund."
        raise RefusalError(message, code="charge_disputed")
    left: int = charge["amount_captured"] - charge["amount_refunded"]
    if not left:
        raise RefusalError(f"Charge {charge.id} has already been refunded.", code="charge_already_refunded")
    if asked is None:
        return left
    currency = charge["currency"]
    currencies.check_step(asked, currency, "amount")
    if asked > left:
        raise RefusalError(
            f"Refund amount ({currencies.display(asked, currency)}) is greater than "
            f"unrefunded amount on charge ({currencies.display(left, currency)})",
            param="amount",
        )
    return asked
