"""Where a reminder email leads. Opening a link only asks, since mail scanners open them too."""

from collections import Counter
from contextlib import suppress
from typing import Any

from litestar import Response

from tillwright.carts.views import Cart
from tillwright.errors import NotFound
from tillwright.web.storefront.shopper import Shopper

_NOT_FOR_SALE = ("discontinued", "unpriced")


def offer_saved_cart(shopper: Shopper) -> Response[Any]:
    saved = _saved_cart(shopper)
    for_sale = bool(saved and _lacking(saved, None))
    if saved and for_sale and shopper.cart and not _lacking(saved, shopper.cart):
        return shopper.visit.redirect("/cart")
    return shopper.render("resume.html", 200 if saved else 404, saved=saved, for_sale=for_sale)


def restore_saved_cart(shopper: Shopper) -> Response[Any]:
    """Copies its lines. Adopting the cart would show this visitor's address to whoever sent the link."""
    if (saved := _saved_cart(shopper)) is None or not _lacking(saved, None):
        return shopper.visit.redirect(shopper.here)
    carts, owner = shopper.shop.carts, shopper.customer_id
    cart = carts.update(shopper.require_cart().id, {"currency": saved.currency}, customer_id=owner)
    for n, (sku, quantity) in enumerate(_lacking(saved, cart).items()):
        cart = carts.add_line(cart.id, sku, quantity, idempotency_key=f"{shopper.visit.once}:{n}", customer_id=owner)
    for coupon in saved.coupons:
        if coupon.applied:
            cart = carts.apply_coupon(cart.id, coupon.code, customer_id=owner)
    shopper.keep(cart)
    if any(line.problem in _NOT_FOR_SALE for line in saved.lines):
        return shopper.visit.redirect("/cart", "Only the saved items that we still sell are in your cart.", "caution")
    return shopper.visit.redirect("/cart", "Your saved items are back in your cart.")


def _lacking(saved: Cart, cart: Cart | None) -> Counter[str]:
    for_sale = [line for line in saved.lines if line.problem not in _NOT_FOR_SALE]
    wanted = Counter({line.sku: min(line.quantity, line.max_per_order or line.quantity) for line in for_sale})
    there = [line for line in cart.lines if line.problem != "discontinued"] if cart else []
    return wanted - Counter({line.sku: line.quantity for line in there})


def _saved_cart(shopper: Shopper) -> Cart | None:
    with suppress(NotFound):
        return shopper.shop.carts.get(shopper.visit.query("cart"), customer_id=shopper.customer_id)
    return None


def offer_to_unsubscribe(shopper: Shopper) -> Response[Any]:
    return shopper.render(
        "unsubscribe.html", token=shopper.visit.query("token"), done=bool(shopper.visit.query("done"))
    )


def unsubscribe(shopper: Shopper) -> Response[Any]:
    shopper.shop.mail.unsubscribe(shopper.visit.query("token"))
    if shopper.visit.text("from_page"):
        return shopper.visit.redirect("/unsubscribe?done=1")
    return shopper.render("unsubscribe.html", done=True)  # RFC 8058 forbids redirecting a mail program
