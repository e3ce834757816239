"""Discount codes, gift cards and store credit on a cart. One box takes either kind of code."""

from typing import Any

from litestar import Response

from tillwright.carts.views import Cart
from tillwright.errors import Conflict, GiftCardUnavailable, InvalidInput, Refusal, TooManyAttempts
from tillwright.gift_cards.records import WHY_NOT
from tillwright.web.storefront.forms import WHOLE_FORM, Form
from tillwright.web.storefront.shopper import Shopper


def save(shopper: Shopper) -> Response[Any]:
    """From the review page."""
    if shopper.cart is None:
        return shopper.visit.redirect("/cart")
    faults = Form()
    try:
        shopper.keep(carry_out(shopper, shopper.cart, faults))
    except Refusal as refusal:
        if refusal.code == "already_paid":
            raise
        faults.refuse(refusal, WHOLE_FORM)
    return shopper.back_to("/checkout/review", faults)


def carry_out(shopper: Shopper, cart: Cart, faults: Form) -> Cart:
    """Does what the controls of tenders.html ask, and gives the cart as that leaves it."""
    visit, carts, owner = shopper.visit, shopper.shop.carts, shopper.customer_id
    if code := visit.text("remove_code"):
        cart = carts.remove_coupon(cart.id, code, customer_id=owner)
    if card_id := visit.text("remove_card"):
        cart = carts.remove_gift_card(cart.id, card_id, customer_id=owner)
    if choice := visit.text("store_credit"):
        cart = carts.update(cart.id, {"use_store_credit": choice == "use"}, customer_id=owner)
    if typed := visit.text("code"):
        try:
            return _apply(shopper, cart, typed)
        except (InvalidInput, Conflict, TooManyAttempts) as refusal:
            if refusal.code == "already_paid":
                raise
            faults.refuse(refusal, "code")
            if not shopper.has_gift_cards:  # or else it may be a card's, or one slip away from it
                faults.values["code"] = typed
    elif visit.text("apply"):
        faults.fault("code", "Enter a code.")
    return cart


def _apply(shopper: Shopper, cart: Cart, typed: str) -> Cart:
    """A code that is no card's, and is not taken as a discount either, counts as one guess."""
    carts, throttle, owner = shopper.shop.carts, shopper.shop.ctx.throttle, shopper.customer_id
    throttle.check("unknown_code", shopper.client)
    try:
        return carts.apply_gift_card(cart.id, typed, customer_id=owner)
    except GiftCardUnavailable as refusal:
        if refusal.fields["card_id"]:
            raise
    try:
        return carts.apply_coupon(cart.id, typed, customer_id=owner)
    except (InvalidInput, Conflict) as refusal:
        throttle.count("unknown_code", shopper.client)
        if refusal.code == "draft_locked":
            raise InvalidInput(WHY_NOT["unknown"]) from None
        raise
