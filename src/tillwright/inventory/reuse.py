"""A SKU that passes from a deleted variant to a different product."""

from collections.abc import Collection
from datetime import datetime

from tillwright.inventory import levels
from tillwright.inventory.tables import reused_skus
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import upsert

_insert = upsert(reused_skus)
_RECORD = _insert.on_conflict_do_update(
    index_elements=["sku"], set_={"times": reused_skus.c.times + 1, "last_at": _insert.excluded.last_at}
)


def start_afresh(tx: Tx, skus: Collection[str]) -> None:
    """Records the reuse, and leaves the new product none of the old one's stock."""
    tx.many(_RECORD, [{"sku": sku, "times": 1, "last_at": tx.now} for sku in sorted(skus)])
    counts = {(sku, location): 0 for sku, there in levels.levels(tx, skus).items() for location in there}
    levels.set_on_hand(tx, counts, "SKU reused")


def reused_since(tx: Tx, sku: str, at: datetime) -> bool:
    """Whether the SKU has passed to a different product at or after this time."""
    row = tx.get(reused_skus, sku)
    return row is not None and row.last_at >= at
