"""What happened, written in the transaction that made it so.

The same rows are an order's timeline, the record of who did what, and the source of emails and webhooks.
"""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import BigInteger, Table, Text, bindparam, select

from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Json, Key, Moment, Serial, column, metadata, present
from tillwright.runtime.paging import Cursor, Limit, Page, numeric_cursor, page_of
from tillwright.values.fields import Instant

events = Table(
    "events",
    metadata,
    column("id", Serial, primary_key=True),
    column("type", Text),
    column("subject", Key, index=True),
    column("data", Json(dict[str, Any])),
    column("actor", Text, nullable=True),
    column("at", Moment),
    # Ids are handed out before commit, so a reader following them would skip slow transactions.
    column("position", BigInteger, nullable=True),
    present("events", "position", unique=True),
    present("events", "id", where="position IS NULL"),
    present("events", "id", where="actor IS NOT NULL"),
    sqlite_autoincrement=True,
)
event_feed = Table(
    "event_feed",
    metadata,
    column("id", BigInteger, primary_key=True, autoincrement=False),
    column("position", BigInteger),
)
_e = events.c
_ABOUT = select(events).where(_e.subject == bindparam("subject")).order_by(_e.id)
_LATEST_ABOUT = _ABOUT.order_by(None).order_by(_e.id.desc()).limit(1)
_UNPUBLISHED = select(events).where(_e.position.is_(None)).order_by(_e.id).limit(bindparam("size"))
_PUBLISH = events.update().where(_e.id == bindparam("event"))
_FEED = select(events).where(_e.position > bindparam("after")).order_by(_e.position).limit(bindparam("size"))
_BY_STAFF = (
    select(events)
    .where(_e.actor.is_not(None), _e.id < bindparam("before"))
    .order_by(_e.id.desc())
    .limit(bindparam("size"))
)


class Event(Struct, frozen=True):
    id: int
    type: str
    subject: str  # the id of what it is about; for parcels, refunds and returns, their order's
    data: dict[str, Any]
    actor: str | None
    at: Instant
    position: int | None


# Does all its work in the transaction it is given, and relies on no other subscriber having run.
Subscriber = Callable[[Tx, Sequence[Event]], None]


def record(tx: Tx, type_: str, subject: str, /, **data: Any) -> None:
    """`data` holds ids and figures only: events outlive the erasure of a customer."""
    tx.insert(events, type=type_, subject=subject, data=data, actor=tx.actor, at=tx.now)


def _events(rows: Sequence[Row]) -> list[Event]:
    return [Event(*row) for row in rows]


def about(tx: Tx, subject: str) -> list[Event]:
    return _events(tx.all(_ABOUT, subject=subject))


def latest_about(tx: Tx, subject: str) -> Event | None:
    return next(iter(_events(tx.all(_LATEST_ABOUT, subject=subject))), None)


def any_unpublished(tx: Tx) -> bool:
    return tx.one(_UNPUBLISHED, size=1) is not None


def lock_feed(tx: Tx) -> int:
    """Publishers take turns here. Returns the feed's last position."""
    feed = tx.get(event_feed, 1, lock=True)
    assert feed is not None
    return int(feed.position)


def add_to_feed(tx: Tx, size: int) -> tuple[list[Event], int]:
    """Gives new events their positions. Returns them, and the feed's last position."""
    end = lock_feed(tx)
    fresh = [Event(*row._replace(position=n)) for n, row in enumerate(tx.all(_UNPUBLISHED, size=size), end + 1)]
    tx.many(_PUBLISH, [{"event": event.id, "position": event.position} for event in fresh])
    tx.update(event_feed, 1, position=end + len(fresh))
    return fresh, end + len(fresh)


def after(tx: Tx, position: int, size: int) -> list[Event]:
    return _events(tx.all(_FEED, after=position, size=size))


def feed(ctx: Context, *, limit: Limit = 100, cursor: Cursor = None) -> Page[Event]:
    """Every event, oldest first. To poll, pass the last `position` you saw as the cursor."""
    with ctx.read() as tx:
        rows = tx.all(_FEED, after=numeric_cursor(cursor, 0), size=limit + 1)
    return page_of(rows, limit, "position", _events)


def activity(ctx: Context, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Event]:
    """What staff and API keys did, newest first."""
    with ctx.read() as tx:
        rows = tx.all(_BY_STAFF, before=numeric_cursor(cursor), size=limit + 1)
    return page_of(rows, limit, "id", _events)
