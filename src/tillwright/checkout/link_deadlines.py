"""Where an order's deadlines meet its payment link: a payment begun in time is waited for, and a stale page closed."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, select

from tillwright.after_sale import deadlines, transaction
from tillwright.after_sale.edits import lapse
from tillwright.billing import awaiting
from tillwright.checkout import records, timing
from tillwright.checkout.records import checkouts
from tillwright.orders import loading
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among
from tillwright.runtime.outbox import tasks
from tillwright.runtime.outbox.events import Event

_c = checkouts.c
_UNDECIDED = select(_c.id).where(
    _c.cart_id == bindparam("order"), _c.check_at.is_not(None), _c.created_at <= bindparam("by")
)
_OPEN = select(_c.id, _c.cart_id, _c.total).where(among(_c.cart_id, "orders"), _c.state == "open")
_CHANGES_TO_PAY = frozenset({"order.paid", "order.edited", "refund.created", "payment.captured"})


def end_unpaid_addition(ctx: Context, task: tasks.Task) -> None:
    def act(order: Writer) -> None:
        revision, lacking = awaiting.unpaid_edit(order.history) or (None, 0)
        if revision and revision.pay_by and revision.id == task.payload["edit_id"]:
            if _is_being_paid(order, revision.pay_by):
                lapse.schedule(order.tx, revision, order.tx.now + timing.HOLD)
            else:
                lapse.take_off(order, revision, lacking)

    transaction.change(ctx, task.payload["order_id"], act)


def end_unpaid_order(ctx: Context, order_id: str) -> None:
    def act(order: Writer) -> None:
        payment = awaiting.from_staff(order.history)
        if payment and payment.due_at and payment.due_at <= order.tx.now and not _is_being_paid(order, payment.due_at):
            deadlines.end_overdue(order, payment)

    transaction.change(ctx, order_id, act)


def _is_being_paid(order: Writer, deadline: datetime) -> bool:
    history = order.history
    return bool(
        history.in_flight or history.balance.processing or order.tx.one(_UNDECIDED, order=history.id, by=deadline)
    )


def close_outdated_pages(tx: Tx, events: Sequence[Event]) -> None:
    """A subscriber. The next sweep closes each page that asks for another sum than its order now lacks."""
    changed = {event.subject for event in events if event.type in _CHANGES_TO_PAY}
    for page in tx.all(_OPEN, orders=changed) if changed else ():
        if page.total != loading.load(tx, page.cart_id).balance.to_pay:
            records.end_soon(tx, [page.id])
