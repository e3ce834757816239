"""A return from its request until its parcel is back."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Literal

from msgspec.structs import asdict
from sqlalchemy import select

from tillwright import profile
from tillwright.errors import Conflict
from tillwright.fulfillment import parcels
from tillwright.fulfillment.settle import editing
from tillwright.orders import loading, picking
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.orders.types import Portion
from tillwright.returns import records
from tillwright.returns.records import Return, ReturnState
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.values.fields import IdempotencyKey, Label, Note, UnitList, Units, WebAddress
from tillwright.values.ids import new_id

MAX_REQUESTS_BY_SHOPPER = 20


def create(
    ctx: Context,
    order_id: str,
    lines: UnitList,
    *,
    reason: Note = "",
    idempotency_key: IdempotencyKey | None = None,
) -> Return:
    """Opens a return for dispatched units, at any time."""
    return request(ctx, order_id, lines, reason, idempotency_key, "staff")


def request(
    ctx: Context,
    order_id: str,
    lines: UnitList,
    reason: str,
    key: str | None,
    by: Literal["shopper", "staff"],
) -> Return:
    with editing(ctx, order_id) as edit:
        once = Once(f"returns:{edit.book.id}", key, (lines, reason))
        if not (return_id := once.recall(edit.tx)):
            if by == "shopper":
                _check_shoppers_request(edit.tx, edit.book, lines)
            return_id = open_return(edit, lines, reason, by).id
            once.remember(edit.tx, return_id)
    return get(ctx, return_id)


def draft_return(tx: Tx, book: Book, lines: Iterable[Units], reason: str, by: Literal["shopper", "staff"]) -> Return:
    """The return that these lines would open. Writes nothing."""
    wanted = picking.requested(book, lines)
    # After an exchange one SKU can stand for two lines. Units not yet paid back go first.
    unrefunded = picking.take(wanted, _with_shopper(book), _unclaimed(book))
    portions = picking.merged([*unrefunded, *picking.take(wanted, picking.without(_with_shopper(book), unrefunded))])
    picking.require_all(wanted, "returned")
    return Return(
        id=new_id("ret"),
        order_id=book.id,
        state="requested",
        lines=portions,
        reason=reason,
        requested_by=by,
        created_at=tx.now,
    )


def open_return(edit: Edit, lines: Iterable[Units], reason: str, by: Literal["shopper", "staff"]) -> Return:
    returned = draft_return(edit.tx, edit.book, lines, reason, by)
    edit.tx.insert(records.returns, **asdict(returned))
    edit.move_units(returned.lines, "shipped", "returning", returned.id)
    edit.event("return.requested", return_id=returned.id, lines=dict(picking.count(returned.lines)), by=by)
    return returned


def returnable(tx: Tx, book: Book) -> list[Units]:
    """What the shopper may still ask to send back. The window runs from delivery, or else from dispatch."""
    portions = picking.take(_in_window(tx, book), _with_shopper(book), _unclaimed(book))
    return [Units(*entry) for entry in picking.count(portions).items()]


@contextmanager
def editing_return(ctx: Context, return_id: str) -> Iterator[tuple[Edit, Return]]:
    with editing(ctx, get(ctx, return_id).order_id) as edit:
        yield edit, next(r for r in records.of_orders(edit.tx, [edit.book.id]) if r.id == return_id)


def get(ctx: Context, return_id: str) -> Return:
    """One return."""
    with ctx.read() as tx:
        return Return(**loading.require_row(tx, records.returns, return_id, "return")._asdict())


def list_returns(
    ctx: Context, *, state: ReturnState | None = None, limit: Limit = 50, cursor: Cursor = None
) -> Page[Return]:
    """Returns, newest first."""

    def build(rows: Sequence[Row]) -> list[Return]:
        return [Return(**row._asdict()) for row in rows]

    r = records.returns.c
    found = select(records.returns).where(r.id < (cursor or "~"), *([r.state == state] if state else []))
    with ctx.read() as tx:
        return page_of(tx.all(found.order_by(r.id.desc()).limit(limit + 1)), limit, "id", build)


def approve(ctx: Context, return_id: str, *, label_url: WebAddress | None = None, reply: Note | None = None) -> Return:
    """Agrees to a return, with its postage label if there is one."""
    return _step(ctx, return_id, "approved", label_url=label_url, reply=reply)


def reject(ctx: Context, return_id: str, *, reply: Note | None = None) -> Return:
    """Refuses a return. Its units count as the shopper's again."""
    with editing_return(ctx, return_id) as (edit, returned):
        if records.can_step(returned, "rejected"):
            edit.move_units(returned.lines, "returning", "shipped", return_id)
            records.step(edit, returned, "rejected", reply=reply)
    return returned


def ship(ctx: Context, return_id: str, *, tracking_number: Label | None = None) -> Return:
    """Notes that the shopper has sent it."""
    return _step(ctx, return_id, "in_transit", tracking_number=tracking_number)


def receive(ctx: Context, return_id: str) -> Return:
    """Notes that it arrived. Nothing is sellable until it is inspected."""
    return _step(ctx, return_id, "received")


def _step(ctx: Context, return_id: str, state: ReturnState, **changes: str | None) -> Return:
    with editing_return(ctx, return_id) as (edit, returned):
        if records.can_step(returned, state):
            records.step(edit, returned, state, **changes)
    return returned


def _with_shopper(book: Book) -> list[Portion]:
    return [portion for portion in book.within("shipped") if book.lines[portion.line].requires_shipping]


def _unclaimed(book: Book) -> Counter[str]:
    """Units of each line that are neither paid back nor on their way back."""
    return book.uncredited_received() - picking.by_line(book.within("returning"))


def _in_window(tx: Tx, book: Book) -> Counter[str]:
    """Each earlier return is set against the parcel whose window was next to close."""
    window = timedelta(days=profile.current(tx).return_window_days)
    sent: list[tuple[datetime, datetime, Counter[str]]] = [
        (s.dispatched_at, (s.delivered_at or s.dispatched_at) + window, picking.count(s.lines))
        for s in parcels.of_orders(tx, [book.id])
        if s.dispatched_at and s.state != "lost"
    ]
    for returned in records.of_orders(tx, [book.id]):
        back, at = (
            picking.count(records.came_back(returned) if returned.state != "rejected" else ()),
            returned.created_at,
        )
        for _, _, left in sorted(sent, key=lambda parcel: (parcel[0] > at, parcel[1] <= at, parcel[1])):
            taken = left & back
            left -= taken
            back -= taken
    return sum((left for _, closes, left in sent if tx.now < closes), Counter())


def _check_shoppers_request(tx: Tx, book: Book, lines: UnitList) -> None:
    if len(records.of_orders(tx, [book.id])) >= MAX_REQUESTS_BY_SHOPPER:
        raise Conflict("This order has had many returns. Please contact the shop.", code="not_returnable")
    for sku in picking.requested(book, lines) - picking.count(returnable(tx, book)):
        message = f"That many of {sku} cannot be returned: they are unsent, refunded, or past the return window."
        raise Conflict(message, code="not_returnable", sku=sku)
