"""Periodic jobs, and the rows through which workers take turns at them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct
from sqlalchemy import Table, Text, select

from tillwright.after_sale import deadlines
from tillwright.checkout import expiry, link_deadlines
from tillwright.errors import Refusal
from tillwright.jobs import cleanup
from tillwright.jobs.batches import all_of
from tillwright.jobs.reconcile import catch_up
from tillwright.runtime.context import Context
from tillwright.runtime.db.schema import Key, Moment, column, metadata, upsert
from tillwright.runtime.logs import log
from tillwright.runtime.outbox.failures import describe
from tillwright.runtime.outbox.subscribers import Backlog, behind
from tillwright.values.fields import Instant

# A job whose worker dies is due again after this. One that outlasts it may overlap itself, which is safe.
RETRY = timedelta(minutes=5)
STALE_AFTER = timedelta(minutes=10)

job_runs = Table(
    "job_runs",
    metadata,
    column("name", Key, primary_key=True),
    column("due_at", Moment),
    column("last_run_at", Moment, nullable=True),
    column("last_success_at", Moment, nullable=True),  # when that run began
    column("last_error", Text, nullable=True),
)
_ALL = select(job_runs).order_by(job_runs.c.name)
_REGISTER = upsert(job_runs).on_conflict_do_nothing()


@dataclass(frozen=True)
class Job:
    name: str
    every: timedelta
    run: Callable[[Context, datetime | None], object]  # given when its last successful run began
    lane: Literal["holds", "slow"] = "slow"  # a thread each, so that nothing delays the release of stock


class JobRun(Struct, frozen=True):
    name: str
    due_at: Instant
    last_run_at: Instant | None
    last_success_at: Instant | None
    last_error: str | None


class JobStatus(Struct, frozen=True):
    running: bool  # false if no job has run lately
    jobs: list[JobRun]
    backlogs: list[Backlog]  # empty unless a subscriber has failed and not yet caught up


JOBS = (
    Job("hold_expiry", timedelta(seconds=20), lambda ctx, _: all_of(ctx, expiry.due(ctx), expiry.expire), "holds"),
    Job("reconciler", timedelta(minutes=5), lambda ctx, _: catch_up(ctx)),
    Job(
        "capture_deadlines",
        timedelta(minutes=15),
        lambda ctx, _: all_of(ctx, deadlines.lapsing(ctx), deadlines.capture_before_lapse),
    ),
    Job(
        "unpaid_orders",
        timedelta(minutes=15),
        lambda ctx, _: all_of(ctx, deadlines.overdue(ctx), link_deadlines.end_unpaid_order),
    ),
    Job("cart_expiry", timedelta(days=1), lambda ctx, _: cleanup.expire_carts(ctx)),
    Job("cleanup", timedelta(weeks=1), lambda ctx, _: cleanup.clean_up(ctx)),
)


def status(ctx: Context) -> JobStatus:
    """When each background job last ran, and which subscribers are behind."""
    with ctx.read() as tx:
        runs = [JobRun(*row) for row in tx.all(_ALL)]
        running = any(r.last_run_at and r.last_run_at > tx.now - STALE_AFTER for r in runs)
        return JobStatus(running, runs, behind(tx))


def run_if_due(ctx: Context, jobs: list[Job]) -> None:
    due_at = {run.name: run.due_at for run in status(ctx).jobs}
    for job in jobs:
        if _is_due(job, due_at.get(job.name), ctx.clock()):
            _run(ctx, job)


def _is_due(job: Job, due_at: datetime | None, now: datetime) -> bool:
    # A time too far ahead was set by a clock that has since been put back.
    return due_at is None or due_at <= now or due_at > now + 2 * max(job.every, RETRY)


def _run(ctx: Context, job: Job) -> None:
    with ctx.write() as tx:
        tx.run(_REGISTER, name=job.name, due_at=tx.now)
        row, began = tx.get(job_runs, job.name, lock=True), tx.now
        if row is None or not _is_due(job, row.due_at, began):
            return
        tx.update(job_runs, job.name, due_at=began + RETRY, last_run_at=began)
    outcome: dict[str, object]
    try:
        job.run(ctx, row.last_success_at and min(row.last_success_at, began))
        outcome = {"due_at": began + job.every, "last_success_at": began, "last_error": None}
    except Exception as error:
        log.warning("job.failed", job=job.name, cause=str(error), exc_info=not isinstance(error, Refusal))
        outcome = {"due_at": began + min(job.every, RETRY), "last_error": describe(error)}
    with ctx.write() as tx:
        tx.update(job_runs, job.name, **outcome)
