"""Connections and transactions."""

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, PoolProxiedConnection, exc

from tillwright.errors import Conflict, InvalidInput, SetupError
from tillwright.runtime.clock import Clock
from tillwright.runtime.db import outages, postgresql, sqlite
from tillwright.runtime.db.shared_commit import SharedCommit
from tillwright.runtime.db.transaction import Shared, Tx

LOCK_TIMEOUT_SECONDS = 15
_UNIQUE_VIOLATION = "23505"


def parse_url(text: str) -> URL:
    scheme, separator, rest = text.partition("://")
    if separator and text.isprintable():
        if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
            return postgresql.parse_url(rest)
        if scheme == "sqlite" and rest.startswith("/") and rest[1:] not in ("", ":memory:"):
            return sqlite.parse_url(rest[1:])
    raise SetupError("The database URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")


class Database:
    def __init__(self, url: str, connections: int = 10) -> None:
        self.url = parse_url(url)
        self.is_sqlite = self.url.drivername == "sqlite"
        self.file = Path(self.url.database or "") if self.is_sqlite else None
        self.engine: Engine = (sqlite if self.is_sqlite else postgresql).engine(
            self.url,
            LOCK_TIMEOUT_SECONDS,
            isolation_level="AUTOCOMMIT",  # `transaction` says BEGIN itself, to choose its kind
            pool_size=connections,
            max_overflow=0,
            pool_timeout=LOCK_TIMEOUT_SECONDS,
            pool_use_lifo=True,
            pool_reset_on_return=None,
            hide_parameters=True,
        )
        self._commits = self._new_commits()
        self.shared = Shared(self.engine.dialect)
        self._driver: Any = self.engine.dialect.loaded_dbapi
        self._connections = connections
        # A connection that crosses a fork mixes up replies on PostgreSQL, and loses commits on SQLite.
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=_weakly(self.close), after_in_child=_weakly(self._start_afresh))

    @contextmanager
    def transaction(self, clock: Clock, actor: str | None, *, write: bool) -> Iterator[Tx]:
        try:
            with self._commits.writing() if write and self.is_sqlite else self._alone(write) as cursor:
                yield Tx(cursor, clock(), actor, self.shared)
        except (self._driver.OperationalError, self._driver.InterfaceError, exc.TimeoutError) as error:
            if outages.code_of(error) == "SQLITE_ERROR":  # a fault in the SQL, not an outage
                raise
            raise outages.refusal(error) from error
        except self._driver.InternalError as error:
            if not (write and outages.is_read_only(error)):  # a reader that writes is a fault in the code
                raise
            raise outages.refusal(error) from error
        except self._driver.IntegrityError as error:
            if outages.code_of(error) != _UNIQUE_VIOLATION:  # SQLite's writers cannot race
                raise
            raise Conflict("Another request has just taken that name or email.", code="already_exists") from error
        except (self._driver.DataError, UnicodeEncodeError) as error:
            raise InvalidInput("The database cannot store one of those values.") from error

    @contextmanager
    def _alone(self, write: bool) -> Iterator[Any]:
        connection, cursor = self._begin(write)
        try:
            yield cursor
            connection.commit()
        except BaseException as error:
            self._roll_back(connection, error)
            raise
        finally:
            connection.close()

    def _new_commits(self) -> SharedCommit:
        return SharedCommit(partial(self._begin, write=True), self._roll_back, LOCK_TIMEOUT_SECONDS)

    def _begin(self, write: bool) -> tuple[PoolProxiedConnection, Any]:
        # After PostgreSQL restarts, every connection in the pool may be dead.
        retries = 0 if self.is_sqlite else self._connections
        while True:
            connection = self.engine.raw_connection()
            try:
                cursor = connection.cursor()
                statement = connection.info["begin_write" if write else "begin_read"]
                if self.is_sqlite:
                    cursor.execute(statement)
                else:
                    postgresql.begin(cursor, statement)
                return connection, cursor
            except self._driver.Error:
                connection.invalidate()
                if (retries := retries - 1) < 0:
                    raise

    def _roll_back(self, connection: PoolProxiedConnection, cause: BaseException) -> None:
        try:
            connection.rollback()
        except self._driver.Error:
            connection.invalidate()
        else:
            # A connection stays read-only after its disk is mended, or another server has become the primary.
            if outages.is_read_only(cause):
                connection.invalidate()

    def close(self) -> None:
        self.engine.dispose()

    def _start_afresh(self) -> None:
        """What other threads held at the fork, nobody in this process will give back."""
        self.engine.dispose(close=False)
        self._commits = self._new_commits()


def _weakly(method: Callable[[], None]) -> Callable[[], None]:
    """A fork hook cannot be removed, so it must not keep the database alive."""
    reference = weakref.WeakMethod(method)
    return lambda: alive() if (alive := reference()) else None
