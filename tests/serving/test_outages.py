import resource
import subprocess
import sys
from contextlib import contextmanager

import httpx
import psycopg
import pytest
import redis
from msgspec.structs import replace

from benchmarks.ports import free_port
from tests.support.servers import Node, redis_server, serving, wait_until
from tillwright import Shop, create_app
from tillwright.web import health

SIGN_IN = {"email": "shopper@example.com", "password": "a long password"}


@pytest.fixture(autouse=True)
def _check_at_every_poll(monkeypatch):
    monkeypatch.setattr(health, "WRITE_EVERY_SECONDS", 0)


@contextmanager
def served_with_redis(shop, database_url, redis_url):
    settings = replace(shop.ctx.settings, redis_url=redis_url, client_limits="on")
    with (
        Shop.open(database_url, settings=settings) as reopened,
        serving(create_app(reopened)) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as http,
    ):
        yield http


def health_becomes(http, status):
    return wait_until(lambda: (reply := http.get("/health")).json()["status"] == status and reply, 20)


@pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limits")
def test_a_disk_that_refuses_writes_fails_the_health_check_and_is_logged(shop, database_url):
    with (
        Node(database_url, "--no-jobs", stderr=subprocess.PIPE) as node,
        httpx.Client(base_url=node.url, timeout=60, trust_env=False) as http,
    ):
        usual = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        assert http.post("/api/store/carts").status_code == 503
        assert health_becomes(http, 503).json()["code"] == "database_unavailable"
        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, usual)
        health_becomes(http, "ok")
    with node.process.stderr as log:
        causes = [line for line in log if "disk I/O error" in line]
    assert all(any(route in line for line in causes) for route in ("/api/store/carts", "/health"))


@pytest.mark.postgresql_only
def test_a_read_only_database_fails_the_health_check(shop, http, database_url, logged):
    health_becomes(http, "ok")
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET default_transaction_read_only = on")
    shop.close()  # new connections take the setting
    assert health_becomes(http, 503).status_code == 503
    assert "read-only transaction" in wait_until(lambda: logged(event="request.unavailable"))[0]["cause"]


def test_health_answers_while_writers_queue(shop, http):
    with shop.ctx.write():
        assert [http.get("/health", timeout=10).status_code for _ in range(3)] == [200] * 3


def test_a_wrong_redis_password_is_reported_and_logged_but_never_shown(shop, database_url, logged, caplog):
    with redis_server() as (url, _), redis.Redis.from_url(url) as server:
        server.config_set("requirepass", "the right one")
        with served_with_redis(shop, database_url, url.replace("//", "//:hunter2@")) as http:
            reply = health_becomes(http, "degraded")
            assert (reply.status_code, reply.json()["failing"]) == (200, ["redis"])
            assert http.post("/api/store/sessions", json=SIGN_IN).status_code == 503
            http.get("/admin/sign-in")
            (token,) = http.cookies.values()
            assert http.post("/admin/sign-in", data=SIGN_IN | {"_csrf_token": token}).status_code == 503
    outages = logged(event="request.unavailable", code="throttle_unavailable")
    assert [entry["route"] for entry in outages] == ["/api/store/sessions", "/admin/sign-in"]
    assert all("AuthenticationError" in entry["cause"] for entry in [*outages, logged(event="health.degraded")[0]])
    assert "hunter2" not in caplog.text


def test_a_redis_that_answers_but_refuses_writes_is_reported_until_it_takes_them(shop, database_url, logged):
    with (
        redis_server() as (url, _),
        redis.Redis.from_url(url) as server,
        served_with_redis(shop, database_url, url) as http,
    ):
        health_becomes(http, "ok")
        server.config_set("min-replicas-to-write", 1)
        health_becomes(http, "degraded")
        server.config_set("min-replicas-to-write", 0)
        health_becomes(http, "ok")
    assert "NOREPLICAS" in logged(event="health.degraded")[0]["cause"]


def test_a_cause_that_repeats_a_secret_is_logged_without_it(shop, database_url, logged, monkeypatch):
    def echo(*_, **__):
        raise redis.ResponseError(f"unknown command AUTH, with args hunter/2 and sk_live_{'a' * 24}")

    monkeypatch.setattr(redis.Redis, "execute_command", echo)
    with served_with_redis(shop, database_url, f"redis://:hunter%2F2@127.0.0.1:{free_port()}/0") as http:
        assert http.post("/api/store/sessions", json=SIGN_IN).status_code == 503
    assert logged(event="request.unavailable")[0]["cause"].endswith("with args *** and sk_***")


@pytest.mark.postgresql_only
def test_pages_that_cannot_be_built_without_the_database_are_a_503_until_it_is_back(
    shop, http, postgres, database_url, logged
):
    name = database_url.rpartition("/")[2]

    def allow_connections(allowed):
        with psycopg.connect(postgres, autocommit=True) as connection:
            connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS {allowed}")

    allow_connections(False)
    shop.close()
    assert http.get("/").status_code == 503
    assert "not currently accepting connections" in wait_until(lambda: logged(level="error"))[0]["cause"]
    allow_connections(True)
    assert http.get("/").status_code == 200
