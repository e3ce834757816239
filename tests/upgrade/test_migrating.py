import hashlib
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from sqlalchemy import inspect

from tests.support.servers import Node, tillwright
from tillwright import Settings, Shop
from tillwright.errors import SetupError
from tillwright.runtime.db import Database, migrate
from tillwright.runtime.db.migrations.steps_0002 import a_unreadable_rows
from tillwright.runtime.db.schema import metadata
from tillwright.sandbox.stripe.tables import metadata as sandbox_tables


def schema(url):
    """Each table as the database itself describes it."""
    with closing(Database(url)) as db, db.engine.connect() as connection:
        inspector, tables = inspect(connection), {}
        for name in inspector.get_table_names():
            if name != "alembic_version" and name not in sandbox_tables.tables:
                columns = [c | {"type": c["type"].compile(db.engine.dialect)} for c in inspector.get_columns(name)]
                parts = [*columns, inspector.get_pk_constraint(name), *inspector.get_foreign_keys(name)]
                parts += [*inspector.get_unique_constraints(name), *inspector.get_check_constraints(name)]
                for index in inspector.get_indexes(name):
                    parts.append(index | {"dialect_options": list(map(str, index.get("dialect_options", {}).values()))})
                if db.is_sqlite:
                    sql = connection.exec_driver_sql(f"SELECT sql FROM sqlite_master WHERE name = '{name}'").scalar()
                    parts += re.findall("AUTOINCREMENT|WITHOUT ROWID", sql)
                tables[name] = sorted(map(str, parts))
        return tables


def run_sql(url, *statements):
    with closing(Database(url)) as db, db.engine.connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def rows(url):
    with closing(Database(url)) as db, db.engine.connect() as connection:
        names = inspect(connection).get_table_names()
        return {name: sorted(map(repr, connection.exec_driver_sql(f"SELECT * FROM {name}"))) for name in names}


def migrated(url):
    with closing(Database(url)) as db:
        migrate.migrate(db)


def test_the_released_revision_is_never_edited():
    source = Path(migrate.__file__).with_name("migrations").joinpath("versions", "0001_initial.py").read_text("utf-8")
    assert hashlib.sha256(source.encode()).hexdigest().startswith("825f3666d0267ceef1aeb62ac5e03480")


@pytest.mark.both_databases
def test_the_migrated_schema_is_the_one_the_tables_describe(old):
    migrated(old.url)
    upgraded = schema(old.url)
    with closing(Database(old.url)) as db, db.engine.connect() as connection:
        if db.is_sqlite:
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        metadata.drop_all(connection)
        metadata.create_all(connection)
    assert upgraded == schema(old.url)
    assert upgraded.keys() == metadata.tables.keys()


def test_the_command_backs_up_shows_progress_and_can_be_repeated(old, tmp_path):
    before = rows(old.url)
    assert "tillwright migrate" in tillwright(old.url, "audit", check=False).stderr
    assert "tillwright migrate" in tillwright(old.url, "init", "--currency=GBP", "--country=GB", check=False).stderr
    said = tillwright(old.url, "migrate").stdout.splitlines()
    (backup,) = tmp_path.glob("*.backup")
    assert (said[0], said[-1]) == (f"Backing up to {backup}.", f"The database is at format {migrate.FORMAT}.")
    assert "Changing tables." in said
    assert rows(f"sqlite:///{backup}") == before
    assert tillwright(old.url, "migrate").stdout.splitlines() == said[-1:]
    assert len(list(tmp_path.glob("*.backup"))) == 1
    tillwright(old.url, "audit")


@pytest.mark.both_databases
def test_a_migration_that_fails_at_its_end_changes_nothing(old):
    run_sql(
        old.url,
        "ALTER TABLE alembic_version RENAME TO was",
        "CREATE TABLE alembic_version (version_num TEXT CHECK (version_num = '0001'))",
        "INSERT INTO alembic_version VALUES ('0001')",
    )
    before = rows(old.url), schema(old.url)
    assert "it is unchanged" in tillwright(old.url, "migrate", check=False).stderr
    assert (rows(old.url), schema(old.url)) == before


def test_a_broken_reference_stops_the_migration(old, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection, connection:
        connection.execute("DELETE FROM orders WHERE number = 1001")
    with pytest.raises(SetupError, match="refers to one of orders"):
        migrated(old.url)
    assert migrate.stored_format(Database(old.url)) == "0001"


def test_copying_a_table_keeps_its_rows_their_dependents_and_its_next_number(old, monkeypatch):
    from alembic import op

    def copy_tables():
        for name in ("orders", "customers"):
            with op.batch_alter_table(name, recreate="always", table_kwargs=metadata.tables[name].dialect_kwargs):
                pass

    run_sql(old.url, "UPDATE sqlite_sequence SET seq = 5000 WHERE name = 'orders'")
    monkeypatch.setattr(a_unreadable_rows, "after", copy_tables, raising=False)
    migrated(old.url)
    with Shop.open(old.url, settings=Settings()) as shop:
        assert len(shop.orders.list().items) == len(old.read["orders"])
        assert shop.accounts.authenticate(old.known["session"]).email == "customer@example.com"
    assert "('orders', 5000)" in map(repr, sqlite3.connect(old.url[10:]).execute("SELECT * FROM sqlite_sequence"))


def test_the_demo_upgrades_a_sandbox_shop_and_leaves_a_live_one_alone(old):
    run_sql(old.url, """UPDATE shop SET profile = replace(profile, '"sandbox":true', '"sandbox":false')""")
    assert "tillwright migrate" in tillwright(old.url, "demo", "--port", "0", check=False).stderr
    run_sql(old.url, """UPDATE shop SET profile = replace(profile, '"sandbox":false', '"sandbox":true')""")
    with Node(old.url, command="demo") as node:
        assert "Old Shop" in httpx.get(node.url, timeout=60, trust_env=False).text


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("theirs", "cause"),
    [
        (["CREATE TABLE alembic_version (version_num TEXT)", "INSERT INTO alembic_version VALUES ('0001')"], "Another"),
        (["CREATE TABLE orders (id INTEGER)"], "orders"),
    ],
)
def test_another_programs_database_is_refused_and_left_alone(database_url, theirs, cause):
    run_sql(database_url, *theirs)
    before = rows(database_url)
    complaint = tillwright(database_url, "init", "--currency=GBP", "--country=GB", check=False).stderr
    assert complaint.startswith("Error: ")
    assert cause in complaint
    assert rows(database_url) == before


def test_a_misspelled_option_is_refused(database_url):
    with pytest.raises(SetupError, match="no option 'taxprovider'"):
        Shop.create(database_url, currency="GBP", country="GB", taxprovider=object())
    Shop.create(database_url, currency="GBP", country="GB").close()
    with pytest.raises(SetupError, match="tax_provider"):
        Shop.open(database_url, taxprovider=object())
