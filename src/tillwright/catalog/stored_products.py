"""Reads and writes whole products, any number at a time."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from tillwright.catalog import deleted, descriptions, search
from tillwright.catalog.tables import collections, product_terms, products, variants
from tillwright.catalog.types import Product, Variant
from tillwright.errors import Conflict, InvalidInput
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Json, among, replacing, upsert
from tillwright.runtime.validation import check_currencies


class _Pairs(FunctionElement[Any]):
    """A JSON object of lists, as rows of `key` and `item`. A dozen terms a product are slow to insert one by one."""

    inherit_cache = True
    name = "pairs"


@compiles(_Pairs)
def _pairs(element: _Pairs, compiler: SQLCompiler, **options: Any) -> str:
    lists = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"(SELECT l.key, i.value AS item FROM json_each({lists}) l, json_each(l.value) i)"
    return f"(SELECT l.key, item FROM json_each(CAST({lists} AS json)) l, json_array_elements_text(l.value) item)"


_terms = _Pairs(bindparam("terms", type_=Json(Any))).table_valued("key", "item")
_ADD_TERMS = product_terms.insert().from_select(["product_id", "term"], select(_terms.c.key, _terms.c.item))
_p, _v = products.c, variants.c
_BY_ID = select(products).where(among(_p.id, "keys")).order_by(_p.id)
_BY_SLUG = select(products).where(among(_p.slug, "keys")).order_by(_p.id)
_VARIANTS = select(_v.product_id, _v.spec).where(among(_v.product_id, "ids")).order_by(_v.product_id, _v.position)
_OWNERS = select(_v.sku, _v.product_id).where(among(_v.sku, "skus"))
_LOCK_VARIANTS = _OWNERS.order_by(_v.sku).with_for_update()
_SKUS = select(_v.sku).where(among(_v.product_id, "ids"))
_DROP_TERMS = product_terms.delete().where(among(product_terms.c.product_id, "ids"))
_NEW_COLLECTION = upsert(collections).on_conflict_do_nothing()
_DELETE = products.delete().where(_p.id == bindparam("product"))
_SAVE_PRODUCT, _SAVE_VARIANT = replacing(products), replacing(variants)


def lock_catalog(tx: Tx) -> None:
    """Editors take turns, so that a slug or SKU found free stays free. Shoppers never wait for this."""
    tx.lock("catalog")


def with_variants(tx: Tx, rows: Sequence[Row]) -> list[Product]:
    owned: dict[str, list[Variant]] = {row.id: [] for row in rows}
    for product_id, variant in tx.all(_VARIANTS, ids=list(owned)):
        owned[product_id].append(variant)
    return [
        Product(**{k: v for k, v in row._asdict().items() if k != "image"}, variants=tuple(owned[row.id]))
        for row in rows
    ]


def by_ids(tx: Tx, ids: Iterable[str]) -> list[Product]:
    return with_variants(tx, tx.all(_BY_ID, keys=list(ids)))


def by_slugs(tx: Tx, slugs: Iterable[str]) -> list[Product]:
    return with_variants(tx, tx.all(_BY_SLUG, keys=list(slugs)))


def owners(tx: Tx, skus: Iterable[str], *, lock: bool = False) -> dict[str, str]:
    """The product id of each SKU that exists."""
    return dict(tx.all(_LOCK_VARIANTS if lock else _OWNERS, skus=list(skus)))


def tidy(product: Product, before: Product | None) -> Product:
    """The product as it will be stored, or a refusal."""
    for variant in product.variants:
        sale = variant.sale
        lists = (variant.prices, variant.compare_at, *variant.group_prices.values())
        for prices in (*lists, *(tier.prices for tier in variant.tiers), sale.prices if sale else ()):
            check_currencies(prices, "prices")
        if sale and sale.starts_at and sale.ends_at and sale.ends_at <= sale.starts_at:
            raise InvalidInput(f"The sale of {variant.sku} ends before it starts.", field="sale")
    is_safe = before and before.description == product.description
    return replace(
        product,
        description=product.description if is_safe else descriptions.made_safe(product.description),
        collections=tuple(dict.fromkeys(product.collections)),
        variants=tuple(map(as_sold, product.variants)),
    )


def as_sold(variant: Variant) -> Variant:
    """A gift card is emailed, and never runs out."""
    if not variant.gift_card:
        return variant
    return replace(variant, requires_shipping=False, track_inventory=False, backorder=False)


def save(tx: Tx, tidied: Sequence[Product], titles: Mapping[str, str] | None = None) -> None:
    """Creates or replaces each product with exactly these variants. The caller has called `lock_catalog`.

    `titles` are for collections that do not exist yet, by slug.
    """
    ids = {product.id for product in tidied}
    skus = Counter(variant.sku for product in tidied for variant in product.variants)
    for sku, uses in skus.items():
        if uses > 1:
            raise InvalidInput(f"The SKU {sku!r} is given more than once.", field="variants")
    known = owners(tx, skus)
    for sku, owner in known.items():
        if owner not in ids:
            raise Conflict(f"The SKU {sku!r} belongs to another product.", code="already_exists", sku=sku)
    slugs = {product.slug: product.id for product in tidied}
    for row in tx.all(_BY_SLUG, keys=list(slugs)):
        if row.id != slugs[row.slug]:
            raise Conflict(f"Another product has the address {row.slug!r}.", code="already_exists")

    deleted.delete_variants(tx, [sku for sku in tx.scalars(_SKUS, ids=ids) if sku not in skus])
    tx.run(_DROP_TERMS, ids=ids)
    tx.many(_SAVE_PRODUCT, [_row(product) for product in tidied])
    placed = [
        {"sku": variant.sku, "product_id": product.id, "position": position, "spec": variant}
        for product in tidied
        for position, variant in enumerate(product.variants)
    ]
    tx.many(_SAVE_VARIANT, placed)
    deleted.take_over(tx, tidied, skus.keys() - known.keys())
    tx.run(_ADD_TERMS, terms={product.id: search.terms_of(product) for product in tidied})
    named = sorted({slug for product in tidied for slug in product.collections})
    titled = ((slug, (titles or {}).get(slug) or slug.replace("-", " ").capitalize()) for slug in named)
    tx.many(_NEW_COLLECTION, [{"slug": slug, "title": title, "description": ""} for slug, title in titled])


def remove(tx: Tx, product: Product) -> None:
    deleted.delete_variants(tx, [variant.sku for variant in product.variants])
    tx.run(_DROP_TERMS, ids=[product.id])
    tx.run(_DELETE, product=product.id)


def _row(product: Product) -> dict[str, object]:
    row = asdict(product)
    del row["variants"]
    row["image"] = product.images[0].url if product.images else None
    return row
