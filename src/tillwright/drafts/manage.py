"""Making, changing and placing drafts."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec.structs import asdict
from sqlalchemy import select

from tillwright import profile
from tillwright.after_sale import views as order_views
from tillwright.after_sale.views import FullOrder
from tillwright.carts import stored_cart
from tillwright.carts.current import CurrentCart, gather
from tillwright.carts.stored_cart import StoredCart, carts
from tillwright.carts.views import Cart, view
from tillwright.checkout import cart_edits, records, release, start
from tillwright.drafts import contents
from tillwright.drafts.contents import Discount, DraftDetails, DraftLine
from tillwright.errors import Conflict, NotFound
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes, PatchOf, check_currencies
from tillwright.values.fields import IdempotencyKey, Label, Total

DraftState = Literal["open", "ordered"]


class Draft(Cart, frozen=True, kw_only=True):
    state: DraftState
    customer_id: str | None
    given_lines: tuple[DraftLine, ...]  # as staff gave them, in the order of `lines`
    discount: Discount | None
    shipping_price: int | None  # if staff set one
    payment_url: str | None  # while it is open
    order_id: str | None


def create(ctx: Context, draft: DraftDetails, *, idempotency_key: IdempotencyKey | None = None) -> Draft:
    """Makes a draft. It holds no stock, and takes no promotion."""
    check_currencies([draft.currency] if draft.currency else [], "currency")
    once = Once("drafts", idempotency_key, draft)
    with ctx.write() as tx:
        tx.lock(f"drafts:{idempotency_key}")
        if (draft_id := once.recall(tx)) is None:
            cart = stored_cart.new(None, draft.currency or profile.current(tx).currency, "draft")
            contents.change(ctx, tx, cart, asdict(draft))
            stored_cart.save(tx, cart, is_new=True)
            events.record(tx, "draft.created", cart.id)
            once.remember(tx, draft_id := cart.id)
    return get(ctx, draft_id)


def get(ctx: Context, draft_id: str) -> Draft:
    """A draft at today's prices and availability."""
    with ctx.read() as tx:
        current = gather(ctx, tx, _require(tx, draft_id))
    return _view(ctx, current)


def list_drafts(ctx: Context, *, state: DraftState = "open", limit: Limit = 50, cursor: Cursor = None) -> Page[Draft]:
    """Drafts, newest first."""

    def build(rows: Sequence[Row]) -> list[Draft]:
        return [_view(ctx, gather(ctx, tx, _require(tx, row.id))) for row in rows]

    found = select(carts.c.id).where(carts.c.draft == state, carts.c.id < (cursor or "~"))
    with ctx.read() as tx:
        return page_of(tx.all(found.order_by(carts.c.id.desc()).limit(limit + 1)), limit, "id", build)


def update(ctx: Context, draft_id: str, changes: Annotated[Changes, PatchOf(DraftDetails)]) -> Draft:
    """Changes a draft; `lines` replaces them all. A payment page that is open for it is closed first."""

    def change(tx: Tx, cart: StoredCart) -> CurrentCart:
        _require_open(cart)
        events.record(tx, "draft.updated", cart.id)
        return contents.change(ctx, tx, cart, changes)

    cart_edits.edit(ctx, get(ctx, draft_id).id, None, change)
    return get(ctx, draft_id)


def delete(ctx: Context, draft_id: str) -> None:
    """Deletes an open draft, so that its link can no longer be paid."""
    while True:
        with ctx.write() as tx:
            _require_open(cart := _require(tx, draft_id, lock=True))
            if not (open_checkouts := records.open_for(tx, cart)):
                tx.delete(carts, cart.id)
                events.record(tx, "draft.deleted", cart.id)
                return
        release.close_unpaid(ctx, open_checkouts)


def place(
    ctx: Context, draft_id: str, *, expected_total: Total, expected_fingerprint: Label | None = None
) -> FullOrder:
    """Makes the order now, unpaid. It is then paid by its link, or marked paid. Asking again gives the same order."""
    checkout = start.place_unpaid(ctx, get(ctx, draft_id).id, expected_total, expected_fingerprint)
    return order_views.get(ctx, str(checkout.order_id))


def _require(tx: Tx, draft_id: str, *, lock: bool = False) -> StoredCart:
    cart = stored_cart.find(tx, draft_id, lock=lock)
    if cart is None or cart.contents.draft is None:
        raise NotFound("There is no such draft.")
    return cart


def _require_open(cart: StoredCart) -> None:
    if ordered := cart.contents.last_order:
        raise Conflict("This draft has become an order.", code="already_paid", order_id=ordered[1])


def _view(ctx: Context, current: CurrentCart) -> Draft:
    cart, storefront = current.cart, profile.storefront_url(ctx, current.shop)
    _, order_id = cart.contents.last_order or (None, None)
    method, price = (cart.contents.draft and cart.contents.draft.shipping_price) or (None, None)
    return Draft(
        **asdict(view(current)),
        state="ordered" if order_id else "open",
        customer_id=cart.buyer_id,
        given_lines=contents.lines_of(cart),
        discount=contents.discount_of(cart),
        shipping_price=price if method == cart.contents.shipping_method else None,
        payment_url=f"{storefront}/drafts/{cart.id}" if storefront and not order_id else None,
        order_id=order_id,
    )
