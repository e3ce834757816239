"""Requests and replies, and carrying them over ASGI."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

import msgspec

Json = dict[str, Any]
Scope = Mapping[str, Any]
Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]
Headers = tuple[tuple[str, str], ...]

_LARGEST_BODY = 2 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    headers: Mapping[str, str]
    query: bytes
    body: bytes
    origin: str

    @property
    def form(self) -> bytes:
        return self.query + b"&" + self.body


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    body: str
    headers: Headers = ()
    content_type: str = "application/json"


class _TooLargeError(Exception):
    pass


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def from_json(document: str) -> Json:
    decoded: Json = msgspec.json.decode(document)
    return decoded


def fields(encoded: bytes) -> dict[str, str]:
    """Of a flat form or query string."""
    return dict(parse_qsl(encoded.decode(errors="replace")))


async def _read_request(scope: Scope, receive: Receive) -> Request | None:
    """None if the client left before finishing its request."""
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        if len(body) > _LARGEST_BODY:
            raise _TooLargeError
        if not message.get("more_body"):
            break
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    origin = f"{scope.get('scheme', 'http')}://{headers.get('host', 'localhost')}"
    return Request(scope["method"], scope["path"], headers, scope.get("query_string", b""), bytes(body), origin)


async def _send_reply(reply: Reply, send: Send) -> None:
    body = reply.body.encode()
    headers = (("content-type", reply.content_type), ("content-length", str(len(body))), *reply.headers)
    encoded = [(name.encode(), value.encode("latin-1")) for name, value in headers]
    await send({"type": "http.response.start", "status": reply.status, "headers": encoded})
    await send({"type": "http.response.body", "body": body})


async def _break_connection(receive: Receive, send: Send) -> None:
    # ASGI has no way to hang up, but uvicorn's own `send` leads to the socket.
    transport = getattr(getattr(send, "__self__", None), "transport", None)
    if transport is not None:
        transport.abort()
        await receive()  # returns once the server has noticed, so that it logs no error
        return
    # Behind middleware, leave a reply unfinished: the server then has to close the connection.
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"2")]})
    await send({"type": "http.response.body", "body": b"{", "more_body": True})


class AsgiApp:
    def __init__(self, answer: Callable[[Request], Awaitable[Reply | None]], *, too_large: Reply) -> None:
        self._answer = answer
        self._too_large = too_large

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            request = await _read_request(scope, receive)
            if request is None:
                return
            reply = await self._answer(request)
        except _TooLargeError:
            reply = self._too_large
        if reply is None:
            await _break_connection(receive, send)
        else:
            await _send_reply(reply, send)
