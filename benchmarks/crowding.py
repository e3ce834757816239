"""`python -m benchmarks.crowding`: what one client can do to the others, with a long queue or a huge header.

The server has 500 MB of memory. Linux only.
"""

import http.client
import os
import resource
import socket
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from benchmarks.http_client import LOOPBACK
from benchmarks.ports import free_port
from benchmarks.server_process import ServerProcess, launch_server
from tillwright import Shop

LINES, QUEUED, HEADER_BYTES, MEMORY_BYTES = 2000, 200, 40 * 10**6, 500 * 10**6
BUSY, OTHER = "198.51.100.1", "198.51.100.2"  # told to the server as by a proxy


def milliseconds(port: int, client: str, method: str, path: str, body: str = "") -> float:
    began = time.perf_counter()
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=60)) as connection:
        connection.request(method, path, body, {"X-Forwarded-For": client})
        reply = connection.getresponse()
        assert reply.read() and reply.status == 200, reply.status
    return (time.perf_counter() - began) * 1000


def report(label: str, times: list[float]) -> None:
    print(f"{label}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def long_queue(server: ServerProcess, long_cart: str, other_cart: str) -> None:
    port, read = server.port, f"/api/store/carts/{long_cart}"
    add = ("POST", f"/api/store/carts/{other_cart}/lines", '{"sku": "S0"}')
    milliseconds(port, OTHER, *add)
    report(f"One read of {LINES} lines, idle", [milliseconds(port, BUSY, "GET", read) for _ in range(11)][1:])
    with ExitStack() as stack:
        for _ in range(QUEUED):
            connection = stack.enter_context(socket.create_connection((LOOPBACK, port)))
            connection.sendall(f"GET {read} HTTP/1.1\r\nHost: shop\r\nX-Forwarded-For: {BUSY}\r\n\r\n".encode())
        report(f"Another shopper's add to cart, {QUEUED} queued", [milliseconds(port, OTHER, *add) for _ in range(10)])
        report("/health", [milliseconds(port, BUSY, "GET", "/health") for _ in range(10)])
        before = server.cpu_seconds()
    server.wait_until_quiet()
    print(f"CPU used after the client left: {server.cpu_seconds() - before:.2f} s")


def huge_header(server: ServerProcess) -> None:
    request, reply = b"GET /health HTTP/1.1\r\nX: " + b"x" * HEADER_BYTES + b"\r\n\r\n", b"closed"
    began = time.perf_counter()
    with socket.create_connection((LOOPBACK, server.port), 60) as connection, suppress(ConnectionError):
        connection.sendall(request)
        reply = connection.recv(12)
    print(f"A header of {HEADER_BYTES // 10**6} MB: {reply.decode()} in {(time.perf_counter() - began) * 1000:.0f} ms")
    print(f"Peak memory: {max(server.peak_rss_megabytes()):.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, url, port = Path(name), f"sqlite:///{name}/shop.db", free_port()
        with Shop.create(url, currency="GBP", country="GB") as shop:
            skus = [f"S{n}" for n in range(LINES)]
            for sku in skus:
                variant = {"sku": sku, "prices": {"GBP": 100}, "stock": {"main": 100}}
                shop.products.create({"title": sku, "variants": [variant]})
            carts = shop.carts.create(lines=[{"sku": sku} for sku in skus]).id, shop.carts.create().id
        command = [sys.executable, "-m", "tillwright", "serve", "--port", str(port)]
        environment = {**os.environ, "TILLWRIGHT_DATABASE_URL": url, "TILLWRIGHT_TRUSTED_PROXIES": LOOPBACK}
        with launch_server(command, port=port, environment=environment, folder=folder, log=folder / "log") as server:
            resource.prlimit(server.group_id, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
            huge_header(server)
            long_queue(server, *carts)


if __name__ == "__main__":
    main()
