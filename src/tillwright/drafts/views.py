"""Drafts as staff see them."""

from typing import Literal

from msgspec.structs import asdict, replace

from tillwright import profile
from tillwright.carts import stored_cart
from tillwright.carts import views as cart_views
from tillwright.carts.current import gather
from tillwright.carts.stored_cart import StoredCart
from tillwright.carts.views import Cart
from tillwright.drafts import contents
from tillwright.drafts.contents import Discount, DraftLine
from tillwright.orders import loading
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.values.fields import Instant

DraftState = Literal["open", "ordered"]
LINK_SENT = "draft.payment_link_sent"


class Draft(Cart, frozen=True, kw_only=True):
    state: DraftState
    customer_id: str | None
    given_lines: tuple[DraftLine, ...]  # as staff gave them, in the order of `lines`
    discount: Discount | None
    shipping_price: int | None  # if staff set one
    version: str  # of what only staff can change
    payment_url: str | None  # while it is open, and not for those who may only look
    email_by_link: bool  # whether the holder of its link typed its email, and so may correct it
    order_id: str | None
    created_at: Instant
    link_sent_at: Instant | None  # when an email with its link last went out


def view(ctx: Context, tx: Tx, cart: StoredCart) -> Draft:
    storefront, happened = profile.storefront_url(ctx, profile.current(tx)), events.about(tx, cart.id)
    _, order_id = cart.contents.last_order or (None, None)
    method, price = (cart.contents.draft and cart.contents.draft.shipping_price) or (None, None)
    shows_link = storefront and not order_id and not ctx.read_only
    draft = Draft(
        **asdict(cart_views.view(gather(ctx, tx, cart))),
        state="ordered" if order_id else "open",
        customer_id=cart.buyer_id,
        given_lines=contents.lines_of(cart),
        discount=contents.discount_of(cart),
        shipping_price=price if method == cart.contents.shipping_method else None,
        version=contents.version_of(cart),
        payment_url=f"{storefront}/drafts/{stored_cart.link_to(tx, cart)}" if shows_link else None,
        email_by_link=cart.contents.email_by_link,
        order_id=order_id,
        created_at=happened[0].at,
        link_sent_at=next((event.at for event in reversed(happened) if event.type == LINK_SENT), None),
    )
    if order_id is None:
        return draft
    order = loading.load(tx, order_id)  # which now has everything that the draft held
    whose = {"email": order.contact.email, "name": order.name, "customer_id": order.customer_id}
    return replace(draft, totals=order.terms.quote.totals, adjustments=order.terms.quote.adjustments, **whose)
