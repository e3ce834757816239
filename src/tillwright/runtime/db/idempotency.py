"""Remembers what a request made, so that repeating it gives the same result and does nothing twice."""

import hashlib
from dataclasses import dataclass

import msgspec
from sqlalchemy import Table, Text, bindparam, select

from tillwright.errors import InvalidInput
from tillwright.runtime.db.schema import Key, Moment, column, metadata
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
_FIND = select(_k.fingerprint, _k.result).where(_k.scope == bindparam("scope"), _k.key == bindparam("key"))
_FORGET = idempotency_keys.delete().where(_k.scope == bindparam("scope"), _k.result == bindparam("result"))


@dataclass(frozen=True, slots=True)
class Once:
    """One request's key. The caller holds the lock of the cart, order or SKU that is its scope."""

    scope: str
    key: str | None
    request: object

    def recall(self, tx: Tx) -> str | None:
        row = tx.one(_FIND, scope=self.scope, key=self.key) if self.key else None
        if row and row.fingerprint != self._fingerprint():
            raise InvalidInput(
                "This idempotency key was already used for a different request.",
                code="idempotency_key_reused",
            )
        return row.result if row else None

    def remember(self, tx: Tx, result: str) -> None:
        if self.key:
            tx.insert(
                idempotency_keys,
                scope=self.scope,
                key=self.key,
                fingerprint=self._fingerprint(),
                result=result,
                created_at=tx.now,
            )

    def _fingerprint(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.request, order="deterministic")).hexdigest()[:32]


def forget(tx: Tx, scope: str, result: str) -> None:
    tx.run(_FORGET, scope=scope, result=result)
