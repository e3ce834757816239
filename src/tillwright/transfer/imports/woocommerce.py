"""WooCommerce's product export: a row for each product, and one for each variation, naming its parent."""

import re
from typing import Any

from msgspec import Struct

from tillwright.catalog.search import slugify
from tillwright.catalog.types import Image
from tillwright.profile.names import UNTAXED
from tillwright.transfer.imports import drafts
from tillwright.transfer.imports.drafts import ProductDraft, VariantDraft
from tillwright.transfer.imports.sheet import CellError, Layout, Row, Sheet
from tillwright.transfer.price_list import PriceKey

LAYOUT = Layout(
    "WooCommerce",
    ("type, regular price", "type, name, parent", "sku, in stock, regular price"),
    {
        "title": "name",
        "price": "regular price",
        "sale starts": "date sale price starts",
        "sale ends": "date sale price ends",
        "backorder": "backorders allowed",
        "barcode": "gtin upc ean or isbn",
        "vendor": "brands",
    },
)
_OTHER_COLUMNS = (
    *("id", "type", "sku", "parent", "published", "visibility in catalog", "short description", "description"),
    *("tax status", "tax class", "in stock", "stock", "sale price", "categories", "tags", "images", "position"),
)
_SOLD_HERE = frozenset({"simple", "variable", "variation"})
_HAS_BLOCKS = re.compile(r"<(p|div|ul|ol|table|h\d|br)\b", re.IGNORECASE)


class _Variation(Struct):
    parent: str
    position: int
    variant: VariantDraft
    unchosen: list[str]  # attributes for which it takes any value
    parent_counts: bool
    is_draft: bool


def tax_class_of(text: str) -> str:
    return slugify(text) if text else "standard"


def read(sheet: Sheet, currency: str, location: str) -> list[ProductDraft]:
    reader = _Reader(sheet, currency, location)
    sheet.read(reader.take)
    for variation in sorted(reader.variations, key=lambda variation: variation.position):
        reader.adopt(variation)
    for product in reader.products:
        if not product.variants:
            sheet.mention(product.row, "type", "The file has no variations of this product, so it was left out.")
    return [product for product in reader.products if product.variants]


def _listed(text: str) -> list[str]:
    return [item.strip().replace("\\,", ",") for item in re.split(r"(?<!\\),", text) if item.strip()]


def _html(text: str) -> str:
    """The export spells a line break `\\n`, and WordPress makes paragraphs of blank lines only when it shows them."""
    text = "\\n".join(part.replace("\\n", "\n") for part in text.split("\\\\n")).strip()
    if _HAS_BLOCKS.search(text):
        return text
    return "".join("<p>" + part.replace("\n", "<br>") + "</p>" for part in re.split(r"\n\s*\n", text) if part)


