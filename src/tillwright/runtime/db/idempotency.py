"""Remembers what a request made, so that repeating it gives the same result and does nothing twice."""

import hashlib
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import Table, Text, bindparam, select

from tillwright.errors import InvalidInput
from tillwright.runtime.db.schema import Key, Moment, column, metadata, upsert
from tillwright.runtime.db.transaction import Tx

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    column("scope", Key, primary_key=True),
    column("key", Key, primary_key=True),
    column("fingerprint", Text),
    column("result", Text),
    column("created_at", Moment, index=True),
)
_k = idempotency_keys.c
UNFINISHED = ""  # the result of a request that has been claimed
_FIND = select(_k.fingerprint, _k.result).where(_k.scope == bindparam("scope"), _k.key == bindparam("key"))
_this = (_k.scope == bindparam("this_scope")) & (_k.key == bindparam("this_key"))
_CLAIM = upsert(idempotency_keys).on_conflict_do_nothing()
_FINISH = idempotency_keys.update().where(_this)
_RELEASE = idempotency_keys.delete().where(_this)
_FORGET = idempotency_keys.delete().where(_k.scope == bindparam("scope"), _k.result == bindparam("result"))


@dataclass(frozen=True, slots=True)
class Once:
    """One request's key.

    Work done in one transaction calls `remember`, under the lock of the cart, order or SKU that is its scope. Work
    that spans several has no such lock, so it calls `claim` first, and then `finish` or `release`.
    """

    scope: str
    key: str | None
    request: object

    def recall(self, tx: Tx) -> str | None:
        row = tx.one(_FIND, scope=self.scope, key=self.key) if self.key else None
        if row and row.fingerprint != fingerprint(self.request):
            raise InvalidInput(
                "This idempotency key was already used for a different request.",
                code="idempotency_key_reused",
            )
        return row.result if row else None

    def remember(self, tx: Tx, result: str) -> None:
        if self.key:
            tx.insert(idempotency_keys, **self._row(tx, result))

    def claim(self, tx: Tx) -> bool:
        """False if another request has the key."""
        return bool(tx.run(_CLAIM, **self._row(tx, UNFINISHED)))

    def finish(self, tx: Tx, result: str) -> None:
        tx.run(_FINISH, this_scope=self.scope, this_key=self.key, result=result)

    def release(self, tx: Tx) -> None:
        tx.run(_RELEASE, this_scope=self.scope, this_key=self.key)

    def _row(self, tx: Tx, result: str) -> dict[str, Any]:
        request = {"scope": self.scope, "key": self.key, "fingerprint": fingerprint(self.request)}
        return {**request, "result": result, "created_at": tx.now}


def fingerprint(request: object) -> str:
    return hashlib.sha256(msgspec.json.encode(request, order="deterministic")).hexdigest()[:32]


def forget(tx: Tx, scope: str, result: str) -> None:
    tx.run(_FORGET, scope=scope, result=result)
