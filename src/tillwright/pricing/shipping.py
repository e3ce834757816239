"""Stage 4: the shipping method's price, then promotions on it."""

from collections.abc import Iterable

from tillwright.pricing.basket import Basket, Item
from tillwright.pricing.discounts import covered_lines, size_of, unmet_condition
from tillwright.pricing.quote import Adjustment, Quote
from tillwright.pricing.rules import Rules, ShippingTariff
from tillwright.pricing.tax import rebase, rebases, shipping_weights
from tillwright.values.money import divide


def shipped_grams(items: Iterable[Item]) -> int:
    return sum(
        v.weight_grams * item.quantity for item in items if (v := item.variant).requires_shipping and not v.gift_card
    )


def shipping(quote: Quote, basket: Basket, rules: Rules) -> Quote:
    goods = quote.totals.subtotal - quote.totals.discount
    if rules.shipping and any(line.requires_shipping for line in quote.lines):
        price = _price(rules.shipping, basket, goods - quote.in_gift_cards())
        if rebases(basket, rules):
            weights = shipping_weights(quote, rules)
            factor = sum(rebase(c, basket, rules, on_shipping=True) * w for c, w in weights.items())
            price = divide(price * factor.numerator, factor.denominator * sum(weights.values()))
        quote = quote.with_shipping(rules.shipping.code, rules.shipping.name, price)
    for rule, offer in rules.offers.items():
        if offer.applies_to != "shipping":
            continue
        lines = covered_lines(quote, basket, offer, offer.skus, offer.collections)
        reason = unmet_condition(offer, quote, lines, goods)
        amount = 0 if reason else size_of(offer, quote.currency, quote.totals.shipping)
        if amount == 0:
            quote = quote.decline(rule, reason or ("nothing_to_discount" if quote.shipping else "no_shipping"))
            continue
        quote = quote.adjusted(
            Adjustment(
                stage="shipping",
                rule=rule,
                label=offer.name,
                scope="shipping",
                amount=-amount,
                shipping_share=-amount,
                code=rules.codes.get(rule),
            )
        )
    return quote


def _price(tariff: ShippingTariff, basket: Basket, goods: int) -> int:
    currency = basket.currency
    if currency in tariff.free_over and goods >= tariff.free_over[currency]:
        return 0
    reached = [
        (band.at_least[currency], band.prices[currency])
        for band in tariff.by_value
        if currency in band.prices and goods >= band.at_least.get(currency, goods + 1)
    ]
    price = max(reached)[1] if reached else tariff.base_price(currency, shipped_grams(basket.items))
    if price is None:
        raise ValueError(f"Shipping method {tariff.code} is not open to this basket.")
    return price
