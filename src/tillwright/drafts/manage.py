"""Making, changing and placing drafts."""

from collections.abc import Callable, Sequence
from typing import Annotated

from msgspec.structs import asdict
from sqlalchemy import select

from tillwright import profile
from tillwright.after_sale import views as order_views
from tillwright.after_sale.views import FullOrder
from tillwright.carts import stored_cart
from tillwright.carts.details import ShippingOption, shipping_options
from tillwright.carts.stored_cart import StoredCart, carts, require_draft
from tillwright.checkout import records, release, start
from tillwright.checkout.records import StoredCheckout
from tillwright.drafts import contents
from tillwright.drafts.contents import DraftChanges, DraftDetails
from tillwright.drafts.views import Draft, DraftState, view
from tillwright.errors import Conflict, NotFound, Unavailable
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes, PatchOf, check_currencies
from tillwright.values.fields import IdempotencyKey, Label, Total

_MAX_TRIES = 5


def create(ctx: Context, draft: DraftDetails, *, idempotency_key: IdempotencyKey | None = None) -> Draft:
    """Makes a draft. It holds no stock, and takes no promotion."""
    check_currencies([draft.currency] if draft.currency else [], "currency")
    once = Once("drafts", idempotency_key, draft)
    with ctx.write() as tx:
        if idempotency_key:
            tx.lock(f"drafts:{idempotency_key}")
        if (draft_id := once.recall(tx)) is None:
            contents.lock_customer(tx, draft.customer_id)
            cart = stored_cart.new(None, draft.currency or profile.current(tx).currency, "draft")
            contents.change(ctx, tx, cart, asdict(draft))
            stored_cart.save(tx, cart, is_new=True)
            events.record(tx, "draft.created", cart.id)
            once.remember(tx, draft_id := cart.id)
    return get(ctx, draft_id)


def get(ctx: Context, draft_id: str) -> Draft:
    """A draft at today's prices and availability."""
    with ctx.read() as tx:
        return view(ctx, tx, require_draft(tx, draft_id))


def open_link(ctx: Context, link: str) -> Draft:
    """A draft for the holder of its link, which is then its `id`."""
    with ctx.read() as tx:
        cart = stored_cart.require(tx, link, None)
        if cart.link is None:
            raise NotFound("There is no such draft.")
        return view(ctx, tx, cart)


def shipping_methods(ctx: Context, draft_id: str) -> list[ShippingOption]:
    return shipping_options(ctx, lambda tx: require_draft(tx, draft_id))


def list_drafts(ctx: Context, *, state: DraftState = "open", limit: Limit = 50, cursor: Cursor = None) -> Page[Draft]:
    """Drafts, newest first."""

    def build(rows: Sequence[Row]) -> list[Draft]:
        return [view(ctx, tx, require_draft(tx, row.id)) for row in rows]

    found = select(carts.c.id).where(carts.c.draft == state, carts.c.id < (cursor or "~"))
    with ctx.read() as tx:
        return page_of(tx.all(found.order_by(carts.c.id.desc()).limit(limit + 1)), limit, "id", build)


def update(ctx: Context, draft_id: str, changes: Annotated[Changes, PatchOf(DraftChanges)]) -> Draft:
    """Changes a draft; `lines` replaces them all. A payment page that is open for it is closed first."""
    details = dict(changes)
    expected = details.pop("expected_version", None)

    def attempt(tx: Tx) -> list[StoredCheckout]:
        contents.lock_customer(tx, details.get("customer_id"))
        require_open(cart := require_draft(tx, draft_id, lock=True))
        if expected not in (None, contents.version_of(cart)):
            raise Conflict("This draft has been changed since you saw it.", code="draft_changed")
        before = cart.contents
        contents.change(ctx, tx, cart, details)
        if cart.contents == before:
            return []
        if outdated := records.open_for(tx, cart):
            return outdated
        stored_cart.save(tx, cart)
        events.record(tx, "draft.updated", cart.id, fields=sorted(details))
        return []

    _with_no_page_open(ctx, attempt)
    return get(ctx, draft_id)


def delete(ctx: Context, draft_id: str) -> None:
    """Deletes an open draft, so that its link can no longer be paid."""

    def attempt(tx: Tx) -> list[StoredCheckout]:
        require_open(cart := require_draft(tx, draft_id, lock=True))
        if not (outdated := records.open_for(tx, cart)):
            remove(tx, cart)
        return outdated

    _with_no_page_open(ctx, attempt)


def place(
    ctx: Context, draft_id: str, *, expected_total: Total, expected_fingerprint: Label | None = None
) -> FullOrder:
    """Makes the order now, unpaid. It is then paid by its link, or marked paid. Asking again gives the same order."""
    with ctx.read() as tx:
        require_draft(tx, draft_id)
    checkout = start.place_unpaid(ctx, draft_id, expected_total, expected_fingerprint)
    return order_views.get(ctx, str(checkout.order_id))


def remove(tx: Tx, cart: StoredCart) -> None:
    tx.delete(carts, cart.id)
    events.record(tx, "draft.deleted", cart.id)


def was_deleted(ctx: Context, draft_id: str) -> bool:
    with ctx.read() as tx:
        return any(event.type == "draft.deleted" for event in events.about(tx, draft_id))


def for_customer(tx: Tx, customer_id: str) -> list[str]:
    """The ids of their open drafts, under whatever email. An ordered one no longer says whose it was."""
    rows = tx.all(select(carts.c.id, carts.c.contents).where(carts.c.draft == "open"))
    return [row.id for row in rows if row.contents.draft.customer_id == customer_id]


def require_open(cart: StoredCart) -> None:
    if ordered := cart.contents.last_order:
        raise Conflict("This draft has become an order.", code="already_paid", order_id=ordered[1])


def _with_no_page_open(ctx: Context, attempt: Callable[[Tx], list[StoredCheckout]]) -> None:
    """`attempt` either does its work, or writes nothing and gives the checkouts that are in its way."""
    for _ in range(_MAX_TRIES):
        with ctx.write() as tx:
            if not (outdated := attempt(tx)):
                return
        for checkout in outdated:  # if one turns out to be paid, the next attempt finds the draft ordered
            release.close(ctx, checkout)
    raise Unavailable("The draft's payment page keeps being opened. Try again.", code="busy")
