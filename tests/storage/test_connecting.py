"""Database URLs, poolers and versions."""

import sqlite3
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import urlsplit

import psycopg
import pytest
from sqlalchemy import text

from benchmarks.ports import free_port
from tests.support.market import Market, at_once
from tests.support.pooler import pgbouncer
from tillwright import Settings, Shop
from tillwright.errors import SetupError, Unavailable
from tillwright.runtime.db import database

SETTINGS = Settings(client_limits="off")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def open_shop(stack, url):
    shop = stack.enter_context(Shop.create(url, currency="GBP", country="GB", settings=SETTINGS))
    market = Market(shop, None, None).set_up()
    market.product("A", 1000)
    return market


@pytest.mark.postgresql_only
def test_a_new_shop_sells_through_a_transaction_pooler(stack, database_url):
    with psycopg.connect(database_url, autocommit=True) as direct:
        direct.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    market = open_shop(stack, stack.enter_context(pgbouncer(database_url)))
    bought = at_once([lambda: [market.buy({"A": 1}, payment_method="manual") for _ in range(4)]] * 6)
    market.shop.jobs.run_due()
    assert [len(market.shop.invoices.for_order(order.id)) for some in bought for order in some] == [1] * 24
    assert market.shop.audit.run().ok


@pytest.mark.postgresql_only
@pytest.mark.parametrize("pooled", [False, True])
def test_times_are_in_utc_and_locks_time_out(stack, database_url, monkeypatch, pooled):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 1)
    direct = stack.enter_context(psycopg.connect(database_url, autocommit=True))
    direct.execute(f"ALTER DATABASE {direct.info.dbname} SET TIME ZONE 'Asia/Tokyo'")
    direct.execute(f"ALTER DATABASE {direct.info.dbname} SET statement_timeout = '20s'")
    url = stack.enter_context(pgbouncer(database_url, sessions=1)) if pooled else database_url
    market = open_shop(stack, url)
    order = market.buy({"A": 1}, payment_method="manual")
    with psycopg.connect(url, autocommit=True) as neighbor:
        assert neighbor.execute("SHOW lock_timeout").fetchone() == ("0",)
        neighbor.execute("RESET ALL")
    assert market.order(order).placed_at.utcoffset() == timedelta()
    with direct.transaction(), pytest.raises(Unavailable) as refusal:
        direct.execute("LOCK TABLE carts")
        market.shop.carts.create()
    assert isinstance(refusal.value.__cause__, psycopg.errors.LockNotAvailable)


@pytest.mark.postgresql_only
def test_a_direct_connection_prepares_its_statements(shop):
    for _ in range(10):
        shop.carts.create()
    with shop.ctx.read() as tx:
        assert tx.scalar(
            text("SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE 'INSERT INTO carts' || chr(37)")
        )


@pytest.mark.postgresql_only
@pytest.mark.parametrize(
    "form",
    [
        "postgresql://postgres@127.0.0.1:{closed},127.0.0.1:{port}/{name}?target_session_attrs=read-write",
        "postgres:///{name}?host=127.0.0.1,127.0.0.1&port={closed},{port}&user=postgres",
        "postgresql://postgres@/{name}?host=127.0.0.1,localhost&port={port}&connect_timeout=9",
        "postgresql://postgres:a/b%c+d?e@127.0.0.1:{port}/{name}",
    ],
)
def test_urls_that_reach_the_server(shop, database_url, form):
    server = urlsplit(database_url)
    url = form.format(closed=free_port(), port=server.port, name=server.path[1:])
    with Shop.open(url, settings=SETTINGS) as opened:
        assert shop.carts.get(opened.carts.create().id)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("127.0.0.1:port/shop", "port must be a number"),
        ("127.0.0.1:99999/shop", "port must be a number"),
        ("/shop?host=127.0.0.1,127.0.0.1&port={closed},{closed},{closed}", "one for each host"),
        ("[::1/shop?password=hunter2", "IPv6"),
        ("local..host/shop", "malformed"),
        ("hunter2@127.0.0.1:{closed}/shop", "%40"),
        ("127.0.0.1:{closed}/shop?colour=red", "colour"),
        ("127.0.0.1:{closed}/%ff", "not valid"),
        ("127.0.0.1:{closed}/sh\0op", "must be"),
        ("127.0.0.1:{closed}/shop?connect_timeout=soon", "connect_timeout"),
        ("127.0.0.1:{closed}/shop?sslmode=maybe", "sslmode"),
        ("127.0.0.1:{closed},127.0.0.1:{closed}/shop", "refused"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(rest, cause):
    with pytest.raises(SetupError, match=cause) as refusal:
        Shop.open(f"postgresql://shop:hunter2@{rest.format(closed=free_port())}", settings=SETTINGS)
    assert "hunter2" not in str(refusal.value)


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SetupError, match=r"3\.35 or later .* has 3\.34\.1"):
        Shop.create(f"sqlite:///{tmp_path}/shop.db", currency="GBP", country="GB", settings=SETTINGS)
    assert list(tmp_path.iterdir()) == []
