"""Tasks are written with the change that needs them, leased by workers, and retried with backoff."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import Any

from msgspec import Struct
from sqlalchemy import Index, Integer, Table, Text, bindparam, select

from tillwright.errors import NotFound, Refusal
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Json, Moment, Serial, column, metadata
from tillwright.runtime.outbox import events
from tillwright.runtime.outbox.failures import describe
from tillwright.runtime.paging import Cursor, Limit, Page, numeric_cursor, page_of
from tillwright.values.fields import Instant

LEASE = timedelta(minutes=5)  # renewed for as long as its worker lives
FIRST_RETRY = timedelta(seconds=10)
LONGEST_RETRY = timedelta(hours=6)
MAX_ATTEMPTS = 20  # about two and a half days

tasks = Table(
    "outbox",
    metadata,
    column("id", Serial, primary_key=True),
    column("kind", Text),
    column("payload", Json(dict[str, Any])),
    column("attempts", Integer),
    column("due_at", Moment, nullable=True),  # null once dead
    column("last_error", Text, nullable=True),
    column("created_at", Moment),
    column("lane", Text),
    Index(None, "lane", "due_at"),
    Index(None, "due_at"),
    sqlite_autoincrement=True,
)
_t = tasks.c
_DUE = (
    select(_t.id)
    .where(_t.lane == bindparam("lane"), _t.due_at <= bindparam("now"))
    .order_by(_t.due_at)
    .limit(bindparam("size"))
)
_LEASE = _DUE.with_only_columns(tasks).with_for_update(skip_locked=True)
_EXTEND = tasks.update().where(_t.id == bindparam("task"))
# Not if it has meanwhile passed to another worker, or died.
_STILL_HELD = _EXTEND.where(_t.attempts == bindparam("attempt"), _t.due_at.is_not(None))
_DEAD = (
    select(tasks)
    .where(_t.due_at.is_(None), _t.id < bindparam("before"))
    .order_by(_t.id.desc())
    .limit(bindparam("size"))
)


class Task(Struct, frozen=True):
    id: int
    kind: str
    payload: dict[str, Any]
    attempts: int  # made before this one
    due_at: Instant | None
    last_error: str | None
    created_at: Instant


class PermanentFailure(Refusal):
    """Trying again would not help, so the task is dead at once."""


# Runs outside any transaction, at least once, and for a limited time. Any other error means "try again later".
Handler = Callable[[Context, Task], None]


def enqueue(tx: Tx, kind: str, payload: dict[str, Any], *, after: timedelta = timedelta()) -> None:
    enqueue_many(tx, kind, [payload], after=after)


def enqueue_many(tx: Tx, kind: str, payloads: Iterable[dict[str, Any]], *, after: timedelta = timedelta()) -> None:
    shared = {"kind": kind, "lane": lane_of(kind), "attempts": 0, "due_at": tx.now + after, "created_at": tx.now}
    tx.insert_many(tasks, [shared | {"payload": payload} for payload in payloads])


def lane_of(kind: str) -> str:
    """`mail.send` is in the lane `mail`. Lanes run side by side, so a slow webhook delays no email or refund."""
    return kind.partition(".")[0]


def _tasks(rows: Sequence[Row]) -> list[Task]:
    return [Task(*row[:-1]) for row in rows]


def lease(ctx: Context, lane: str, size: int) -> list[Task]:
    """Takes due tasks. If this worker dies, they fall due again when the lease ends."""
    with ctx.read() as tx:
        if not tx.one(_DUE, lane=lane, now=tx.now, size=1):
            return []
    with ctx.write() as tx:
        due = _tasks(tx.all(_LEASE, lane=lane, now=tx.now, size=size))
        tx.many(_EXTEND, [{"task": t.id, "due_at": tx.now + LEASE, "attempts": t.attempts + 1} for t in due])
    return due


def renew(tx: Tx, held: Iterable[Task]) -> None:
    tx.many(_STILL_HELD, [{"task": t.id, "attempt": t.attempts + 1, "due_at": tx.now + LEASE} for t in held])


def give_back(tx: Tx, held: Iterable[Task]) -> None:
    """Undoes the lease of tasks that were never begun."""
    rows = [{"task": t.id, "attempt": t.attempts + 1, "due_at": t.due_at, "attempts": t.attempts} for t in held]
    tx.many(_STILL_HELD, rows)


def finish(tx: Tx, task: Task, error: Exception | None) -> None:
    if error is None:
        tx.delete(tasks, task.id)
        return
    wait = min(FIRST_RETRY * 2 ** min(task.attempts, MAX_ATTEMPTS), LONGEST_RETRY)
    is_dead = isinstance(error, PermanentFailure) or task.attempts + 1 >= MAX_ATTEMPTS
    tx.update(tasks, task.id, due_at=None if is_dead else tx.now + wait, last_error=describe(error))


def dead(ctx: Context, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Task]:
    """Tasks that failed every attempt, or were refused for good."""
    with ctx.read() as tx:
        return page_of(tx.all(_DEAD, before=numeric_cursor(cursor), size=limit + 1), limit, "id", _tasks)


def retry(ctx: Context, task_id: str) -> None:
    """Gives a dead task a fresh set of attempts."""
    with ctx.write() as tx:
        tx.update(tasks, _dead_id(tx, task_id), attempts=0, due_at=tx.now)
        events.record(tx, "task.retried", f"task_{task_id}")


def discard(ctx: Context, task_id: str) -> None:
    """Gives up on a dead task."""
    with ctx.write() as tx:
        tx.delete(tasks, _dead_id(tx, task_id))
        events.record(tx, "task.discarded", f"task_{task_id}")


def _dead_id(tx: Tx, task_id: str) -> int:
    row = tx.get(tasks, int(task_id), lock=True) if task_id.isdecimal() and len(task_id) < 19 else None
    if row is None or row.due_at is not None:
        raise NotFound("There is no such dead task.")
    return int(row.id)
