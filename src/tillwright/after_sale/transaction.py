"""Every change to an order: lock it, act, take the steps that follow, commit, and then call the provider."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar, assert_never

from tillwright.after_sale import next_steps
from tillwright.billing import capture, operations, refunds, sold_cards, sync
from tillwright.errors import Conflict, InvalidInput, ProviderUnavailable
from tillwright.fulfillment import dispatch, shipments
from tillwright.gift_cards import ledger
from tillwright.inventory import levels
from tillwright.orders import loading, status
from tillwright.orders.history import History
from tillwright.orders.writer import Writer
from tillwright.payments import registry
from tillwright.payments.provider import ProviderRefused, RemotePayment, RemoteRefund
from tillwright.payments.records import Operation
from tillwright.pricing.pipeline import AskedOnce
from tillwright.promotions import slots
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import tasks
from tillwright.values.ids import new_id

T = TypeVar("T")
SETTLE_TASK = "order.settle"
# The provider is called straight after commit. The task is for when that fails, or the process dies.
_SETTLE_AFTER = timedelta(seconds=30)


def change(ctx: Context, order_id: str, act: Callable[[Writer], T]) -> T:
    """Returns what `act` did. An operation that this starts is sent to its provider before it returns."""
    result, history, started = _commit(ctx, order_id, act)
    if started:
        with suppress(ProviderUnavailable):  # its outbox task carries on
            _call_provider(ctx, history, started, is_retry=False)
    return result


def change_or_repeat(ctx: Context, order_id: str, act: Callable[[Writer], T]) -> T:
    """For a request that moves money. Repeating it also asks again about an operation that has had no answer."""
    result, history, started = _commit(ctx, order_id, act)
    if operation := history.in_flight:
        with suppress(ProviderUnavailable):
            _call_provider(ctx, history, operation, is_retry=not started)
    return result


def with_tax_known(ctx: Context, order_id: str, rehearse: Callable[[Context, Tx, History], object]) -> Context:
    """A tax provider may use the network, so it is asked before the order is locked, and its answers are kept."""
    if ctx.tax_provider:
        ctx = dataclasses.replace(ctx, tax_provider=AskedOnce(ctx.tax_provider))
        with suppress(Conflict, InvalidInput), ctx.read() as tx:  # a repeat may be refused now, and is still answered
            rehearse(ctx, tx, loading.load(tx, order_id))
    return ctx


def settle(ctx: Context, order_id: str) -> None:
    """Finishes whatever a crash or an outage left undone. Raises while the provider cannot be reached."""
    _, history, started = _commit(ctx, order_id, lambda order: None)
    if operation := history.in_flight:
        _call_provider(ctx, history, operation, is_retry=not started)


def settle_later(tx: Tx, order_id: str) -> None:
    tasks.enqueue(tx, SETTLE_TASK, {"order_id": order_id}, after=_SETTLE_AFTER)


def run_task(ctx: Context, task: tasks.Task) -> None:
    settle(ctx, task.payload["order_id"])


def _commit(ctx: Context, order_id: str, act: Callable[[Writer], T]) -> tuple[T, History, Operation | None]:
    """Also returns the operation that this started, if it did."""
    with ctx.write() as tx:
        order = Writer(ctx, tx, history := loading.load(tx, order_id, lock=True))
        before, waiting, was_given_up = status.derive(history), history.in_flight, _is_given_up(history)
        failed_before = refunds.failed(history)
        result = act(order)
        on_order = shipments.of_orders(tx, [history.id])
        while step := next_steps.next_step(history, on_order):  # for goods, captures and voids
            _take(order, step)
        refunds.pay_what_is_promised(order)
        refunds.report_owed_again(order, failed_before)
        order.clear_alerts(*next_steps.settled_alerts(history))
        if (after := status.derive(history)) != before:
            status.rewrite(tx, history)
            if after["state"] != before["state"]:
                order.event(f"order.{after['state']}")
        if started := history.in_flight if history.in_flight is not waiting else None:
            settle_later(tx, history.id)
        sold_cards.freeze_if_unpaid(order)
        ledger.apply(tx, order.cards)
        levels.move(tx, order.stock)
        if _is_given_up(history) and not was_given_up:
            slots.release(tx, history.checkout_id)
    return result, history, started


def _take(order: Writer, step: next_steps.Step) -> None:
    match step:
        case next_steps.Send(shipment):
            dispatch.send(order, shipment)
        case next_steps.HoldBack(shipment):
            dispatch.hold_back(order, shipment)
        case next_steps.Deliver(portions):
            dispatch.deliver_unshipped(order, portions)
            sold_cards.issue(order, portions)
        case next_steps.StopAwaiting(payment):
            order.set_payment(payment, state="voided", due_at=None)
        case next_steps.Void(payment):
            operations.start(order, "void", payment, 0)
        case next_steps.Capture(payment):
            capture.start(order, payment)
        case _:
            assert_never(step)


def _is_given_up(history: History) -> bool:
    """Whether every unit is canceled, which frees its coupon uses."""
    return all(bucket == "canceled" for bucket, _, _ in +history.units())


def _call_provider(ctx: Context, history: History, operation: Operation, *, is_retry: bool) -> None:
    """Outside the lock, with the operation's id as its idempotency key. The answer is recorded as a new change."""
    payment, key = history.payment(operation.payment_id), operation.id
    provider, reference = registry.require(ctx, payment.method), str(payment.reference)

    def look() -> RemotePayment:
        remote = provider.payment(reference, with_refunds=operation.kind == "refund")
        if remote.state == "pending":
            raise ProviderUnavailable(f"{provider.label} is still working on this payment.")
        return remote

    def record(reply: RemotePayment | RemoteRefund, refusal: ProviderRefused | None = None) -> bool:
        """Whether that answers the operation."""

        def act(order: Writer) -> bool:
            if isinstance(reply, RemoteRefund):
                refunds.record(order, order.history.payment(payment.id), reply)
            else:
                sync.record(order, payment.id, reply)
            if refusal:
                sync.record_refusal(order, operation.id, refusal.message, too_small=refusal.code == "amount_too_small")
            return (waiting := order.history.in_flight) is None or waiting.id != operation.id

        return change(ctx, history.id, act)

    if is_retry:
        if record(look()):  # a provider may have forgotten the key by now, so look before sending again
            return
        # It may also replay a saved error under that key. What can happen only once is safe under a new one.
        if operation.kind != "refund" and not provider.capabilities.captures_again:
            key = new_id(operation.id)
    reply: RemotePayment | RemoteRefund
    try:
        if operation.kind == "capture":
            reply = provider.capture(reference, operation.amount, history.currency, key)
        elif operation.kind == "void":
            reply = provider.void(reference, key)
        else:
            reply = provider.refund(reference, operation.amount, history.currency, key)
    except ProviderRefused as refusal:
        record(look(), refusal)
    else:
        record(reply)
