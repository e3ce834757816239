"""Orders whose time is running out."""

from datetime import timedelta

from sqlalchemy import bindparam, select

from tillwright import profile
from tillwright.fulfillment import giving_back
from tillwright.fulfillment.settle import editing
from tillwright.orders.edit import Edit
from tillwright.payments.records import payments
from tillwright.runtime.context import Context

CAPTURE_AHEAD = timedelta(hours=24)
WARN_AHEAD = timedelta(hours=48)

_p = payments.c
_DUE = (
    select(_p.order_id)
    .where(_p.state == bindparam("state"), _p.method == bindparam("method"), _p.due_at <= bindparam("by"))
    .order_by(_p.due_at)
)


def overdue(ctx: Context) -> list[str]:
    """Manual payments only: an order is never released while Stripe is still processing its payment."""
    with ctx.read() as tx:
        return tx.scalars(_DUE, state="pending", method="manual", by=tx.now)


def end_overdue(ctx: Context, order_id: str) -> None:
    with editing(ctx, order_id) as edit:
        payment = edit.book.payment
        if payment is None or payment.state != "pending":
            return
        if edit.book.has_shipped:
            edit.set_payment(payment, "pending", due_at=None)
            edit.alert("payment_overdue", "Goods were sent, and their payment is overdue.")
        else:
            giving_back.cancel_rest(ctx, edit, "Not paid in time")


def lapsing(ctx: Context) -> list[str]:
    with ctx.read() as tx:
        return tx.scalars(_DUE, state="authorized", method="stripe", by=tx.now + WARN_AHEAD)


def capture_before_lapse(ctx: Context, order_id: str) -> None:
    with editing(ctx, order_id) as edit:
        book, payment = edit.book, edit.book.payment
        if not (payment and payment.state == "authorized" and payment.due_at and book.outstanding) or book.in_flight:
            return
        lapses = f"{payment.due_at.astimezone(profile.current(edit.tx).zone()):%Y-%m-%d %H:%M %Z}"
        if book.needs_review:
            edit.alert("review_deadline", f"Review this order before its authorization lapses at {lapses}.")
        elif payment.due_at <= edit.tx.now + CAPTURE_AHEAD and not _tried_lately(edit):
            edit.start("capture", payment, book.outstanding)
            edit.alert(
                "captured_early",
                f"Capture was started before dispatch, as the authorization lapses at {lapses}.",
            )


def _tried_lately(edit: Edit) -> bool:
    return any(o.kind == "capture" and o.created_at > edit.tx.now - CAPTURE_AHEAD / 4 for o in edit.book.operations)
