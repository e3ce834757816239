"""Shows each event to each subscriber, once and in order. One that fails falls behind alone, and catches up later."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from msgspec import Struct
from sqlalchemy import BigInteger, Table, Text, select

from tillwright.errors import NotFound
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Key, Moment, column, metadata, replacing
from tillwright.runtime.logs import log
from tillwright.runtime.outbox import events
from tillwright.runtime.outbox.events import Event, Subscriber
from tillwright.runtime.outbox.failures import describe
from tillwright.values.fields import Instant

RETRY = timedelta(seconds=10)

# A subscriber with no row has seen the whole feed. Rows change only under the feed's lock.
backlogs = Table(
    "subscriber_backlogs",
    metadata,
    column("subscriber", Key, primary_key=True),
    column("position", BigInteger),  # of the first event it has yet to deal with
    column("error", Text, nullable=True),  # null while it is catching up
    column("tried_at", Moment),
)
_b, _e = backlogs.c, events.events.c
_ALL = select(backlogs)
_SAVE = replacing(backlogs)
_WITH_EVENTS = (
    select(_b.subscriber, _e.id, _e.type, _e.subject, _e.at, _b.error)
    .join_from(backlogs, events.events, _e.position == _b.position)
    .order_by(_b.subscriber)
)


class Backlog(Struct, frozen=True):
    """A subscriber that is behind, and the first event it has yet to deal with."""

    subscriber: str
    event_id: int
    event_type: str
    subject: str
    since: Instant
    last_error: str | None  # None while it is catching up


def behind(tx: Tx) -> list[Backlog]:
    return [Backlog(*row) for row in tx.all(_WITH_EVENTS)]


def publish(ctx: Context, subscribers: Mapping[str, Subscriber], size: int = 200) -> bool:
    """Adds new events to the feed, and shows each subscriber its next ones. True if there may be more to do at once."""
    with ctx.read() as tx:
        if not (events.any_unpublished(tx) or any(_is_due(row, tx.now) for row in tx.all(_ALL))):
            return False
    with ctx.write() as tx:
        fresh, end = events.add_to_feed(tx, size)
        waiting = {row.subscriber: row for row in tx.all(_ALL)}
        more = len(fresh) == size
        for name, subscriber in subscribers.items():
            if name not in waiting:
                _show(tx, name, subscriber, fresh)
            elif _is_due(waiting[name], tx.now):
                missed = events.after(tx, waiting[name].position - 1, size)
                if _show(tx, name, subscriber, missed):
                    more |= _move_on(tx, name, waiting[name].position + len(missed), end)
    return more


def skip(ctx: Context, subscriber: str, event_id: int) -> None:
    """Lets a subscriber go on without the event it keeps failing on. Its work for that event is never done."""
    with ctx.write() as tx:
        end = events.lock_feed(tx)
        stuck = next((b for b in behind(tx) if (b.subscriber, b.event_id) == (subscriber, event_id)), None)
        row = tx.get(backlogs, subscriber)
        if not (stuck and row and row.error):
            raise NotFound("That subscriber is not failing on that event.")
        _move_on(tx, subscriber, row.position + 1, end)
        events.record(tx, "event.skipped", f"evt_{event_id}", subscriber=subscriber, event_type=stuck.event_type)


def _is_due(backlog: Row, now: datetime) -> bool:
    # A time in the future was set by a clock that has since been put back.
    return backlog.error is None or not backlog.tried_at <= now < backlog.tried_at + RETRY


def _show(tx: Tx, name: str, subscriber: Subscriber, batch: Sequence[Event]) -> bool:
    """If the batch fails, it is shown one event at a time, and the subscriber stops at the first that fails."""
    if not batch or tx.attempt(partial(subscriber, tx, batch)) is None:
        return True
    for event in batch:
        if (error := tx.attempt(partial(subscriber, tx, [event]))) is not None:
            log.warning("subscriber.failed", subscriber=name, event_id=event.id, exc_info=error)
            tx.run(_SAVE, subscriber=name, position=event.position, error=describe(error), tried_at=tx.now)
            return False
    return True


def _move_on(tx: Tx, name: str, position: int, end: int) -> bool:
    """Returns whether the subscriber is still behind."""
    if position > end:
        tx.delete(backlogs, name)
    else:
        tx.update(backlogs, name, position=position, error=None)
    return position <= end
