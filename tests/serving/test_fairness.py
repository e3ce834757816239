import socket
import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest

from tests.support.servers import serving, wait_until
from tillwright import Shop, create_app
from tillwright.web import load
from tillwright.web.site import THREADS

pytestmark = pytest.mark.settings(client_limits="on", trusted_proxies="127.0.0.1")
QUICK_THREADS, SHARE = THREADS["quick"]


def address(n):
    return {"X-Forwarded-For": f"198.51.100.{n}"}  # only ever a name; nothing connects to it


class SlowShop:
    """A served shop in which pricing a cart of SLOW waits for `gate`."""

    def __init__(self, market, stack):
        market.product("SLOW", 100)
        market.product("A", 100)
        self.shop, self._stack = market.shop, stack
        self.slow, self.other = (self.shop.carts.create(lines=[{"sku": sku}]).id for sku in ("SLOW", "A"))
        self.gate, self.priced, self.arrived = threading.Semaphore(0), [], 0
        app = create_app(Shop(replace(self.shop.ctx, stages=(self._stage, *self.shop.ctx.stages))))

        async def counting(scope, receive, send):
            self.arrived += 1
            await app(scope, receive, send)

        url = stack.enter_context(serving(counting))
        self.http = stack.enter_context(httpx.Client(base_url=url, timeout=20, trust_env=False))
        stack.callback(self.gate.release, 10_000)

    def _stage(self, quote, basket, rules):
        self.priced.append(sku := "".join(item.variant.sku for item in basket.items))
        assert sku != "SLOW" or self.gate.acquire(timeout=60)
        return quote

    def send(self, count, headers, method="GET", path=None, body=b"", length=None):
        """Gives the connections, once every request has reached the app."""
        fields = headers | {"Host": "shop", "Content-Length": length or len(body)}
        lines = [
            f"{method} {path or f'/api/store/carts/{self.slow}'} HTTP/1.1",
            *map("{0[0]}: {0[1]}".format, fields.items()),
        ]
        expected, connections = self.arrived + count, []
        for _ in range(count):
            connection = self._stack.enter_context(socket.create_connection(("127.0.0.1", self.http.base_url.port), 20))
            connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
            connections.append(connection)
        wait_until(lambda: self.arrived == expected)
        return connections

    def read_other(self, headers):
        return self.http.get(f"/api/store/carts/{self.other}", headers=headers)


def status(connection):
    return int(connection.recv(12, socket.MSG_WAITALL)[9:])


@pytest.fixture
def served(market):
    with ExitStack() as stack:
        yield SlowShop(market, stack)


@pytest.mark.parametrize("named_by", ["proxy", "IPv6 network", "storefront key"])
def test_one_clients_queue_does_not_hold_up_another(served, shop, named_by):
    key = {"Tillwright-Storefront-Key": shop.keys.create("Front end", scope="storefront").key}
    *busy, other = {
        "proxy": [address(1), address(2)],
        "IPv6 network": [{"X-Forwarded-For": f"2001:db8:{end}"} for end in (":1", ":2", ":3", "1::1")],
        "storefront key": [key | {"Tillwright-Client-IP": f"198.51.100.{n}"} for n in (1, 2)],
    }[named_by]
    waiting = [connection for headers in busy for connection in served.send(20, headers)]
    assert served.read_other(other).status_code == 200
    served.gate.release(len(waiting))
    assert {status(connection) for connection in waiting} == {200}


def test_made_up_addresses_earn_no_more_turns(served):
    for n in range(20):
        served.send(1, address(1) | {"Tillwright-Storefront-Key": "wrong", "Tillwright-Client-IP": f"192.0.2.{n}"})
    wait_until(lambda: served.priced)
    served.gate.release()
    assert served.read_other(address(2)).status_code == 200
    assert served.priced.count("SLOW") <= SHARE + 1


def test_clients_take_turns_when_every_thread_is_busy_and_health_does_not_wait(served):
    for n in range(QUICK_THREADS):
        served.send(20, address(n))
    wait_until(lambda: len(served.priced) == QUICK_THREADS)
    assert served.http.get("/health", headers=address(0)).status_code == 200
    (newcomer,) = served.send(1, address(99), path=f"/api/store/carts/{served.other}")
    served.gate.release(QUICK_THREADS + 1)
    assert status(newcomer) == 200


