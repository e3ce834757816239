"""SQLite's writers take turns, and those that were waiting share one commit.

Each has a savepoint, so that its failure undoes only its own work. None returns, even with a refusal, until the commit
is on disk: what it read may have been written by another of the group.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import PoolProxiedConnection

from tillwright.runtime.db import outages

_LARGEST_GROUP = 16
_TAKE_OVER_SECONDS = 0.05


class _Group:
    def __init__(self, connection: PoolProxiedConnection, cursor: Any) -> None:
        self.connection, self.cursor = connection, cursor
        self.size = 0
        self.failure: BaseException | None = None
        self.open = threading.Lock()  # held until it ends. An Event is much slower
        self.open.acquire()


class SharedCommit:
    def __init__(
        self,
        begin: Callable[[], tuple[PoolProxiedConnection, Any]],
        roll_back: Callable[[PoolProxiedConnection, BaseException], None],
        timeout: float,
    ) -> None:
        self._begin, self._roll_back, self._timeout = begin, roll_back, timeout
        self._turn = threading.Lock()  # left to SQLite, writers would sleep and poll
        self._waiting: list[None] = []  # a count that needs no lock
        self._group: _Group | None = None

    @contextmanager
    def writing(self) -> Iterator[Any]:
        self._wait_for_turn()
        group = None
        try:
            group = self._group = self._group or _Group(*self._begin())
            with self._own_part(group):
                yield group.cursor
        finally:
            try:
                if self._group and (not self._waiting or self._group.size >= _LARGEST_GROUP):
                    self._end(self._group)
            finally:
                self._turn.release()
            if group:
                self._await_commit(group)

    def _wait_for_turn(self) -> None:
        self._waiting.append(None)
        try:
            if not self._turn.acquire(timeout=self._timeout):
                waited = TimeoutError(f"Other writers kept the database for {self._timeout} seconds.")
                raise outages.refusal(waited) from waited
        finally:
            self._waiting.pop()

    @contextmanager
    def _own_part(self, group: _Group) -> Iterator[None]:
        group.size += 1
        is_first = group.size == 1
        part = f"part{group.size}"  # a name of its own, so that no failure can undo an earlier writer's
        try:
            if not is_first:
                group.cursor.execute(f"SAVEPOINT {part}")  # the commit releases them all
            yield
        except BaseException as error:
            if is_first:
                self._end(group, error)
                group.failure = None  # it is this writer's own
            else:
                self._undo_part(group, part, error)
            raise

    def _undo_part(self, group: _Group, part: str, cause: BaseException) -> None:
        try:
            group.cursor.execute(f"ROLLBACK TO {part}")
        except Exception:  # the error ended the whole transaction, as a full disk does
            is_outage = isinstance(cause, sqlite3.OperationalError)
            self._end(group, cause if is_outage else outages.refusal(cause))  # never another writer's refusal

    def _end(self, group: _Group, failure: BaseException | None = None) -> None:
        """The caller has the turn."""
        self._group = None
        try:
            if failure is None:
                group.connection.commit()
        except BaseException as error:
            failure = error
        try:
            if failure is not None:
                group.failure = failure
                self._roll_back(group.connection, failure)
            group.connection.close()
        finally:
            group.open.release()

    def _await_commit(self, group: _Group) -> None:
        while not group.open.acquire(timeout=_TAKE_OVER_SECONDS):
            if self._turn.acquire(blocking=False):  # the writer that it was left to has given up waiting
                try:
                    if self._group is group:
                        self._end(group)
                finally:
                    self._turn.release()
        group.open.release()
        if group.failure:
            raise group.failure
