"""What a file says of products, whatever its layout. A field it does not give is left out, and so left alone."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from types import MappingProxyType
from typing import Any

from msgspec import Struct

from tillwright.catalog.search import slugify
from tillwright.transfer.imports.sheet import CellError, Row, Sheet
from tillwright.transfer.price_list import PriceKey

_GRAMS = MappingProxyType(
    {"g": "1", "grams": "1", "kg": "1000", "lb": "453.59237", "lbs": "453.59237", "oz": "28.349523"}
)


class VariantDraft(Struct, gc=False):
    row: int
    sku: str  # as the file has it, until `identity` settles it
    fields: dict[str, Any]  # of a Variant
    prices: dict[PriceKey, int | None]  # None removes one
    stock: dict[str, int]
    choices: tuple[str, ...] = ()  # its option values
    sale_dates: dict[str, Any] | None = None
    taxable: bool = False  # though the file does not say in which class


class ProductDraft(Struct, gc=False):
    row: int
    slug: str | None  # None where the layout has no addresses, so that the product is known by its SKUs
    fields: dict[str, Any]  # of a Product
    variants: list[VariantDraft]
    collections: dict[str, str] | None = None  # slug: title
    keeps_collections: bool = False  # those that the file does not name
    summary: str = ""  # given without a description, so it stands in only where there is none
    id: str = ""
    is_new: bool = True


def collections_named(titles: Iterable[str]) -> dict[str, str]:
    return {slugify(title): title[:255] for title in titles if title}


def links(row: Row, column: str, given: Iterable[str]) -> list[str]:
    """Those that are addresses. The others are reported."""
    found = []
    for url in filter(None, given):
        if url.startswith(("https://", "http://", "/")):
            found.append(url)
        else:
            row.mention(column, f"{url!r} is not a web address, so the image was left out.")
    return found


def variant_image(row: Row, column: str, url: str) -> str | None:
    return next(iter(links(row, column, [url])), None) if url else None


class Weights:
    """Reads the column of weights, whose header names the unit."""

    def __init__(self, sheet: Sheet) -> None:
        units = {f"weight {unit}": Decimal(grams) for unit, grams in _GRAMS.items()}
        self.column = next(filter(sheet.has, units), None)
        self._grams = units.get(self.column or "", Decimal(1))

    def grams(self, row: Row) -> int:
        weight = row.decimal(self.column or "") or Decimal()
        if weight < 0:
            raise CellError(self.column, "A weight cannot be negative.")
        return int((weight * self._grams).to_integral_value(ROUND_HALF_UP))


def option_columns(sheet: Sheet, prefix: str, value: str) -> list[tuple[str, str]]:
    """The name and value column of each option."""
    found = (re.fullmatch(rf"{prefix}(\d+) {value}", column) for column in sheet.columns)
    pairs = [(f"{prefix}{n} name", f"{prefix}{n} {value}") for n in sorted(int(each[1]) for each in found if each)]
    sheet.present(*(column for pair in pairs for column in pair))
    return pairs


def sale_dates(row: Row) -> dict[str, Any]:
    columns = {"starts_at": "sale starts", "ends_at": "sale ends"}
    return {field: row.moment(c, ends=field == "ends_at") for field, c in columns.items() if row.sheet.has(c)}
