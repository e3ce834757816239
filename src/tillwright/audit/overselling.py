"""Replays a SKU's movements, from a shortfall back to when there was last enough, to find what caused it."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import Select, bindparam, exists, func, select

from tillwright.checkout.records import checkouts
from tillwright.inventory.tables import movements
from tillwright.orders.tables import orders, revisions
from tillwright.runtime.db import Row, Tx

# Movements are numbered as they are written, not as they commit, and one transaction's share a time.
_OVERLAP = timedelta(minutes=5)
_m, _o, _c, _other = movements.c, orders.c, checkouts.c, movements.alias("other").c
_r = revisions.c
_EDITS = select(_r.created_at, _r.terms).where(_r.order_id == bindparam("order"))
_NEWEST_FIRST = (
    select(_m.id, _m.kind, _m.at, _m.reference, _o.review_reasons, _c.claims)
    .add_columns((_m.on_hand - _m.held - _m.committed).label("freed"))
    .add_columns(exists().where(_r.order_id == _m.reference, _r.created_at == _m.at).label("with_edit"))
    .select_from(movements)
    .outerjoin(orders, _o.id == _m.reference)
    .outerjoin(checkouts, _c.id == func.coalesce(_o.checkout_id, _m.reference))
    .where(_m.sku == bindparam("sku"), _m.id < bindparam("before"))
    .order_by(_m.id.desc())
    .limit(200)
)
_AT_LOCATION = _NEWEST_FIRST.where(_m.location == bindparam("location"))
_ANYWHERE = _NEWEST_FIRST.add_columns(
    exists().where(_other.reference == _c.id, _other.kind == "release", _other.at == _m.at).label("was_held"),
    select(func.coalesce(func.sum(_other.quantity), 0))
    .where(_other.reference == _m.reference, _other.sku == _m.sku, _other.kind == "commit", _other.id < _m.id)
    .scalar_subquery()
    .label("committed_before"),
)


def findings(tx: Tx, sku: str, short: Mapping[str, int]) -> list[str]:
    """`short` is how many more are claimed than are on hand, by location."""
    found = {f"At {location}": _at_location(tx, sku, location, lacking) for location, lacking in short.items()}
    if not any(found.values()):
        found = {"Across the shop": _across_shop(tx, sku, sum(short.values()))}
    return [f"{where}, {oversold} more were sold than were there." for where, oversold in found.items() if oversold]


def _going_back(tx: Tx, statement: Select[Any], short: int, overlap: timedelta, **of: str) -> Iterator[tuple[Row, int]]:
    """Each movement, with the shortfall just after it."""
    before, since = 2**63 - 1, tx.now
    while rows := tx.all(statement, before=before, **of):
        for row in rows:
            if short > 0:
                since = row.at
            elif row.at < since - overlap:
                return
            yield row, short
            short += row.freed
        before = rows[-1].id


def _at_location(tx: Tx, sku: str, location: str, short: int) -> int:
    """How much of the shortfall nothing excuses."""
    unexplained = short
    for row, _ in _going_back(tx, _AT_LOCATION, short, _OVERLAP, sku=sku, location=location) if short > 0 else ():
        if row.freed < 0 and (row.kind in ("adjust", "count") or _may_go_short(tx, sku, row)):
            unexplained += row.freed
        if unexplained <= 0:
            break
    return max(0, unexplained)


def _across_shop(tx: Tx, sku: str, short: int) -> int:
    """How many were sold that the shop as a whole did not have. A count excuses no sale that came after it."""
    if short <= 0:
        return 0
    oversold = sum(
        min(-row.freed, lacking)
        for row, lacking in _going_back(tx, _ANYWHERE, short, timedelta(), sku=sku)
        if lacking > 0 and _is_sale(tx, sku, row) and not _may_go_short(tx, sku, row)
    )
    return min(short, oversold)


def _edits_with(tx: Tx, movement: Row) -> list[Row]:
    """Those made at the same moment as one of their order's commitments."""
    if not (movement.with_edit and movement.kind == "commit"):
        return []
    return [edit for edit in tx.all(_EDITS, order=movement.reference) if edit.created_at == movement.at]


def _is_sale(tx: Tx, sku: str, movement: Row) -> bool:
    """A hold, an edit's addition, or an order's first commitment of units that were not held.

    Later ones move or replace those.
    """
    if any(sku in edit.terms.counted for edit in _edits_with(tx, movement)):
        return True
    if movement.claims is None or movement.kind != "commit":
        return movement.claims is not None and movement.kind == "hold"
    ordered = sum(part.quantity for part in movement.claims.stock if part.sku == sku)
    return not movement.was_held and bool(movement.committed_before < ordered)


def _may_go_short(tx: Tx, sku: str, movement: Row) -> bool:
    if any(sku in edit.terms.backorderable for edit in _edits_with(tx, movement)):
        return True
    if movement.review_reasons:
        return True
    if movement.claims is None:  # cleaned up, and with it whether this was a backorder
        return movement.review_reasons is not None
    return sku in movement.claims.backorderable
