"""Tells staff when a location has less than its orders need, until that is put right."""

from collections.abc import Iterable

from sqlalchemy import bindparam, exists

from tillwright import alerts
from tillwright.inventory.tables import stock
from tillwright.runtime.db import Tx

_a, _s = alerts.alerts.c, stock.c
_has_enough = exists().where(
    _s.sku == bindparam("item"), _s.location == bindparam("place"), _s.on_hand >= _s.held + _s.committed
)
_CLEAR_IF_OVER = alerts.alerts.update().where(_a.subject == bindparam("about"), _a.resolved_at.is_(None), _has_enough)


def report(tx: Tx, sku: str, location: str, what_happened: str) -> None:
    advice = "Count it again, receive or transfer stock, or cancel what cannot be sent."
    alerts.raise_alert(tx, "stock_short", _subject(sku, location), f"{what_happened} {advice}", again=True)


def clear_if_over(tx: Tx, gained: Iterable[tuple[str, str]]) -> None:
    """For each SKU and location that now has more available."""
    rows = [
        {"about": _subject(sku, place), "item": sku, "place": place, "resolved_at": tx.now} for sku, place in gained
    ]
    tx.many(_CLEAR_IF_OVER, rows)


def _subject(sku: str, location: str) -> str:
    return f"{sku} at {location}"
