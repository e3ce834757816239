"""An order against the gift cards that paid for it, were refunded from it, or were sold on it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from sqlalchemy import select

from tillwright.after_sale.transaction import SETTLE_TASK
from tillwright.audit.faults import Breach, differences, grouped
from tillwright.audit.figures import Figures
from tillwright.gift_cards.ledger import gift_card_entries
from tillwright.gift_cards.records import gift_cards
from tillwright.orders.history import History
from tillwright.payments.gift_card import GIFT_CARD
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among
from tillwright.runtime.outbox.tasks import tasks

_g, _e = gift_cards.c, gift_card_entries.c
_ENTRIES = (
    select(_e.order_id, _e.card_id, _e.kind, _e.amount, _e.reference, _g.currency)
    .join(gift_cards)
    .where(among(_e.order_id, "ids"))
)
_SOLD = select(_g.id, _g.order_id, _g.line, _g.frozen).where(among(_g.order_id, "ids"))
_TO_SETTLE = select(tasks.c.payload).where(tasks.c.kind == SETTLE_TASK)


class OrderCards:
    """The ledger entries and sold cards of some orders."""

    def __init__(self, tx: Tx, ids: Sequence[str]) -> None:
        self._tx = tx
        self._entries = grouped(tx.all(_ENTRIES, ids=ids), "order_id")
        self._sold = grouped(tx.all(_SOLD, ids=ids), "order_id")

    def breaches(self, history: History, own: Figures) -> Iterator[Breach]:
        entries, sold = self._entries[history.id], self._sold[history.id]
        for message in _shares(history):
            yield "quote_is_charge", message
        for message in chain(_ledger(history, entries, sold), _issued(history, own, sold)):
            yield "nothing_sold_twice", message
        for message in chain(_voided(history, sold), _frozen(history, own, sold), self._undelivered(history, own)):
            yield "money_adds_up", message

    def _undelivered(self, history: History, own: Figures) -> Iterator[str]:
        waiting = [line.sku for key, line in history.lines.items() if line.gift_card and own.of_line(key, "open")]
        is_due = waiting and not (own.due or history.needs_review)
        if is_due and all(task["order_id"] != history.id for task in self._tx.scalars(_TO_SETTLE)):
            yield f"It is paid for, but its {waiting[0]} is not issued, and no task will issue it."


def _shares(history: History) -> Iterator[str]:
    """A card that was spent before a late payment surfaced pays less, and its order is flagged."""
    agreed, paid = {share.id: share.amount for share in history.terms.gift_cards}, Counter[str]()
    for payment in history.payments:
        if (payment.method == GIFT_CARD) != bool(payment.card_id):
            yield f"Payment {payment.id} is by {payment.method}, and names the card {payment.card_id}."
        elif payment.card_id:
            paid[payment.card_id] += payment.amount
    if any(getattr(reason, "code", None) == "card_short" for reason in history.reasons_at_checkout):
        agreed = {card_id: min(amount, paid[card_id]) for card_id, amount in agreed.items()}
    yield from differences("The share", paid, agreed)
    if paid and paid.total() > sum(line.total for line in history.lines.values() if not line.gift_card) + sum(
        quote.shipping.total for quote in history.quotes.values() if quote.shipping
    ):
        yield "A gift card paid for another gift card."


def _ledger(history: History, entries: Sequence[Row], sold: Sequence[Row]) -> Iterator[str]:
    found = Counter((entry.kind, entry.card_id, entry.amount, entry.reference) for entry in entries)
    expected = Counter(_called_for(history, sold))
    for kind, card_id, amount, reference in sorted(found - expected):
        yield f"The ledger of {card_id} has a {kind} of {amount} for {reference}, which its records do not call for."
    for kind, card_id, amount, reference in sorted(expected - found):
        yield f"The ledger of {card_id} lacks the {kind} of {amount} for {reference}."
    for card_id in sorted({entry.card_id for entry in entries if entry.currency != history.currency}):
        yield f"The card {card_id} is in another currency."


def _called_for(history: History, sold: Sequence[Row]) -> Iterator[tuple[str, str, int, str]]:
    paid_by = {payment.id: payment.card_id for payment in history.payments}
    paid_to = {refund.id: refund.card_id for refund in history.refunds}
    for each in (operation for operation in history.operations if operation.state == "succeeded"):
        card_id = paid_to.get(each.refund_id or "") or paid_by.get(each.payment_id)
        if card_id and each.kind == "capture":
            yield "spend", card_id, -each.amount, each.id
        # One that staff paid themselves has no reference, and one made at a provider has the provider's.
        elif card_id and each.kind == "refund" and each.reference == each.id:
            yield "refund", card_id, each.amount, each.id
    for note in history.credit_notes:
        voided = (units for line in note.lines for units in line.units)
        yield from (("void", units.card_id, -units.voided, note.id) for units in voided if units.card_id)
    for card in sold:
        if (line := history.lines.get(card.line)) and line.unit_price:
            yield "issue", card.id, line.unit_price, card.id


def _issued(history: History, own: Figures, sold: Sequence[Row]) -> Iterator[str]:
    lines = [line for line in history.lines.values() if line.gift_card]
    delivered = {line.id: line.quantity - own.of_line(line.id, "open", "canceled") for line in lines}
    yield from differences("Cards issued", Counter(str(card.line) for card in sold), delivered)
    for line in lines:
        if line.total != line.unit_price * line.quantity:
            yield f"Its {line.sku} costs {line.total}, which is not the value of its cards."


def _voided(history: History, sold: Sequence[Row]) -> Iterator[str]:
    """Each issued unit that is credited stands for one card, of which no more than its price is given back."""
    standing = {card.id: card.line for card in sold}
    for note in history.credit_notes:
        for credited in note.lines:
            line = history.lines.get(credited.line)
            for units in (u for u in credited.units if u.card_id or (line and line.gift_card and u.where != "unsent")):
                is_its_card = units.quantity == 1 and standing.pop(units.card_id, None) == credited.line
                if not (is_its_card and line and 0 < units.voided <= line.unit_price):
                    yield f"Credit note {note.id} credits {credited.sku} without voiding one of its own cards."


def _frozen(history: History, own: Figures, sold: Sequence[Row]) -> Iterator[str]:
    on_cards = sum(line.total for line in history.lines.values() if line.gift_card)
    credited = (each for note in history.credit_notes for each in note.lines if each.line in history.lines)
    on_cards -= sum(each.amount for each in credited if history.lines[each.line].gift_card)
    if own.charged_back.total() or own.cost < on_cards:
        yield from (f"The price of {c.id} has gone back, but the card is not frozen." for c in sold if not c.frozen)
