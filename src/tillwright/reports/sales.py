"""Sales by day and currency, rolled up from published events so that no checkout waits on a shared row."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated

from msgspec import Struct
from sqlalchemy import BigInteger, Table, bindparam, select

from tillwright import profile
from tillwright.invoices import tax_by_rate
from tillwright.orders import loading
from tillwright.orders.tables import orders, revisions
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
_ORDERS = select(orders.c.id, orders.c.terms).where(among(orders.c.id, "ids"))
_EDITS = select(revisions.c.id, revisions.c.total).where(among(revisions.c.id, "ids"))


class Day(Struct, frozen=True):
    """A gift card counts when it is spent, so selling or refunding one is in neither sum."""

    day: date
    orders: int = 0
    ordered: int = 0  # totals of the orders placed and of what edits added, with tax and shipping
    credited: int = 0  # cancellations, refunds and what edits took off that day, whenever their order was placed


def roll_up(tx: Tx, events: Sequence[Event]) -> None:
    """A subscriber. Publishers take turns, so nobody else changes a day between its reading and writing."""
    relevant = [event for event in events if event.type in ("order.placed", "order.edited", "refund.created")]
    if not relevant:
        return
    quotes = {row.id: row.terms.quote for row in tx.all(_ORDERS, ids={event.subject for event in relevant})}
    edit_ids = [str(event.data.get("edit_id")) for event in relevant if event.type == "order.edited"]
    added = {row.id: row.total for row in tx.all(_EDITS, ids=edit_ids)} if edit_ids else {}
    zone = profile.current(tx).zone()
    sums: dict[tuple[str, str], Counter[str]] = {}
    for event in relevant:
        if quote := quotes.get(event.subject):
            figures = sums.setdefault((event.at.astimezone(zone).date().isoformat(), quote.currency), Counter())
            if event.type == "order.placed":
                figures.update(orders=1, ordered=quote.totals.total - quote.in_gift_cards())
            elif event.type == "order.edited":
                figures.update(ordered=added.get(event.data.get("edit_id"), 0))
            else:
                on_cards = _on_gift_cards(tx, event) if quote.in_gift_cards() else 0
                figures.update(credited=event.data.get("amount", 0) - on_cards)
    for row in tx.all(_ON_DAYS, days={day for day, _ in sums}):
        if (row.day, row.currency) in sums:
            sums[row.day, row.currency].update({name: getattr(row, name) for name in _FIGURES})
    rows = [
        {"day": day, "currency": currency} | {name: figures[name] for name in _FIGURES}
        for (day, currency), figures in sums.items()
    ]
    tx.many(_SAVE, rows)


def _on_gift_cards(tx: Tx, credited: Event) -> int:
    history = loading.load(tx, credited.subject)
    note = history.credit_note(credited.data.get("refund_id"))
    return tax_by_rate.on_gift_cards(history, note) if note else 0


def by_day(ctx: Context, *, days: Annotated[int, Limits(ge=1, le=800)] = 30) -> dict[str, list[Day]]:
    """Each of the last days, oldest first, for the shop's currency and then any other that was used."""
    with ctx.read() as tx:
        today = tx.now.astimezone(profile.current(tx).zone()).date()
        period = [today - timedelta(days=back) for back in reversed(range(days))]
        found = {(row.currency, row.day): row[2:] for row in tx.all(_SINCE, first=period[0].isoformat())}
        currencies = dict.fromkeys([profile.current(tx).currency, *sorted(currency for currency, _ in found)])
    return {c: [Day(day, *found.get((c, day.isoformat()), ())) for day in period] for c in currencies}
