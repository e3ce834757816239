"""Finds the prices, bands and offers that no basket could ever be given."""

from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime

from tillwright.errors import InvalidInput
from tillwright.pricing.basket import Sellable
from tillwright.pricing.rules import Offer, ShippingTariff
from tillwright.values.unusable import Unusable


def refuse_new(found: Iterable[Unusable], before: Iterable[Unusable] = ()) -> None:
    """What a record had wrong with it before an edit does not stop that edit."""
    for unusable in newly(found, before):
        raise InvalidInput(unusable.reason, code="never_applies", field=unusable.field)


def newly(found: Iterable[Unusable], before: Iterable[Unusable]) -> list[Unusable]:
    known = set(before)
    return [unusable for unusable in found if unusable not in known]


def in_prices(variant: Sellable, now: datetime) -> Iterator[Unusable]:
    """The shopper pays the lowest price open to them. A sale that has ended is only a record."""
    sale = variant.sale
    if variant.gift_card and variant.compare_at:
        yield from _not_lower(variant, "compare_at", "former price", "", variant.compare_at)
    if sale and not (sale.ends_at and sale.ends_at <= now):
        yield from _not_lower(variant, "sale", "sale price", "", sale.prices)
    for group, prices in variant.group_prices.items():
        yield from _not_lower(variant, "group_prices", f"{group!r} price", group, prices)
    for tier in variant.tiers:
        least, name = tier.min_quantity, f"price for {tier.min_quantity:,} or more"
        yield from _not_lower(variant, "tiers", name, least, tier.prices)
        open_too = [other.prices for other in variant.tiers if other is not tier and other.min_quantity <= least]
        for currency, amount in tier.prices.items():
            if any(prices.get(currency, amount + 1) <= amount for prices in open_too):
                reason = f"The {name} of {variant.sku} would never apply: another tier is as low in {currency}."
                yield Unusable("tiers", reason, (currency, least, amount))


def _not_lower(variant: Sellable, field: str, name: str, whose: Hashable, prices: dict[str, int]) -> Iterator[Unusable]:
    never = f"The {name} of {variant.sku} would never apply"
    if not prices:
        yield Unusable(field, f"{never}: it has no amount.", ("", whose, None))
    for currency, amount in prices.items():
        if variant.gift_card:
            yield Unusable(field, f"{never}: a gift card is worth its price.", (currency, whose, amount))
        elif currency not in variant.prices:
            yield Unusable(field, f"{never}: there is no regular price in {currency}.", (currency, whose, amount))
        elif amount >= variant.prices[currency]:
            reason = f"{never}: it is not below the regular price in {currency}."
            yield Unusable(field, reason, (currency, whose, amount))


def in_tariff(tariff: ShippingTariff) -> Iterator[Unusable]:
    weights = [(currency, band.up_to_grams) for band in tariff.by_weight for currency in band.prices]
    values = [start for band in tariff.by_value for start in band.at_least.items()]
    for field, bands, limits in (("by_weight", tariff.by_weight, weights), ("by_value", tariff.by_value, values)):
        if not all(band.prices for band in bands):
            yield Unusable(field, "A band with no price would never apply.")
        if len(set(limits)) < len(limits):
            yield Unusable(field, "Two bands have the same limit and currency, so one would never apply.")
    for currency, free_from in tariff.free_over.items():
        if tariff.base_price(currency, 0) is None:
            yield Unusable("free_over", f"`free_over` would never apply: the method has no price in {currency}.")
        if any(band.at_least.get(currency, -1) >= free_from and band.prices.get(currency) for band in tariff.by_value):
            yield Unusable("by_value", f"A band that starts at or above `free_over` would never apply in {currency}.")


def in_offer(offer: Offer) -> Iterator[Unusable]:
    if offer.amounts and not any(offer.amounts.values()):
        yield Unusable("amounts", "An amount of 0 would never take anything off.")
    if offer.amounts and offer.minimum and offer.amounts.keys().isdisjoint(offer.minimum):
        yield Unusable("minimum", "The promotion would never apply: `amounts` and `minimum` share no currency.")
