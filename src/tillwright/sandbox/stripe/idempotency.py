"""Idempotency keys. No "in flight" mark is ever stored, so a crash cannot leave a key stuck."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from sqlalchemy import BigInteger, bindparam, delete, func, insert, select

from tillwright.sandbox.database import has_row_locks
from tillwright.sandbox.stripe.errors import RefusalError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.tables import saved_replies
from tillwright.sandbox.wire import Json, Reply

KEY_RETENTION = 24 * 3600
LONGEST_KEY = 255

_TRY_LOCK = select(func.pg_try_advisory_xact_lock(bindparam("lock", type_=BigInteger)))
_FIND = select(saved_replies).where(saved_replies.c.key == bindparam("key"))
_FORGET = delete(saved_replies).where(saved_replies.c.key == bindparam("key"))
_SAVE = insert(saved_replies)


class KeyInUseError(RefusalError):
    def __init__(self, key: str) -> None:
        message = f"There is currently another in-progress request using this idempotency key ({key})."
        super().__init__(message, status=409, code="idempotency_key_in_use")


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


def fingerprint(path: str, params: Json) -> str:
    return hashlib.sha256(msgspec.json.encode([path, params], order="sorted")).hexdigest()


def replay(ledger: Ledger, key: str, request_fingerprint: str) -> Reply | None:
    """The saved reply, if any. Other processes are kept off the key until this transaction ends."""
    connection = ledger.connection
    if has_row_locks(connection):
        lock = int.from_bytes(hashlib.sha256(f"sandbox {key}".encode()).digest()[:8], signed=True)
        if not connection.scalar(_TRY_LOCK, {"lock": lock}):
            raise KeyInUseError(key)
    saved = connection.execute(_FIND, {"key": key}).first()
    if saved is None:
        return None
    if saved.created <= ledger.now - KEY_RETENTION:
        connection.execute(_FORGET, {"key": key})
        return None
    if saved.fingerprint != request_fingerprint:
        raise RefusalError(
            "Keys for idempotent requests can only be used with the same parameters they were first used "
            f"with. Try using a key other than '{key}' if you meant to execute a different request.",
            category="idempotency_error",
        )
    return Reply(saved.status, saved.body, (("idempotent-replayed", "true"), ("stripe-should-retry", "false")))


def save(ledger: Ledger, key: str, request_fingerprint: str, reply: Reply) -> None:
    row = {"key": key, "fingerprint": request_fingerprint, "status": reply.status, "body": reply.body}
    ledger.connection.execute(_SAVE, {**row, "created": ledger.now})
