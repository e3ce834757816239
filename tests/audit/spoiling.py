"""A shop that has traded, and ways to spoil a copy of it."""

import shutil
from contextlib import ExitStack, closing, contextmanager

import psycopg

from tests.support.market import key, open_market
from tillwright import Settings, Shop
from tillwright.runtime.clock import ManualClock
from tillwright.runtime.db import Database


@contextmanager
def traded(request, trade):
    """Gives the ids of its records, and a way to copy it."""
    folder, name = request.getfixturevalue("tmp_path_factory").mktemp("audited"), f"audited_{key()}"
    server = request.getfixturevalue("postgres") if request.param == "postgresql" else None

    @contextmanager
    def copy(source=name, target=f"{name}_copy"):
        if server is None:
            yield f"sqlite:///{shutil.copy(folder / source, folder / key())}"
            return
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {target} TEMPLATE {source}")
            try:
                yield f"{server.rpartition('/')[0]}/{target}"
            finally:
                connection.execute(f"DROP DATABASE {target} WITH (FORCE)")

    with ExitStack() as kept:
        url = kept.enter_context(copy("blank", name)) if server else f"sqlite:///{folder / name}"
        with ExitStack() as stack:
            names = trade(open_market(stack, url, ManualClock()))
        yield names, copy


def spoil(url, statements):
    with closing(Database(url)) as db, db.engine.connect() as connection:
        for statement in statements.split(";"):
            assert connection.exec_driver_sql(statement).rowcount > 0, statement


def audit(url):
    with Shop.open(url, settings=Settings()) as shop:
        return shop.audit.run()


def edit(table, column, old, new, where):
    return f"UPDATE {table} SET {column} = replace({column}, '{old}', '{new}') WHERE {where}"


def change(table, assignments, order, also="TRUE"):
    return f"UPDATE {table} SET {assignments} WHERE order_id = '{{{order}}}' AND {also}"


def assert_named(original, case):
    names, copy = original
    statements, record, words = (text.format(**names) for text in case)
    with copy() as url:
        spoil(url, statements)
        report = audit(url)
    assert not report.ok
    assert any(fault.record == record and words in fault.message for fault in report.faults), report.faults
