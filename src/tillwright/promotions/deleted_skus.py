"""Keeps a promotion for a deleted variant from passing, with its SKU, to a different product."""

from collections.abc import Set

from msgspec.structs import replace
from sqlalchemy import select

from tillwright.promotions.tables import promotions
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import edit_rules
from tillwright.runtime.outbox import events

_ALL = select(promotions.c.spec)
_MARK = " (deleted)"
_LONGEST_SKU = 128


def set_aside(tx: Tx, skus: Set[str]) -> None:
    """They are marked and not removed, since a promotion left with no SKUs would cover everything."""
    edit_rules(tx)
    for promotion in tx.scalars(_ALL):
        named = {"skus": promotion.skus, "get_skus": promotion.get_skus}
        if changes := {field: _marked(given, skus) for field, given in named.items() if given & skus}:
            tx.update(promotions, promotion.id, spec=replace(promotion, **changes))
            events.record(tx, "promotion.updated", promotion.id, name=promotion.name, fields=sorted(changes))


def _marked(given: Set[str], skus: Set[str]) -> frozenset[str]:
    return frozenset(sku[: _LONGEST_SKU - len(_MARK)] + _MARK if sku in skus else sku for sku in given)
