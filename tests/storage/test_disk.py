"""A database or a backup that cannot be written."""

import resource
import sqlite3
import subprocess
import sys
from contextlib import contextmanager

import psycopg
import pytest
from sqlalchemy import event

from tests.support.servers import environment
from tillwright.errors import Unavailable


@contextmanager
def connecting_with(shop, statement):
    """Connections made meanwhile run this first, and keep its effect afterward."""

    def run(connection, _record):
        connection.execute(statement)

    shop.close()
    event.listen(shop.ctx.db.engine, "connect", run)
    yield
    event.remove(shop.ctx.db.engine, "connect", run)


def test_a_full_database_says_so_and_can_still_be_read(shop):
    cart = shop.carts.create()
    with (
        connecting_with(shop, "PRAGMA max_page_count = 1"),
        pytest.raises(Unavailable, match="disk is full") as refusal,
    ):
        for _ in range(2000):  # until the file's free pages are used up
            shop.carts.create()
    assert refusal.value.__cause__.sqlite_errorcode == sqlite3.SQLITE_FULL
    assert shop.carts.get(cart.id)


@pytest.mark.both_databases
def test_a_read_only_database_says_so_and_recovers(shop):
    cart = shop.carts.create()
    statement = "PRAGMA query_only = ON" if shop.ctx.db.is_sqlite else "SET default_transaction_read_only = on"
    with connecting_with(shop, statement):
        assert shop.carts.get(cart.id)
        with pytest.raises(Unavailable, match="read-only") as refusal:
            shop.carts.create()
    assert isinstance(refusal.value.__cause__, sqlite3.OperationalError | psycopg.errors.ReadOnlySqlTransaction)
    assert shop.carts.create()


def test_a_backup_that_runs_out_of_room_leaves_nothing(shop, database_url, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "tillwright", "backup", folder / "copy.db"],
        env=environment(database_url),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Cannot write" in done.stderr) == (1, True)
    assert list(folder.iterdir()) == []
