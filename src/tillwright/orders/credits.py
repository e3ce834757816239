"""What units, shipping or goodwill are worth back to the shopper, and paying it."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from tillwright import alerts
from tillwright.errors import ExceedsRefundable, InvalidInput
from tillwright.orders import loading, picking
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.orders.tables import credits
from tillwright.orders.types import Credit, CreditKind, CreditLine, Portion
from tillwright.payments.provider import RefundState
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import Instant
from tillwright.values.ids import new_id
from tillwright.values.money import format_money, worth

_CHARGED_BACK = "The payment was charged back, so Stripe cannot refund it."


class Refund(Struct, frozen=True):
    """A credit and how its payout stands. With `paid_out` 0, it only lowered what is captured."""

    id: str
    order_id: str
    kind: CreditKind
    lines: tuple[CreditLine, ...]
    shipping: int
    goodwill: int
    amount: int
    paid_out: int
    reason: str
    created_at: Instant
    state: RefundState
    failure: str | None
    held: bool = False  # pending until a dispute is decided


def as_refund(book: Book, credit: Credit) -> Refund:
    payouts = book.payouts(credit)
    if credit.paid_out and not payouts:
        if book.charged_back:
            return Refund(**asdict(credit), state="failed", failure=_CHARGED_BACK)
        return Refund(**asdict(credit), state="pending", failure=None, held=True)
    state = payouts[-1].state if payouts else "succeeded"
    failure = payouts[-1].note if state == "failed" else None
    return Refund(**asdict(credit), state="pending" if state == "unknown" else state, failure=failure)


def get(ctx: Context, refund_id: str) -> Refund:
    """One refund."""
    with ctx.read() as tx:
        book = loading.load(tx, order_of(tx, refund_id))
    return as_refund(book, book.credit(refund_id))


def order_of(tx: Tx, refund_id: str) -> str:
    return str(loading.require_row(tx, credits, refund_id, "refund").order_id)


def _unreturned_shipping(book: Book) -> int:
    charge = book.terms.quote.shipping
    return charge.total - sum(credit.shipping for credit in book.credits) if charge else 0


def too_much(book: Book, why: str = "That is more than can still be refunded.") -> ExceedsRefundable:
    if book.refunds_blocked:
        why = "The payment is disputed, so Stripe cannot refund it."
    return ExceedsRefundable(why, refundable=book.money.refundable)


def draft(
    ctx: Context,
    book: Book,
    kind: CreditKind,
    portions: Iterable[Portion],
    *,
    shipping: bool = False,
    goodwill: int = 0,
    reason: str = "",
) -> Credit:
    """Works out a credit without writing anything. Promotions are never run again."""
    before, lines = book.credited(), []
    for sku, quantity in picking.by_line(portions).items():
        line = book.lines[sku]
        amount, tax = (worth(cost, line.quantity, before[sku], quantity) for cost in (line.total, line.tax))
        lines.append(CreditLine(sku, quantity, amount, tax, before[sku]))
    carriage = _unreturned_shipping(book) if shipping else 0

    # Where the provider moves only tens of a minor unit, the odd ones are carried to the next credit.
    by_provider = any(payment.method == "stripe" for payment in book.payments)
    step = ctx.provider.step(book.currency) if by_provider and ctx.provider else 1
    if goodwill % step:
        raise InvalidInput(f"Stripe refunds {book.currency} only in steps of {step}.", field="amount")
    due = sum(line.amount for line in lines) + carriage + sum(credit.worth for credit in book.credits) % step
    due -= due % step

    due = min(due, book.creditable if book.is_captured else book.outstanding)
    if goodwill > max(0, book.money.refundable - due):
        raise too_much(book)
    amount = due + goodwill
    paid_out = amount if book.is_captured else 0
    return Credit(new_id("ref"), book.id, kind, tuple(lines), carriage, goodwill, amount, paid_out, reason, ctx.clock())


def write(edit: Edit, credit: Credit) -> None:
    edit.tx.insert(credits, **asdict(credit))
    edit.book.credits.append(credit)
    edit.event(
        "refund.created",
        refund_id=credit.id,
        kind=credit.kind,
        amount=credit.amount,
        paid_out=credit.paid_out,
    )


def issue(edit: Edit, credit: Credit) -> None:
    edit.require_nothing_in_flight()
    write(edit, credit)
    if credit.paid_out:
        pay_out(edit, credit)


def pay_out(edit: Edit, credit: Credit) -> None:
    payment = edit.book.payment
    assert payment is not None
    if edit.book.refunds_blocked:
        edit.event("refund.held", refund_id=credit.id, amount=credit.paid_out)
        if edit.book.charged_back:
            sum_ = format_money(credit.paid_out, edit.book.currency)
            edit.alert("refund_failed", f"A refund of {sum_} must be paid another way. {_CHARGED_BACK}", credit.id)
    elif payment.method == "stripe":
        edit.start("refund", payment, credit.paid_out, credit.id)
    else:  # staff hand it back the way it came
        edit.add_operation("refund", payment, credit.paid_out, "succeeded", credit_id=credit.id)
        edit.event("refund.succeeded", refund_id=credit.id, amount=credit.paid_out)


def pay_next_held(edit: Edit) -> None:
    """Pays what a dispute held up, once it is won. After a lost one, staff decide what is still owed."""
    book = edit.book
    if book.disputes and not (book.refunds_blocked or book.charged_back):
        held = next((credit for credit in book.unpaid_credits() if not book.payouts(credit)), None)
        if held:
            pay_out(edit, held)


def clear_failures(edit: Edit, credit: Credit) -> None:
    for subject in (credit.id, *(payout.id for payout in edit.book.payouts(credit))):
        alerts.clear_subject(edit.tx, subject)
