"""Every change to a card's balance. Entries are only ever added."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import groupby
from operator import attrgetter
from types import MappingProxyType
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import BigInteger, ForeignKey, Index, Table, Text, bindparam, select

from tillwright.errors import GiftCardUnavailable
from tillwright.gift_cards import records
from tillwright.gift_cards.records import WHY_NOT, StoredCard, gift_cards
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Key, Moment, Serial, among, column, metadata, present
from tillwright.runtime.outbox import events

Kind = Literal["issue", "hold", "release", "spend", "refund", "adjust", "void"]
TIME_TO_SPEND_A_REFUND = timedelta(days=90)
SEND_REQUESTED = "gift_card.send_requested"
_EVENTS: Mapping[Kind, str] = MappingProxyType(
    {
        "issue": "gift_card.issued",
        "spend": "gift_card.spent",
        "refund": "gift_card.refunded",
        "adjust": "gift_card.adjusted",
        "void": "gift_card.voided",
    }
)

gift_card_entries = Table(
    "gift_card_entries",
    metadata,
    column("id", Serial, primary_key=True),
    column("card_id", Key, ForeignKey("gift_cards.id")),
    column("kind", Text),
    column("amount", BigInteger),
    column("balance", BigInteger),  # afterward
    column("reference", Key, index=True),
    column("order_id", Key, nullable=True),
    column("note", Text),
    column("actor", Text, nullable=True),
    column("at", Moment, index=True),
    Index(None, "card_id", "id"),
    present("gift_card_entries", "order_id"),
    sqlite_autoincrement=True,
)
_e, _g = gift_card_entries.c, gift_cards.c
_MOVE = (
    gift_cards.update()
    .where(_g.id == bindparam("card"), _g.balance + bindparam("by") >= 0)
    .values(balance=_g.balance + bindparam("by"), held=_g.held + bindparam("holding"))
)
_HOLDS = select(_e.card_id, _e.amount).where(
    among(_e.reference, "references"), (_e.kind == "hold") | (_e.kind == "release")
)


class NewEntry(Struct, frozen=True):
    card_id: str
    kind: Kind
    amount: int  # what it adds to the balance: a hold, a spend and a void are negative
    reference: str
    order_id: str | None = None
    note: str = ""


def apply(tx: Tx, entries: Iterable[NewEntry]) -> None:
    """Locks the cards, and adds each one's entries in the order given. An entry of nothing is left out."""
    by_card = attrgetter("card_id")
    ordered = sorted((entry for entry in entries if entry.amount), key=by_card)
    cards = records.load(tx, map(by_card, ordered), lock=True)
    for card_id, its_own in groupby(ordered, by_card):
        _apply_to(tx, cards[card_id], list(its_own))


def open_with_balances(tx: Tx, cards: Sequence[StoredCard]) -> None:
    """Adds cards that were issued elsewhere, any number at a time, and with no event for each."""
    records.add(tx, cards)
    opening = [NewEntry(card.id, "issue", card.balance, card.id) for card in cards if card.balance]
    tx.insert_many(gift_card_entries, [_row(tx, entry, entry.amount) for entry in opening])


def request_email(tx: Tx, card: StoredCard) -> None:
    tx.update(gift_cards, card.id, email_waits=False)
    events.record(tx, SEND_REQUESTED, card.id, ending=card.ending)


def held_by(tx: Tx, references: Iterable[str]) -> Counter[str]:
    """What these checkouts still hold, by card."""
    held = Counter[str]()
    for card_id, amount in tx.all(_HOLDS, references=list(references)):
        held[card_id] -= amount
    return +held


def _apply_to(tx: Tx, card: StoredCard, entries: list[NewEntry]) -> None:
    balance = card.balance
    for entry in entries:
        if entry.kind == "hold" and (obstacle := card.obstacle(tx.now, card.currency)):
            raise GiftCardUnavailable(WHY_NOT[obstacle], card_id=card.id, reason=obstacle)
        holding = -entry.amount if entry.kind in ("hold", "release") else 0
        if not tx.run(_MOVE, card=card.id, by=entry.amount, holding=holding):
            message = "There is not enough left on this gift card." if balance else WHY_NOT["spent"]
            raise GiftCardUnavailable(message, card_id=card.id, reason="spent")
        balance += entry.amount
        tx.insert(gift_card_entries, **_row(tx, entry, balance))
        if event := _EVENTS.get(entry.kind):
            figures = {"amount": entry.amount, "balance": balance, "currency": card.currency}
            events.record(tx, event, card.id, **figures, order_id=entry.order_id)
    soonest = tx.now + TIME_TO_SPEND_A_REFUND
    if card.expires_at and card.expires_at < soonest and any(entry.kind == "refund" for entry in entries):
        tx.update(gift_cards, card.id, expires_at=soonest)
    if card.email_waits and balance:
        request_email(tx, card)


def _row(tx: Tx, entry: NewEntry, balance: int) -> dict[str, object]:
    return asdict(entry) | {"balance": balance, "actor": tx.actor, "at": tx.now}
