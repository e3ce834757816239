"""The catalog as shoppers see it: only what is for sale, at the price open to them."""

from collections.abc import Sequence

from msgspec import Struct

from tillwright import profile
from tillwright.catalog import search, stored_products
from tillwright.catalog.shelf import can_sell
from tillwright.catalog.types import Image, Product, Variant
from tillwright.customers import records
from tillwright.errors import NotFound
from tillwright.inventory import levels, locations
from tillwright.pricing import shelf_price
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import check_currencies
from tillwright.values.fields import Currency, Label


class ShownTier(Struct, frozen=True):
    min_quantity: int
    price: int


class ShownVariant(Struct, frozen=True):
    sku: str
    options: dict[str, str]
    image: str | None
    price: int | None  # None where it has none in this currency
    compare_at: int | None
    tiers: list[ShownTier]
    in_stock: bool  # can be bought now, which a backorder can
    backordered: bool
    available: int | None  # None where there is no limit
    requires_shipping: bool
    max_per_order: int | None
    gift_card: bool = False


class ShownProduct(Struct, frozen=True):
    id: str
    slug: str
    title: str
    description: str  # safe HTML
    vendor: str
    images: tuple[Image, ...]
    collections: tuple[str, ...]
    currency: str
    variants: list[ShownVariant]


def list_products(
    ctx: Context,
    *,
    q: Label | None = None,
    collection: Label | None = None,
    currency: Currency | None = None,
    limit: Limit = 24,
    cursor: Cursor = None,
    customer_id: str | None = None,
) -> Page[ShownProduct]:
    """Products for sale. `q` matches the beginnings of words in titles, options, tags, vendors and SKUs."""
    with ctx.read() as tx:
        rows = search.find(tx, q, collection, active=True, after=cursor, size=limit + 1)
        limit = search.fitting(tx, rows, limit)
        return page_of(
            rows, limit, "id", lambda r: _show(tx, stored_products.with_variants(tx, r), currency, customer_id)
        )


def get_product(
    ctx: Context, slug: str, *, currency: Currency | None = None, customer_id: str | None = None
) -> ShownProduct:
    """One product for sale."""
    with ctx.read() as tx:
        for product in _show(tx, [p for p in stored_products.by_slugs(tx, [slug]) if p.active], currency, customer_id):
            return product
    raise NotFound("There is no such product.")


def _show(tx: Tx, products: Sequence[Product], currency: str | None, customer_id: str | None) -> list[ShownProduct]:
    money = currency or profile.current(tx).currency
    check_currencies([money], "currency")
    group = records.require(tx, customer_id).group_in_force if customer_id else None
    stock = levels.available(tx, (v.sku for product in products for v in product.variants))
    sources = locations.active_codes(tx)

    def show(variant: Variant) -> ShownVariant:
        there = stock.get(variant.sku, {})
        available, price, was, tiers = can_sell(variant, there, sources), None, 0, []
        if money in variant.prices:
            price, rule, _ = shelf_price(variant, money, tx.now, 1, group)
            was = max(variant.compare_at.get(money, 0), variant.prices[money] if rule == "sale" else 0)
            steps = sorted(tier.min_quantity for tier in variant.tiers)
            tiers = [ShownTier(n, shelf_price(variant, money, tx.now, n, group)[0]) for n in steps]
            tiers = [tier for tier in tiers if tier.price < price]
        return ShownVariant(
            sku=variant.sku,
            options=variant.options,
            image=variant.image,
            price=price,
            compare_at=was if price is not None and was > price and not variant.gift_card else None,
            tiers=tiers,
            in_stock=price is not None and available != 0,
            backordered=variant.backorder and variant.track_inventory and sum(there.get(s, 0) for s in sources) <= 0,
            available=available,
            requires_shipping=variant.requires_shipping,
            max_per_order=variant.max_per_order,
            gift_card=variant.gift_card,
        )

    return [
        ShownProduct(
            p.id,
            p.slug,
            p.title,
            p.description,
            p.vendor,
            p.images,
            p.collections,
            money,
            [show(v) for v in p.variants if v.active],
        )
        for p in products
    ]
