"""Work that is waiting for staff."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Literal

from msgspec import Struct
from sqlalchemy import Integer, Text, bindparam, func, select, true

from tillwright.after_sale.returns.records import returns
from tillwright.alerts import alerts
from tillwright.fulfillment import shipments
from tillwright.orders import loading
from tillwright.orders.tables import order_status, orders
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among
from tillwright.runtime.outbox.tasks import tasks
from tillwright.runtime.paging import Limit
from tillwright.values.fields import Instant
from tillwright.values.money import format_money

UNPAID_AFTER = timedelta(days=7)
UNSHIPPED_AFTER = timedelta(days=3)
MAX_COUNTED = 1_000

_a, _o, _r, _s, _t = alerts.c, orders.c, returns.c, order_status.c, tasks.c
_size, _state = bindparam("size", type_=Integer), bindparam("state", type_=Text)
_ALERTS = select(alerts).where(_a.resolved_at.is_(None)).order_by(_a.resolved_at, _a.id).limit(_size)
# A range of one state, since given `=` PostgreSQL may walk the primary key through every finished record instead.
_RETURNS = (
    select(_r.id, _r.order_id, _r.created_at)
    .where(_r.state.between(_state, _state))
    .order_by(_r.state, _r.id)
    .limit(_size)
)
_in_state = select(_s.number).where(_s.state.between(_state, _state)).order_by(_s.state, _s.number).limit(_size)
# The oldest few, whose age is checked afterward: a condition on age would walk every younger order.
_oldest = _in_state.add_columns(_s.needs_review, _s.to_ship).subquery()
_ORDERS = (
    select(_o.id, _o.placed_at, _oldest.c.needs_review, _oldest.c.to_ship)
    .join_from(_oldest, orders, _o.number == _oldest.c.number)
    .order_by(_oldest.c.number)
)
_OWED_BACK = (
    select(_o.id).join_from(order_status, orders).where(_s.owed_back == true()).order_by(_s.number).limit(_size)
)
_DEAD = select(tasks).where(_t.due_at.is_(None)).order_by(_t.id).limit(_size)
_NUMBERS = select(_o.id, _o.number).where(among(_o.id, "ids"))
_TO_SHIP = select(func.count()).select_from(select(_s.number).where(_s.to_ship == true()).limit(_size).subquery())

Source = Literal["alert", "task", "return", "order"]


class Concern(Struct, frozen=True):
    source: Source
    kind: str  # of the alert or task; otherwise the state it is waiting in, or `owed_back`
    id: str
    order_id: str | None
    since: Instant
    detail: str = ""


class Attention(Struct, frozen=True):
    concerns: list[Concern]
    more: bool  # some sort had more than `limit`


def needed(ctx: Context, *, limit: Limit = 5) -> Attention:
    """The oldest `limit` of each sort of waiting work, the most urgent sort first."""
    with ctx.read() as tx:
        sorts = list(_sorts(tx, limit + 1))
        concerns = [concern for sort in sorts for concern in sort[:limit]]
    return Attention(concerns, any(len(sort) > limit for sort in sorts))


def order_numbers(ctx: Context, order_ids: list[str]) -> dict[str, int]:
    """The number of each of these orders that exists."""
    with ctx.read() as tx:
        return {row.id: row.number for row in tx.all(_NUMBERS, ids=order_ids)}


def count_to_ship(ctx: Context) -> int:
    """How many orders have goods that can be sent now, counting no further than `MAX_COUNTED`."""
    with ctx.read() as tx:
        return int(tx.scalar(_TO_SHIP, size=MAX_COUNTED))


def _sorts(tx: Tx, size: int) -> Iterator[list[Concern]]:
    yield [Concern("alert", r.kind, r.id, r.order_id, r.created_at, r.message) for r in tx.all(_ALERTS, size=size)]
    yield _owed_back(tx, size)
    yield _dead_tasks(tx, size)
    for state in ("requested", "received", "inspected"):
        yield [Concern("return", state, *row) for row in tx.all(_RETURNS, state=state, size=size)]
    waits = {"paid": UNSHIPPED_AFTER, "partially_fulfilled": UNSHIPPED_AFTER, "pending_payment": UNPAID_AFTER}
    for state, wait in waits.items():
        oldest = tx.all(_ORDERS, state=state, size=size)
        late = [r for r in oldest if r.placed_at < tx.now - wait and not r.needs_review]
        ready = {p.order_id for p in shipments.of_orders(tx, [r.id for r in late]) if p.state == "ready"}
        yield [Concern("order", _wait(state, r.to_ship, r.id in ready), r.id, r.id, r.placed_at) for r in late]


def _wait(state: str, to_ship: bool, is_set_aside: bool) -> str:
    if is_set_aside:
        return "ready"
    return "to_collect" if state == "paid" and not to_ship else state


def _owed_back(tx: Tx, size: int) -> list[Concern]:
    """Read from the orders themselves, so that dismissing an alert hides none."""
    owing = sorted(loading.load_many(tx, set(tx.scalars(_OWED_BACK, size=size))), key=lambda order: order.number)
    amounts = (format_money(order.balance.owed_back, order.currency) for order in owing)
    return [
        Concern("order", "owed_back", order.id, order.id, order.placed_at, f"The shopper is owed {amount}.")
        for order, amount in zip(owing, amounts, strict=True)
    ]


def _dead_tasks(tx: Tx, size: int) -> list[Concern]:
    """Each with its order, if it has one, so that staff can tell who went without an email."""
    dead = tx.all(_DEAD, size=size)
    subjects = {r.id: r.payload.get("order_id") or r.payload.get("subject", "") for r in dead}
    known = {row.id: row.id for row in tx.all(_NUMBERS, ids=subjects.values())}
    return [
        Concern("task", r.kind, str(r.id), known.get(subjects[r.id]), r.created_at, r.last_error or "") for r in dead
    ]
