"""Changes to a cart that its open checkout cannot survive. The payment page is closed before the change is made."""

from collections.abc import Callable
from typing import Annotated

from tillwright.carts import details, lines, stored_cart
from tillwright.carts.current import CurrentCart
from tillwright.carts.details import CartDetails
from tillwright.carts.stored_cart import StoredCart
from tillwright.carts.views import Cart, view
from tillwright.checkout import records, release
from tillwright.checkout.records import StoredCheckout
from tillwright.errors import Unavailable
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.fields import MAX_QUANTITY, Limits

_MAX_TRIES = 5
_OPEN_ON_A_DRAFT = {"name", "shipping_address", "billing_address", "shipping_method", "pickup_point", "note"}


def update(
    ctx: Context, cart_id: str, changes: Annotated[Changes, PatchOf(CartDetails)], *, customer_id: str | None = None
) -> Cart:
    """Sets the cart's contact and delivery; null clears a field. A change to either ends its open checkout."""

    def change(tx: Tx, cart: StoredCart) -> CurrentCart:
        is_staffs_email = cart.contents.email and not cart.contents.email_by_link
        if changes.keys() - _OPEN_ON_A_DRAFT - (set() if is_staffs_email else {"email"}):
            cart.require_shoppers_own()
        if cart.contents.draft and "email" in changes:
            cart.change(email_by_link=True)
        return details.change(ctx, tx, cart, changes)

    return edit(ctx, cart_id, customer_id, change)


def update_line(
    ctx: Context,
    cart_id: str,
    line_id: str,
    quantity: Annotated[int, Limits(ge=0, le=MAX_QUANTITY)],
    *,
    customer_id: str | None = None,
) -> Cart:
    """Sets a line's quantity; 0 removes it. Leaving fewer than the open checkout holds ends that checkout."""
    return edit(ctx, cart_id, customer_id, lambda tx, cart: lines.set_quantity(ctx, tx, cart, line_id, quantity))


def remove_line(ctx: Context, cart_id: str, line_id: str, *, customer_id: str | None = None) -> Cart:
    """Takes a line out of the cart."""
    return update_line(ctx, cart_id, line_id, 0, customer_id=customer_id)


def edit(ctx: Context, cart_id: str, customer_id: str | None, change: Callable[[Tx, StoredCart], CurrentCart]) -> Cart:
    """`change` alters the cart only in memory."""
    for _ in range(_MAX_TRIES):
        with ctx.write() as tx:
            cart = stored_cart.require(tx, cart_id, customer_id, lock=True)
            before = cart.contents.checkout_depends_on()
            current = change(tx, cart)
            redirected = cart.contents.checkout_depends_on() != before
            outdated = [each for each in records.open_for(tx, cart) if redirected or _holds_more(each, cart)]
            if not outdated:
                stored_cart.save(tx, cart)
        if not outdated:
            return view(current)
        release.close_unpaid(ctx, outdated)
    raise Unavailable("The cart is changing too quickly. Try again.", code="busy")


def _holds_more(checkout: StoredCheckout, cart: StoredCart) -> bool:
    there = {line.sku: line.quantity for line in cart.contents.lines}
    return any(line.quantity > there.get(line.sku, 0) for line in checkout.terms.quote.lines)
