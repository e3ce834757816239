"""Deleting variants, and what happens when a new one takes the SKU of one that was deleted."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import select

from tillwright.catalog.tables import deleted_variants, products, variants
from tillwright.catalog.types import Product, Variant
from tillwright.errors import Conflict
from tillwright.inventory import levels, reuse
from tillwright.promotions.deleted_skus import set_aside
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among, replacing

_v = variants.c
_DESCRIBED = select(_v.sku, _v.product_id, _v.spec, products.c.title).join(products).where(among(_v.sku, "skus"))
_DROP = variants.delete().where(among(_v.sku, "skus"))
_REMEMBER = replacing(deleted_variants)
_DELETED = select(deleted_variants).where(among(deleted_variants.c.sku, "skus"))
_FORGET = deleted_variants.delete().where(among(deleted_variants.c.sku, "skus"))


def delete_variants(tx: Tx, skus: Collection[str]) -> None:
    rows = tx.all(_DESCRIBED, skus=skus) if skus else ()
    kept = [{"sku": r.sku, "product_id": r.product_id, "title": r.title, "options": r.spec.options} for r in rows]
    tx.many(_REMEMBER, kept)
    tx.run(_DROP, skus=skus)


def take_over(tx: Tx, saved: Iterable[Product], new_skus: Collection[str]) -> None:
    """A different product gets nothing of the deleted variant's: not its stock, cart lines or promotions."""
    if not new_skus:
        return
    if reused := _reused(tx, saved, new_skus):
        set_aside(tx, reused)
        for sku, reason in _still_claimed(tx, reused, lock=True).items():
            raise Conflict(reason, code="sku_in_use", sku=sku)
        reuse.start_afresh(tx, reused)
    tx.run(_FORGET, skus=new_skus)


def obstacles(tx: Tx, wanted: Iterable[Product], new_skus: Collection[str]) -> dict[str, str]:
    """The SKUs that `take_over` would refuse, each with the reason."""
    return _still_claimed(tx, _reused(tx, wanted, new_skus))


def _reused(tx: Tx, wanted: Iterable[Product], new_skus: Collection[str]) -> set[str]:
    """Of a variant deleted under format 0001, only the stock is left to tell by."""
    deleted = {row.sku: row for row in tx.all(_DELETED, skus=new_skus)}
    same = {v.sku for p in wanted for v in p.variants if v.sku in deleted and _is_same(deleted[v.sku], p, v)}
    return (deleted.keys() | levels.levels(tx, new_skus).keys()) - same


def _is_same(old: Row, product: Product, variant: Variant) -> bool:
    same_product = old.product_id == product.id or old.title.casefold().split() == product.title.casefold().split()
    return same_product and _values(old.options) == _values(variant.options)


def _values(options: Mapping[str, str]) -> list[str]:
    return sorted(value.casefold().strip() for value in options.values())


def _still_claimed(tx: Tx, skus: Collection[str], *, lock: bool = False) -> dict[str, str]:
    stock = levels.levels(tx, skus, lock=lock)
    claimed = {sku: sum(level.held + level.committed for level in there.values()) for sku, there in stock.items()}
    return {
        sku: f"The SKU {sku!r} belonged to a deleted product, and checkouts or orders still claim {count:,} of it. "
        "Send or cancel those first, or choose another SKU."
        for sku, count in claimed.items()
        if count
    }
