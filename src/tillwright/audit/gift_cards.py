"""Each gift card against its ledger, and its holds against open checkouts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sqlalchemy import exists, select

from tillwright.audit.faults import Breach, Pass, Promise, grouped, keys_of
from tillwright.checkout.records import checkouts
from tillwright.gift_cards.ledger import gift_card_entries
from tillwright.gift_cards.records import gift_cards
from tillwright.orders.tables import orders
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among

_g, _e, _c = gift_cards.c, gift_card_entries.c, checkouts.c
_CARDS = select(
    _g.id, _g.balance, _g.held, _g.source, exists().where(orders.c.id == _g.order_id).label("was_sold")
).where(among(_g.id, "ids"))
_ENTRIES = (
    select(_e.id, _e.card_id, _e.kind, _e.amount, _e.balance, _e.reference)
    .add_columns(exists().where(orders.c.id == _e.order_id).label("has_order"))
    .where(among(_e.card_id, "ids"))
    .order_by(_e.id)
)
_OF_CHECKOUTS = select(_e.reference, _e.card_id, _e.kind, _e.amount).where(among(_e.reference, "ids"))
_OPEN = select(_c.id).where(among(_c.id, "ids"), _c.state == "open")
_ADDING, _TAKING = ("issue", "release", "refund", "adjust"), ("hold", "spend", "void", "adjust")


def held_by(tx: Tx, checkout_ids: Sequence[str]) -> defaultdict[str, Counter[str]]:
    """For each checkout, what it holds of each card."""
    held: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entry in tx.all(_OF_CHECKOUTS, ids=checkout_ids):
        if entry.kind in ("hold", "release"):
            held[entry.reference][entry.card_id] -= entry.amount
    return held


def examine(tx: Tx, ids: Sequence[str]) -> Iterator[tuple[str, Promise, str]]:
    cards, entries = {row.id: row for row in tx.all(_CARDS, ids=ids)}, tx.all(_ENTRIES, ids=ids)
    still_open = set(tx.scalars(_OPEN, ids={entry.reference for entry in entries if entry.kind == "hold"}))
    ledgers = grouped(entries, "card_id")
    for card_id in ids:
        if card := cards.get(card_id):
            breaches = (
                *_balance(card, ledgers[card_id]),
                *_holds(card, ledgers[card_id], still_open),
                *_origins(card, ledgers[card_id]),
            )
            yield from ((card_id, promise, message) for promise, message in breaches)
        else:
            yield card_id, "money_adds_up", "It has a ledger, but there is no such card."


def _balance(card: Row, entries: Sequence[Row]) -> Iterator[Breach]:
    total = before = 0
    for entry in entries:
        total += entry.amount
        if entry.kind not in (_ADDING if entry.amount > 0 else _TAKING):
            yield "money_adds_up", f"Entry {entry.id} is of the kind {entry.kind!r}, and cannot be for {entry.amount}."
        if entry.balance != before + entry.amount:
            yield "money_adds_up", f"Entry {entry.id} leaves {entry.balance}, but should leave {before + entry.amount}."
        if total < 0 <= total - entry.amount:
            yield "nothing_sold_twice", f"Entry {entry.id} overdraws it by {-total}."
        before = entry.balance
    if card.balance != total:
        yield "money_adds_up", f"Its balance is {card.balance}, but its ledger comes to {total}."


def _holds(card: Row, entries: Sequence[Row], still_open: set[str]) -> Iterator[Breach]:
    held: Counter[str] = Counter()
    for entry in entries:
        if entry.kind in ("hold", "release"):
            held[entry.reference] -= entry.amount
    for checkout_id, amount in held.items():
        if amount < 0:
            yield "nothing_sold_twice", f"{checkout_id} released {-amount} more than it held."
        elif amount and checkout_id not in still_open:
            yield "nothing_sold_twice", f"{amount} is held by {checkout_id}, which is no open checkout."
    if card.held != held.total():
        yield "nothing_sold_twice", f"It says that {card.held} is held, but its ledger holds {held.total()}."


def _origins(card: Row, entries: Sequence[Row]) -> Iterator[Breach]:
    """An entry that names an order is checked with that order."""
    if card.source == "sold" and not card.was_sold:
        yield "money_adds_up", "It was sold, but on no order."
    for n, entry in enumerate(entries):
        if entry.kind in ("spend", "refund", "void") and not entry.has_order:
            yield "money_adds_up", f"Entry {entry.id} is a {entry.kind} for no order."
        elif entry.kind == "issue" and n:
            yield "nothing_sold_twice", f"Entry {entry.id} issues it again."


PASS = Pass("gift_cards", "gift card", [keys_of(_g.id), keys_of(_e.card_id)], examine)
