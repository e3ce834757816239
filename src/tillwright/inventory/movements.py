"""The only way stock changes: a typed movement, written with the counts it alters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from types import MappingProxyType
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import BigInteger, bindparam, cast, func, select

from tillwright.errors import OutOfStock
from tillwright.inventory import shortfalls
from tillwright.inventory.tables import movements, stock
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among, upsert
from tillwright.runtime.paging import Cursor, Limit, Page, numeric_cursor, page_of
from tillwright.values.fields import Instant

Kind = Literal[
    "adjust", "count", "transfer", "hold", "release", "commit", "uncommit", "dispatch", "restock", "write_off"
]

# What one unit does to (on_hand, held, committed).
EFFECTS = MappingProxyType(
    {
        "adjust": (1, 0, 0),
        "count": (1, 0, 0),
        "transfer": (1, 0, 0),  # negative where it leaves
        "hold": (0, 1, 0),
        "release": (0, -1, 0),
        "commit": (0, 0, 1),
        "uncommit": (0, 0, -1),
        "dispatch": (-1, 0, -1),
        "restock": (1, 0, 0),
        "write_off": (0, 0, 0),  # the units already left `on_hand` at dispatch
    }
)

_s, _m = stock.c, movements.c
_CHANGE = (
    stock.update()
    .where(_s.sku == bindparam("item"), _s.location == bindparam("place"))
    .values(
        on_hand=_s.on_hand + bindparam("more_on_hand"),
        held=_s.held + bindparam("more_held"),
        committed=_s.committed + bindparam("more_committed"),
    )
)
_CLAIM = _CHANGE.where(_s.on_hand - _s.held - _s.committed >= bindparam("needed"))
_CREATE_OR_CHANGE = (
    upsert(stock)
    .values(
        sku=bindparam("item"),
        location=bindparam("place"),
        on_hand=bindparam("more_on_hand"),
        held=bindparam("more_held"),
        committed=bindparam("more_committed"),
    )
    .on_conflict_do_update(
        index_elements=["sku", "location"],
        set_={name: _s[name] + bindparam(f"more_{name}") for name in ("on_hand", "held", "committed")},
    )
)
_CLAIMED_BY = (
    select(_m.sku, _m.location, cast(func.sum(_m.held + _m.committed), BigInteger))
    .where(_m.reference == bindparam("reference"))
    .group_by(_m.sku, _m.location)
    .order_by(_m.sku, _m.location)
)
_CLAIMED_IN_ALL = (
    select(_m.sku, cast(func.sum(_m.held + _m.committed), BigInteger))
    .where(among(_m.reference, "references"))
    .group_by(_m.sku)
)
_HISTORY = (
    select(movements)
    .where(_m.sku == bindparam("sku"), _m.id < bindparam("before"))
    .order_by(_m.id.desc())
    .limit(bindparam("size"))
)


class NewMovement(Struct, frozen=True):
    kind: Kind
    sku: str
    location: str
    quantity: int
    reference: str | None = None
    conditional: bool = False  # refuse rather than take more than is available
    note: str | None = None


class Movement(Struct, frozen=True):
    id: int
    kind: Kind
    sku: str
    location: str
    quantity: int
    on_hand: int
    held: int
    committed: int
    reference: str | None
    note: str | None
    actor: str | None
    at: Instant


def apply(tx: Tx, moves: Iterable[NewMovement]) -> None:
    """Call once in a transaction, as late as possible: it locks the rows in order, and others wait on them."""
    history: list[dict[str, Any]] = []
    changes: dict[tuple[str, str], dict[str, Any]] = {}
    for move in moves:
        on_hand, held, committed = (move.quantity * effect for effect in EFFECTS[move.kind])
        history.append(
            {
                "kind": move.kind,
                "sku": move.sku,
                "location": move.location,
                "quantity": move.quantity,
                "on_hand": on_hand,
                "held": held,
                "committed": committed,
                "reference": move.reference,
                "note": move.note,
                "actor": tx.actor,
                "at": tx.now,
            }
        )
        change = changes.setdefault(
            (move.sku, move.location),
            dict(item=move.sku, place=move.location, more_on_hand=0, more_held=0, more_committed=0, needed=0),  # noqa: C408
        )
        change["more_on_hand"] += on_hand
        change["more_held"] += held
        change["more_committed"] += committed
        change["needed"] += held + committed - on_hand if move.conditional else 0
    tx.insert_many(movements, history)
    for statement, run in groupby((changes[key] for key in sorted(changes)), key=_statement_for):
        rows = list(run)
        if tx.many(statement, rows) != len(rows):
            raise OutOfStock("There is not enough stock at that location.", shortages=[])
    gained = [key for key, by in changes.items() if by["more_on_hand"] > by["more_held"] + by["more_committed"]]
    shortfalls.clear_if_over(tx, gained)


def _statement_for(change: dict[str, Any]) -> Any:
    if change["needed"] > 0:
        return _CLAIM
    # An insert is checked against the constraint even where it goes on to update.
    return _CHANGE if change["more_held"] < 0 or change["more_committed"] < 0 else _CREATE_OR_CHANGE


def claimed_by(tx: Tx, reference: str) -> dict[str, dict[str, int]]:
    """Units a checkout holds, or an order has committed, by SKU and location. Spent claims show as 0."""
    claims: dict[str, dict[str, int]] = {}
    for sku, location, quantity in tx.all(_CLAIMED_BY, reference=reference):
        claims.setdefault(sku, {})[location] = quantity
    return claims


def claimed_in_all(tx: Tx, references: Sequence[str]) -> Counter[str]:
    """The same for several together, by SKU."""
    return +Counter(dict(tx.all(_CLAIMED_IN_ALL, references=references) if references else ()))


def history(ctx: Context, sku: str, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Movement]:
    """A SKU's stock movements, newest first."""

    def build(rows: Sequence[Any]) -> list[Movement]:
        return [Movement(*row) for row in rows]

    with ctx.read() as tx:
        return page_of(tx.all(_HISTORY, sku=sku, before=numeric_cursor(cursor), size=limit + 1), limit, "id", build)