class _Reader:
    def __init__(self, sheet: Sheet, currency: str, location: str) -> None:
        self.products: list[ProductDraft] = []
        self.variations: list[_Variation] = []
        self._parents: dict[str, tuple[ProductDraft, VariantDraft | None]] = {}  # by SKU, and by `id:N`
        self._sheet, self._location = sheet, location
        self._has = frozenset(sheet.present(*LAYOUT.aliases, *_OTHER_COLUMNS))
        self._options, self._weights = drafts.option_columns(sheet, "attribute", "value s"), drafts.Weights(sheet)
        self._prices = [PriceKey(kind, currency) for kind in ("price", "sale price") if kind in self._has]

    def take(self, row: Row) -> None:
        words = _listed(row["type"].lower())
        kind = next((word for word in words if word not in ("virtual", "downloadable")), None)
        kind = kind or ("variation" if row["parent"] else "simple")
        variant = self._variant(row)
        if words:
            variant.fields["requires_shipping"] = "virtual" not in words
        if "downloadable" in words:
            row.mention("type", "It can be bought, but its files are not imported or delivered.")
        if kind.endswith("variation"):
            self._vary(row, variant)
            if kind not in _SOLD_HERE:
                variant.fields["active"] = False
                row.mention("type", f"A {kind} cannot be sold here, so it is inactive.")
            return
        product = self._product(row)
        self.products.append(product)
        if kind.startswith("variable"):
            for name in filter(None, (variant.sku, row["id"] and f"id:{row.code('id')}")):
                if self._parents.setdefault(name, (product, variant))[0] is not product:
                    raise CellError(
                        "sku", f"Another variable product is {name!r} too, so variations could be either's."
                    )
        else:
            product.variants.append(variant)
        if kind not in _SOLD_HERE:
            product.fields["active"] = variant.fields["active"] = False
            row.mention("type", f"Products of the type {kind!r} cannot be sold here, so it is inactive.")

    def _product(self, row: Row) -> ProductDraft:
        fields: dict[str, Any] = {"title": row.line("title")} if row["title"] else {}
        product = ProductDraft(row.number, None, fields, [])
        if "description" in self._has:
            parts = dict.fromkeys((row.text("short description"), row.text("description")))
            fields["description"] = "".join(map(_html, parts))
        elif row["short description"]:
            product.summary = _html(row.text("short description"))
        if "images" in self._has:
            fields["images"] = tuple(map(Image, drafts.links(row, "images", _listed(row.line("images")))))
        if "tags" in self._has:
            fields["tags"] = tuple(_listed(row.line("tags")))
        if "vendor" in self._has:
            fields["vendor"] = ", ".join(_listed(row.line("vendor")))
        if "categories" in self._has:
            paths = _listed(row.line("categories").replace("&amp;", "&"))
            product.collections = drafts.collections_named(level.strip() for p in paths for level in p.split(">"))
        if row["published"]:
            fields["active"] = _is_published(row)
        if row["visibility in catalog"].lower() == "hidden":
            row.mention("visibility in catalog", "Products for sale cannot be hidden here, so it is listed.")
        return product

    def _variant(self, row: Row) -> VariantDraft:
        prices = {key: row.amount(key.kind, key.currency) for key in self._prices}
        variant = VariantDraft(row.number, row.code("sku"), {}, prices, {}, sale_dates=drafts.sale_dates(row))
        fields = variant.fields
        if "barcode" in self._has:
            fields["barcode"] = row.code("barcode") or None
        if self._weights.column:
            fields["weight_grams"] = self._weights.grams(row)
        variant.taxable = bool(row.choice("tax status", {"taxable": True, "shipping": False, "none": False}))
        if row["tax status"] and not variant.taxable:
            fields["tax_class"] = UNTAXED
        elif "tax class" in self._has:
            fields["tax_class"] = tax_class_of(row.line("tax class"))
        on_backorder = row["in stock"].lower() == "backorder"
        if on_backorder or "backorder" in self._has:
            fields["backorder"] = on_backorder or row["backorder"].lower() == "notify" or bool(row.flag("backorder"))
        count = None if row["stock"].lower() == "parent" else row.count("stock")
        if count is None and not on_backorder and row.flag("in stock") is False:
            count = 0
        if count is not None:
            variant.stock[self._location] = count
        if count is not None or "stock" in self._has:
            fields["track_inventory"] = count is not None
        return variant

    def _vary(self, row: Row, variant: VariantDraft) -> None:
        if not (parent := row.code("parent")) and not variant.sku:
            raise CellError("parent", "A variation needs its parent's SKU or `id:` number.")
        options = {row.line(name): row.line(value).replace("\\,", ",") for name, value in self._options if row[name]}
        if self._options:
            variant.fields["options"] = {name: value for name, value in options.items() if value}
            variant.choices = tuple(filter(None, options.values()))
        if "images" in self._has:
            variant.fields["image"] = drafts.variant_image(row, "images", next(iter(_listed(row["images"])), ""))
        if row["published"]:
            variant.fields["active"] = _is_published(row)
        unchosen = [name for name, value in options.items() if not value]
        shared, is_draft = row["stock"].lower() == "parent", row.code("published") == "-1"
        self.variations.append(_Variation(parent, row.count("position") or 0, variant, unchosen, shared, is_draft))

    def adopt(self, variation: _Variation) -> None:
        """Puts a variation under its parent, from which it takes what it does not say itself."""
        variant, fields = variation.variant, variation.variant.fields
        if variation.parent not in self._parents:  # it may be in the shop already
            self.products.append(ProductDraft(variant.row, None, {}, []))
            self._parents[variation.parent or variant.sku] = self.products[-1], None
        product, parent = self._parents[variation.parent or variant.sku]
        product.variants.append(variant)
        if variation.is_draft and product.fields.get("active") is False:
            fields["active"] = True  # the variations of a draft are exported as drafts, yet go on sale with it
        inherited = parent.fields if parent else {}
        for field, unsaid in (("tax_class", "parent"), ("weight_grams", 0)):
            if fields.get(field) == unsaid:
                del fields[field]
                fields.update({field: inherited[field]} if field in inherited else {})
        if inherited.get("tax_class") == UNTAXED:
            fields["tax_class"] = UNTAXED
        if not variant.stock and (variation.parent_counts or (parent and any(parent.stock.values()))):
            fields["track_inventory"] = True
            message = "Its stock was counted on the parent, and variants cannot share a count. Count it to sell it."
            self._sheet.mention(variant.row, "stock", message)
        if variation.unchosen:
            message = (
                f"It stands for any {' and '.join(variation.unchosen)}, which shoppers will not be asked to choose."
            )
            self._sheet.mention(variant.row, None, message)


def _is_published(row: Row) -> bool:
    return row.code("published") not in ("-1", "2") and bool(row.flag("published"))  # drafts, and pending review
