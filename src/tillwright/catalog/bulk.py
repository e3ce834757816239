"""Changes many variants at once."""

from typing import Annotated

from msgspec.structs import replace
from sqlalchemy import bindparam

from tillwright.catalog import search, spelling, stored_products
from tillwright.catalog.tables import variants
from tillwright.catalog.types import Variant
from tillwright.errors import InvalidInput
from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.runtime.outbox import events
from tillwright.values.fields import Limits, Name, Sku, Slug

_REWRITE = variants.update().where(variants.c.sku == bindparam("item"))


def set_tax_class(
    ctx: Context,
    tax_class: Name,
    *,
    skus: Annotated[tuple[Sku, ...], Limits(max_length=20_000)] | None = None,
    collection: Slug | None = None,
    from_class: Name | None = None,
) -> int:
    """Gives a tax class to every variant that matches all the filters given. Returns how many changed."""
    if skus is None and collection is None and from_class is None:
        raise InvalidInput("Give `skus`, `collection` or `from_class`.", field="skus")
    with ctx.write() as tx:
        wanted = None if skus is None else spelling.skus(tx, skus, "skus")
        collection = collection and spelling.collections(tx, [collection], "collection").pop()
        from_class = from_class and names.Names(tx, names.TAX_CLASS).require(from_class, "from_class")
        tax_class = names.choose(tx, names.TAX_CLASS, tax_class, "tax_class")

    def reclassed(variant: Variant) -> Variant:
        matches = (wanted is None or variant.sku in wanted) and from_class in (None, variant.tax_class)
        return replace(variant, tax_class=tax_class) if matches else variant

    changed, cursor = 0, None
    while True:  # a batch at a time, so shoppers are not kept waiting
        with ctx.write() as tx:
            stored_products.lock_catalog(tx)
            if wanted is None:
                rows = search.find(tx, None, collection, active=None, after=cursor, size=200)
                batch = stored_products.with_variants(tx, rows)
            else:
                batch = stored_products.by_ids(tx, set(stored_products.owners(tx, wanted).values()))
            old = [v for p in batch if collection in (None, *p.collections) for v in p.variants]
            new = [{"item": v.sku, "spec": after} for v in old if (after := reclassed(v)) != v]
            changed += tx.many(_REWRITE, new)
            if wanted is not None or not batch:
                events.record(tx, "catalog.reclassed", "catalog", tax_class=tax_class, variants=changed)
                return changed
            cursor = batch[-1].id
