"""`/health`. Its checks have threads of their own, and however many ask, each runs once at a time."""

import asyncio
import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from litestar import Response, get
from litestar.handlers import HTTPRouteHandler

from tillwright.errors import Unavailable
from tillwright.runtime.context import Context
from tillwright.runtime.db import idempotency
from tillwright.runtime.db.database import LOCK_TIMEOUT_SECONDS
from tillwright.runtime.logs import log
from tillwright.shop import Shop
from tillwright.web import causes, problems
from tillwright.web.site import AnyRequest

PATH = "/health"
WRITE_EVERY_SECONDS = 2
PATIENCE_SECONDS = 0.5  # after this, a check's previous result is given
HUNG_AFTER_SECONDS = LOCK_TIMEOUT_SECONDS + 5


class _Check:
    def __init__(self, probe: Callable[[], None], *, every: float) -> None:
        self._probe, self._every = probe, every
        self._thread = ThreadPoolExecutor(1, "tillwright-health")
        self._latest: Future[None] | None = None
        self._began = 0.0
        self._failure: Exception | None = None

    async def failure(self) -> Exception | None:
        now = time.monotonic()
        if self._latest is None or (self._latest.done() and now >= self._began + self._every):
            self._began, self._latest = now, self._thread.submit(self._run)
        if not self._latest.done():
            if now > self._began + HUNG_AFTER_SECONDS:
                return TimeoutError(f"No answer in {HUNG_AFTER_SECONDS} seconds.")
            if (patience := self._began + PATIENCE_SECONDS - now) > 0:
                await asyncio.wait([asyncio.wrap_future(self._latest)], timeout=patience)
        return self._failure

    def _run(self) -> None:
        try:
            self._probe()
        except Exception as error:
            self._failure = error
        else:
            self._failure = None


def handlers(shop: Shop) -> list[HTTPRouteHandler]:
    jobs_running = False

    def read() -> None:
        nonlocal jobs_running
        jobs_running = shop.jobs.status().running

    def count() -> None:
        try:
            shop.ctx.throttle.probe()
        except Unavailable as refusal:
            log.error("health.degraded", code=refusal.code, cause=causes.describe(refusal, shop.ctx.settings))
            raise

    checks = (
        _Check(read, every=0),
        _Check(lambda: _write(shop.ctx), every=WRITE_EVERY_SECONDS),
        _Check(count, every=WRITE_EVERY_SECONDS),
    )

    @get(PATH)
    async def health(request: AnyRequest) -> Response[Any]:
        reading, writing, counting = await asyncio.gather(*(check.failure() for check in checks))
        if failure := reading or writing:
            return problems.respond(request, _as_outage(failure, "read" if reading else "written"))
        # Without Redis a node still serves pages, payments under way and webhooks, so it should stay in service.
        state = {"status": "degraded", "failing": ["redis"]} if counting else {"status": "ok"}
        return Response({**state, "jobs_running": jobs_running}, headers={"cache-control": "no-store"})

    return [health]


def _write(ctx: Context) -> None:
    """Adds a row and removes it, which reaches the disk and leaves nothing. SQLite skips a write of the same value."""
    token = secrets.token_hex(8)
    with ctx.write() as tx:
        idempotency.Once("health", token, None).remember(tx, token)
        idempotency.forget(tx, "health", token)


def _as_outage(failure: Exception, verb: str) -> Unavailable:
    if isinstance(failure, Unavailable):
        return failure
    outage = Unavailable(f"The database cannot be {verb}.", code="database_unavailable")
    outage.__cause__ = failure
    return outage
