"""Opens, reads and authorizes PayPal's orders."""

import re

from tillwright.payments import page_items
from tillwright.payments.paypal import amounts
from tillwright.payments.paypal.connection import Connection, PayPalRefused, at
from tillwright.payments.paypal.resources import Order
from tillwright.payments.provider import ProviderBusy, SessionRequest
from tillwright.pricing import Quote
from tillwright.runtime.logs import log
from tillwright.values.addresses import Address
from tillwright.values.ids import new_id

_PATH = "/v2/checkout/orders"
_LONGEST_TEXT = 127
_ABOUT_AN_ADDRESS = re.compile(r"shipping|address|postal|country|city_required", re.IGNORECASE)


def create(
    paypal: Connection, shop: str, checkout_id: str, request: SessionRequest, quote: Quote, deliver_to: Address | None
) -> Order:
    """An address that PayPal refuses is left out. The shop has the one that counts."""
    unit = _purchase_unit(quote) | {"custom_id": f"{shop}.{checkout_id}", "invoice_id": checkout_id}
    experience = {
        "return_url": request.success_url,
        "cancel_url": request.cancel_url,
        "user_action": "PAY_NOW",  # the shop asks nothing more after the approval
        "shipping_preference": "SET_PROVIDED_ADDRESS" if deliver_to else "NO_SHIPPING",
        "payment_method_preference": "IMMEDIATE_PAYMENT_REQUIRED",  # no eChecks, which take days to clear
    }
    body = {
        "intent": "AUTHORIZE",
        "purchase_units": [unit | {"shipping": _shipping(deliver_to)} if deliver_to else unit],
        "payment_source": {"paypal": {"experience_context": experience}},
    }
    try:
        return paypal.post(_PATH, body, Order, f"{checkout_id}-{'shipped' if deliver_to else 'unshipped'}")
    except PayPalRefused as refusal:
        if deliver_to and _ABOUT_AN_ADDRESS.search(f"{refusal.issue} {refusal.about}"):
            log.warning("paypal.address_refused", checkout=checkout_id, cause=refusal.issue)
            return create(paypal, shop, checkout_id, request, quote, None)
        log.warning("paypal.order_refused", checkout=checkout_id, cause=refusal.issue)  # or only the shopper hears
        raise


def read(paypal: Connection, order_id: str) -> Order:
    return paypal.get(at(_PATH, order_id), Order)


def authorize(paypal: Connection, order_id: str, checkout_id: str) -> Order:
    """PayPal authorizes an order only once. Each attempt has a new request id, so that no decline is replayed."""
    try:
        return paypal.post(at(_PATH, order_id, "authorize"), {}, Order, new_id(checkout_id))
    except PayPalRefused as refusal:
        order = read(paypal, order_id)
        if order.status != "COMPLETED":
            if refusal.issue == "ORDER_ALREADY_AUTHORIZED":
                raise ProviderBusy("PayPal is still working on this payment.") from refusal
            log.warning("paypal.authorization_refused", checkout=checkout_id, cause=refusal.issue)
        return order


def _purchase_unit(quote: Quote) -> dict[str, object]:
    currency = quote.currency
    total = amounts.to_paypal(quote.totals.total, currency)
    return {
        "amount": {**total, "breakdown": {"item_total": total}},
        "description": page_items.summary(quote, _LONGEST_TEXT),
        "items": [
            {"name": name, "unit_amount": amounts.to_paypal(each, currency), "quantity": str(quantity)}
            for name, each, quantity in page_items.items(quote, amounts.step(currency), _LONGEST_TEXT)
        ],
    }


def _shipping(to: Address) -> dict[str, object]:
    address = {
        "address_line_1": to.line1,
        "address_line_2": to.line2,
        "admin_area_2": to.city,
        "admin_area_1": to.region,
        "postal_code": to.postal_code,
        "country_code": to.country,
    }
    return {"name": {"full_name": to.name}, "address": {name: part for name, part in address.items() if part}}
