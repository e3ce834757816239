"""The shop that the released version wrote. `write_shop_0001.py` says what is in it."""

import json
import sqlite3
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

from tests.support.databases import postgres_database
from tests.support.market import reopen_market
from tillwright.runtime.clock import ManualClock
from tillwright.runtime.db import Database
from tillwright.runtime.db.migrate import migrate

FOLDER = Path(__file__).with_name("shop_0001")


@pytest.fixture
def database_url(request, tmp_path):
    """Here, a database with nothing in it."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield f"sqlite:///{tmp_path}/shop.db"
        return
    with postgres_database(request.getfixturevalue("postgres")) as url:
        yield url


@pytest.fixture
def old(database_url, tmp_path):
    """Not yet migrated: its `url`, its time `now`, the ids and tokens that are `known`, and what it `read` as."""
    kind = database_url.partition(":")[0]
    if kind == "sqlite":
        for file, dump in (("shop.db", "sqlite.sql"), ("shop.db.sandbox", "sqlite-sandbox.sql")):
            with closing(sqlite3.connect(tmp_path / file)) as connection:
                connection.executescript((FOLDER / dump).read_text("utf-8"))
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute((FOLDER / "postgresql.sql").read_text("utf-8"))
    return SimpleNamespace(url=database_url, **json.loads((FOLDER / f"{kind}.json").read_text("utf-8")))


@pytest.fixture
def market(old):
    with closing(Database(old.url)) as db:
        migrate(db)
    with ExitStack() as stack:
        yield reopen_market(stack, old.url, ManualClock(datetime.fromisoformat(old.now)))
