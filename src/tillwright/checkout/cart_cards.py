"""Putting gift cards on a cart, and taking them off. Either ends its open checkout."""

from tillwright.carts import tenders
from tillwright.carts.current import CurrentCart, gather
from tillwright.carts.stored_cart import StoredCart
from tillwright.carts.views import Cart
from tillwright.checkout.cart_edits import edit
from tillwright.errors import GiftCardUnavailable, InvalidInput
from tillwright.gift_cards import records
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import Name

MAX_CARDS = 20


def apply_gift_card(
    ctx: Context, cart_id: str, code: Name, *, customer_id: str | None = None, client: str | None = None
) -> Cart:
    """Pays with a gift card as far as it goes. Its code may be in any letter case."""
    ctx.throttle.check("unknown_code", client)
    with ctx.read() as tx:
        card = records.find_by_code(tx, code)
    if card is None:
        ctx.throttle.count("unknown_code", client)
        raise GiftCardUnavailable(records.WHY_NOT["unknown"], card_id=None, reason="unknown")

    def change(tx: Tx, cart: StoredCart) -> CurrentCart:
        cart.change(gift_cards=cart.contents.gift_cards | {card.id: card.ending})
        if len(cart.contents.gift_cards) > MAX_CARDS:
            raise InvalidInput(f"A cart takes at most {MAX_CARDS} gift cards.", field="code")
        current = gather(ctx, tx, cart)
        if reason := next(each.reason for each in current.tenders.cards if each.id == card.id):
            raise GiftCardUnavailable(str(tenders.why_not(reason)), card_id=card.id, reason=reason)
        return current

    return edit(ctx, cart_id, customer_id, change)


def remove_gift_card(ctx: Context, cart_id: str, card_id: str, *, customer_id: str | None = None) -> Cart:
    """Takes a gift card off the cart, if it is there."""

    def change(tx: Tx, cart: StoredCart) -> CurrentCart:
        cart.change(gift_cards={kept: ending for kept, ending in cart.contents.gift_cards.items() if kept != card_id})
        return gather(ctx, tx, cart)

    return edit(ctx, cart_id, customer_id, change)
