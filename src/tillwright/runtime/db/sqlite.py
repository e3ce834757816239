"""How a SQLite file is named, opened and written to."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

from tillwright.errors import SetupError

OLDEST_VERSION = (3, 35)  # the first with RETURNING


def parse_url(path: str) -> URL:
    return URL.create("sqlite", database=str(Path(path).absolute()))


def engine(url: URL, lock_timeout: int, **options: Any) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        needed, found = (".".join(map(str, version)) for version in (OLDEST_VERSION, sqlite3.sqlite_version_info))
        raise SetupError(
            f"SQLite {needed} or later is needed, and this Python has {found}. Upgrade, or use PostgreSQL."
        )
    arguments = {"timeout": lock_timeout, "cached_statements": 512}
    made = create_engine(url, connect_args=arguments, paramstyle="qmark", **options)
    event.listen(made, "connect", _prepare)
    return made


def _prepare(connection: sqlite3.Connection, record: Any) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    record.info.update(begin_read="BEGIN", begin_write="BEGIN IMMEDIATE")
