"""Accepting the total, leaving for the payment page, and coming back."""

import math
from datetime import timedelta
from typing import Any

from litestar import Response

from tillwright.carts import offers
from tillwright.carts.offers import OfferedQuote
from tillwright.carts.views import Cart
from tillwright.checkout import timing
from tillwright.errors import (
    CartChanged,
    CouponUnavailable,
    GiftCardUnavailable,
    InvalidInput,
    OutOfStock,
    PriceChanged,
    Refusal,
    TooManyAttempts,
    Unavailable,
)
from tillwright.orders import access
from tillwright.values.fields import MAX_TOTAL
from tillwright.web import problems
from tillwright.web.storefront import checkout, forms, orders
from tillwright.web.storefront.forms import WHOLE_FORM, Form
from tillwright.web.storefront.shopper import Shopper
from tillwright.web.storefront.totals_seen import Change

_STEP_THAT_MENDS = {
    "empty_cart": "/cart",
    "email_required": "/checkout",
    "address_required": "/checkout",
    "shipping_method_required": "/checkout/delivery",
    "pickup_point_required": "/checkout/delivery",
}
_PARTS = {
    "goods": "the items",
    "prices": "the prices",
    "contact": "your email, address or note",
    "delivery": "the delivery",
    "tenders": "what gift cards or store credit pay",
}


def review(shopper: Shopper) -> Response[Any]:
    """Everything that the button agrees to is taken from one offer, whose fingerprint the button sends back."""
    form, cart = shopper.returned_form() or Form(), checkout.buyable(shopper)
    if cart is None:
        nothing = "Nothing in your cart can be bought just now, so nothing has been ordered or charged."
        return shopper.visit.redirect("/cart", nothing if form.get("refused") else None, "caution")
    offer = shopper.shop.checkout.preview(cart.id, customer_id=shopper.customer_id)
    if not offer.email or not (cart.requires_shipping or offer.billing_address):
        return shopper.visit.redirect("/checkout")
    if cart.requires_shipping and not (offer.pickup or (offer.shipping and _is_posted(shopper, cart, offer))):
        return shopper.visit.redirect("/checkout/delivery")
    known = shopper.shop.profile.payment_methods(offer.currency if offer.to_pay else None)
    choices = [method for method in known.values() if not method.obstacle]
    methods = [method.name for method in choices]
    if form.get("payment_method") not in methods:
        form.values["payment_method"] = next(iter(methods), "")
    changed = offers.differences(form.get("expected_fingerprint"), offer.fingerprint)
    return shopper.render(
        "checkout_review.html",
        form.status,
        form=form,
        offer=offer,
        change=_change(shopper, form, cart, offer),
        changed=[_PARTS[part] for part in changed if part != "prices" or changed == [part]],
        tenders_changed="tenders" in changed or form.get("refused") == "gift_card_unavailable",
        payment_methods=methods,
        choices=choices,
        may_hold=shopper.profile.capture == "dispatch" and all(line.requires_shipping for line in offer.lines),
        minutes_between=timing.COOLDOWN // timedelta(minutes=1),
    )


def _is_posted(shopper: Shopper, cart: Cart, offer: OfferedQuote) -> bool:
    posted = [option.code for option in checkout.options(shopper, cart) if not option.pickup]
    return offer.shipping is not None and offer.shipping.code in posted


def _change(shopper: Shopper, form: Form, cart: Cart, offer: OfferedQuote) -> Change | None:
    """From the total that a refused button showed, or else from the last one the shopper saw."""
    noticed, total = shopper.look_at_total(), offer.totals.total
    if form.get("refused") and form.get("currency") == offer.currency:
        was = int(form.get("expected_total"))
    elif noticed:
        return noticed
    else:
        was = cart.totals.total  # which counts short lines in full
    return Change(was, total) if was != total else None


def pay(shopper: Shopper) -> Response[Any]:
    """Does not ask first whether the cart can be bought: after a double click, it already has been."""
    visit, form = shopper.visit, Form.posted(shopper.visit)
    if (cart := shopper.cart) is None:
        return visit.redirect("/cart")
    method: Any = form.get("payment_method") or None
    try:
        started = shopper.shop.checkout.start(
            cart.id,
            expected_total=forms.whole_number(form.get("expected_total"), 0, MAX_TOTAL),
            idempotency_key=f"{visit.once}:{method}",
            expected_currency=form.get("currency"),
            expected_fingerprint=form.get("expected_fingerprint"),
            payment_method=method,
            if_short="ship_available" if form.get("accept_shortage") else "ask",
            customer_id=shopper.customer_id,
            client=shopper.client,
        )
    except Refusal as refusal:
        if refusal.code == "already_paid":
            raise
        if step := _STEP_THAT_MENDS.get(refusal.code):
            return visit.redirect(step, refusal.message, "caution")
        _explain(form, refusal)
        return shopper.back_to("/checkout/review", form)
    shopper.forget_total()
    return visit.redirect(started.payment_url or f"/cart/success?checkout={started.id}")


def _explain(form: Form, refusal: Refusal) -> None:
    form.values.pop("refused", None)
    if isinstance(refusal, CartChanged | OutOfStock | PriceChanged | CouponUnavailable | GiftCardUnavailable):
        form.values["refused"], form.status = refusal.code, problems.status_of(refusal)  # the page shows what differs
        return
    if isinstance(refusal, TooManyAttempts):
        form.fault(WHOLE_FORM, f"{refusal.message} The wait is about {math.ceil(refusal.retry_after / 60)} min.")
    elif isinstance(refusal, Unavailable):
        form.fault(WHOLE_FORM, "We could not open the payment page. Your cart is kept. Try again in a moment.")
    elif isinstance(refusal, InvalidInput):
        form.fault(WHOLE_FORM, "This page was out of date. Check your order and try again.")
    form.refuse(refusal, WHOLE_FORM)


def come_back(shopper: Shopper) -> Response[Any]:
    checkouts, checkout_id, reachable = shopper.shop.checkout, shopper.visit.query("checkout"), True
    whose = {"cart_id": shopper.guest_cart_id, "customer_id": shopper.customer_id}
    try:
        seen = checkouts.confirm(checkout_id, **whose)
    except Unavailable:
        seen, reachable = checkouts.get(checkout_id, **whose), False
    if seen.order_id:  # a customer's key is not kept, so that this address shows nothing once they have signed out
        if shopper.account is None and seen.key == (own := access.key_of(shopper.shop.ctx, seen.order_id)):
            shopper.keep_order_key(seen.order_id, own)
        return orders.render(shopper, seen.order_id, just_placed=True)
    return shopper.render("payment_unconfirmed.html", checkout=seen, reachable=reachable)
