"""Finding orders, newest first, always through an index."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, select, true, union

from tillwright.customers import records
from tillwright.orders import loading
from tillwright.orders.records import State
from tillwright.orders.tables import order_status, orders
from tillwright.orders.views import Order, view
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import prefix_end
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, numeric_cursor, page_of
from tillwright.values.fields import Instant, Label

_o, _s = orders.c, order_status.c
# A prefix as short as one letter can match most of a shop; the search then looks no further than this.
MAX_MATCHES = 5_000
_SLACK = 10_000


def list_orders(
    ctx: Context,
    *,
    q: Label | None = None,
    state: State | None = None,
    needs_review: bool | None = None,
    to_ship: bool | None = None,
    owed_back: bool | None = None,
    customer_id: Label | None = None,
    placed_from: Instant | None = None,
    placed_before: Instant | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Page[Order]:
    """Orders, newest first. `q` is a number, an id, or how an email or name begins."""
    with ctx.read() as tx:
        conditions: list[ColumnElement[bool]] = []
        below = numeric_cursor(cursor)  # one upper bound, since SQLite seeks by the first it is given
        if q and q.strip():
            conditions.append(_matching(q.strip()))
        if state:
            conditions.append(_s.state == state)
        for flag, wanted in ((_s.needs_review, needs_review), (_s.to_ship, to_ship), (_s.owed_back, owed_back)):
            if wanted is not None:
                conditions.append(flag == true() if wanted else ~flag)
        if customer_id:
            conditions.append(_belonging_to(records.require(tx, customer_id)))
        # Numbers follow time to within a moment, so dates first become a range of numbers.
        if placed_from:
            conditions += [_o.placed_at >= placed_from, _s.number >= _first_number(tx, placed_from) - _SLACK]
        if placed_before:
            conditions.append(_o.placed_at < placed_before)
            below = min(below, _first_number(tx, placed_before) + _SLACK)
        found = loading.ORDERS.select_from(order_status.join(orders)).where(_s.number < below, *conditions)
        rows = tx.all(found.order_by(_s.number.desc()).limit(limit + 1))

        def build(shown: Sequence[Row]) -> list[Order]:
            return [view(history) for history in loading.with_records(tx, shown)]

        return page_of(rows, limit, "number", build)


def timeline(ctx: Context, order_id: str) -> list[events.Event]:
    """Everything that has happened to an order, oldest first."""
    with ctx.read() as tx:
        return events.about(tx, loading.load(tx, order_id).id)


def _matching(q: str) -> ColumnElement[bool]:
    if (number := loading.as_number(q)) is not None:
        return _s.number == number
    if q.startswith("ord_"):
        return _o.id == q

    def beginning(text: Any) -> Select[Any]:
        found = select(_s.number).where(text >= q.lower(), text < prefix_end(q.lower()))
        return select(found.order_by(text).limit(MAX_MATCHES).correlate(None).subquery())

    return _s.number.in_(union(beginning(_s.email), beginning(_s.name)))


def _belonging_to(customer: records.Customer) -> ColumnElement[bool]:
    """Guest orders count only once the customer has shown the email is theirs."""
    own = _s.customer_id == customer.id
    return own | ((_s.email == customer.email) & _s.customer_id.is_(None)) if customer.email_verified else own


def _first_number(tx: Tx, at: Instant) -> int:
    first = tx.scalar(select(_o.number).where(_o.placed_at >= at).order_by(_o.placed_at).limit(1))
    return int(first or 2**62)
