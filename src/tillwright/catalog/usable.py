"""Finds what an edit would give a product that no shopper could choose or be charged."""

from collections.abc import Iterator
from datetime import datetime

from tillwright.catalog.types import Product, Variant
from tillwright.pricing import unusable
from tillwright.values.custom_skus import is_custom
from tillwright.values.unusable import Unusable


def newly_unusable(product: Product, before: Product | None, now: datetime) -> Iterator[tuple[str, Unusable]]:
    """Each with the SKU of its variant."""
    stored = {variant.sku: variant for variant in before.variants} if before else {}
    for variant in product.variants:
        if is_custom(variant.sku) and variant.sku not in stored:
            yield variant.sku, Unusable("sku", f"SKUs like {variant.sku} are kept for the custom lines of drafts.")
        if variant.sale or variant.tiers or variant.group_prices or variant.gift_card:
            had = unusable.in_prices(stored[variant.sku], now) if variant.sku in stored else ()
            yield from ((variant.sku, each) for each in unusable.newly(unusable.in_prices(variant, now), had))
    if len(product.variants) > 1:
        yield from _repeated_options(product, stored)


def _repeated_options(product: Product, stored: dict[str, Variant]) -> Iterator[tuple[str, Unusable]]:
    offered = {variant.sku: choice for variant in product.variants if (choice := _choice(variant))}
    kept = {sku for sku, choice in offered.items() if sku in stored and _choice(stored[sku]) == choice}
    first = {choice: sku for sku, choice in offered.items() if sku in kept}
    for sku, choice in offered.items():
        if sku not in kept and (other := first.setdefault(choice, sku)) != sku:
            reason = f"{sku} has the same options as {other}, so shoppers could not tell them apart."
            yield sku, Unusable("options", reason)


def _choice(variant: Variant) -> frozenset[tuple[str, str]]:
    """Empty for a variant that is not for sale, and for one without options, which is shown by its SKU."""
    options = variant.options.items() if variant.active else ()
    return frozenset([(name.casefold().strip(), value.casefold().strip()) for name, value in options])
