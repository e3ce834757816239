"""Checkout Sessions: creating and expiring them."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe import currencies, intents
from tillwright.sandbox.stripe.errors import ParameterError, RefusalError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.methods import METHODS
from tillwright.sandbox.stripe.records import INTENT, SESSION, new_id
from tillwright.sandbox.stripe.shapes import merge_metadata
from tillwright.sandbox.wire import Json

SHORTEST_LIFE = 30 * 60
LONGEST_LIFE = 24 * 3600

_ECHOED = (
    "adaptive_pricing",
    "allow_promotion_codes",
    "allowed_payment_method_types",
    "billing_address_collection",
    "cancel_url",
    "client_reference_id",
    "customer_email",
    "excluded_payment_method_types",
    "locale",
    "managed_payments",
    "mode",
    "submit_type",
    "success_url",
)


def create(ledger: Ledger, params: Json, public_url: str) -> Record:
    if "managed_payments" not in params:
        raise ParameterError(
            "As on a new Stripe account, Managed Payments is on by default, and it needs product tax codes. "
            "Pass managed_payments[enabled]=false."
        )
    currency, total = _price(params)
    session_id = new_id("cs_live" if ledger.livemode else "cs_test")
    offered = _offered_methods(params, currency)
    body = {
        "id": session_id,
        "object": SESSION,
        **{name: params.get(name) for name in _ECHOED},
        "amount_subtotal": total,
        "amount_total": total,
        "automatic_tax": {"enabled": False, "liability": None, "status": None},
        "currency": currency,
        "custom_fields": [],
        "custom_text": {"after_submit": None, "shipping_address": None, "submit": None},
        "customer": None,
        "customer_details": None,
        "discounts": [],
        "expires_at": _expiry(params, ledger.now),
        "livemode": ledger.livemode,
        "metadata": merge_metadata({}, params.get("metadata")),
        "payment_intent": None,
        "payment_method_options": _method_options(params, offered),
        "payment_method_types": offered,
        "payment_status": "unpaid",
        "shipping_cost": None,
        "shipping_options": [],
        "status": "open",
        "total_details": {"amount_discount": 0, "amount_shipping": 0, "amount_tax": 0},
        "ui_mode": "hosted_page",
        "url": f"{public_url.rstrip('/')}/pay/{session_id}",
    }
    session = ledger.add(body, family=session_id)
    session.notes = {"lines": params["line_items"], "intent": params.get("payment_intent_data", {})}
    ledger.schedule(session, session["expires_at"])
    return session


def expire(ledger: Ledger, session: Record) -> Record:
    if session["status"] != "open":
        raise RefusalError(
            'Only Checkout Sessions with a status in ["open"] can be expired. '
            f'This Checkout Session has a status of "{session["status"]}".'
        )
    ledger.change(session, status="expired", url=None)
    ledger.schedule(session, None)
    if session["payment_intent"]:
        intents.mark_canceled(ledger, ledger.get(INTENT, session["payment_intent"]), "automatic")
    ledger.emit("checkout.session.expired", session)
    return session


def line_items(session: Record) -> list[Json]:
    items = []
    for position, line in enumerate(session.notes["lines"]):
        price = line["price_data"]
        amount = price["unit_amount"] * line["quantity"]
        suffix = f"{session.id[-20:]}{position:02}"
        items.append(
            {
                "id": f"li_{suffix}",
                "object": "item",
                "amount_discount": 0,
                "amount_subtotal": amount,
                "amount_tax": 0,
                "amount_total": amount,
                "currency": price["currency"],
                "description": price["product_data"]["name"],
                "metadata": line.get("metadata", {}),
                "price": {
                    "id": f"price_{suffix}",
                    "object": "price",
                    "currency": price["currency"],
                    "product": f"prod_{suffix}",
                    "type": "one_time",
                    "unit_amount": price["unit_amount"],
                },
                "quantity": line["quantity"],
            }
        )
    return items


def _price(params: Json) -> tuple[str, int]:
    lines = params["line_items"]
    currency = params.get("currency", lines[0]["price_data"]["currency"])
    total = 0
    for position, line in enumerate(lines):
        price, param = line["price_data"], f"line_items[{position}][price_data]"
        if price["currency"] != currency:
            raise ParameterError("All line items must use the same currency.", param=f"{param}[currency]")
        currencies.check_step(price["unit_amount"], currency, f"{param}[unit_amount]")
        total += price["unit_amount"] * line["quantity"]
    if total:
        currencies.check_chargeable(total, currency)
    return currency, total


def _expiry(params: Json, now: int) -> int:
    expires_at: int = params.get("expires_at", now + LONGEST_LIFE)
    # Stripe is reported to leave `param` out of these two, so clients must not rely on it.
    if expires_at < now + SHORTEST_LIFE:
        raise ParameterError("The `expires_at` timestamp must be at least 30 minutes from Checkout Session creation.")
    if expires_at > now + LONGEST_LIFE:
        raise ParameterError("The `expires_at` timestamp must be less than 24 hours from Checkout Session creation.")
    return expires_at


def _offered_methods(params: Json, currency: str) -> list[str]:
    must_hold = params.get("payment_intent_data", {}).get("capture_method") == "manual"
    eligible = [each.type for each in METHODS.values() if each.takes(currency) and (each.hold_days or not must_hold)]
    allowed = params.get("allowed_payment_method_types", eligible)
    excluded = params.get("excluded_payment_method_types", ())
    offered = [method for method in eligible if method in allowed and method not in excluded]
    if not offered:
        raise ParameterError("No valid payment method types for this Checkout Session.")
    return offered


def _method_options(params: Json, offered: list[str]) -> Json:
    asked = params.get("payment_method_options", {})
    card = {"request_three_d_secure": "automatic", **asked.get("card", {})}
    return {**{method: asked[method] for method in offered if method in asked}, "card": card}
