"""Sends events to endpoints in the Standard Webhooks format, and logs how each went."""

from collections.abc import Sequence
from datetime import timedelta
from http import HTTPStatus
from typing import Literal

import msgspec
from msgspec.structs import asdict
from sqlalchemy import BigInteger, Index, Integer, Table, Text, bindparam, select
from standardwebhooks.webhooks import Webhook as Signer

from tillwright.errors import NotFound, Unavailable, WrongState
from tillwright.notifications import endpoints, posting
from tillwright.notifications.endpoints import webhook_endpoints
from tillwright.runtime.clock import system_clock
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Key, Moment, column, metadata
from tillwright.runtime.outbox import events, tasks
from tillwright.runtime.outbox.events import Event
from tillwright.runtime.outbox.tasks import Task
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.values.fields import Instant
from tillwright.values.ids import new_id

TASK = "webhook.deliver"
KEPT = timedelta(days=30)
# After a timeout an endpoint's other deliveries fail at once, rather than each holding a worker in turn.
REST = timedelta(minutes=1)


class Delivery(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    endpoint_id: str
    event_id: int
    event_type: str
    state: Literal["pending", "succeeded", "failed"] = "pending"
    attempts: int = 0
    status_code: int | None = None  # this and the error are of the latest attempt
    error: str | None = None
    created_at: Instant
    attempted_at: Instant | None = None


webhook_deliveries = Table(
    "webhook_deliveries",
    metadata,
    column("id", Key, primary_key=True),
    column("endpoint_id", Key),
    column("event_id", BigInteger),
    column("event_type", Text),
    column("state", Text),
    column("attempts", Integer),
    column("status_code", Integer, nullable=True),
    column("error", Text, nullable=True),
    column("created_at", Moment, index=True),
    column("attempted_at", Moment, nullable=True),
    Index(None, "endpoint_id", "id"),
)
_d = webhook_deliveries.c
_PAGE = (
    select(webhook_deliveries)
    .where(_d.endpoint_id == bindparam("endpoint"), _d.id < bindparam("before"))
    .order_by(_d.id.desc())
    .limit(bindparam("size"))
)


def queue(tx: Tx, published: Sequence[Event]) -> None:
    """A subscriber."""
    wanted = [
        (endpoint.id, event.id, event.type)
        for endpoint in endpoints.by_id(tx).values()
        if endpoint.active
        for event in published
        if event.at >= endpoint.created_at and endpoint.wants(event.type)
    ]
    _start(tx, wanted)


def _start(tx: Tx, wanted: Sequence[tuple[str, int, str]]) -> list[Delivery]:
    batch = new_id("whd")
    started = [
        Delivery(id=f"{batch}{n:04x}", endpoint_id=endpoint_id, event_id=event_id, event_type=type_, created_at=tx.now)
        for n, (endpoint_id, event_id, type_) in enumerate(wanted)
    ]
    tx.insert_many(webhook_deliveries, [asdict(delivery) for delivery in started])
    tasks.enqueue_many(tx, TASK, [{"delivery_id": delivery.id} for delivery in started])
    return started


def list_deliveries(ctx: Context, endpoint_id: str, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Delivery]:
    """An endpoint's deliveries of the last 30 days, newest first."""
    with ctx.read() as tx:
        rows = tx.all(_PAGE, endpoint=endpoints.require(tx, endpoint_id).id, before=cursor or "~", size=limit + 1)
    return page_of(rows, limit, "id", lambda shown: [Delivery(**row._asdict()) for row in shown])


def replay(ctx: Context, delivery_id: str) -> Delivery:
    """Sends the same event again, under the same `webhook-id`, as a new delivery."""
    with ctx.write() as tx:
        if (row := tx.get(webhook_deliveries, delivery_id)) is None:
            raise NotFound("There is no such delivery.")
        if not endpoints.require(tx, row.endpoint_id).active:
            raise WrongState("This webhook is switched off.")
        tx.update(webhook_endpoints, row.endpoint_id, resting_until=None)
        events.record(tx, "webhook.replayed", row.endpoint_id, delivery_id=delivery_id)
        return _start(tx, [(row.endpoint_id, row.event_id, row.event_type)])[0]


def run_task(ctx: Context, task: Task) -> None:
    with ctx.read() as tx:
        delivery = tx.get(webhook_deliveries, task.payload["delivery_id"])
        if delivery is None or delivery.state == "succeeded":
            return
        endpoint, event = tx.get(webhook_endpoints, delivery.endpoint_id), tx.get(events.events, delivery.event_id)
        if endpoint is None or event is None:
            return
        secret, now = endpoints.secret_of(tx, endpoint.id), tx.now
    status, error, timed_out = None, None, False
    if not endpoint.spec.active:
        error = "The webhook is switched off."
    elif endpoint.resting_until and now < endpoint.resting_until <= now + REST:
        error = "Put off, since another delivery has just timed out."
    else:
        try:
            status = _send(ctx, endpoint.spec.url, secret, event)
            error = None if 200 <= status < 300 else f"The endpoint answered {status}."
        except OSError as failure:
            error, timed_out = str(failure)[:200] or type(failure).__name__, isinstance(failure, TimeoutError)
    unwanted = status == HTTPStatus.GONE or not endpoint.spec.active
    is_last = unwanted or task.attempts + 1 >= tasks.MAX_ATTEMPTS
    with ctx.write() as tx:
        state = "succeeded" if error is None else "failed" if is_last else "pending"
        outcome = {"state": state, "status_code": status, "error": error}
        tx.update(webhook_deliveries, delivery.id, attempts=delivery.attempts + 1, attempted_at=tx.now, **outcome)
        if timed_out:
            tx.update(webhook_endpoints, endpoint.id, resting_until=tx.now + REST)
    if status == HTTPStatus.GONE:
        endpoints.update(ctx, endpoint.id, {"active": False})
    if error and not unwanted:
        raise Unavailable(error, code="webhook_not_delivered")


def _send(ctx: Context, url: str, secret: str, event: Row) -> int:
    message_id, data = f"evt_{event.id}", event.data | {"subject": event.subject}
    body = msgspec.json.encode({"id": message_id, "type": event.type, "timestamp": event.at, "data": data})
    now = system_clock()  # the receiver compares it with the real time, whatever clock the shop was given
    headers = {
        "content-type": "application/json",
        "user-agent": "Tillwright",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(secret).sign(message_id, now, body),
    }
    return posting.post(url, headers, body, allow_private=ctx.settings.allow_private_webhooks)
