"""Cards as they are stored."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from types import MappingProxyType
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import BigInteger, Boolean, CheckConstraint, Table, Text, bindparam, select

from tillwright.errors import NotFound
from tillwright.gift_cards import codes
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Key, Moment, among, column, metadata, present
from tillwright.runtime.outbox import events

Obstacle = Literal["disabled", "frozen", "expired", "wrong_currency"]
Source = Literal["sold", "staff", "imported", "credit"]

WHY_NOT: Mapping[str, str] = MappingProxyType(
    {
        "unknown": "There is no gift card with this code.",
        "spent": "There is nothing left on this gift card.",
        "disabled": "This gift card has been disabled.",
        "frozen": "This gift card cannot be used at the moment. Please contact us.",
        "expired": "This gift card has expired.",
        "wrong_currency": "This gift card is in another currency.",
    }
)

gift_cards = Table(
    "gift_cards",
    metadata,
    column("id", Key, primary_key=True),
    column("currency", Text),
    column("source", Text),
    column("balance", BigInteger),
    column("held", BigInteger),
    column("ending", Key, nullable=True, index=True),
    column("customer_id", Key, nullable=True),
    column("expires_at", Moment, nullable=True),
    column("disabled", Boolean),
    column("frozen", Boolean),
    column("order_id", Key, nullable=True),
    column("line", Text, nullable=True),
    column("email", Key, nullable=True),
    column("name", Text),
    column("sender", Text),
    column("message", Text),
    column("note", Text),
    column("email_waits", Boolean),
    column("created_at", Moment),
    CheckConstraint("balance >= 0", name="not_overdrawn"),
    present("gift_cards", "customer_id"),
    present("gift_cards", "order_id"),
    present("gift_cards", "email"),
)
_g, _k = gift_cards.c, codes.gift_card_codes.c
_LOAD = select(gift_cards).where(among(_g.id, "ids")).order_by(_g.id)
_LOCK = _LOAD.with_for_update(key_share=True)
_SOLD_ON = select(gift_cards).where(_g.order_id == bindparam("order")).order_by(_g.id)
_BY_CODE = select(gift_cards).join(codes.gift_card_codes).where(_k.hash == bindparam("hash"), ~_k.revoked)
_BY_HASHES = select(_k.hash, _g.currency, _g.balance).join(gift_cards).where(among(_k.hash, "hashes"))
_OWNED = select(gift_cards).where(_g.customer_id == bindparam("customer")).order_by(_g.expires_at.nulls_last(), _g.id)


class StoredCard(Struct, frozen=True, kw_only=True):
    id: str
    currency: str
    source: Source
    balance: int = 0
    held: int = 0  # by open checkouts, and already taken off the balance
    ending: str | None = None  # of its code, if it has one
    customer_id: str | None = None
    expires_at: datetime | None = None
    disabled: bool = False  # by staff
    frozen: bool = False  # by a dispute of the payment that bought it
    order_id: str | None = None  # that it was sold on
    line: str | None = None
    email: str | None = None  # of its recipient, in lower case
    name: str = ""
    sender: str = ""
    message: str = ""
    note: str = ""  # for staff only
    email_waits: bool = False  # until there is money on it
    created_at: datetime

    @property
    def is_store_credit(self) -> bool:
        return self.customer_id is not None or self.source == "credit"

    def obstacle(self, now: datetime, currency: str) -> Obstacle | None:
        """What stops it paying, whatever its balance."""
        if self.disabled:
            return "disabled"
        if self.frozen:
            return "frozen"
        if self.expires_at and self.expires_at <= now:
            return "expired"
        return None if currency == self.currency else "wrong_currency"


def last_moment_before(expiry: datetime | None) -> datetime | None:
    """People are told the last day on which a card works, and it expires at the first moment that it does not."""
    return expiry and expiry - timedelta(microseconds=1)


def from_rows(rows: Sequence[Row]) -> list[StoredCard]:
    return [StoredCard(**row._asdict()) for row in rows]


def add(tx: Tx, cards: Iterable[StoredCard]) -> None:
    tx.insert_many(gift_cards, [asdict(card) for card in cards])


def load(tx: Tx, ids: Iterable[str], *, lock: bool = False) -> dict[str, StoredCard]:
    """Those that exist, in the order of their ids, which is the order they are locked in."""
    wanted = list(ids)
    return {card.id: card for card in from_rows(tx.all(_LOCK if lock else _LOAD, ids=wanted))} if wanted else {}


def require(tx: Tx, card_id: str, *, lock: bool = False) -> StoredCard:
    for card in load(tx, [card_id], lock=lock).values():
        return card
    raise NotFound("There is no such gift card.")


def of_order(tx: Tx, order_id: str) -> list[StoredCard]:
    """Those sold on it, oldest first."""
    return from_rows(tx.all(_SOLD_ON, order=order_id))


def find_by_code(tx: Tx, code: str) -> StoredCard | None:
    return next(iter(from_rows(tx.all(_BY_CODE, hash=codes.hashed(code)))), None)


def balances_by_hash(tx: Tx, hashes: Iterable[str]) -> dict[str, tuple[str, int]]:
    """The currency and balance of each card that has ever had one of these codes."""
    return {row.hash: (row.currency, row.balance) for row in tx.all(_BY_HASHES, hashes=list(hashes))}


def owned_by(tx: Tx, customer_id: str) -> list[StoredCard]:
    """Usable or not, soonest to expire first."""
    return from_rows(tx.all(_OWNED, customer=customer_id))


def store_credit_of(tx: Tx, customer_id: str, currency: str) -> list[StoredCard]:
    return [card for card in owned_by(tx, customer_id) if card.currency == currency]


def set_frozen(tx: Tx, ids: Iterable[str], frozen: bool) -> None:
    for card in load(tx, ids, lock=True).values():
        if card.frozen != frozen:
            tx.update(gift_cards, card.id, frozen=frozen)
            events.record(tx, "gift_card.frozen" if frozen else "gift_card.unfrozen", card.id)
