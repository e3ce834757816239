"""Sales by day and currency, rolled up from published events so that no checkout waits on a shared row."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated

from msgspec import Struct
from sqlalchemy import BigInteger, Table, bindparam, select

from tillwright import profile
from tillwright.orders.tables import orders
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Json, Key, among, column, metadata, replacing
from tillwright.runtime.outbox.events import Event
from tillwright.values.fields import Limits

_FIGURES = ("orders", "ordered", "credited")

daily_sales = Table(
    "daily_sales",
    metadata,
    column("day", Key, primary_key=True),  # ISO 8601, in the shop's time zone as it then was
    column("currency", Key, primary_key=True),
    column("orders", BigInteger),
    # Digits, added up in Python: a day's sum can pass 64 bits, and SQLite has no larger exact number.
    column("ordered", Json(int)),
    column("credited", Json(int)),
)
_SAVE = replacing(daily_sales)
_ON_DAYS = select(daily_sales).where(among(daily_sales.c.day, "days"))
_SINCE = select(daily_sales).where(daily_sales.c.day >= bindparam("first"))
_ORDERS = select(orders.c.id, orders.c.currency, orders.c.total).where(among(orders.c.id, "ids"))


class Day(Struct, frozen=True):
    day: date
    orders: int = 0
    ordered: int = 0  # totals of the orders placed, with tax and shipping
    credited: int = 0  # cancellations and refunds made that day, whenever their order was placed


def roll_up(tx: Tx, events: Sequence[Event]) -> None:
    """A subscriber. Publishers take turns, so nobody else changes a day between its reading and writing."""
    relevant = [event for event in events if event.type in ("order.placed", "refund.created")]
    if not relevant:
        return
    known = {row.id: row for row in tx.all(_ORDERS, ids={event.subject for event in relevant})}
    zone = profile.current(tx).zone()
    sums: dict[tuple[str, str], Counter[str]] = {}
    for event in relevant:
        if order := known.get(event.subject):
            figures = sums.setdefault((event.at.astimezone(zone).date().isoformat(), order.currency), Counter())
            if event.type == "order.placed":
                figures.update(orders=1, ordered=order.total)
            else:
                figures.update(credited=event.data.get("amount", 0))
    for row in tx.all(_ON_DAYS, days={day for day, _ in sums}):
        if (row.day, row.currency) in sums:
            sums[row.day, row.currency].update({name: getattr(row, name) for name in _FIGURES})
    rows = [
        {"day": day, "currency": currency} | {name: figures[name] for name in _FIGURES}
        for (day, currency), figures in sums.items()
    ]
    tx.many(_SAVE, rows)


def by_day(ctx: Context, *, days: Annotated[int, Limits(ge=1, le=800)] = 30) -> dict[str, list[Day]]:
    """Each of the last days, oldest first, for the shop's currency and then any other that was used."""
    with ctx.read() as tx:
        today = tx.now.astimezone(profile.current(tx).zone()).date()
        period = [today - timedelta(days=back) for back in reversed(range(days))]
        found = {(row.currency, row.day): row[2:] for row in tx.all(_SINCE, first=period[0].isoformat())}
        currencies = dict.fromkeys([profile.current(tx).currency, *sorted(currency for currency, _ in found)])
    return {c: [Day(day, *found.get((c, day.isoformat()), ())) for day in period] for c in currencies}
