"""One serving process: the app, its background jobs and, for a sandbox shop, the sandbox."""

import asyncio
import gc
import logging
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import click
import uvicorn
from msgspec.structs import replace
from uvicorn.supervisors import Multiprocess

from tillwright import profile
from tillwright.cli.connections import LimitedConnection
from tillwright.cli.opening import pricing_options
from tillwright.cli.running import CLIENT_TIMEOUT_SECONDS
from tillwright.errors import SetupError
from tillwright.runtime.settings import Settings
from tillwright.shop import Shop
from tillwright.web.app import create_app
from tillwright.web.asgi import ASGI

DRAIN_SECONDS = 30
_OPEN_FILES = 65536
_SANDBOX_PATH = "/sandbox"
_METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


def listen(host: str, port: int, shared: bool = False) -> socket.socket:
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        return socket.create_server((host, port), family=family, backlog=2048, reuse_port=shared)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}") from error


def address(listener: socket.socket) -> str:
    """Where this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(
    listener: socket.socket,
    *,
    workers: int = 1,
    jobs: bool = True,
    client_timeout: int = CLIENT_TIMEOUT_SECONDS,
    pricing: str | None = None,
    greeting: str,
) -> None:
    settings = Settings.from_env()
    with _open(settings, pricing) as shop:
        if workers > 1 and shop.ctx.db.is_sqlite:
            raise SetupError("SQLite takes one serving process. Use PostgreSQL for more.")
        if shop.profile.get().sandbox:
            settings = replace(settings, public_url=settings.public_url or address(listener))
            profile.announce_sandbox(shop.ctx, address(listener) + _SANDBOX_PATH)
    _allow_many_connections()
    config = uvicorn.Config(
        _Node(settings, address(listener), jobs, pricing),
        workers=workers,
        lifespan="on",
        http=LimitedConnection,
        ws="none",
        access_log=False,
        log_level="warning",
        proxy_headers=False,  # `Site.client` decides which forwarded addresses to believe
        server_header=False,
        timeout_keep_alive=client_timeout,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    # Before the address is printed, or a quick client could connect to a socket that is about to close.
    sockets = [_for_workers(listener) if workers > 1 else listener]
    click.echo(greeting)
    if workers > 1:
        with _shared_metrics():
            Multiprocess(config, sockets=sockets).run()
        return
    server = uvicorn.Server(config)
    try:
        server.run(sockets=sockets)
    except KeyboardInterrupt:
        return
    if not server.started:
        raise SetupError("The server did not start.")


def _open(settings: Settings, pricing: str | None) -> Shop:
    options = pricing_options(pricing)
    options["settings"] = settings
    return Shop.open(**options)


@contextmanager
def _shared_metrics() -> Iterator[None]:
    """Workers started in this block count into one folder, so that any of them can report for all."""
    if os.environ.get(_METRICS_FOLDER):
        yield
        return
    with TemporaryDirectory(prefix="tillwright-metrics-") as folder:
        os.environ[_METRICS_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_METRICS_FOLDER]


def _allow_many_connections() -> None:
    """Many systems start a process with room for 1,024 open files, which one client's idle connections could fill."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _OPEN_FILES)
        if 0 <= allowed < wanted:
            with suppress(ValueError, OSError):  # macOS has a lower ceiling than it states
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _for_workers(listener: socket.socket) -> Any:
    """On one socket the first worker to wake takes every waiting connection. Linux spreads them over several."""
    if sys.platform != "linux":
        return listener
    with listener:
        return _ListenerOfItsOwn(*listener.getsockname()[:2])


@dataclass(frozen=True)
class _ListenerOfItsOwn:
    host: str
    port: int

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to a worker process, it arrives as a new socket on the same port."""
        return listen, (self.host, self.port, True)


def set_up_logging(settings: Settings) -> None:
    # No line shows these. The logging HOWTO gives this way to stop collecting them.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None
    logger = logging.getLogger("tillwright")
    logger.addHandler(logging.StreamHandler(sys.stderr))
    logger.setLevel(settings.log_level.upper())
    logger.propagate = False


@dataclass
class _Node:
    """Holds only plain values until it starts, so that it can be sent to a worker process."""

    settings: Settings
    local_url: str
    jobs: bool
    pricing: str | None
    app: ASGI = None
    sandbox_app: ASGI = None

    async def __call__(self, scope: dict[str, Any], receive: ASGI, send: ASGI) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif self.sandbox_app and scope["path"].startswith(f"{_SANDBOX_PATH}/"):
            await self.sandbox_app(scope | {"path": scope["path"].removeprefix(_SANDBOX_PATH)}, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _live(self, receive: ASGI, send: ASGI) -> None:
        await receive()
        running = ExitStack()
        try:
            self._start(running)
            await send({"type": "lifespan.startup.complete"})
            await receive()
        finally:
            await asyncio.to_thread(running.close)
        await send({"type": "lifespan.shutdown.complete"})

    def _start(self, running: ExitStack) -> None:
        set_up_logging(self.settings)
        shop = running.enter_context(_open(self.settings, self.pricing))
        if shop.profile.get().sandbox:
            from tillwright.cli.local_stripe import local_stripe

            # The shop calls it on a port of its own, which still answers while requests drain at shutdown.
            pages, webhooks = f"{self.settings.public_url}".rstrip("/"), f"{self.local_url}/webhooks/stripe"
            sandbox, url = running.enter_context(
                local_stripe(shop, public_url=pages + _SANDBOX_PATH, webhook_url=webhooks)
            )
            self.sandbox_app = sandbox.app
            shop = running.enter_context(_open(replace(self.settings, sandbox_url=url), self.pricing))
        self.app = create_app(shop)
        if self.jobs:
            running.enter_context(shop.jobs.running())
        gc.freeze()  # what start-up built lives for good, so collections need not walk it
        gc.set_threshold(20_000)  # requests make many objects and few cycles
