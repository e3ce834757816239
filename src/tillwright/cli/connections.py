"""Limits on one HTTP connection.

Uvicorn limits the size of headers only with its slower h11 parser. Its only timeout runs from the end of a reply to the
next byte received.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 64 * 2**10
MAX_PIPELINED = 32
MIN_BODY_BYTES_A_SECOND = 500
_CHECKS_A_TIMEOUT = 10
_LINGER_SECONDS = 2
_TOO_LARGE = b"The request's address and headers are too large."


class _HeadWithBody:
    """A transport that sends a reply's head with its body. Uvicorn writes them apart, which is two packets."""

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._loop, self._head = transport, loop, b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        self._flush()  # before a close, for one
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._head or not (data.startswith(b"HTTP/1.1 ") and data.endswith(b"\r\n\r\n")):
            data, self._head = self._head + data, b""
            self._transport.write(data)
        else:
            self._head = data
            self._loop.call_soon(self._flush)  # if no body follows at once

    def _flush(self) -> None:
        if self._head and not self.is_closing():
            self.write(b"")


class LimitedConnection(HttpToolsProtocol):
    """Closes a connection whose client has kept it waiting for `timeout_keep_alive` seconds, at any stage."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._header_room = MAX_HEADER_BYTES  # for all that is not body, so for a chunked body's trailers too
        self._patience: float = self.timeout_keep_alive
        self._unsent = 0
        self._refused = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _HeadWithBody(transport, self.loop)))
        self._check_later()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # The parser keeps an unfinished header to itself, so it is given no more than may be one.
        while data and not self._refused and not self.transport.is_closing():
            if not self._header_room:
                self._refuse_headers()
                return
            piece, data = data[: self._header_room], data[self._header_room :]
            self._header_room -= len(piece)
            super().data_received(piece)

    def on_message_begin(self) -> None:
        self._patience = self.timeout_keep_alive
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if len(self.pipeline) >= MAX_PIPELINED:
            raise ValueError("too many requests sent ahead")  # answered with 400
        self._header_room, self._patience = MAX_HEADER_BYTES, self.timeout_keep_alive
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_room = MAX_HEADER_BYTES
        if not self.cycle.response_complete:  # the rest of a refused body earns no time
            self._patience = min(self._patience + len(body) / MIN_BODY_BYTES_A_SECOND, self.timeout_keep_alive)
        super().on_body(body)

    def on_response_complete(self) -> None:
        self._patience = self.timeout_keep_alive
        super().on_response_complete()

    def _check_later(self) -> None:
        """One timer for the connection costs less than one for each stage of each request."""
        self._timer = self.loop.call_later(self.timeout_keep_alive / _CHECKS_A_TIMEOUT, self._check)

    def _check(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != self._unsent:
            self._unsent, self._patience = unsent, self.timeout_keep_alive
        elif unsent or not self._is_our_turn():
            if self._patience <= 0:
                self.transport.abort()
                return
            self._patience -= self.timeout_keep_alive / _CHECKS_A_TIMEOUT
        self._check_later()

    def _is_our_turn(self) -> bool:
        if self.cycle is None or self.cycle.response_complete:
            return False
        return not self.cycle.more_body or self.cycle.waiting_for_100_continue or self.flow.read_paused

    def _refuse_headers(self) -> None:
        self._refused = True
        if self.cycle is not None and not self.cycle.response_complete:
            self.transport.abort()  # another reply is due first
            return
        self.transport.write(
            b"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-type: text/plain; charset=utf-8\r\n"
            b"content-length: %d\r\nconnection: close\r\n\r\n%s" % (len(_TOO_LARGE), _TOO_LARGE)
        )
        # Closing with data unread would reset the connection, and the client might never see the reply.
        self.transport.write_eof()
        self._timer.cancel()
        self._timer = self.loop.call_later(_LINGER_SECONDS, self.transport.abort)
