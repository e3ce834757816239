"""What starting a checkout now would order."""

from msgspec.structs import asdict

from tillwright.carts import offers, stored_cart
from tillwright.carts.current import gather
from tillwright.carts.offers import OfferedQuote
from tillwright.checkout import limits, timing
from tillwright.runtime.context import Context


class CheckoutPreview(OfferedQuote, frozen=True, kw_only=True):
    quick_starts_left: int  # payment pages the cart may open before it must wait between them


def preview(ctx: Context, cart_id: str, *, customer_id: str | None = None) -> CheckoutPreview:
    """What checkout would order now: the cart, less whatever is short. Changes nothing."""
    with ctx.read() as tx:
        current = gather(ctx, tx, stored_cart.require(tx, cart_id, customer_id))
        left = max(0, timing.QUICK_ATTEMPTS - len(limits.attempts(tx, current.cart.id)))
    offer = offers.offered(current, *current.priced(current.items(reduced=True)))
    return CheckoutPreview(**asdict(offer), quick_starts_left=left)
