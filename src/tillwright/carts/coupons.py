"""Codes on a cart."""

from tillwright.carts import stored_cart
from tillwright.carts.current import gather
from tillwright.carts.views import WHY_NOT, Cart, view
from tillwright.errors import CouponUnavailable, InvalidInput
from tillwright.promotions.types import CouponCode, normal_code
from tillwright.runtime.context import Context

MAX_CODES = 10


def apply_coupon(
    ctx: Context, cart_id: str, code: CouponCode, *, customer_id: str | None = None, client: str | None = None
) -> Cart:
    """Adds a code, in any letter case. One that exists but does not apply stays, with its reason."""
    code = normal_code(code)
    ctx.throttle.check("unknown_code", client)
    try:
        with ctx.write() as tx:
            cart = stored_cart.require(tx, cart_id, customer_id, lock=True)
            cart.require_shoppers_own()
            cart.change(codes=tuple(dict.fromkeys((*cart.contents.codes, code))))
            if len(cart.contents.codes) > MAX_CODES:
                raise InvalidInput(f"A cart holds at most {MAX_CODES} codes.", field="code")
            current = gather(ctx, tx, cart)
            if current.promotions.refused.get(code) == "unknown":
                raise CouponUnavailable(WHY_NOT["unknown"], coupon=code, reason="unknown")
            stored_cart.save(tx, cart)
    except CouponUnavailable:
        ctx.throttle.count("unknown_code", client)
        raise
    return view(current)


def remove_coupon(ctx: Context, cart_id: str, code: str, *, customer_id: str | None = None) -> Cart:
    """Takes a code off the cart, if it is there."""
    with ctx.write() as tx:
        cart = stored_cart.require(tx, cart_id, customer_id, lock=True)
        cart.change(codes=tuple(kept for kept in cart.contents.codes if kept != normal_code(code)))
        stored_cart.save(tx, cart)
        current = gather(ctx, tx, cart)
    return view(current)
