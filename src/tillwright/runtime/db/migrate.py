"""Brings a database to the format this version of Tillwright reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, exc, inspect, text

from tillwright.errors import SetupError
from tillwright.runtime.clock import system_clock
from tillwright.runtime.db.backup import back_up
from tillwright.runtime.db.database import Database

if TYPE_CHECKING:
    from alembic.config import Config

FORMAT = "0002"
Progress = Callable[[str], None]
_MIGRATION_LOCK = 7_411_001
_COUNTERS = text("SELECT name, seq FROM sqlite_sequence")
_KEEP_COUNTER = text("INSERT INTO sqlite_sequence (name, seq) VALUES (:name, :seq)")
_DROP_COUNTER = text("DELETE FROM sqlite_sequence WHERE name = :name")


def stored_format(db: Database) -> str | None:
    """None where there is no shop yet."""
    if db.file and not db.file.exists():
        return None
    try:
        with db.engine.connect() as connection:
            return _format_of(connection)
    except exc.DBAPIError as error:
        raise SetupError(f"Cannot open the database: {error.orig}") from error


def require_current(found: str | None) -> None:
    if found is None:
        raise SetupError("There is no shop in this database. Create one with `tillwright init`.", code="no_shop")
    if found < FORMAT:
        message = f"This database has format {found}, not {FORMAT}. Run `tillwright migrate`."
        raise SetupError(message, code="old_format")
    if found > FORMAT:
        raise SetupError(f"This database has format {found}, not {FORMAT}. Upgrade Tillwright.")


def migrate(db: Database, progress: Progress = lambda _: None) -> None:
    """All or nothing. A SQLite shop is first copied to a file beside it."""
    from alembic import command

    try:
        if db.file:
            db.file.touch(mode=0o600)  # it will hold customers' addresses
        with _alone_with(db) as connection:
            found = _format_of(connection)
            if found and found >= FORMAT:
                require_current(found)
                return
            if found and db.file:
                copy = db.file.with_name(f"{db.file.name}.{found}-{system_clock():%Y%m%dT%H%M%S%f}.backup")
                progress(f"Backing up to {copy}.")
                back_up(db, copy)
            with _sqlite_safeguards(connection, progress) if found and db.is_sqlite else nullcontext():
                command.upgrade(alembic_config(connection, progress if found else None), "head")
            connection.commit()
    except (OSError, exc.DBAPIError) as error:
        raise _failed(getattr(error, "orig", error)) from error


def alembic_config(connection: Connection, progress: Progress | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "progress": progress})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def _format_of(connection: Connection) -> str | None:
    tables = inspect(connection).get_table_names()
    if "alembic_version" not in tables:
        return None
    if "rules_version" not in tables:
        raise SetupError("Another program keeps its migrations in this database. Give Tillwright one of its own.")
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


@contextmanager
def _alone_with(db: Database) -> Iterator[Connection]:
    """A transaction that other migrations wait for, on a connection that is never reused."""
    with db.engine.connect() as connection:
        connection.detach()
        if db.is_sqlite:
            # SQLite alters a table by copying and dropping it, which would fail or delete the rows that refer to it.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(connection.info["begin_write"])
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        yield connection


@contextmanager
def _sqlite_safeguards(connection: Connection, progress: Progress) -> Iterator[None]:
    """Makes up for what copying a table skips: its foreign keys, and the next number it would have given out."""
    counters = {row.name: row.seq for row in connection.execute(_COUNTERS)}
    yield
    now = {row.name: row.seq for row in connection.execute(_COUNTERS)}
    for name in inspect(connection).get_table_names():
        if now.get(name, 0) < counters.get(name, 0):
            connection.execute(_DROP_COUNTER, {"name": name})
            connection.execute(_KEEP_COUNTER, {"name": name, "seq": counters[name]})
    progress("Checking references.")
    if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise _failed(f"a row of {broken.table} refers to one of {broken.parent} that does not exist.")


def _failed(cause: object) -> SetupError:
    return SetupError(f"Cannot migrate the database, and it is unchanged: {cause}")
