"""Cards and their ledgers, as staff see them."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, and_, bindparam, case, func, select

from tillwright.errors import NotFound
from tillwright.gift_cards import codes, records
from tillwright.gift_cards.ledger import Kind, gift_card_entries
from tillwright.gift_cards.records import WHY_NOT, Source, StoredCard, gift_cards
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row
from tillwright.runtime.db.schema import prefix_end
from tillwright.runtime.paging import Cursor, Limit, Page, numeric_cursor, page_of
from tillwright.values.fields import Instant, Label

State = Literal["active", "spent", "expired", "frozen", "disabled"]

_g, _e = gift_cards.c, gift_card_entries.c
_expired = and_(_g.expires_at.is_not(None), _g.expires_at <= bindparam("now"))
_state = case(
    (_g.disabled, "disabled"),
    (_g.frozen, "frozen"),
    (_expired, "expired"),
    (_g.balance + _g.held == 0, "spent"),
    else_="active",
)
_FILTERS: dict[str, ColumnElement[bool]] = {
    "ending": _g.ending == bindparam("ending"),
    "email": and_(_g.email >= bindparam("email"), _g.email < bindparam("email_end")),
    "customer_id": _g.customer_id == bindparam("customer_id"),
    "order_id": _g.order_id == bindparam("order_id"),
    "state": _state == bindparam("state"),
}
_LEDGER = (
    select(gift_card_entries)
    .where(_e.card_id == bindparam("card"), _e.id < bindparam("before"))
    .order_by(_e.id.desc())
    .limit(bindparam("size"))
)
_OWED = (
    select(_g.currency, func.sum(_g.balance + _g.held), func.sum(case((_g.disabled | _expired, _g.balance), else_=0)))
    .group_by(_g.currency)
    .order_by(_g.currency)
)


class GiftCard(Struct, frozen=True, kw_only=True):
    id: str
    state: State
    currency: str
    balance: int
    held: int  # by open checkouts, beside the balance
    ending: str | None
    source: Source
    is_store_credit: bool
    customer_id: str | None
    order_id: str | None  # that it was sold on
    expires_at: Instant | None
    disabled: bool
    frozen: bool
    email: str | None
    name: str
    sender: str
    message: str
    note: str
    created_at: Instant


class Entry(Struct, frozen=True, kw_only=True):
    id: int
    card_id: str
    kind: Kind
    amount: int
    balance: int  # afterward
    reference: str
    order_id: str | None
    note: str
    actor: str | None
    at: Instant


class Owed(Struct, frozen=True):
    currency: str
    amount: int
    lapsed: int  # on expired and disabled cards, and not part of the amount


def state_of(card: StoredCard, now: datetime) -> State:
    obstacle = card.obstacle(now, card.currency)
    assert obstacle != "wrong_currency"
    return obstacle or ("active" if card.balance or card.held else "spent")


def view(card: StoredCard, now: datetime) -> GiftCard:
    stored = {field: getattr(card, field) for field in GiftCard.__struct_fields__ if field != "state"}
    return GiftCard(**stored, state=state_of(card, now))


def as_entries(rows: Sequence[Row]) -> list[Entry]:
    return [Entry(**row._asdict()) for row in rows]


def get(ctx: Context, card_id: str) -> GiftCard:
    """One gift card, without its code."""
    with ctx.read() as tx:
        return view(records.require(tx, card_id), tx.now)


def find(ctx: Context, code: Label) -> GiftCard:
    """The card that has this code."""
    with ctx.read() as tx:
        if (card := records.find_by_code(tx, code)) is None:
            raise NotFound(WHY_NOT["unknown"])
        return view(card, tx.now)


def list_cards(
    ctx: Context,
    *,
    ending: Label | None = None,
    email: Label | None = None,
    customer_id: Label | None = None,
    order_id: Label | None = None,
    state: State | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Page[GiftCard]:
    """Gift cards and store credit, newest first. `email` is how the recipient's begins."""
    email, ending = email and email.strip().lower(), ending and (codes.plain(ending)[-codes.ENDING :] or ending)
    given = {"ending": ending, "email": email, "customer_id": customer_id, "order_id": order_id, "state": state}
    with ctx.read() as tx:
        statement = _search(tuple(name for name, value in given.items() if value))
        bounds = {"email_end": prefix_end(email or ""), "now": tx.now, "before": cursor or "~", "size": limit + 1}
        rows = tx.all(statement, **given, **bounds)
    return page_of(rows, limit, "id", lambda shown: [view(card, tx.now) for card in records.from_rows(shown)])


@cache
def _search(filters: tuple[str, ...]) -> Select[Any]:
    found = select(gift_cards).where(_g.id < bindparam("before"), *(_FILTERS[name] for name in filters))
    return found.order_by(_g.id.desc()).limit(bindparam("size"))


def ledger(ctx: Context, card_id: str, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Entry]:
    """Every change to a card's balance, newest first."""
    with ctx.read() as tx:
        records.require(tx, card_id)
        rows = tx.all(_LEDGER, card=card_id, before=numeric_cursor(cursor), size=limit + 1)
    return page_of(rows, limit, "id", as_entries)


def owed(ctx: Context) -> list[Owed]:
    """What the shop owes on gift cards and store credit, in each currency."""
    with ctx.read() as tx:
        rows = tx.all(_OWED, now=tx.now)
    return [Owed(currency, int(total - lapsed), int(lapsed)) for currency, total, lapsed in rows]
