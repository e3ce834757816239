"""What every request passes through: a request id, admission, cross-origin rules, a log line and metrics."""

import random
import re
import time
from typing import Any

import structlog

from tillwright.errors import InvalidInput, Refusal, Unavailable
from tillwright.runtime.logs import log
from tillwright.web import causes, health, problems
from tillwright.web.admission import Admission
from tillwright.web.asgi import ASGI, keep_escaped_slashes, local_path
from tillwright.web.caller import Caller, Dropped, current
from tillwright.web.load import Load
from tillwright.web.metrics import Metrics
from tillwright.web.site import Site

Headers = list[tuple[bytes, bytes]]
CLIENT_LEFT = 499  # nginx's status for this. It is logged, and never sent
_SAFE_ID = re.compile(rb"[\w.-]{1,64}")
_PREFLIGHT = (
    (b"access-control-allow-methods", b"GET, POST, PATCH, DELETE"),
    (b"access-control-allow-headers", b"Authorization, Content-Type, Idempotency-Key"),
    (b"access-control-max-age", b"3600"),
)


class Edge:
    def __init__(self, app: ASGI, site: Site, metrics: Metrics) -> None:
        self._app, self._site, self._metrics = app, site, metrics
        self._load, self._admission = Load(limit_clients=site.shop.ctx.throttle.enabled), Admission(site)

    async def __call__(self, scope: dict[str, Any], receive: ASGI, send: ASGI) -> None:
        began, given = time.perf_counter(), dict(scope["headers"])
        request_id = given.get(b"x-request-id", b"")
        request_id = request_id if _SAFE_ID.fullmatch(request_id) else b"%016x" % random.getrandbits(64)
        added: Headers = [(b"x-request-id", request_id), (b"x-content-type-options", b"nosniff")]
        caller, status = Caller(receive, self._load), None

        async def send_with_headers(message: dict[str, Any]) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message.get("headers", ()), *added]
            await send(message)

        bound, calling = structlog.contextvars.bind_contextvars(request_id=request_id.decode()), current.set(caller)
        try:
            await self._answer(scope, given, added, caller, send_with_headers)
        except* Dropped:  # in a group, if the reply is a stream
            if caller.refusal and status is None:
                await _refuse(send_with_headers, caller.refusal, given)
            status = status or CLIENT_LEFT
        finally:
            caller.close()
            self._record(scope, status or 500, time.perf_counter() - began, caller.outage)
            current.reset(calling)
            structlog.contextvars.reset_contextvars(**bound)

    async def _answer(
        self, scope: dict[str, Any], given: dict[bytes, bytes], added: Headers, caller: Caller, send: ASGI
    ) -> None:
        path = local_path(scope)
        is_store = path.startswith("/api/store/")
        try:
            if path != health.PATH:
                await self._admission.admit(caller, scope, given)
            if is_store:
                added += await self._cross_origin(given.get(b"origin"))
            if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
                raise InvalidInput("Text may not contain the NUL character.")
            if is_store and scope["method"] == "OPTIONS" and b"access-control-request-method" in given:
                await _reply(send, 204, list(_PREFLIGHT))
            else:
                keep_escaped_slashes(scope)
                await self._app(scope, caller.receive, send)
        except Refusal as refusal:  # from before any handler was reached
            await _refuse(send, refusal, given)

    def _record(self, scope: dict[str, Any], status: int, seconds: float, outage: Refusal | None) -> None:
        # The route and never the path, whose ids are all it takes to read a cart or an order.
        route = scope.get("path_template", "unknown")
        if outage:
            cause = causes.describe(outage, self._site.shop.ctx.settings)
            log.error("request.unavailable", route=route, code=outage.code, cause=cause)
        self._metrics.observe(scope["method"], route, status, seconds)
        log.info("request", method=scope["method"], route=route, status=status, ms=round(seconds * 1000, 1))

    async def _cross_origin(self, origin: bytes | None) -> Headers:
        headers = [(b"vary", b"Origin")]
        try:
            allowed = (await self._site.run(self._site.shop.profile.get)).allowed_origins if origin else ()
        except Unavailable:
            allowed = ()
        if origin and origin.decode("latin-1").lower() in allowed:
            exposed = (b"access-control-expose-headers", b"Retry-After, X-Request-Id")
            headers += [(b"access-control-allow-origin", origin), exposed]
        return headers


async def _refuse(send: ASGI, refusal: Refusal, given: dict[bytes, bytes]) -> None:
    status, headers, body = problems.refusing(refusal)
    headers["content-type"] = problems.MEDIA_TYPE
    if b"text/html" in given.get(b"accept", b""):
        headers["content-type"], body = "text/plain; charset=utf-8", refusal.message.encode()
    await _reply(send, status, [(name.encode(), value.encode()) for name, value in headers.items()], body)


async def _reply(send: ASGI, status: int, headers: Headers, body: bytes = b"") -> None:
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
