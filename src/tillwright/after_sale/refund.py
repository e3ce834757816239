"""Refunds by units, shipping or an amount, and what staff do with one that failed."""

from collections.abc import Callable
from functools import partial

from tillwright.after_sale import give_back, transaction, views
from tillwright.after_sale.give_back import Plan, Preview
from tillwright.after_sale.views import Refund
from tillwright.billing import allocate, credit_notes, operations, refunds
from tillwright.errors import InvalidInput, WrongState
from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.records import StoredRefund
from tillwright.orders.units import RefundedUnitList
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import IdempotencyKey, Label, Total


def create(
    ctx: Context,
    order_id: str,
    *,
    idempotency_key: IdempotencyKey,
    lines: RefundedUnitList = (),
    shipping: bool = False,
    amount: Total = 0,
    reason: Label = "",
) -> Refund:
    """Refunds units, shipping, an `amount`, or any mix. Undispatched units are canceled."""
    request = (lines, shipping, amount, reason)
    return carry_out_once(ctx, order_id, "refunds", idempotency_key, request, partial(_plan, ctx, *request))


def preview(
    ctx: Context,
    order_id: str,
    *,
    lines: RefundedUnitList = (),
    shipping: bool = False,
    amount: Total = 0,
    reason: Label = "",
) -> Preview:
    """What a refund would come to. Writes nothing."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        return _plan(ctx, lines, shipping, amount, reason, tx, history).preview(history)


def carry_out_once(
    ctx: Context, order_id: str, scope: str, key: str | None, request: object, plan: Callable[[Tx, History], Plan]
) -> Refund:
    def act(order: Writer) -> str:
        once = Once(f"{scope}:{order.history.id}", key, request)
        if (refund_id := once.recall(order.tx)) is None:
            operations.require_none_in_flight(order.history)
            refund_id = give_back.carry_out(order, plan(order.tx, order.history))
            once.remember(order.tx, refund_id)
        return refund_id

    return views.get_refund(ctx, transaction.change_or_repeat(ctx, order_id, act))


def reissue(ctx: Context, refund_id: str) -> Refund:
    """Pays out again a refund that failed. One that stands is left alone."""

    def act(order: Writer) -> None:
        if refund := _if_failed(order.history, refund_id):
            if (part := allocate.next_part(order.history.balance, refund)) is None:
                raise credit_notes.too_much(order.history)
            refunds.clear_failures(order, refund)
            refunds.pay(order, refund, *part)
            order.event("refund.reissued", refund_id=refund_id, amount=part[1])

    transaction.change_or_repeat(ctx, views.get_refund(ctx, refund_id).order_id, act)
    return views.get_refund(ctx, refund_id)


def mark_paid(ctx: Context, refund_id: str, *, note: Label | None = None) -> Refund:
    """Records that staff paid a failed refund themselves, so that nobody issues it again."""

    def act(order: Writer) -> None:
        history, balance = order.history, order.history.balance
        operations.require_none_in_flight(history)
        if (refund := _if_failed(history, refund_id)) is None:
            raise WrongState("Only a refund that has failed can be marked paid.")
        amount = min(balance.unpaid(refund), balance.owed_back)
        refunds.clear_failures(order, refund)
        order.event("refund.marked_paid", refund_id=refund_id, amount=amount)
        for payment in reversed(history.payments):
            if part := min(amount, balance.received(payment)):
                order.add_operation("refund", payment, part, "succeeded", refund_id=refund_id, note=note)
                amount -= part

    transaction.change(ctx, views.get_refund(ctx, refund_id).order_id, act)
    return views.get_refund(ctx, refund_id)


def _if_failed(history: History, refund_id: str) -> StoredRefund | None:
    refund, balance = history.refund(refund_id), history.balance
    if refund and balance.unsent(refund) and not (balance.unpaid(refund) and balance.owed_back):
        raise credit_notes.too_much(history, "The shopper has since had this money, from the provider or their bank.")
    return refund if refund and balance.progress(refund).state == "failed" else None


def _plan(
    ctx: Context, lines: RefundedUnitList, shipping: bool, amount: int, reason: str, tx: Tx, history: History
) -> Plan:
    if not (lines or shipping or amount):
        raise InvalidInput("Give `lines`, `shipping` or an `amount` to refund.", field="amount")
    places = {line.where for line in lines}
    wanted = {where: units.requested(history, (line for line in lines if line.where == where)) for where in places}
    planned = give_back.plan(ctx, tx, history, "refund", wanted, shipping=shipping, amount=amount, reason=reason)
    shown = planned.preview(history)
    # Units that are canceled or written off cannot wait for a dispute to end. Anything else can.
    if not (planned.canceled or planned.lost) and (shown.held or not shown.amount):
        raise credit_notes.too_much(history, "There is nothing left to refund of that.")
    return planned
