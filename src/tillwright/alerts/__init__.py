"""Things the shop cannot settle alone. Each stays in front of staff until it is resolved."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from sqlalchemy import Index, Table, Text, UniqueConstraint, bindparam, select

from tillwright.errors import NotFound, WrongState
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Key, Moment, among, column, metadata, upsert
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.values.fields import Instant
from tillwright.values.ids import new_id

Kind = Literal[
    "needs_review",  # paid after its hold was released, and stock or a coupon was short
    "review_deadline",  # an order under review is close to losing its authorization
    "payment_without_order",  # wrong amount or currency, or a checkout this shop does not know
    "payment_mismatch",  # captured elsewhere for another amount than was owed
    "authorization_lost",
    "capture_failed",
    "captured_early",
    "void_failed",
    "refund_failed",
    "outcome_unknown",
    "dispute",
    "parcel_lost",
    "payment_overdue",  # and already dispatched, so it cannot simply be canceled
    "unpaid_limit",  # one client tried to take too much without paying
    "stock_short",  # a location has less than its orders need
]

alerts = Table(
    "alerts",
    metadata,
    column("id", Key, primary_key=True),
    column("kind", Text),
    column("subject", Key),
    column("order_id", Key, nullable=True, index=True),
    column("message", Text),
    column("created_at", Moment),
    column("resolved_at", Moment, nullable=True),
    UniqueConstraint("subject", "kind"),
    Index(None, "resolved_at", "id"),
)
_a = alerts.c
_RAISE = upsert(alerts).on_conflict_do_nothing()
_CLEAR = alerts.update().where(_a.order_id == bindparam("order"), among(_a.kind, "kinds"), _a.resolved_at.is_(None))
_CLEAR_SUBJECT = alerts.update().where(_a.subject == bindparam("about"), _a.resolved_at.is_(None))
_FORGET = alerts.delete().where(
    _a.subject == bindparam("about"), _a.kind == bindparam("kind"), _a.resolved_at.is_not(None)
)
_OPEN = select(alerts).where(_a.resolved_at.is_(None), _a.id > bindparam("after")).order_by(_a.id)
_OPEN_PAGE = _OPEN.limit(bindparam("size"))
_FOR_ORDER = select(alerts).where(_a.order_id == bindparam("order")).order_by(_a.id)


class Alert(Struct, frozen=True):
    id: str
    kind: Kind
    subject: str
    order_id: str | None
    message: str
    created_at: Instant
    resolved_at: Instant | None


def raise_alert(
    tx: Tx, kind: Kind, subject: str, message: str, order_id: str | None = None, *, again: bool = False
) -> None:
    """Once for each subject, however often the cause is seen. `again` also raises one that was resolved."""
    if again:
        tx.run(_FORGET, about=subject, kind=kind)
    values = {"kind": kind, "subject": subject, "order_id": order_id, "message": message}
    alert_id = new_id("alert")
    if tx.run(_RAISE, id=alert_id, created_at=tx.now, **values):
        events.record(tx, "alert.raised", order_id or subject, alert_id=alert_id, kind=kind, message=message)


def is_open(tx: Tx, order_id: str, kind: Kind) -> bool:
    return any(row.kind == kind and not row.resolved_at for row in tx.all(_FOR_ORDER, order=order_id))


def clear(tx: Tx, order_id: str, *kinds: Kind) -> None:
    tx.run(_CLEAR, order=order_id, kinds=kinds, resolved_at=tx.now)


def clear_subject(tx: Tx, subject: str) -> None:
    tx.run(_CLEAR_SUBJECT, about=subject, resolved_at=tx.now)


def _alerts(rows: Sequence[Row]) -> list[Alert]:
    return [Alert(*row) for row in rows]


def list_open(ctx: Context, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Alert]:
    """Unresolved alerts, oldest first."""
    with ctx.read() as tx:
        return page_of(tx.all(_OPEN_PAGE, after=cursor or "", size=limit + 1), limit, "id", _alerts)


def for_order(ctx: Context, order_id: str) -> list[Alert]:
    """An order's unresolved alerts."""
    with ctx.read() as tx:
        return [alert for alert in _alerts(tx.all(_FOR_ORDER, order=order_id)) if not alert.resolved_at]


def dismiss(ctx: Context, alert_id: str) -> None:
    """Marks an alert as dealt with."""
    with ctx.write() as tx:
        row = tx.get(alerts, alert_id, lock=True)
        if row is None:
            raise NotFound("There is no such alert.")
        if row.resolved_at:
            return
        if row.kind == "needs_review":
            raise WrongState("Accept or cancel the order to resolve its review.")
        tx.update(alerts, alert_id, resolved_at=tx.now)
        events.record(tx, "alert.dismissed", row.order_id or row.subject, kind=row.kind)
