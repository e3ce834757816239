"""Stage 1: the price of each unit."""

from datetime import datetime

from tillwright.pricing.basket import Basket, Sellable
from tillwright.pricing.quote import Quote, QuoteLine
from tillwright.pricing.rules import Rules
from tillwright.pricing.tax import rebase, rebases
from tillwright.values.money import divide


def shelf_price(
    variant: Sellable, currency: str, at: datetime, quantity: int = 1, group: str | None = None
) -> tuple[int, str, bool]:
    """The lowest price open to this shopper, the rule that gives it, and whether that is a sale price."""
    price, rule = variant.prices[currency], "regular"
    if variant.gift_card:
        return price, rule, False
    sale = variant.sale
    running = sale and (sale.starts_at or at) <= at and (sale.ends_at is None or at < sale.ends_at)
    if sale and running and sale.prices.get(currency, price) < price:
        price, rule = sale.prices[currency], "sale"
    on_sale = rule == "sale" or variant.compare_at.get(currency, 0) > price
    for tier in variant.tiers:
        if quantity >= tier.min_quantity and tier.prices.get(currency, price) < price:
            price, rule = tier.prices[currency], "tier"
    if group in variant.group_prices and variant.group_prices[group].get(currency, price) < price:
        price, rule = variant.group_prices[group][currency], "group"
    return price, rule, on_sale


def line_prices(quote: Quote, basket: Basket, rules: Rules) -> Quote:
    classes = {item.variant.tax_class for item in basket.items} if rebases(basket, rules) else ()
    factors = {tax_class: rebase(tax_class, basket, rules) for tax_class in classes}
    lines = []
    for item in basket.items:
        variant = item.variant
        price, rule, on_sale = shelf_price(variant, basket.currency, basket.at, item.quantity, basket.customer_group)
        if (factor := factors.get(variant.tax_class)) and not variant.gift_card:
            price = divide(price * factor.numerator, factor.denominator)
        subtotal = price * item.quantity
        lines.append(
            QuoteLine(
                sku=variant.sku,
                title=item.title,
                options=variant.options,
                image=variant.image or item.image,
                quantity=item.quantity,
                unit_price=price,
                price_rule=rule,
                on_sale=on_sale,
                tax_class=variant.tax_class,
                requires_shipping=variant.requires_shipping and not variant.gift_card,
                subtotal=subtotal,
                discount=0,
                tax=0,
                total=subtotal,
                gift_card=variant.gift_card,
            )
        )
    return quote.with_lines(tuple(lines))
