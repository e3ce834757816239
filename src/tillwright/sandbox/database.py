"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from sqlalchemy import URL, Connection, MetaData, create_engine, event, func, make_url, select

CONNECTIONS = 6
_LOCK_TIMEOUT_SECONDS = 20
_SCHEMA_LOCK = 0x53414E44424F58  # "SANDBOX"


class Database:
    def __init__(self, database_url: str | URL, metadata: MetaData) -> None:
        url = make_url(database_url)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        if self._is_sqlite and url.database in (None, "", ":memory:"):
            raise ValueError("The sandbox needs a SQLite file or PostgreSQL, not an in-memory database.")
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",  # reads need no transaction, and writes begin their own
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_use_lifo=True,
            pool_pre_ping=not self._is_sqlite,
            connect_args={"timeout" if self._is_sqlite else "connect_timeout": _LOCK_TIMEOUT_SECONDS},
        )
        # SQLite's writers would otherwise poll for the file lock.
        self._writer_queue: AbstractContextManager[object] = threading.Lock() if self._is_sqlite else nullcontext()
        event.listen(self._engine, "connect", _prepare_sqlite if self._is_sqlite else _prepare_postgresql)
        self.create(metadata)

    def create(self, metadata: MetaData) -> None:
        with self.writing() as connection:
            if not self._is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
            metadata.create_all(connection)

    def reading(self) -> Connection:
        return self._engine.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writer_queue, self._engine.connect() as connection:
            patient = f"BEGIN; SET LOCAL lock_timeout = '{_LOCK_TIMEOUT_SECONDS}s'"
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._is_sqlite else patient)
            try:
                yield connection
            except BaseException:
                connection.rollback()
                raise
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()


def has_row_locks(connection: Connection) -> bool:
    """False on SQLite, where a write transaction already excludes every other."""
    return connection.dialect.name != "sqlite"


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # Switching to WAL ignores the busy timeout when two processes try at once.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous=FULL")


def _prepare_postgresql(connection: Any, _record: object) -> None:
    connection.prepare_threshold = None  # a pooler may run the next statement on another server connection
