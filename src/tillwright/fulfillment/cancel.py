"""Canceling units before dispatch."""

from tillwright.errors import WrongState
from tillwright.fulfillment import giving_back
from tillwright.fulfillment.settle import credit_once
from tillwright.orders import loading, picking
from tillwright.orders.book import Book
from tillwright.orders.credits import Refund
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import IdempotencyKey, Label, UnitList


def cancel(
    ctx: Context,
    order_id: str,
    *,
    lines: UnitList | None = None,
    reason: Label = "",
    idempotency_key: IdempotencyKey | None = None,
) -> Refund:
    """Cancels some units, or everything undispatched. Stock goes back, and so does captured money."""
    return credit_once(
        ctx,
        order_id,
        "cancellations",
        idempotency_key,
        (lines, reason),
        lambda tx, book: _plan(ctx, tx, book, lines, reason),
    )


def preview(ctx: Context, order_id: str, *, lines: UnitList | None = None) -> giving_back.Preview:
    """What a cancellation would come to. Writes nothing."""
    with ctx.read() as tx:
        return _plan(ctx, tx, loading.load(tx, order_id), lines, "").preview()


def _plan(ctx: Context, tx: Tx, book: Book, lines: UnitList | None, reason: str) -> giving_back.Plan:
    wanted = giving_back.undispatched(book) if lines is None else picking.requested(book, lines)
    if not wanted:
        raise WrongState("Nothing on this order is left to cancel.")
    return giving_back.plan(ctx, tx, book, "cancellation", wanted, reason=reason)
