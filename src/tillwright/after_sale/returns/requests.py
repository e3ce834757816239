"""A return from its request until its parcel is back."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Literal

from msgspec.structs import asdict
from sqlalchemy import select

from tillwright.after_sale import transaction
from tillwright.after_sale.returns import records, returnable
from tillwright.after_sale.returns.records import ReturnState, StoredReturn
from tillwright.after_sale.returns.views import Return, as_return
from tillwright.errors import Conflict
from tillwright.orders import access, loading, units
from tillwright.orders.history import History
from tillwright.orders.units import LineUnitList
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.values.fields import IdempotencyKey, Label, Note, UnitList, Units, WebAddress
from tillwright.values.ids import new_id

MAX_REQUESTS_BY_SHOPPER = 20
Requester = Literal["shopper", "staff"]


def create(
    ctx: Context,
    order_id: str,
    lines: LineUnitList,
    *,
    reason: Note = "",
    idempotency_key: IdempotencyKey | None = None,
) -> Return:
    """Opens a return for dispatched units, at any time."""
    return _request(ctx, order_id, lines, reason, idempotency_key, "staff")


def request_as_shopper(
    ctx: Context,
    order_id: str,
    lines: UnitList,
    *,
    reason: Note = "",
    key: Label | None = None,
    idempotency_key: IdempotencyKey | None = None,
    customer_id: str | None = None,
) -> Return:
    """Asks, as the shopper, to send units back within the shop's return window."""
    with ctx.read() as tx:
        order_id = access.to_return(tx, order_id, customer_id, key)
    return _request(ctx, order_id, lines, reason, idempotency_key, "shopper")


def _request(ctx: Context, order_id: str, lines: UnitList, reason: str, key: str | None, by: Requester) -> Return:
    def act(order: Writer) -> str:
        once = Once(f"returns:{order.history.id}", key, (units.as_given(lines), reason))
        if not (return_id := once.recall(order.tx)):
            if by == "shopper":
                _check_shoppers_request(order.tx, order.history, lines)
            return_id = open_return(order, lines, reason, by).id
            once.remember(order.tx, return_id)
        return return_id

    return get(ctx, transaction.change(ctx, order_id, act))


def draft(tx: Tx, history: History, lines: Sequence[Units], reason: str, by: Requester) -> StoredReturn:
    """The return that these lines would open. Writes nothing."""
    units.requested(history, lines)
    # One SKU can stand on two lines. Units not yet paid back go first.
    unrefunded = returnable.unclaimed(history)
    offered = [*unrefunded, *units.without(history.to_ship("shipped"), unrefunded)]
    portions = units.merged(chain(*units.take_named(lines, offered, "returned")))
    return StoredReturn(
        id=new_id("ret"),
        order_id=history.id,
        state="requested",
        lines=portions,
        reason=reason,
        requested_by=by,
        created_at=tx.now,
    )


def open_return(order: Writer, lines: Sequence[Units], reason: str, by: Requester) -> StoredReturn:
    returned = draft(order.tx, order.history, lines, reason, by)
    order.tx.insert(records.returns, **asdict(returned))
    order.move_units(returned.lines, "shipped", "returning", returned.id)
    order.event("return.requested", return_id=returned.id, lines=dict(units.count(returned.lines)), by=by)
    return returned


def get(ctx: Context, return_id: str) -> Return:
    """One return."""
    with ctx.read() as tx:
        returned = records.require(tx, return_id)
        return as_return(loading.load(tx, returned.order_id), returned)


def list_returns(
    ctx: Context, *, state: ReturnState | None = None, limit: Limit = 50, cursor: Cursor = None
) -> Page[Return]:
    """Returns, newest first."""

    def build(rows: Sequence[Row]) -> list[Return]:
        orders = {history.id: history for history in loading.load_many(tx, {row.order_id for row in rows})}
        return [as_return(orders[row.order_id], StoredReturn(**row._asdict())) for row in rows]

    r = records.returns.c
    found = select(records.returns).where(r.id < (cursor or "~"), *([r.state == state] if state else []))
    with ctx.read() as tx:
        return page_of(tx.all(found.order_by(r.id.desc()).limit(limit + 1)), limit, "id", build)


def approve(ctx: Context, return_id: str, *, label_url: WebAddress | None = None, reply: Note | None = None) -> Return:
    """Agrees to a return, with its postage label if there is one."""
    return _move_to(ctx, return_id, "approved", label_url=label_url, reply=reply)


def reject(ctx: Context, return_id: str, *, reply: Note | None = None) -> Return:
    """Refuses a return. Its units count as the shopper's again."""

    def act(order: Writer, returned: StoredReturn) -> None:
        order.move_units(returned.lines, "returning", "shipped", return_id)
        records.step(order, returned, "rejected", reply=reply)

    return take_step(ctx, return_id, "rejected", {"reply": reply}, act)


def ship(ctx: Context, return_id: str, *, tracking_number: Label | None = None) -> Return:
    """Notes that the shopper has sent it."""
    return _move_to(ctx, return_id, "in_transit", tracking_number=tracking_number)


def receive(ctx: Context, return_id: str) -> Return:
    """Notes that it arrived. Nothing is sellable until it is inspected."""
    return _move_to(ctx, return_id, "received")


def take_step(
    ctx: Context, return_id: str, state: ReturnState, request: object, act: Callable[[Writer, StoredReturn], None]
) -> Return:
    """Acts unless this very request has been carried out already."""

    def once(order: Writer) -> None:
        returned = records.require(order.tx, return_id)
        if records.is_new_request(order.tx, returned, state, request):
            act(order, returned)

    with ctx.read() as tx:
        order_id = records.require(tx, return_id).order_id
    (transaction.change_or_repeat if state in records.SETTLED else transaction.change)(ctx, order_id, once)
    return get(ctx, return_id)


def _move_to(ctx: Context, return_id: str, state: ReturnState, **changes: str | None) -> Return:
    return take_step(ctx, return_id, state, changes, lambda order, each: records.step(order, each, state, **changes))


def _check_shoppers_request(tx: Tx, history: History, lines: UnitList) -> None:
    if len(records.of_orders(tx, [history.id])) >= MAX_REQUESTS_BY_SHOPPER:
        raise Conflict("This order has had many returns. Please contact the shop.", code="not_returnable")
    for sku in units.requested(history, lines) - units.count(returnable.by_shopper(tx, history)):
        message = f"That many of {sku} cannot be returned: they are unsent, refunded, or past the return window."
        raise Conflict(message, code="not_returnable", sku=sku)
