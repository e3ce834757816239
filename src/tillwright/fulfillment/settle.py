"""Every change to an order goes through `editing`: lock, change, follow through, commit, call the provider."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import bindparam, select

from tillwright.errors import ProviderUnavailable
from tillwright.fulfillment import giving_back
from tillwright.fulfillment.consequences import follow_through
from tillwright.inventory import levels
from tillwright.orders import credits, loading, status, sync
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.payments.methods import require_provider
from tillwright.payments.provider import Prompt, ProviderRefused, RemotePayment, RemoteRefund
from tillwright.payments.records import Operation, payments
from tillwright.promotions import slots
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.outbox.tasks import Task

_BY_REFERENCE = select(payments.c.order_id, payments.c.state).where(payments.c.reference == bindparam("reference"))


@contextmanager
def editing(ctx: Context, order_id: str) -> Iterator[Edit]:
    with ctx.write() as tx:
        edit = Edit(tx, loading.load(tx, order_id, lock=True))
        before = status.derive(edit.book)
        yield edit
        follow_through(ctx, edit)
        if (after := status.derive(edit.book)) != before:
            status.rewrite(tx, edit.book)
            if after["state"] != before["state"]:
                edit.event(f"order.{after['state']}")
        levels.move(tx, edit.stock)
        if edit.return_coupons:
            slots.release(tx, edit.book.checkout_id)
    if (operation := edit.book.in_flight) and (edit.started or edit.resume):
        with suppress(ProviderUnavailable):  # its outbox task carries on
            _carry_out(ctx, edit.book, operation, look_first=operation is not edit.started)


def credit_once(
    ctx: Context,
    order_id: str,
    scope: str,
    key: str | None,
    request: object,
    plan: Callable[[Tx, Book], giving_back.Plan],
) -> credits.Refund:
    """Carries out a cancellation or refund. A repeat follows up the first one instead."""
    with editing(ctx, order_id) as edit:
        once = Once(f"{scope}:{edit.book.id}", key, request)
        credit_id = once.recall(edit.tx)
        edit.resume = credit_id is not None
        if credit_id is None:
            edit.require_nothing_in_flight()
            planned = plan(edit.tx, edit.book)
            giving_back.carry_out(edit, planned)
            credit_id = planned.credit.id
            once.remember(edit.tx, credit_id)
    return credits.get(ctx, credit_id)


def settle(ctx: Context, order_id: str) -> None:
    """Finishes whatever a crash or an outage left undone. Raises while the provider cannot be reached."""
    with editing(ctx, order_id) as edit:
        pass
    if (operation := edit.book.in_flight) and not edit.started:
        _carry_out(ctx, edit.book, operation, look_first=True)


def run_task(ctx: Context, task: Task) -> None:
    settle(ctx, task.payload["order_id"])


def refresh(ctx: Context, prompt: Prompt) -> bool | None:
    """Reads a payment and records what changed. False if there was no need, None if no order has it."""
    with ctx.read() as tx:
        known = tx.one(_BY_REFERENCE, reference=prompt.payment)
    if known is None or prompt.payment is None:
        return None
    if known.state == prompt.news or (prompt.news == "authorized" and known.state != "pending"):
        return False
    remote = require_provider(ctx).payment(prompt.payment, with_refunds=prompt.news is None)
    with editing(ctx, known.order_id) as edit:
        sync.record_payment(edit, remote)
    return True


def _carry_out(ctx: Context, book: Book, operation: Operation, *, look_first: bool) -> None:
    provider = require_provider(ctx)
    reference = next(str(p.reference) for p in book.payments if p.id == operation.payment_id)

    def record(reply: RemotePayment | RemoteRefund, refusal: str | None = None) -> bool:
        with editing(ctx, book.id) as edit:
            if isinstance(reply, RemotePayment):
                sync.record_payment(edit, reply)
            else:
                sync.record_refund(edit, next(p for p in edit.book.payments if p.reference == reference), reply)
            if refusal:
                sync.record_refusal(edit, operation.id, refusal)
        return edit.book.in_flight is None or edit.book.in_flight.id != operation.id

    def look() -> RemotePayment:
        return provider.payment(reference, with_refunds=operation.kind == "refund")

    # Stripe forgets an idempotency key after a day, so a second attempt must look before it sends.
    if look_first and record(look()):
        return
    reply: RemotePayment | RemoteRefund
    try:
        if operation.kind == "capture":
            reply = provider.capture(reference, operation.amount, book.currency, operation.id)
        elif operation.kind == "void":
            reply = provider.void(reference, operation.id)
        else:
            reply = provider.refund(reference, operation.amount, book.currency, operation.id)
    except ProviderRefused as refusal:
        record(look(), refusal.message)
    else:
        record(reply)
