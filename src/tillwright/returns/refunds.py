"""Refunds by units, shipping or a goodwill amount."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tillwright.errors import InvalidInput, WrongState
from tillwright.fulfillment import giving_back
from tillwright.fulfillment.giving_back import Plan, Preview
from tillwright.fulfillment.settle import credit_once, editing
from tillwright.orders import credits, loading, picking
from tillwright.orders.book import Book
from tillwright.orders.credits import Refund
from tillwright.orders.edit import Edit
from tillwright.orders.types import Credit
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import IdempotencyKey, Label, Total, UnitList


def create(
    ctx: Context,
    order_id: str,
    *,
    idempotency_key: IdempotencyKey,
    lines: UnitList = (),
    shipping: bool = False,
    amount: Total = 0,
    reason: Label = "",
) -> Refund:
    """Refunds units, shipping, a goodwill `amount`, or any mix. Undispatched units are canceled."""
    request = (lines, shipping, amount, reason)
    return credit_once(
        ctx, order_id, "refunds", idempotency_key, request, lambda tx, book: _plan(ctx, tx, book, *request)
    )


def preview(
    ctx: Context,
    order_id: str,
    *,
    lines: UnitList = (),
    shipping: bool = False,
    amount: Total = 0,
    reason: Label = "",
) -> Preview:
    """What a refund would come to. Writes nothing."""
    with ctx.read() as tx:
        return _plan(ctx, tx, loading.load(tx, order_id), lines, shipping, amount, reason).preview()


def reissue(ctx: Context, refund_id: str) -> Refund:
    """Pays out again a refund that failed. One that stands is left alone."""
    with _editing_refund(ctx, refund_id) as (edit, credit):
        book = edit.book
        edit.resume = True
        if credits.as_refund(book, credit).state == "failed":
            if credit.paid_out > book.held_by_provider:
                raise credits.too_much(book, "The payment has since been refunded at Stripe.")
            credits.clear_failures(edit, credit)
            credits.pay_out(edit, credit)
            edit.event("refund.reissued", refund_id=refund_id, amount=credit.paid_out)
    return credits.get(ctx, refund_id)


def mark_paid(ctx: Context, refund_id: str, *, note: Label | None = None) -> Refund:
    """Records that a failed refund was paid outside Stripe, so that nobody issues it again."""
    with _editing_refund(ctx, refund_id) as (edit, credit):
        book = edit.book
        edit.require_nothing_in_flight()
        if book.payment is None or credits.as_refund(book, credit).state != "failed":
            raise WrongState("Only a refund that has failed can be marked paid.")
        if credit.paid_out > book.money.captured - book.money.refunded:
            raise credits.too_much(book, "The payment has since been refunded at Stripe.")
        credits.clear_failures(edit, credit)
        edit.add_operation("refund", book.payment, credit.paid_out, "succeeded", credit_id=credit.id, note=note)
        edit.event("refund.marked_paid", refund_id=refund_id, amount=credit.paid_out)
    return credits.get(ctx, refund_id)


@contextmanager
def _editing_refund(ctx: Context, refund_id: str) -> Iterator[tuple[Edit, Credit]]:
    with ctx.read() as tx:
        order_id = credits.order_of(tx, refund_id)
    with editing(ctx, order_id) as edit:
        yield edit, edit.book.credit(refund_id)


def _plan(ctx: Context, tx: Tx, book: Book, lines: UnitList, shipping: bool, amount: int, reason: str) -> Plan:
    if not (lines or shipping or amount):
        raise InvalidInput("Give `lines`, `shipping` or an `amount` to refund.", field="amount")
    wanted = picking.requested(book, lines) if lines else Counter()
    planned = giving_back.plan(ctx, tx, book, "refund", wanted, shipping=shipping, goodwill=amount, reason=reason)
    # Units that are canceled or written off cannot wait for a dispute to end. Anything else can.
    if not (planned.canceled or planned.lost) and (book.refunds_blocked or not planned.credit.amount):
        raise credits.too_much(book, "There is nothing left to refund of that.")
    return planned
