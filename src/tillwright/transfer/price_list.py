"""All of a variant's prices as one flat mapping, which is how a row of a sheet holds them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from tillwright.catalog.types import Variant
from tillwright.pricing.basket import Sale, Tier
from tillwright.values.money import exponents

KINDS = ("price", "compare at price", "sale price", "tier", "group")
_QUALIFIED = re.compile(r"(?:tier (\d{1,9})|group (.+)) price(?: \((\w{3})\))?", re.IGNORECASE)


class PriceKey(NamedTuple):
    kind: str  # one of KINDS
    currency: str
    qualifier: Any = ""  # a tier's least quantity, or a group's name

    @property
    def header(self) -> str:
        name = self.kind.capitalize() + (f" {self.qualifier} price" if self.qualifier else "")
        return f"{name} ({self.currency})"


def key_of_header(header: str, words: str, currency: str) -> PriceKey | None:
    """`words` is the header without case or punctuation. A header that names no currency means the shop's."""
    if found := _QUALIFIED.fullmatch(header):
        currency = (found[3] or currency).upper()
        return PriceKey("tier", currency, int(found[1])) if found[1] else PriceKey("group", currency, found[2])
    kind, _, last = words.rpartition(" ")
    if kind in KINDS[:3] and last.upper() in exponents():
        return PriceKey(kind, last.upper())
    return PriceKey(words, currency) if words in KINDS[:3] else None


def flatten(variant: Variant) -> dict[PriceKey, int]:
    lists: list[tuple[str, object, Mapping[str, int]]] = [
        ("price", "", variant.prices),
        ("compare at price", "", variant.compare_at),
        ("sale price", "", variant.sale.prices if variant.sale else {}),
        *(("tier", tier.min_quantity, tier.prices) for tier in variant.tiers),
        *(("group", group, prices) for group, prices in variant.group_prices.items()),
    ]
    flat: dict[PriceKey, int] = {}
    for kind, qualifier, prices in lists:
        for currency, amount in prices.items():
            key = PriceKey(kind, currency, qualifier)
            flat[key] = min(amount, flat.get(key, amount))  # of two tiers for one quantity, the lower is charged
    return flat


def as_fields(flat: Mapping[PriceKey, int | None]) -> dict[str, Any]:
    """The fields of a variant that has these prices. Its sale has no dates yet."""
    lists: dict[tuple[str, Any], dict[str, int]] = {}
    for (kind, currency, qualifier), amount in flat.items():
        if amount is not None:
            lists.setdefault((kind, qualifier), {})[currency] = amount
    sale = lists.pop(("sale price", ""), None)
    fields: dict[str, Any] = {
        "prices": lists.pop(("price", ""), {}),
        "compare_at": lists.pop(("compare at price", ""), {}),
        "sale": sale and Sale(sale),
        "tiers": (),
        "group_prices": {},
    }
    for (kind, qualifier), prices in sorted(lists.items()):
        if kind == "tier":
            fields["tiers"] += (Tier(qualifier, prices),)
        else:
            fields["group_prices"][qualifier] = prices
    return fields
