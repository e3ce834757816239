"""Tests run on SQLite. Those marked `both_databases` run on PostgreSQL too."""

import os
import shutil
from contextlib import ExitStack, closing

import httpx
import psycopg
import pytest
from hypothesis import HealthCheck, settings

from benchmarks.errors import BenchmarkError
from benchmarks.postgres import postgres_program, postgres_server
from tests.support.databases import postgres_database
from tests.support.market import open_market
from tests.support.servers import missing, serving
from tillwright import create_app
from tillwright.runtime.clock import ManualClock
from tillwright.runtime.db import Database
from tillwright.runtime.db.migrate import migrate

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: run on PostgreSQL as well as SQLite")
    config.addinivalue_line("markers", "postgresql_only: run on PostgreSQL alone")
    config.addinivalue_line("markers", "settings(**fields): process settings for the shop")


def pytest_generate_tests(metafunc):
    if "database_url" in metafunc.fixturenames:
        if metafunc.definition.get_closest_marker("postgresql_only"):
            metafunc.parametrize("database_url", ["postgresql"], indirect=True)
        elif metafunc.definition.get_closest_marker("both_databases"):
            metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


def migrated(url):
    with closing(Database(url)) as db:
        migrate(db)


@pytest.fixture(scope="session")
def postgres():
    """The URL of a private server, which has a migrated database `blank` to copy."""
    try:
        postgres_program("initdb")
    except BenchmarkError:
        missing("PostgreSQL")
    with postgres_server() as url:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("CREATE DATABASE blank")
        migrated(f"{url.rpartition('/')[0]}/blank")
        yield url


@pytest.fixture(scope="session")
def blank_sqlite(tmp_path_factory):
    file = tmp_path_factory.mktemp("blank") / "blank.db"
    migrated(f"sqlite:///{file}")
    return file


@pytest.fixture
def database_url(request, tmp_path):
    """A migrated database with no shop in it yet."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield f"sqlite:///{shutil.copy(request.getfixturevalue('blank_sqlite'), tmp_path / 'shop.db')}"
        return
    with postgres_database(request.getfixturevalue("postgres"), template="blank") as url:
        yield url


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def market(request, database_url, clock):
    marker = request.node.get_closest_marker("settings")
    with ExitStack() as stack:
        yield open_market(stack, database_url, clock, **(marker.kwargs if marker else {}))


@pytest.fixture
def shop(market):
    return market.shop


@pytest.fixture
def sandbox(market):
    return market.sandbox


@pytest.fixture
def site(market):
    """The shop's app on a real port. Webhooks arrive on `sandbox.deliver_webhooks()` and from the payment page."""
    port = int(market.shop.ctx.settings.public_url.rpartition(":")[2])
    with serving(create_app(market.shop), port) as url:
        market.sandbox.webhook_url = f"{url}/webhooks/stripe"
        yield url


@pytest.fixture
def http(site):
    with httpx.Client(base_url=site, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def admin(site, shop):
    headers = {"Authorization": f"Bearer {shop.keys.create('tests').key}"}
    with httpx.Client(base_url=f"{site}/api/admin", headers=headers, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or missing("Chromium")
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=quiet)) as b,
    ):
        yield b


@pytest.fixture
def page(browser):
    with closing(browser.new_context()) as context:
        yield context.new_page()
