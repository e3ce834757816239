"""The figures operators watch. Each query reads an index of work in progress, never the shop's whole history."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import get_args

from sqlalchemy import Double, bindparam, cast, func, select

from tillwright import alerts
from tillwright.checkout.records import checkouts
from tillwright.fulfillment.shipments import shipments
from tillwright.orders.tables import order_status, orders, refunds
from tillwright.payments.records import operations, payments
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import subscribers
from tillwright.runtime.outbox.events import events
from tillwright.runtime.outbox.tasks import tasks

_AGES_IN_DAYS = (0, 1, 7)
_a, _o, _p, _s, _t = alerts.alerts.c, orders.c, operations.c, shipments.c, tasks.c
_count = select(func.count())
_placed_at = select(_o.placed_at).where(_o.number == order_status.c.number).scalar_subquery()
_UNPAID = _count.where(order_status.c.state == "pending_payment", _placed_at <= bindparam("by"))
_UNDELIVERED = _count.where(_s.state == "dispatched", _s.dispatched_at <= bindparam("by"))
_OPEN_CHECKOUTS = _count.where(checkouts.c.state == "open", ~checkouts.c.pays_order)
_UNANSWERED = _count.where(_p.state == "unknown")
_DEAD = _count.where(_t.due_at.is_(None))
_ALERTS = select(_a.kind, func.count()).where(_a.resolved_at.is_(None)).group_by(_a.kind)
_LONGEST_DUE = select(_t.due_at).where(_t.due_at <= bindparam("now")).order_by(_t.due_at).limit(1)
_FIRST_UNPUBLISHED = select(events.c.at).where(events.c.position.is_(None)).order_by(events.c.id).limit(1)
# Both ends of the period are given, and no state, so that SQLite chooses the index of times.
# A gauge is a float anyway, and a sum of integers could overflow.
_MOVED = (
    select(_p.kind, _p.state, _o.currency, func.sum(cast(_p.amount, Double)))
    .join(orders, _o.id == _p.order_id)
    .join(payments, payments.c.id == _p.payment_id)
    .outerjoin(refunds, refunds.c.id == _p.refund_id)
    .where(payments.c.card_id.is_(None), refunds.c.card_id.is_(None))  # what moves on gift cards is not money
    .where(_p.created_at > bindparam("since"), _p.created_at <= bindparam("now"))
    .group_by(_p.kind, _p.state, _o.currency)
)


@dataclass(frozen=True)
class Vital:
    name: str
    meaning: str
    value: float | Mapping[str, float]  # by the value of `label`, if there is one
    label: str | None = None


def age(now: datetime, since: datetime | None, *, never: float = math.inf) -> float:
    return max(0.0, (now - since).total_seconds()) if since else never


def read(tx: Tx) -> list[Vital]:
    unpaid, undelivered = (
        {f"{days}d": tx.scalar(statement, by=tx.now - timedelta(days=days)) for days in _AGES_IN_DAYS}
        for statement in (_UNPAID, _UNDELIVERED)
    )
    flagged = dict.fromkeys(get_args(alerts.Kind), 0) | dict(tx.all(_ALERTS))
    behind = subscribers.behind(tx)
    lags = {backlog.subscriber: age(tx.now, backlog.since) for backlog in behind}
    oldest = (tx.scalar(_LONGEST_DUE, now=tx.now), tx.scalar(_FIRST_UNPUBLISHED), *(b.since for b in behind))
    waiting = max(age(tx.now, at, never=0) for at in oldest)
    failing = sum(backlog.last_error is not None for backlog in behind)
    captured, refunded = _last_day(tx)
    return [
        Vital("orders_unpaid", "Orders waiting for payment, by time since placed", unpaid, "at_least"),
        Vital("parcels_undelivered", "Parcels on their way, by time since dispatch", undelivered, "at_least"),
        Vital("captured_last_day", "Minor units captured in 24 hours", captured, "currency"),
        Vital("refunded_last_day", "Minor units refunded in 24 hours", refunded, "currency"),
        Vital("paid_without_order", "Payments flagged as having no order", flagged["payment_without_order"]),
        Vital("alerts_open", "Alerts that staff have yet to resolve", flagged, "kind"),
        Vital("checkouts_open", "Checkouts holding stock", tx.scalar(_OPEN_CHECKOUTS)),
        Vital("operations_unanswered", "Captures, voids and refunds awaiting an answer", tx.scalar(_UNANSWERED)),
        Vital("outbox_age_seconds", "How long the oldest due task or event has waited", waiting),
        Vital("outbox_dead_tasks", "Tasks that failed every attempt, or were refused for good", tx.scalar(_DEAD)),
        Vital("subscribers_failing", "Subscribers stopped at an event", failing),
        Vital("subscriber_lag_seconds", "How far each subscriber that has failed is behind", lags, "subscriber"),
    ]


def _last_day(tx: Tx) -> tuple[dict[str, float], dict[str, float]]:
    """Both have the same currencies, so that one can be divided by the other."""
    moved: defaultdict[tuple[str, str], float] = defaultdict(float)
    for kind, state, currency, amount in tx.all(_MOVED, since=tx.now - timedelta(days=1), now=tx.now):
        moved[kind, currency] += amount if state in ("pending", "succeeded") else 0
    currencies = sorted({currency for _, currency in moved})
    return {c: moved["capture", c] for c in currencies}, {c: moved["refund", c] for c in currencies}
