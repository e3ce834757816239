"""Canceling units before dispatch."""

from tillwright.after_sale import give_back, refund
from tillwright.after_sale.views import Refund
from tillwright.errors import WrongState
from tillwright.orders import loading, units
from tillwright.orders.history import History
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

    def plan(tx: Tx, history: History) -> give_back.Plan:
        return _plan(ctx, tx, history, lines, reason)

    return refund.carry_out_once(ctx, order_id, "cancellations", idempotency_key, (lines, reason), plan)


def preview(ctx: Context, order_id: str, *, lines: UnitList | None = None) -> give_back.Preview:
    """What a cancellation would come to. Writes nothing."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        return _plan(ctx, tx, history, lines, "").preview(history)


def _plan(ctx: Context, tx: Tx, history: History, lines: UnitList | None, reason: str) -> give_back.Plan:
    wanted = give_back.undispatched(history) if lines is None else units.requested(history, lines)
    if not wanted:
        raise WrongState("Nothing on this order is left to cancel.")
    return give_back.plan(ctx, tx, history, "cancellation", {"unsent": wanted}, reason=reason)
