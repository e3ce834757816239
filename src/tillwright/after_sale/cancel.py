"""Canceling units before dispatch."""

from collections.abc import Iterable

from tillwright.after_sale import refund, self_service, transaction, views
from tillwright.after_sale.views import Refund, ShopperOrder
from tillwright.billing import operations
from tillwright.errors import InvalidInput, WrongState
from tillwright.orders import access, loading
from tillwright.orders.history import History
from tillwright.orders.records import Cause
from tillwright.orders.units import LineUnitList, LineUnits, as_given, unsent
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import IdempotencyKey, Label


def cancel(
    ctx: Context,
    order_id: str,
    *,
    lines: LineUnitList | None = None,
    reason: Label = "",
    idempotency_key: IdempotencyKey | None = None,
) -> Refund:
    """Cancels some units, or everything undispatched. Stock goes back, and so does captured money."""

    def act(order: Writer) -> str:
        once = Once(f"cancellations:{order.history.id}", idempotency_key, (as_given(lines), reason))
        if (refund_id := once.recall(order.tx)) is None:
            once.remember(order.tx, refund_id := cancel_units(order, lines, reason=reason))
        return refund_id

    return views.get_refund(ctx, transaction.change_or_repeat(ctx, order_id, act))


def cancel_as_shopper(
    ctx: Context,
    order_id: str,
    *,
    key: Label | None = None,
    expected_fingerprint: Label | None = None,
    customer_id: str | None = None,
) -> ShopperOrder:
    """Cancels, as its shopper, an order of which nothing has been packed. Asking again changes nothing."""

    def act(order: Writer) -> None:
        history = order.history
        if history.within("open", "packed") or not any(note.cause == "by_shopper" for note in history.credit_notes):
            self_service.require_cancelable(order.tx, history)
            self_service.require_as_seen(history, expected_fingerprint)
            cancel_units(order, cause="by_shopper")

    with ctx.read() as tx:
        found = access.to_change(tx, order_id, customer_id, key)
    transaction.change_or_repeat(ctx, found, act)
    return views.for_shopper(ctx, order_id, key=key, customer_id=customer_id)


def preview(ctx: Context, order_id: str, *, lines: LineUnitList | None = None) -> refund.Preview:
    """What a cancellation would come to. Writes nothing."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        return _plan(ctx, tx, history, lines, "", None).preview(history)


def cancel_units(
    order: Writer, lines: Iterable[LineUnits] | None = None, *, reason: str = "", cause: Cause | None = None
) -> str:
    operations.require_none_in_flight(order.history)
    return refund.carry_out(order, _plan(order.ctx, order.tx, order.history, lines, reason, cause))


def _plan(
    ctx: Context, tx: Tx, history: History, lines: Iterable[LineUnits] | None, reason: str, cause: Cause | None
) -> refund.Plan:
    if lines is None:
        lines = [LineUnits(sku=p.sku, quantity=p.quantity) for p in history.within("open", "packed")]
        if not lines:
            raise WrongState("Nothing on this order is left to cancel.")
    elif not lines:
        raise InvalidInput("Name at least one line.", field="lines")
    return refund.plan(ctx, tx, history, "cancellation", unsent(lines), reason=reason, cause=cause)
