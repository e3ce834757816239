"""On SQLite, writers that were waiting share a commit."""

import sqlite3
from contextlib import closing
from functools import partial

import pytest
from sqlalchemy import text

from tests.support.market import at_once
from tillwright.errors import Conflict, Refusal

WRITE = text("INSERT INTO kept VALUES (:n)")


@pytest.fixture
def on_disk(shop):
    with shop.ctx.write() as tx:
        tx.run(text("CREATE TABLE kept (n)"))

    def read():
        with closing(sqlite3.connect(shop.ctx.db.file)) as other:
            return {n for (n,) in other.execute("SELECT n FROM kept")}

    return read


def test_each_writer_returns_only_once_saved_and_a_refusal_undoes_only_its_own(shop, on_disk):
    shared = []

    def write(n):
        with shop.ctx.write() as tx:
            shared.append(tx.scalar(text("SELECT count(*) FROM kept")) > len(on_disk()))
            tx.run(WRITE, n=n)
            if n % 3 == 0:
                raise Conflict(f"No {n}")
        return n in on_disk()

    results = at_once(partial(write, n) for n in range(60))
    assert [r.message if isinstance(r, Refusal) else r for r in results] == [n % 3 > 0 or f"No {n}" for n in range(60)]
    assert on_disk() == {n for n in range(60) if n % 3}
    assert any(shared)


def test_when_one_writer_ends_the_whole_transaction_nobody_is_told_of_work_that_was_lost(shop, on_disk):
    def write(n):
        with shop.ctx.write() as tx:
            tx.run(WRITE, n=n)
            if n % 10 == 9:  # as SQLite does itself when the disk fills
                tx.run(text("ROLLBACK"))
                raise Conflict("Mine")
        return n

    results = at_once(partial(write, n) for n in range(60))
    assert on_disk() == {n for n in results if isinstance(n, int)}
    others = {r.code for n, r in enumerate(results) if n % 10 != 9 and isinstance(r, Refusal)}
    assert others == {"database_unavailable"}
