"""Orders whose time is running out."""

from datetime import timedelta

from sqlalchemy import bindparam, select

from tillwright import profile
from tillwright.after_sale import cancel, transaction
from tillwright.billing import awaiting, capture
from tillwright.orders.writer import Writer
from tillwright.payments.records import Payment, payments
from tillwright.runtime.context import Context
from tillwright.values.dates import format_moment

CAPTURE_AHEAD = timedelta(hours=24)
WARN_AHEAD = timedelta(hours=48)

_p = payments.c
_DUE = select(_p.order_id).where(_p.state == bindparam("state"), _p.due_at <= bindparam("by")).order_by(_p.due_at)


def overdue(ctx: Context) -> list[str]:
    """Only a payment that staff collect has a deadline. One that a provider is processing is waited for."""
    with ctx.read() as tx:
        return tx.scalars(_DUE, state="pending", by=tx.now)


def end_overdue(order: Writer, payment: Payment) -> None:
    history = order.history
    if not awaiting.is_canceled_if_unpaid(history):
        order.set_payment(payment, due_at=None)
        so_far = "Goods were sent" if history.has_shipped else "Part was paid"
        order.alert("payment_overdue", f"{so_far}, and {order.money(history.balance.outstanding)} is overdue.")
    elif history.within("open", "packed"):
        cancel.cancel_units(order, cause="not_paid_in_time")


def lapsing(ctx: Context) -> list[str]:
    with ctx.read() as tx:
        return tx.scalars(_DUE, state="authorized", by=tx.now + WARN_AHEAD)


def capture_before_lapse(ctx: Context, order_id: str) -> None:
    transaction.change(ctx, order_id, _capture_before_lapse)


def _capture_before_lapse(order: Writer) -> None:
    history, now = order.history, order.tx.now
    lapsing = [(p.due_at, p) for p in history.payments if p.due_at and history.balance.capturable(p)]
    if not (lapsing and history.balance.outstanding) or history.in_flight:
        return
    due_at, payment = min(lapsing, key=lambda each: each[0])
    lapses = format_moment(due_at, profile.current(order.tx).zone(), with_zone=True)
    tried_lately = any(o.created_at > now - CAPTURE_AHEAD / 4 for o in history.balance.failed("capture", payment))
    if history.needs_review:
        order.alert("review_deadline", f"Review this order before its authorization lapses at {lapses}.")
    elif due_at <= now + CAPTURE_AHEAD and not tried_lately:
        capture.start(order, payment)
        order.alert("captured_early", f"Capture was started before dispatch, as the authorization lapses at {lapses}.")
