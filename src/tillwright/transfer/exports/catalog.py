"""Products and stock, in the plain layouts that import back."""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any

from sqlalchemy import select

from tillwright import profile
from tillwright.catalog import stored_products
from tillwright.catalog.tables import products, variants
from tillwright.catalog.types import Product, Variant
from tillwright.errors import Conflict
from tillwright.inventory import levels, locations
from tillwright.inventory.levels import Level
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.transfer.cell_text import join_list
from tillwright.transfer.exports.batches import ByKey, Cells
from tillwright.transfer.price_list import KINDS, PriceKey, flatten
from tillwright.values.money import exponents, to_decimal
from tillwright.values.time_zones import in_zone

_PRODUCTS = ByKey(select(products), products.c.id)
_VARIANTS = ByKey(select(variants.c.sku, variants.c.spec, products.c.title).join(products), variants.c.sku)
_OF_PRODUCT = ("Active", "Description", "Vendor", "Tags", "Collections", "Images", "Image alts")
_OF_VARIANT = {
    "Variant active": "active",
    "Track inventory": "track_inventory",
    "Backorder": "backorder",
    "Max per order": "max_per_order",
    "Tax class": "tax_class",
    "Requires shipping": "requires_shipping",
    "Gift card": "gift_card",
    "Weight (g)": "weight_grams",
    "Barcode": "barcode",
    "Variant image": "image",
}


def product_rows(ctx: Context) -> Iterator[Cells]:
    """A row for each variant. A first pass finds which options and prices need a column."""
    with ctx.read() as tx:
        shop, codes = profile.current(tx), list(locations.by_code(tx))
    currency, zone = shop.currency, shop.zone()
    priced, options = {PriceKey(kind, currency) for kind in KINDS[:3]}, 1
    for row in _VARIANTS.walk(ctx, lambda _, rows: rows):
        priced.update(flatten(row.spec))
        options = max(options, len(row.spec.options))
    keys = sorted(
        priced, key=lambda key: (KINDS.index(key.kind), key.qualifier, key.currency != currency, key.currency)
    )
    yield [
        *("Slug", "Title", "SKU"),
        *(f"Option{n} {part}" for n in range(1, options + 1) for part in ("name", "value")),
        *(key.header for key in keys),
        *("Sale starts", "Sale ends"),
        *(f"Stock ({code})" for code in codes),
        *_OF_VARIANT,
        *_OF_PRODUCT,
    ]

    def build(tx: Tx, rows: Sequence[Row]) -> Iterator[Cells]:
        batch = stored_products.with_variants(tx, rows)
        stock = levels.levels(tx, (variant.sku for product in batch for variant in product.variants))
        for product in batch:
            for position, variant in enumerate(product.variants):
                prices, there, sale = flatten(variant), stock.get(variant.sku, {}), variant.sale
                if len(variant.options) > options or not priced.issuperset(prices):
                    raise Conflict("The catalog gained a new kind of price or option meanwhile. Export it again.")
                yield [
                    *(product.slug, product.title, variant.sku),
                    *(part for option in variant.options.items() for part in option),
                    *[None, None] * (options - len(variant.options)),
                    *(_price(prices[key], key.currency) if key in prices else None for key in keys),
                    *(_exact(at, zone) for at in ((sale.starts_at, sale.ends_at) if sale else (None, None))),
                    *(there[code].on_hand if code in there else None for code in codes),
                    *(getattr(variant, field) for field in _OF_VARIANT.values()),
                    *([None] * len(_OF_PRODUCT) if position else _described(product)),
                ]

    yield from _PRODUCTS.walk(ctx, build)


def _described(product: Product) -> list[Any]:
    alts = [image.alt for image in product.images]
    lists = (product.tags, product.collections, (image.url for image in product.images), alts if any(alts) else ())
    return [product.active, product.description, product.vendor, *map(join_list, lists)]


def _exact(at: datetime | None, zone: tzinfo) -> str | None:
    """With its offset, so that it imports back as the same moment in any shop."""
    return in_zone(at, zone).isoformat(" ") if at else None


def _price(amount: int, currency: str) -> Decimal:
    """With exactly three decimals, 1.250 could be read back as 1250."""
    price = to_decimal(amount, currency)
    return price.quantize(Decimal("0.0001")) if exponents()[currency] == 3 else price


def stock_rows(ctx: Context) -> Iterator[Cells]:
    """A row for each tracked variant at each location that has had it."""

    def build(tx: Tx, rows: Sequence[Row]) -> Iterator[Cells]:
        stock = levels.levels(tx, (row.sku for row in rows))
        for sku, variant, title in rows:
            for code, level in stock.get(sku, {locations.MAIN: Level()}).items() if variant.track_inventory else ():
                yield sku, _named(title, variant), code, level.on_hand, level.held, level.committed, level.available

    yield "SKU", "Title", "Location", "On hand", "Held", "Committed", "Available"
    yield from _VARIANTS.walk(ctx, build)


def _named(title: str, variant: Variant) -> str:
    return " / ".join((title, *variant.options.values()))
