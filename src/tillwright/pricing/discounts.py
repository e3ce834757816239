"""Stages 2 and 3: promotions on lines, then on the cart."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tillwright.pricing.basket import Basket
from tillwright.pricing.quote import Quote, QuoteLine
from tillwright.pricing.rules import Offer, Rules
from tillwright.pricing.unit_costs import Lot, lots_of, uneven_skus, with_costs
from tillwright.values.money import divide, split_within


def line_discounts(quote: Quote, basket: Basket, rules: Rules) -> Quote:
    return _apply_all(quote, basket, rules, "line", goods=quote.totals.subtotal)


def cart_discounts(quote: Quote, basket: Basket, rules: Rules) -> Quote:
    return _apply_all(quote, basket, rules, "cart", goods=quote.totals.subtotal - quote.totals.discount)


@lru_cache(maxsize=1024)
def ratio(percent: str) -> Fraction:
    return Fraction(percent) / 100


def size_of(offer: Offer, currency: str, base: int) -> int:
    """What a percent or fixed offer takes off `base`."""
    if offer.percent is None:
        return min(offer.amounts[currency], base)
    share = ratio(offer.percent)
    return divide(base * share.numerator, share.denominator)


def covered_lines(
    quote: Quote, basket: Basket, offer: Offer, skus: frozenset[str], collections: frozenset[str]
) -> list[QuoteLine]:
    lines = [line for line in quote.lines if not (line.gift_card or (offer.exclude_sale_items and line.on_sale))]
    if not skus and not collections:
        return lines
    collected = {item.variant.sku for item in basket.items if not collections.isdisjoint(item.collections)}
    return [line for line in lines if line.sku in skus or line.sku in collected]


def unmet_condition(offer: Offer, quote: Quote, lines: list[QuoteLine], goods: int) -> str | None:
    if not lines:
        return "no_matching_items"
    minimum = offer.minimum.get(quote.currency)
    return "minimum_not_met" if minimum and goods - quote.in_gift_cards() < minimum else None


def _apply_all(quote: Quote, basket: Basket, rules: Rules, scope: Literal["line", "cart"], goods: int) -> Quote:
    for rule, offer in rules.offers.items():
        if offer.applies_to != scope:
            continue
        lines = covered_lines(quote, basket, offer, offer.skus, offer.collections)
        if reason := unmet_condition(offer, quote, lines, goods):
            quote = quote.decline(rule, reason)
            continue
        for_each = scope == "line" and offer.percent is None
        apply = _buy_x_get_y if offer.buy else _off_each_unit if for_each else _off_together
        discount = apply(quote, basket, offer, lines)
        if discount.amount == 0:
            quote = quote.decline(rule, "nothing_to_discount" if discount.weights else "needs_more_items")
            continue
        quote = quote.take_off(
            discount.amount,
            stage=f"{scope}_discounts",
            rule=rule,
            label=offer.name,
            scope=scope,
            weights=discount.weights,
            code=rules.codes.get(rule),
        )
        if discount.lots:
            quote = with_costs(quote, discount.costs, discount.lots)
    return quote


class _Discount(Struct, frozen=True):
    amount: int
    weights: dict[str, int]  # how it is spread over the lines
    # What lines and their units cost afterward, where that does not follow from the spread.
    costs: dict[str, int] = {}
    lots: list[Lot] = []


def _off_together(quote: Quote, basket: Basket, offer: Offer, lines: list[QuoteLine]) -> _Discount:
    weights = {line.sku: quote.cost_of(line) for line in lines}
    return _Discount(size_of(offer, quote.currency, sum(weights.values())), weights)


def _off_each_unit(quote: Quote, basket: Basket, offer: Offer, lines: list[QuoteLine]) -> _Discount:
    each, after = offer.amounts[quote.currency], list[Lot]()
    weights = {line.sku: min(each * line.quantity, quote.cost_of(line)) for line in lines}
    for line in lines:
        if line.sku in uneven_skus(quote):
            lots = lots_of(quote, line)
            weights[line.sku] = _rounded(sum(min(lot.each, Fraction(each)) * lot.quantity for lot in lots))
            after += [replace(lot, each=max(lot.each - each, Fraction())) for lot in lots]
    return _Discount(sum(weights.values()), weights, lots=after)


def _buy_x_get_y(quote: Quote, basket: Basket, offer: Offer, buyable: list[QuoteLine]) -> _Discount:
    """The cheapest units go free. The discount is spread over them and the units that earned it."""
    gettable = buyable
    if offer.get_skus or offer.get_collections:
        gettable = covered_lines(quote, basket, offer, offer.get_skus, offer.get_collections)
    lines = {line.sku: line for line in (*buyable, *gettable)}
    lots = [lot for line in lines.values() for lot in lots_of(quote, line)]
    free, bought = _choose(offer, lots, {line.sku for line in buyable}, {line.sku for line in gettable})
    part, freed, involved = ratio(offer.percent or "100"), _values(lots, free), _values(lots, free + bought)
    amount = min(_rounded(part * sum(freed.values())), int(sum(involved.values())))

    costs = {sku: quote.cost_of(line) for sku, line in lines.items()}
    taken = split_within(amount, _whole(freed), costs)
    after = [replace(lot, quantity=lot.quantity - free[n]) for n, lot in enumerate(lots) if lot.sku in freed]
    after += [Lot(lots[n].sku, quantity, lots[n].each * (1 - part)) for n, quantity in free.items()]
    return _Discount(amount, _whole(involved), {sku: cost - taken.get(sku, 0) for sku, cost in costs.items()}, after)


def _choose(offer: Offer, lots: list[Lot], buyable: set[str], gettable: set[str]) -> tuple[Counter[int], Counter[int]]:
    """How many units of each lot, by its place in the list, go free, and how many earn them."""
    assert offer.buy and offer.get

    def units(skus: set[str]) -> int:
        return sum(lot.quantity for lot in lots if lot.sku in skus)

    sets = min(
        units(buyable) // offer.buy,
        units(gettable) // offer.get,
        units(buyable | gettable) // (offer.buy + offer.get),
    )
    free, bought = Counter[int](), Counter[int]()
    wanted, spare = sets * offer.get, units(buyable) - sets * offer.buy
    for n, lot in sorted(enumerate(lots), key=lambda entry: (entry[1].each, entry[1].sku)):
        if lot.sku in gettable:
            free[n] = min(lot.quantity, wanted, spare if lot.sku in buyable else wanted)
            wanted -= free[n]
            spare -= free[n] * (lot.sku in buyable)
    wanted = sets * offer.buy
    for n, lot in sorted(enumerate(lots), key=lambda entry: (-entry[1].each, entry[1].sku)):
        if lot.sku in buyable:
            bought[n] = min(lot.quantity - free[n], wanted)
            wanted -= bought[n]
    return +free, +bought


def _values(lots: list[Lot], chosen: Counter[int]) -> dict[str, Fraction]:
    values: dict[str, Fraction] = {}
    for n, quantity in chosen.items():
        values[lots[n].sku] = values.get(lots[n].sku, 0) + lots[n].each * quantity
    return values


def _whole(values: dict[str, Fraction]) -> dict[str, int]:
    """Integers in the same proportions."""
    scale = lcm(*(value.denominator for value in values.values()))
    return {sku: int(value * scale) for sku, value in values.items()}


def _rounded(exact: Fraction | int) -> int:
    return divide(exact.numerator, exact.denominator)
