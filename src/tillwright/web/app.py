"""The ASGI app: the API, the storefront and the back office. It needs no lifespan, so it mounts anywhere."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any

from tillwright.shop import Shop
from tillwright.web import health
from tillwright.web.api import app as api
from tillwright.web.asgi import ASGI, local_path
from tillwright.web.edge import Edge
from tillwright.web.metrics import Metrics
from tillwright.web.site import Site

_API_ROOTS = frozenset({"api", "webhooks", "health", "metrics", "openapi.json", "media"})


def create_app(shop: Shop) -> ASGI:
    """Background work is not started: run it with `shop.jobs.running()` or `tillwright worker`."""
    site = Site(shop)
    metrics = Metrics(site)
    parts: dict[str, ASGI] = {"api": api.create(site, [*metrics.handlers(), *health.handlers(shop)])}
    # One thread, because Litestar's own late imports fail when two apps are built at once.
    builder = ThreadPoolExecutor(1, "tillwright-build")

    def build(part: str) -> None:
        if part not in parts:
            parts[part] = import_module(f"tillwright.web.{part}.app").create(site)

    async def route(scope: dict[str, Any], receive: ASGI, send: ASGI) -> None:
        root = local_path(scope).lstrip("/").partition("/")[0]
        part = "api" if root in _API_ROOTS else "admin" if root == "admin" else "storefront"
        if part not in parts:  # pages are built on first use, so a headless shop never pays for them
            await asyncio.get_running_loop().run_in_executor(builder, build, part)
        await parts[part](scope, receive, send)

    edge = Edge(route, site, metrics)

    async def app(scope: dict[str, Any], receive: ASGI, send: ASGI) -> None:
        if scope["type"] == "http":
            await edge(scope, receive, send)
        elif scope["type"] == "lifespan":
            for phase in ("startup", "shutdown"):
                await receive()
                await send({"type": f"lifespan.{phase}.complete"})

    return app
