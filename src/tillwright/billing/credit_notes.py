"""What units, shipping or goodwill are worth back to the shopper, and the two records that say so.

A credit note lowers what the order costs. A refund promises money back. Promotions are never run again.
"""

from collections.abc import Collection, Iterable

from msgspec import Struct
from msgspec.structs import asdict

from tillwright.billing import sold_cards
from tillwright.errors import ExceedsRefundable, InvalidInput
from tillwright.gift_cards import issuing
from tillwright.orders import tables, units
from tillwright.orders.history import History
from tillwright.orders.reasons import in_words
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
from tillwright.runtime.db import Tx
from tillwright.values.ids import new_id
from tillwright.values.money import worth


class Found(Struct, frozen=True):
    """Units to be credited, and where they are."""

    portions: list[Portion]
    where: Whereabouts
    return_id: str | None = None


class Credit(Struct, frozen=True):
    note: CreditNote
    refund: int  # the money that goes back with it; before capture there is none
    to_store_credit: bool = False
    payment_id: str | None = None  # that staff chose to pay it back to


def work_out(
    ctx: Context,
    tx: Tx,
    history: History,
    kind: CreditKind,
    found: Iterable[Found],
    *,
    shipping: int = 0,
    spared: int = 0,
    amount: int = 0,
    reason: str = "",
    cause: Cause | None = None,
    cards: Collection[str] = (),
) -> Credit:
    """Writes nothing. `amount` gives back an overpayment first, which lowers no price; the rest of it is goodwill.

    No credit lowers the price of gift cards that still stand, or what is `spared` because an edit has just added it.
    """
    balance, step, lines = history.balance, step_of(ctx, history), _lines(tx, history, found, cards)
    check_step(history, amount, step)
    on_cards = sold_cards.price_of_standing(history, lines)
    room = max(0, balance.total - on_cards - spared)
    credited = min(room, _on_step(history, sum(line.amount for line in lines) + shipping, step))
    # A credit first lowers the part of the price that the shop does not have. Only the rest goes back as money.
    paid_for_units = max(0, credited - balance.shortfall)
    if amount > max(0, balance.refundable - paid_for_units):
        raise too_much(history)
    overpayment = min(amount, balance.overpaid)
    goodwill = min(amount - overpayment, balance.total - credited)
    if goodwill > room - credited:
        message = "The rest of this order's price is on gift cards. Refund their line, which voids what is unspent."
        raise ExceedsRefundable(message, refundable=room - credited)
    sold_cards.check_not_paid_by_cards(history, on_cards, balance.total - credited + paid_for_units)
    note = CreditNote(
        id=new_id("ref"),
        order_id=history.id,
        kind=kind,
        lines=lines,
        shipping=shipping,
        goodwill=goodwill,
        amount=credited + goodwill,
        reason=reason,
        cause=cause,
        created_at=tx.now,
    )
    return Credit(note, refund=overpayment + max(0, note.amount - balance.shortfall))


def _on_step(history: History, cost: int, step: int) -> int:
    """Where a provider moves only tens of a minor unit, the odd ones are carried to the next credit note."""
    due = cost + sum(note.worth - note.amount for note in history.credit_notes) % step
    return max(0, due - (due - history.balance.total) % step) if cost else 0


def _lines(tx: Tx, history: History, found: Iterable[Found], cards: Collection[str]) -> tuple[CreditLine, ...]:
    """Each unit is worth its share of what its line cost, after discounts and with tax."""
    by_line: dict[str, list[CreditedUnits]] = {}
    for each in found:
        for portion in units.merged(each.portions):
            which = CreditedUnits(portion.sku, portion.quantity, each.where, each.return_id)
            by_line.setdefault(portion.line, []).append(which)
    before, lines = units.credited(history), []
    for line_id, which_ones in by_line.items():
        line, quantity = history.lines[line_id], units.count(which_ones).total()
        amount, tax = (worth(cost, line.quantity, before[line_id], quantity) for cost in (line.total, line.tax))
        if line.gift_card and which_ones[0].where == "with_shopper":
            which_ones = sold_cards.to_void(tx, history, line, quantity, cards)
            amount = sum(each.voided for each in which_ones)
        lines.append(CreditLine(line_id, line.sku, quantity, amount, tax, before[line_id], tuple(which_ones)))
    for card_id in set(cards) - {each.card_id for line in lines for each in line.units}:
        raise InvalidInput(f"{card_id!r} is not a gift card of these lines that is left to refund.", field="gift_cards")
    return tuple(lines)


def write(order: Writer, credit: Credit) -> None:
    """The credit note if it credits anything, and the refund if money is to go back. Neither moves any."""
    history, note = order.history, credit.note
    if is_credit := bool(note.lines or note.worth):
        order.tx.insert(tables.credit_notes, **asdict(note))
        history.credit_notes.append(note)
        sold_cards.void(order, note)
    kind = note.kind if is_credit else "overpayment"
    order.event("refund.created", refund_id=note.id, kind=kind, amount=note.amount, paid_out=credit.refund)
    if credit.refund:
        reason, card_id = "" if is_credit else note.reason, _store_credit(order) if credit.to_store_credit else None
        refund = StoredRefund(note.id, history.id, credit.refund, reason, note.created_at, card_id, credit.payment_id)
        order.tx.insert(tables.refunds, **asdict(refund))
        history.refunds.append(refund)
        if note.kind != "external":
            _report_if_stuck(order, refund)


def _store_credit(order: Writer) -> str:
    history = order.history
    return issuing.credit_account(
        order.tx, currency=history.currency, customer_id=history.customer_id, email=history.contact.email
    )


def _report_if_stuck(order: Writer, refund: StoredRefund) -> None:
    """A dispute may hold it up, or have overtaken it."""
    progress = order.history.balance.progress(refund)
    if progress.held or progress.state == "failed":
        order.event("refund.held", refund_id=refund.id, amount=refund.amount)
    if progress.state == "failed":
        message = f"A refund of {order.money(refund.amount)} must be paid another way. {in_words('charged_back')}"
        order.alert("refund_failed", message, refund.id)


def write_for_amount(order: Writer, refund: int, credited: int = 0, payment_id: str | None = None) -> str:
    """Money that goes back for no units: an overpayment, and whatever was `credited` at the provider."""
    note = CreditNote(new_id("ref"), order.history.id, "external", (), 0, credited, credited, "", None, order.tx.now)
    write(order, Credit(note, refund, payment_id=payment_id))
    return note.id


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
