"""Each SKU's counts against its movements, and against what was there to sell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, and_, cast, exists, func, not_, or_, select

from tillwright.audit import overselling
from tillwright.audit.faults import Pass, Promise, grouped, keys_of
from tillwright.checkout.records import checkouts
from tillwright.inventory.movements import EFFECTS
from tillwright.inventory.tables import movements, stock
from tillwright.orders.tables import orders
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among

_COUNTS = ("on_hand", "held", "committed")
_BY_STAFF = ("adjust", "count", "transfer")
_m, _o, _c = movements.c, orders.c, checkouts.c


def _sum(name: str) -> ColumnElement[Any]:
    return cast(func.sum(_m[name]), BigInteger).label(name)


def _follows(kind: str, effects: Sequence[int]) -> ColumnElement[bool]:
    changes = (_m[name] == _m.quantity * effect for name, effect in zip(_COUNTS, effects, strict=True))
    return and_(_m.kind == kind, *changes, *(() if kind in _BY_STAFF else [_m.quantity > 0]))


_of_skus = among(_m.sku, "skus")
_LEVELS = select(stock).where(among(stock.c.sku, "skus"))
_SUMS = select(_m.sku, _m.location, *map(_sum, _COUNTS)).where(_of_skus).group_by(_m.sku, _m.location)
_UNLIKE_KIND = select(_m.sku, _m.id, _m.kind).where(_of_skus, not_(or_(*(_follows(*each) for each in EFFECTS.items()))))
_HELD_BY_NOBODY = (
    select(_m.sku, _m.reference, _sum("held"))
    .where(_of_skus, _m.held != 0, ~exists().where(_c.id == _m.reference))
    .group_by(_m.sku, _m.location, _m.reference)
    .having(func.sum(_m.held) != 0)
)
_FOR_NO_ORDER = select(_m.sku, _m.id, _m.reference).where(
    _of_skus,
    *(_m.kind != kind for kind in (*_BY_STAFF, "hold", "release")),
    ~exists().where(_o.id == _m.reference),
)
_MOVED_BY = (
    select(_m.reference, _m.sku, _m.location, _m.kind, _sum("quantity"), _sum("held"), _sum("committed"))
    .where(among(_m.reference, "ids"))
    .group_by(_m.reference, _m.sku, _m.location, _m.kind)
)


def moved_by(tx: Tx, references: Sequence[str]) -> defaultdict[str, list[Row]]:
    """The movements of checkouts or orders, summed by SKU, location and kind."""
    return grouped(tx.all(_MOVED_BY, ids=references), "reference")


def examine(tx: Tx, skus: Sequence[str]) -> Iterator[tuple[str, Promise, str]]:
    for sku, message in _findings(tx, skus):
        yield sku, "nothing_sold_twice", message


def _findings(tx: Tx, skus: Sequence[str]) -> Iterator[tuple[str, str]]:
    counted, summed = ({(row.sku, row.location): row for row in tx.all(each, skus=skus)} for each in (_LEVELS, _SUMS))
    short: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for sku, location in sorted(counted.keys() | summed.keys()):
        has, should = ([getattr(rows.get((sku, location)), name, 0) for name in _COUNTS] for rows in (counted, summed))
        for name, count, total in zip(_COUNTS, has, should, strict=True):
            if count != total:
                yield sku, f"At {location}, {name} is {count}, but its movements sum to {total}."
        on_hand, held, committed = should
        short[sku][location] = held + committed - on_hand
    for sku, by_location in short.items():
        yield from ((sku, message) for message in overselling.findings(tx, sku, by_location))
    for row in tx.all(_UNLIKE_KIND, skus=skus):
        yield row.sku, f"Movement {row.id} does not do what a {row.kind!r} does."
    for row in tx.all(_HELD_BY_NOBODY, skus=skus):
        yield row.sku, f"{row.held} are held by {row.reference}, which is no checkout."
    for row in tx.all(_FOR_NO_ORDER, skus=skus):
        yield row.sku, f"Movement {row.id} is for {row.reference}, which is no order."


PASS = Pass("skus", "stock", [keys_of(stock.c.sku), keys_of(_m.sku)], examine)
