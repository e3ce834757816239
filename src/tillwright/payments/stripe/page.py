"""Opens Stripe's payment page for a checkout."""

import re
from typing import TYPE_CHECKING

from tillwright.payments import page_items
from tillwright.payments.provider import SessionRequest
from tillwright.payments.stripe import amounts, holds, reading
from tillwright.payments.stripe.connection import Connection, StripeRefused
from tillwright.pricing import Quote
from tillwright.runtime.logs import log
from tillwright.values.addresses import Address

if TYPE_CHECKING:
    from stripe.checkout import Session
    from stripe.params.checkout import (
        SessionCreateParams,
        SessionCreateParamsLineItem,
        SessionCreateParamsPaymentIntentDataShipping,
    )

_LONGEST_NAME, _LONGEST_SUMMARY = 250, 200
_ABOUT_AN_ADDRESS = re.compile(r"shipping|address|postal|country", re.IGNORECASE)


def parameters(
    shop: str, checkout_id: str, request: SessionRequest, quote: Quote, email: str, deliver_to: Address | None
) -> "SessionCreateParams":
    metadata = {reading.SHOP: shop, reading.CHECKOUT: checkout_id}
    params: SessionCreateParams = {
        "mode": "payment",
        "line_items": _line_items(quote),
        "client_reference_id": checkout_id,
        "customer_email": email,
        "success_url": request.success_url,
        "cancel_url": request.cancel_url,
        "expires_at": int(request.expires_at.timestamp()),
        "metadata": metadata,
        "payment_intent_data": {"metadata": metadata, "description": page_items.summary(quote, _LONGEST_SUMMARY)},
        "payment_method_options": holds.for_each_method(),
        "automatic_tax": {"enabled": False},
        "adaptive_pricing": {"enabled": False},
        "managed_payments": {"enabled": False},  # new accounts have it on, and it refuses these sessions
    }
    if deliver_to:
        params["payment_intent_data"]["shipping"] = _shipping(deliver_to)
    return params


def create(stripe: Connection, params: "SessionCreateParams", key: str) -> "Session":
    """An email or an address that Stripe refuses is left out. Its page then asks for what it needs."""
    try:
        return stripe.write(lambda client: client.v1.checkout.sessions.create(params, {"idempotency_key": key}))
    except StripeRefused as refusal:
        checkout, fewer = params["client_reference_id"], params.copy()
        if refusal.stripe_code == "email_invalid" and fewer.pop("customer_email", ""):
            return create(stripe, fewer, f"{key}:no-email")
        payment = fewer["payment_intent_data"] = params["payment_intent_data"].copy()
        if _ABOUT_AN_ADDRESS.search(refusal.param or refusal.message) and payment.pop("shipping", None):
            log.warning("stripe.address_refused", checkout=checkout, param=refusal.param)
            return create(stripe, fewer, f"{key}:no-address")
        log.warning("stripe.session_refused", checkout=checkout, cause=refusal.message)  # or only the shopper hears
        raise


def _line_items(quote: Quote) -> list["SessionCreateParamsLineItem"]:
    return [
        {
            "quantity": item.quantity,
            "price_data": {
                "currency": quote.currency.lower(),
                "unit_amount": amounts.to_stripe(item.unit_amount, quote.currency),
                "product_data": {"name": item.name},
            },
        }
        for item in page_items.items(quote, amounts.step(quote.currency), _LONGEST_NAME)
    ]


def _shipping(to: Address) -> "SessionCreateParamsPaymentIntentDataShipping":
    shipping: SessionCreateParamsPaymentIntentDataShipping = {
        "name": to.name,
        "address": {"line1": to.line1, "country": to.country},
    }
    address = shipping["address"]
    if to.line2:
        address["line2"] = to.line2
    if to.city:
        address["city"] = to.city
    if to.region:
        address["state"] = to.region
    if to.postal_code:
        address["postal_code"] = to.postal_code
    return shipping
