"""A cache for what changes rarely and every cart needs: settings, locations, promotions, shipping and tax.

Entries are kept under a version that is read in the same transaction, so they are never stale, on any node.
"""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from sqlalchemy import Table, select, text

from tillwright.runtime.db.schema import Key, column, metadata
from tillwright.runtime.db.transaction import Tx

T = TypeVar("T")

rules_version = Table("rules_version", metadata, column("version", Key, primary_key=True))
_READ = select(rules_version.c.version)
_WRITE = rules_version.update()
_PAUSE_CARTS = text("LOCK TABLE carts IN EXCLUSIVE MODE")
# Selected beside another row and assigned to `tx.rules_version`, this saves a round trip.
VERSION_COLUMN = _READ.scalar_subquery().label("rules_version")


def cached_rules(load: Callable[[Tx], T]) -> Callable[[Tx], T]:
    @wraps(load)
    def cached(tx: Tx) -> T:
        if tx.rules_edited:
            return load(tx)
        if tx.rules_version is None:
            tx.rules_version = tx.scalar(_READ)
        entry: tuple[str | None, T] | None = tx.shared.rules.get(load)
        if entry is None or entry[0] != tx.rules_version:
            entry = tx.shared.rules[load] = (tx.rules_version, load(tx))
        return entry[1]

    return cached


def edit_rules(tx: Tx) -> None:
    """Call before changing anything that `cached_rules` loads. Editors take turns on this row."""
    tx.run(_WRITE, version=secrets.token_hex(8))
    tx.rules_edited = True


def await_checkouts(tx: Tx) -> None:
    """Waits for those starting under the old rules, and keeps new ones waiting until commit. Each locks its cart."""
    if tx.shared.dialect.name != "sqlite":  # where a writer is alone already
        tx.run(_PAUSE_CARTS)
