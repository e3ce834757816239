"""A plain sheet with a row for each variant. The shop's own product export is one, with every column."""

import re
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from tillwright.catalog.search import slugify
from tillwright.catalog.types import Image
from tillwright.inventory.locations import Location
from tillwright.transfer.cell_text import split_list
from tillwright.transfer.imports import drafts
from tillwright.transfer.imports.drafts import ProductDraft, VariantDraft
from tillwright.transfer.imports.places import stock_columns
from tillwright.transfer.imports.sheet import CellError, Layout, Row, Sheet
from tillwright.transfer.price_list import key_of_header

SKU_HEADERS = "variant sku, item code, product code, item number"
STOCK_HEADERS = "quantity, qty, on hand, inventory, stock quantity, count"
LAYOUT = Layout(
    "Plain",
    ("title, price", *(f"sku, {other}" for other in ("title", "price", "stock", "slug", "tax class", "sale price"))),
    {
        "sku": SKU_HEADERS,
        "title": "name, product, product name, product title",
        "price": "regular price, unit price",
        "stock": STOCK_HEADERS,
        "slug": "handle",
        "vendor": "brand",
        "collections": "collection, category, categories",
        "images": "image url",
        "image": "variant image",
        "barcode": "ean, upc, gtin",
    },
)
_FLAGS = (
    ("variant active", "active"),
    ("track inventory", "track_inventory"),
    ("backorder", "backorder"),
    ("requires shipping", "requires_shipping"),
    ("gift card", "gift_card"),
)


def read(sheet: Sheet, currency: str, locations: Mapping[str, Location]) -> list[ProductDraft]:
    reader = _Reader(sheet, currency, locations)
    sheet.read(reader.take)
    return list(reader.products.values())


class _Reader:
    def __init__(self, sheet: Sheet, currency: str, locations: Mapping[str, Location]) -> None:
        self.products: dict[str | int, ProductDraft] = {}
        others = (
            "description",
            "tags",
            "image alts",
            "active",
            "tax class",
            "max per order",
            *(column for column, _ in _FLAGS),
        )
        self._has = frozenset(sheet.present(*LAYOUT.aliases, *others))
        self._options, self._weights = drafts.option_columns(sheet, "option", "value"), drafts.Weights(sheet)
        keys = ((column, key_of_header(sheet.header(column), column, currency)) for column in sheet.columns)
        self._prices = {column: key for column, key in keys if key and sheet.has(column)}
        for column, key in self._prices.items():
            sheet.check_sign(column, key.currency, "Name its currency: Price (EUR).")
        self._stock = stock_columns(sheet, locations)

    def take(self, row: Row) -> None:
        slug = row.slug("slug") or None
        product = self.products.setdefault(slug or row.number, ProductDraft(row.number, slug, {}, []))
        if not product.variants:
            self._describe(product, row)
        elif row["title"] and row.line("title") != product.fields.get("title"):
            raise CellError("title", f"Row {product.row} gives this product another title.")
        options = {row.line(name): row.line(value) for name, value in self._options if row[value]}
        if "" in options:
            raise CellError("option1 name", "An option has a value but no name.")
        fields = self._fields(row) | ({"options": options} if self._options else {})
        counts = {code: count for column, code in self._stock.items() if (count := row.count(column)) is not None}
        if counts:
            fields.setdefault("track_inventory", True)
        prices = {key: row.amount(column, key.currency) for column, key in self._prices.items()}
        choices, dates = tuple(options.values()), drafts.sale_dates(row) or None
        product.variants.append(VariantDraft(row.number, row.code("sku"), fields, prices, counts, choices, dates))

    def _describe(self, product: ProductDraft, row: Row) -> None:
        fields, has = product.fields, self._has
        if row["title"]:
            fields["title"] = row.line("title")
        if row["active"]:
            fields["active"] = row.flag("active")
        if "description" in has:
            fields["description"] = row.text("description")
        if "vendor" in has:
            fields["vendor"] = row.line("vendor")
        if "tags" in has:
            fields["tags"] = tuple(filter(None, split_list(row.text("tags"))))
        if "collections" in has:
            names = filter(None, split_list(row.text("collections")))
            # What could be a slug is one, as in the shop's own export; anything else is a title.
            is_slug = re.compile(r"\w[\w.~%-]*" if "slug" in has else r"[a-z\d-]+").fullmatch
            product.collections = dict((name, "") if is_slug(name) else (slugify(name), name[:255]) for name in names)
        if "images" in has:
            pairs = zip_longest(split_list(row.text("images")), split_list(row.text("image alts")), fillvalue="")
            fields["images"] = tuple(Image(url, alt) for url, alt in pairs if drafts.links(row, "images", [url]))

    def _fields(self, row: Row) -> dict[str, Any]:
        fields: dict[str, Any] = {field: row.flag(column) for column, field in _FLAGS if row[column]}
        if row["tax class"]:
            fields["tax_class"] = row.line("tax class")
        if "barcode" in self._has:
            fields["barcode"] = row.code("barcode") or None
        if "image" in self._has:
            fields["image"] = drafts.variant_image(row, "image", row["image"])
        if "max per order" in self._has:
            fields["max_per_order"] = row.count("max per order") or None
        if self._weights.column:
            fields["weight_grams"] = self._weights.grams(row)
        return fields
