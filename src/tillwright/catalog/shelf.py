"""What is for sale right now, as carts and checkouts need it."""

from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct
from sqlalchemy import func, select

from tillwright.catalog.tables import products, variants
from tillwright.catalog.types import Variant
from tillwright.inventory.placement import on_offer
from tillwright.inventory.tables import reused_skus, stock
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among_few

_p, _v, _s = products.c, variants.c, stock.c
_SHELF = (
    select(_v.sku, _v.spec, _v.product_id, _p.slug, _p.title, _p.image, _p.collections, _p.active)
    .add_columns(_s.location, (_s.on_hand - _s.held - _s.committed).label("available"))
    .add_columns(func.coalesce(reused_skus.c.times, 0).label("reuses"))
    .select_from(
        variants.join(products).outerjoin(stock, _s.sku == _v.sku).outerjoin(reused_skus, reused_skus.c.sku == _v.sku)
    )
    .where(among_few(_v.sku, "skus"))
)


class Shelved(Struct, frozen=True):
    variant: Variant
    product_id: str
    slug: str
    title: str
    image: str | None
    collections: tuple[str, ...]
    active: bool
    available: dict[str, int]  # by location
    sku_reuses: int

    def can_sell(self, sources: Iterable[str]) -> int | None:
        return can_sell(self.variant, self.available, sources)


def can_sell(variant: Variant, available: Mapping[str, int], sources: Iterable[str]) -> int | None:
    """How many can be sold from these locations; None for any number."""
    if variant.backorder or not variant.track_inventory:
        return None
    return max(0, on_offer(available, sources))


def look_up(tx: Tx, skus: Collection[str]) -> dict[str, Shelved]:
    """One statement, however many SKUs. Those that do not exist are left out."""
    found: dict[str, Shelved] = {}
    rows = tx.all(_SHELF, skus=skus) if skus else ()
    for sku, spec, product_id, slug, title, image, collections, active, place, available, reuses in rows:
        if sku not in found:
            found[sku] = Shelved(spec, product_id, slug, title, image, collections, active and spec.active, {}, reuses)
        if place is not None:
            found[sku].available[place] = available
    return found
