"""Idempotency keys. No "in flight" mark is ever stored, so a crash cannot leave a key stuck."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import BigInteger, Table, bindparam, delete, func, insert, select

from tillwright.sandbox.database import has_row_locks
from tillwright.sandbox.errors import SandboxError
from tillwright.sandbox.ledger import BaseLedger

_TRY_LOCK = select(func.pg_try_advisory_xact_lock(bindparam("lock", type_=BigInteger)))


class KeyInUseError(SandboxError):
    """Another request with this key is still being worked on."""


class Saved(NamedTuple):
    fingerprint: str
    status: int
    body: str


class KeysInFlight:
    """The keys that this process is working on, injected delay included."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        self._lock = threading.Lock()

    @contextmanager
    def claim(self, key: str | None) -> Iterator[None]:
        if key is None:
            yield
            return
        with self._lock:
            if key in self._keys:
                raise KeyInUseError(key)
            self._keys.add(key)
        try:
            yield
        finally:
            with self._lock:
                self._keys.remove(key)


class SavedReplies:
    def __init__(self, table: Table) -> None:
        self._find = select(table).where(table.c.key == bindparam("key"))
        self._forget = delete(table).where(table.c.key == bindparam("key"))
        self._save = insert(table)

    def find(self, ledger: BaseLedger, key: str, kept_for: int) -> Saved | None:
        """Other processes are kept off the key until this transaction ends."""
        connection = ledger.connection
        if has_row_locks(connection):
            lock = int.from_bytes(hashlib.sha256(f"sandbox {key}".encode()).digest()[:8], signed=True)
            if not connection.scalar(_TRY_LOCK, {"lock": lock}):
                raise KeyInUseError(key)
        saved = connection.execute(self._find, {"key": key}).first()
        if saved is None:
            return None
        if saved.created <= ledger.now - kept_for:
            connection.execute(self._forget, {"key": key})
            return None
        return Saved(saved.fingerprint, saved.status, saved.body)

    def save(self, ledger: BaseLedger, key: str, saved: Saved) -> None:
        ledger.connection.execute(self._save, {"key": key, "created": ledger.now, **saved._asdict()})
