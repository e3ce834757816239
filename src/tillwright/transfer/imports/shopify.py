"""Shopify's product export: a row for each variant or further image, the product's own fields on its first."""

from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from types import MappingProxyType
from typing import Any

from tillwright.catalog.search import slugify
from tillwright.catalog.types import Image
from tillwright.profile.names import UNTAXED
from tillwright.transfer.imports import drafts
from tillwright.transfer.imports.drafts import ProductDraft, VariantDraft
from tillwright.transfer.imports.sheet import CellError, Layout, Row, Sheet
from tillwright.transfer.price_list import PriceKey

LAYOUT = Layout(
    "Shopify",
    ("url handle", "handle, option1 value", "handle, variant sku", "handle, variant price", "handle, body html"),
    {
        "slug": "handle, url handle",
        "description": "body html",
        "published": "published on online store",
        "sku": "variant sku",
        "barcode": "variant barcode",
        "price": "variant price",
        "compare at price": "variant compare at price",
        "weight g": "variant grams, weight value grams",
        "tracker": "variant inventory tracker, inventory tracker",
        "stock": "variant inventory qty, inventory quantity",
        "policy": "variant inventory policy, continue selling when out of stock",
        "requires shipping": "variant requires shipping",
        "taxable": "variant taxable, charge tax",
        "images": "image src, product image url",
        "image": "variant image, variant image url",
    },
)
_FOR_SALE = MappingProxyType({"active": True, "unlisted": True, "draft": False, "archived": False})
_BACKORDER = MappingProxyType({"continue": True, "deny": False, "true": True, "false": False})


def choices_of(option_values: Iterable[str]) -> tuple[str, ...]:
    values = tuple(filter(None, option_values))
    return () if len(values) == 1 and values[0].lower() == "default title" else values


def _named(names: tuple[str, ...], values: tuple[str, ...]) -> dict[str, str]:
    pairs = enumerate(zip(names, values, strict=False), 1)
    return {name or f"Option {n}": value for n, (name, value) in pairs if value}


def read(sheet: Sheet, currency: str, location: str) -> list[ProductDraft]:
    reader = _Reader(sheet, currency, location)
    sheet.read(reader.take)
    for slug, images in reader.images.items():
        reader.products[slug].fields["images"] = tuple(image for _, image in sorted(images, key=itemgetter(0)))
    return list(reader.products.values())


class _Reader:
    def __init__(self, sheet: Sheet, currency: str, location: str) -> None:
        self.products: dict[str, ProductDraft] = {}
        self.images: dict[str, tuple[tuple[int, Image], ...]] = {}  # with their positions
        self._names: dict[str, tuple[str, ...]] = {}
        self._gift_cards: dict[str, bool | None] = {}
        self._rows: dict[tuple[str, tuple[str, ...]], int] = {}
        self._has = frozenset(sheet.present(*LAYOUT.aliases, "title", "vendor", "tags", "type", "status", "gift card"))
        sheet.present("image position", "image alt text")
        self._options, self._weights = drafts.option_columns(sheet, "option", "value"), drafts.Weights(sheet)
        self._prices = [PriceKey(kind, currency) for kind in ("price", "compare at price") if kind in self._has]
        # Rows repeat these, and sharing them is much of what keeps a large file's memory down.
        shared = lru_cache(maxsize=10_000)
        self._same = shared(lambda value: value)
        self._named = shared(_named)
        self._tags = shared(lambda text: tuple(filter(None, map(str.strip, text.split(",")))))
        self._collections = shared(lambda title: drafts.collections_named([title]))
        self._stock = shared(lambda count: {} if count is None else {location: count})

    def take(self, row: Row) -> None:
        slug = row.slug("slug") or (row["title"] and slugify(row.line("title")))
        if not slug:
            raise CellError("slug", "The handle is missing, so the row belongs to no product.")
        is_first = slug not in self.products
        if is_first:
            self.products[slug] = ProductDraft(row.number, slug, {}, [], keeps_collections=True)
        product = self.products[slug]
        if (row["title"] and "title" not in product.fields) or (is_first and "title" not in self._has):
            self._describe(product, row)
        elif row["title"] and row.line("title") != product.fields["title"]:
            raise CellError("slug", f"Row {product.row} gives this handle to another title. Give each its own handle.")
        url, images = drafts.variant_image(row, "images", row["images"]), self.images.get(slug)
        if url and images is not None and all(image.url != url for _, image in images):
            self.images[slug] += ((row.count("image position") or 10**9, Image(url, row.line("image alt text"))),)
        is_variant = row["sku"] or row["price"] or row["stock"] or any(row[column] for _, column in self._options)
        if is_variant or (is_first and "price" in self._has and row["title"]):
            product.variants.append(self._variant(slug, row))
        elif not is_first and not row["images"]:
            row.mention(None, "The row has no variant or image, so it was left out.")

    def _describe(self, product: ProductDraft, row: Row) -> None:
        fields, has, slug = product.fields, self._has, product.slug or ""
        if row["title"]:
            fields["title"] = row.line("title")
        if "description" in has:
            fields["description"] = row.text("description")
        if "vendor" in has:
            fields["vendor"] = self._same(row.line("vendor"))
        if "tags" in has:
            fields["tags"] = self._tags(row.line("tags"))
        if "images" in has:
            self.images[slug] = ()
        if row["type"]:
            product.collections = self._collections(row.line("type"))
        if states := {row.flag("published"), row.choice("status", _FOR_SALE)} - {None}:
            fields["active"] = all(states)

    def _variant(self, slug: str, row: Row) -> VariantDraft:
        values = tuple([row.line(column) for _, column in self._options])
        choices = self._same(choices_of(values))
        if choices and (earlier := self._rows.setdefault((slug, choices), row.number)) != row.number:
            raise CellError("option1 value", f"Row {earlier} has the same handle and options. Remove or change one.")
        fields = self._fields(row)
        if row["gift card"]:  # given on a product's first row, for all its variants
            self._gift_cards[slug] = row.flag("gift card")
        if slug in self._gift_cards:
            fields["gift_card"] = self._gift_cards[slug]
        if row["option1 name"]:
            self._names[slug] = self._same(tuple([row.line(name) for name, _ in self._options]))
        if names := self._names.get(slug):
            fields["options"] = self._named(names, values if choices else ())
        prices = {key: row.amount(key.kind, key.currency) for key in self._prices}
        if len(prices) == 2:
            price, former = prices.values()
            if price is not None and former is not None and former <= price:
                prices[self._prices[1]] = None
                if 0 < former < price:
                    row.mention("compare at price", "It is below the price, so it was left out.")
        stock, taxable = self._stock(row.count("stock")), row.flag("taxable")
        if taxable is False:
            fields["tax_class"] = UNTAXED
        return VariantDraft(row.number, row.code("sku"), fields, prices, stock, choices, taxable=bool(taxable))

    def _fields(self, row: Row) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if "barcode" in self._has:
            fields["barcode"] = row.code("barcode") or None
        if "image" in self._has:
            fields["image"] = drafts.variant_image(row, "image", row["image"])
        if "tracker" in self._has:
            fields["track_inventory"] = bool(row["tracker"])
        if self._weights.column:
            fields["weight_grams"] = self._weights.grams(row)
        if row["policy"]:
            fields["backorder"] = row.choice("policy", _BACKORDER)
        if row["requires shipping"]:
            fields["requires_shipping"] = row.flag("requires shipping")
        return fields
