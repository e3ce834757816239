"""What units, shipping or goodwill are worth back to the shopper. Promotions are never run again."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from tillwright.errors import ExceedsRefundable, InvalidInput
from tillwright.orders import tables, units
from tillwright.orders.history import History
from tillwright.orders.records import (
    Cause,
    CreditedUnits,
    CreditKind,
    CreditLine,
    CreditNote,
    Portion,
    StoredRefund,
    Whereabouts,
)
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.values.ids import new_id
from tillwright.values.money import worth


class Found(Struct, frozen=True):
    """Units to be credited, and where they are."""

    portions: list[Portion]
    where: Whereabouts
    return_id: str | None = None


class Draft(Struct, frozen=True):
    note: CreditNote
    refund: int  # the money that goes back with it; before capture there is none


def draft(
    ctx: Context,
    history: History,
    kind: CreditKind,
    found: Iterable[Found],
    *,
    shipping: bool = False,
    amount: int = 0,
    reason: str = "",
    cause: Cause | None = None,
) -> Draft:
    """Writes nothing. `amount` gives back an overpayment first, which lowers no price; the rest of it is goodwill."""
    balance, charge, step = history.balance, history.terms.quote.shipping, step_of(ctx, history)
    lines = _lines(history, found)
    carriage = charge.total - sum(note.shipping for note in history.credit_notes) if charge and shipping else 0
    check_step(history, amount, step)
    # Where a provider moves only tens of a minor unit, the odd ones are carried to the next credit note.
    odd = sum(note.worth for note in history.credit_notes) % step
    due = sum(line.amount for line in lines) + carriage + odd
    credited = min(due - due % step, balance.total)
    # Money goes back only for what the shop has: a credit first lowers what is outstanding or was charged back.
    paid_for_units = max(0, credited - balance.shortfall)
    if amount > max(0, balance.refundable - paid_for_units):
        raise too_much(history)
    overpayment = min(amount, balance.overpaid)
    goodwill = min(amount - overpayment, balance.total - credited)
    note = CreditNote(
        id=new_id("ref"),
        order_id=history.id,
        kind=kind,
        lines=lines,
        shipping=carriage,
        goodwill=goodwill,
        amount=credited + goodwill,
        reason=reason,
        cause=cause,
        created_at=ctx.clock(),
    )
    return Draft(note, refund=overpayment + max(0, note.amount - balance.shortfall))


def write(order: Writer, drafted: Draft) -> None:
    """The credit note if it credits anything, and the refund if money is to go back. `next_steps` then pays that."""
    history, note = order.history, drafted.note
    if is_credit := bool(note.lines or note.worth):
        order.tx.insert(tables.credit_notes, **asdict(note))
        history.credit_notes.append(note)
    kind = note.kind if is_credit else "overpayment"
    order.event("refund.created", refund_id=note.id, kind=kind, amount=note.amount, paid_out=drafted.refund)
    if drafted.refund:
        refund = StoredRefund(note.id, history.id, drafted.refund, "" if is_credit else note.reason, note.created_at)
        order.tx.insert(tables.refunds, **asdict(refund))
        history.refunds.append(refund)


def for_amount(order: Writer, refund: int, credited: int = 0) -> Draft:
    """Money that goes back for no units: an overpayment, and whatever was `credited` at the provider."""
    figures = ((), 0, credited, credited)
    return Draft(CreditNote(new_id("ref"), order.history.id, "external", *figures, "", None, order.tx.now), refund)


def step_of(ctx: Context, history: History) -> int:
    """A provider that has been removed does not stop its unpaid orders from being canceled."""
    providers = (ctx.providers.get(payment.method) for payment in history.payments)
    return max((provider.step(history.currency) for provider in providers if provider), default=1)


def check_step(history: History, amount: int, step: int) -> None:
    if amount % step:
        raise InvalidInput(f"This order's payments move {history.currency} only in steps of {step}.", field="amount")


def too_much(history: History, why: str = "That is more than can still be refunded.") -> ExceedsRefundable:
    if any(map(history.balance.is_blocked, history.payments)):
        why = "The payment is disputed, so it cannot be refunded."
    return ExceedsRefundable(why, refundable=history.balance.refundable)


def _lines(history: History, found: Iterable[Found]) -> tuple[CreditLine, ...]:
    by_line: dict[str, list[CreditedUnits]] = {}
    for each in found:
        for portion in units.merged(each.portions):
            which = CreditedUnits(portion.sku, portion.quantity, each.where, each.return_id)
            by_line.setdefault(portion.line, []).append(which)
    before, lines = units.credited(history), []
    for line_id, which_ones in by_line.items():
        line, quantity = history.lines[line_id], units.count(which_ones).total()
        amount, tax = (worth(cost, line.quantity, before[line_id], quantity) for cost in (line.total, line.tax))
        lines.append(CreditLine(line_id, line.sku, quantity, amount, tax, before[line_id], tuple(which_ones)))
    return tuple(lines)
