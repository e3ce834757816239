"""Staff's view of products."""

from collections.abc import Iterable
from itertools import count
from typing import Annotated

from msgspec.structs import asdict, replace

from tillwright.catalog import search, spelling, stored_products, usable
from tillwright.catalog.types import NewProduct, NewVariant, Product, Variant
from tillwright.errors import NotFound
from tillwright.inventory import levels, locations
from tillwright.pricing.unusable import refuse_new
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.fields import Label
from tillwright.values.ids import new_id


def create(ctx: Context, product: NewProduct) -> Product:
    """Adds a product with its variants and their opening stock."""
    with ctx.write() as tx:
        stored_products.lock_catalog(tx)
        slug = product.slug or _free_slug(tx, search.slugify(product.title))
        given = asdict(product)
        given |= {"slug": slug, "variants": tuple(map(_without_stock, product.variants))}
        saved = save(tx, Product(id=new_id("prod"), **given), "product.created")
        _open_stock(tx, product.variants)
    return saved


def get(ctx: Context, product_id: str) -> Product:
    """A product, for sale or not."""
    with ctx.read() as tx:
        return require(tx, product_id)


def list_products(
    ctx: Context,
    *,
    q: Label | None = None,
    collection: Label | None = None,
    active: bool | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Page[Product]:
    """Products, oldest first."""
    with ctx.read() as tx:
        rows = search.find(tx, q, collection, active=active, after=cursor, size=limit + 1)
        return page_of(
            rows, search.fitting(tx, rows, limit), "id", lambda shown: stored_products.with_variants(tx, shown)
        )


def update(ctx: Context, product_id: str, changes: Annotated[Changes, PatchOf(Product, ("id", "variants"))]) -> Product:
    """Changes a product. Orders keep what they were sold as."""
    with ctx.write() as tx:
        stored_products.lock_catalog(tx)
        return save(tx, replace(require(tx, product_id), **changes))


def add_variant(ctx: Context, product_id: str, variant: NewVariant) -> Product:
    """Adds a variant to a product."""
    with ctx.write() as tx:
        stored_products.lock_catalog(tx)
        product = require(tx, product_id)
        saved = save(tx, replace(product, variants=(*product.variants, _without_stock(variant))))
        _open_stock(tx, [variant])
    return saved


def delete(ctx: Context, product_id: str) -> None:
    """Removes a product. Orders and stock history keep its SKUs."""
    with ctx.write() as tx:
        stored_products.lock_catalog(tx)
        product = require(tx, product_id)
        stored_products.remove(tx, product)
        events.record(tx, "product.deleted", product_id, title=product.title)


def require(tx: Tx, product_id: str) -> Product:
    for product in stored_products.by_ids(tx, [product_id]):
        return product
    raise NotFound("There is no such product.")


def save(tx: Tx, product: Product, event: str = "product.updated") -> Product:
    before = next(iter(stored_products.by_ids(tx, [product.id])), None)
    product = stored_products.tidy(spelling.of_product(tx, product, before), before)
    refuse_new(unusable for _, unusable in usable.newly_unusable(product, before, tx.now))
    stored_products.save(tx, [product])
    events.record(tx, event, product.id, title=product.title)
    return product


def _without_stock(variant: NewVariant) -> Variant:
    return Variant(**{field: getattr(variant, field) for field in Variant.__struct_fields__})


def _open_stock(tx: Tx, new: Iterable[NewVariant]) -> None:
    counts = {(v.sku, locations.require(tx, code, "stock").code): n for v in new for code, n in v.stock.items()}
    levels.set_on_hand(tx, counts, "Opening stock")


def _free_slug(tx: Tx, wanted: str) -> str:
    for start in count(1, 50):
        slugs = [wanted if n == 1 else f"{wanted}-{n}" for n in range(start, start + 50)]
        taken = {product.slug for product in stored_products.by_slugs(tx, slugs)}
        if free := [slug for slug in slugs if slug not in taken]:
            break
    return free[0]