def test_work_is_dropped_when_its_client_leaves(served, logged):
    for connection in served.send(30, address(1)):
        wait_until(lambda: len(served.priced) == SHARE)
        connection.close()
    wait_until(lambda: len(logged(status=499)) == 30 - SHARE, 20)
    served.gate.release(30)
    wait_until(lambda: len(logged(event="request")) == 30)
    assert (len(served.priced), logged(level="error")) == (SHARE, [])


def test_a_write_that_began_finishes_and_one_that_waited_is_dropped(served, shop, logged):
    add = {"method": "POST", "path": f"/api/store/carts/{served.slow}/lines", "body": b'{"sku": "SLOW"}'}
    connections = served.send(SHARE + 3, address(1), **add)
    wait_until(lambda: served.priced)
    for connection in connections:
        connection.close()
    wait_until(lambda: len(logged(status=499)) == 3, 20)
    served.gate.release(100)
    wait_until(lambda: len(logged(event="request")) == SHARE + 3)
    assert shop.carts.get(served.slow).lines[0].quantity == 1 + SHARE


def test_a_body_is_whole_after_its_request_has_waited(served, shop):
    served.send(SHARE, address(1))
    wait_until(lambda: len(served.priced) == SHARE)
    headers = address(1) | {"Authorization": f"Bearer {shop.keys.create('Importer').key}"}
    rows = b"email,name\n" + b"".join(b"c%d@example.com,%s\n" % (n, b"n" * 200) for n in range(500))
    (upload,) = served.send(1, headers, "POST", "/api/admin/imports/customers", rows[:100], length=len(rows))
    threading.Timer(0.3, served.gate.release, [SHARE]).start()  # long enough to be watched for leaving
    upload.sendall(rows[100:])
    assert status(upload) == 200
    assert shop.customers.list(limit=250).next_cursor


def test_a_client_with_too_much_in_progress_is_refused_until_it_has_less(served, monkeypatch):
    monkeypatch.setattr(load, "PER_CLIENT", load.Amount(10, 1000))
    waiting = served.send(10, address(1))
    refused = served.read_other(address(1))
    assert (refused.status_code, refused.json()["code"], refused.headers["retry-after"]) == (
        429,
        "too_many_requests",
        "1",
    )
    assert served.http.get("/health", headers=address(1)).status_code == 200
    assert served.http.post("/api/store/carts", headers=address(2), content=b"{}".ljust(1001)).status_code == 429
    assert served.http.post("/api/store/carts", headers=address(2), content=b"{}".ljust(1000)).status_code == 201
    served.gate.release(10)
    assert {status(connection) for connection in waiting} == {200}
    assert served.read_other(address(1)).status_code == 200


@pytest.mark.settings(client_limits="off", trusted_proxies="127.0.0.1")
def test_without_client_limits_one_client_may_fill_the_process_and_no_more(served, monkeypatch, logged):
    monkeypatch.setattr(load, "PER_CLIENT", load.Amount(10, 1000))
    monkeypatch.setattr(load, "PER_PROCESS", load.Amount(20, 1000))
    waiting = served.send(20, address(1))
    wait_until(lambda: len(served.priced) == QUICK_THREADS)
    assert served.read_other(address(1)).json()["code"] == "overloaded"
    waiting += served.send(1, address(2))
    served.gate.release(21)
    assert {status(connection) for connection in waiting} == {200}
    assert len(logged(event="request.unavailable", code="overloaded")) == 1


@pytest.mark.parametrize(
    ("path", "kind"), [("/api/store/carts", "application/json"), ("/cart", "application/x-www-form-urlencoded")]
)
def test_a_dropped_upload_is_no_error(served, logged, caplog, path, kind):
    served.send(1, {"Content-Type": kind}, "POST", path, b"half", length=8)[0].close()
    assert [entry["status"] for entry in wait_until(lambda: logged(event="request"))] == [499]
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []
