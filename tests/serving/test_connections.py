import select
import socket
from contextlib import contextmanager, suppress

import httpx
import pytest

from tests.support.market import at_once
from tests.support.servers import Node, wait_until
from tillwright import Shop

GET = b"GET /health HTTP/1.1\r\nHost: shop\r\n"
POST = b"POST /api/store/carts HTTP/1.1\r\nHost: shop\r\n"
SLOW_STAGE = """
import time
from tillwright.pricing import STAGES

stages = [lambda quote, basket, rules: time.sleep(2 if basket.items else 0) or quote, *STAGES]
"""


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    (folder / "slow_stage.py").write_text(SLOW_STAGE)
    with Shop.create(url := f"sqlite:///{folder}/shop.db", currency="GBP", country="GB") as shop:
        shop.products.create({"title": "A", "variants": [{"sku": "A", "prices": {"GBP": 1}, "stock": {"main": 1}}]})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        with Node(url, "--no-jobs", "--client-timeout", "1", "--pricing", "slow_stage") as node:
            yield node


@contextmanager
def sent(node, data):
    with socket.create_connection(("127.0.0.1", node.port), 20) as connection:
        with suppress(ConnectionError):
            connection.sendall(data)
        yield connection


def until_closed(connection, drip=b""):
    received = b""
    with suppress(ConnectionError):
        for _ in range(200):
            if not select.select([connection], [], [], 0.1)[0]:
                connection.sendall(drip)
            elif more := connection.recv(2**20):
                received += more
            else:
                return received
        pytest.fail("the connection was kept open")
    return received


@pytest.mark.parametrize(
    "head",
    [GET + b"X: " + b"x" * 2**22 + b"\r\n", GET + b"X: x\r\n" * 12_000, b"GET /" + b"x" * 70_000 + b" HTTP/1.1\r\n"],
    ids=["one long header", "many headers", "long address"],
)
def test_large_headers_are_refused(node, head):
    with sent(node, head + b"\r\n") as connection:
        assert connection.recv(12) == b"HTTP/1.1 431"


def test_trailers_have_the_same_limit(node):
    body = b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\nX: " + b"x" * 2**20 + b"\r\n\r\n"
    with sent(node, POST + body) as connection:
        assert until_closed(connection) == b""


def test_the_limit_is_for_each_request_and_leaves_out_its_body(node):
    with httpx.Client(base_url=node.url, headers={"Cookie": "x" * 60_000}, trust_env=False) as http:
        assert [http.post("/api/store/carts", content=b"{}".ljust(2**20)).status_code for _ in range(3)] == [201] * 3


def test_only_so_many_requests_may_be_sent_ahead(node):
    def answered(count):
        with sent(node, (GET + b"\r\n") * (count - 1) + GET + b"Connection: close\r\n\r\n") as connection:
            return until_closed(connection).count(b"HTTP/1.1 200")

    assert answered(10) == 10
    assert answered(500) < 100


def test_a_client_that_keeps_the_server_waiting_is_disconnected(node):
    def waits(start, drip):
        with sent(node, start) as connection:
            return until_closed(connection, drip)[9:12]

    cases = [
        (b"", b"", b""),
        (b"", b"\r\n", b""),
        (GET + b"X: ", b"x", b""),
        (GET + b"\r\n", b"\r\n", b"200"),
        (POST + b"Content-Length: 1000\r\n\r\n", b"", b""),
        (POST + b"Content-Length: 1000\r\n\r\n", b" ", b""),
        (POST + b"Content-Length: 100000000\r\n\r\n", b" " * 1000, b"413"),
    ]
    assert at_once(lambda case=case: waits(*case[:2]) for case in cases) == [case[2] for case in cases]


def test_a_client_that_reads_no_reply_is_disconnected(node):
    def is_reset(connection):
        try:
            connection.sendall(b"\r\n")
        except ConnectionError:
            return True

    with sent(node, b"GET /openapi.json HTTP/1.1\r\nHost: shop\r\n\r\n" * 30) as connection:
        wait_until(lambda: is_reset(connection), 20)


def test_a_steady_upload_and_slow_work_may_outlast_the_timeout(node):
    def uploads():
        with sent(node, POST + b"Connection: close\r\nContent-Length: 20002\r\n\r\n{}") as connection:
            return int(until_closed(connection, b" " * 1000)[9:12])

    def waits():
        body = {"lines": [{"sku": "A", "quantity": 1}]}
        return httpx.post(f"{node.url}/api/store/carts", json=body, timeout=60, trust_env=False).status_code

    assert at_once([uploads, waits]) == [201, 201]


@pytest.mark.postgresql_only
def test_workers_have_the_limits_too(shop, database_url):
    with Node(database_url, "--no-jobs", "--workers", "2", "--client-timeout", "1") as node:
        with sent(node, GET + b"X: " + b"x" * 2**20) as connection:
            assert connection.recv(12) == b"HTTP/1.1 431"
        with sent(node, b"") as connection:
            assert until_closed(connection) == b""
