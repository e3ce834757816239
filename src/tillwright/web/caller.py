"""The other end of the request in progress: who it is, and whether they are still there."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from tillwright.errors import Refusal
from tillwright.web.load import Load
from tillwright.web.pools import FairPool

T = TypeVar("T")
Message = dict[str, Any]
# Listening for a client to leave takes a task, which most requests are over too soon to need.
_WATCH_AFTER_SECONDS = 0.1


class Dropped(BaseException):
    """Ends a request early. Like a cancellation, it passes the handlers that would log it and make an error page."""


class Caller:
    def __init__(self, receive: Callable[[], Awaitable[Message]], load: Load) -> None:
        self.refusal: Refusal | None = None  # why the request was dropped, unless its client left
        self.outage: Refusal | None = None  # what the request needed and could not get, for the log
        self._receive, self._load = receive, load
        self._client: str | None = None
        self._body_bytes = 0
        self._has_body = self._receiving = self._gone = False
        self._on_leaving: Callable[[], None] | None = None
        self._watch: tuple[asyncio.Task[None], asyncio.Queue[Message]] | None = None

    def count_as(self, client: str) -> None:
        """Puts the request in this client's load and queues. Refuses if they are full."""
        self._uncount()
        self._load.add(client, 1, 0)
        self._client = client

    def close(self) -> None:
        self._uncount()
        if self._watch:
            self._watch[0].cancel()

    async def receive(self) -> Message:
        """ASGI's `receive`, for the app."""
        self._receiving = True
        try:
            message = await (self._watch[1].get() if self._watch else self._receive())
        finally:
            self._receiving = False
        if message["type"] == "http.disconnect":
            if not self._has_body:
                raise Dropped
            return message
        self._has_body = not message.get("more_body")
        if self._client is not None and (size := len(message.get("body", b""))):
            try:
                self._load.add(self._client, 0, size)
            except Refusal as refusal:
                self.refusal = refusal
                raise Dropped from None
            self._body_bytes += size
        return message

    async def run(self, work: Callable[[], T], pool: FairPool) -> T:
        """Waits for the client's turn. If they leave first, the work is dropped; once begun, it is finished."""
        if self._gone:
            raise Dropped
        loop, context, client = asyncio.get_running_loop(), copy_context(), self._client or ""
        outcome: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

        def settle(result: T | None, error: BaseException | None) -> None:
            if not outcome.done():
                outcome.set_result((result, error))

        def on_thread() -> None:
            ending: tuple[T | None, BaseException | None]
            try:
                ending = context.run(work), None
            except BaseException as error:
                ending = None, error
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(settle, *ending)

        def drop() -> None:
            if pool.withdraw(client, on_thread):
                settle(None, Dropped())

        self._on_leaving, timer = drop, None
        try:
            if not pool.submit(client, on_thread):
                timer = loop.call_later(_WATCH_AFTER_SECONDS, self._start_watching)
            result, error = await outcome
        except asyncio.CancelledError:
            drop()
            raise
        finally:
            self._on_leaving = None
            if timer:
                timer.cancel()
        if error is not None:
            raise error
        return result  # type: ignore[no-any-return]

    def _start_watching(self) -> None:
        # A streamed reply listens for itself, and cancels its work.
        if self._watch is None and not self._receiving:
            messages = asyncio.Queue[Message](1)  # so that a body nobody has asked for stays with its sender
            self._watch = asyncio.create_task(self._pass_on(messages)), messages

    async def _pass_on(self, messages: asyncio.Queue[Message]) -> None:
        while not self._gone:
            message = await self._receive()
            self._gone = message["type"] == "http.disconnect"
            if self._gone and self._on_leaving:
                self._on_leaving()
            await messages.put(message)

    def _uncount(self) -> None:
        if self._client is not None:
            self._load.remove(self._client, 1, self._body_bytes)
        self._client, self._body_bytes = None, 0


current: ContextVar[Caller] = ContextVar("caller")  # set at the edge
