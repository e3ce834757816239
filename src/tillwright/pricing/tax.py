"""Stage 5: tax on what is left after discounts."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import lcm

from tillwright.pricing.basket import Basket
from tillwright.pricing.discounts import ratio
from tillwright.pricing.quote import Adjustment, Quote
from tillwright.pricing.rules import Rate, Rules
from tillwright.values.money import divide, split, split_within
from tillwright.values.places import Place

# Stands for shipping among the SKUs, which hold no control characters, and loses ties to all of them.
_SHIPPING = "\U0010ffff\n"


def tax(quote: Quote, basket: Basket, rules: Rules) -> Quote:
    if basket.tax_exempt or not quote.lines:
        return quote
    included = rules.prices_include_tax
    goods = {
        tax_class: _portions(_rates(rules, basket.destination, tax_class), included)
        for tax_class in sorted({line.tax_class for line in quote.lines if not line.gift_card})
    }
    carriage = _shipping_portions(quote, basket, rules) if quote.totals.shipping else {}
    for rate in dict.fromkeys(rate for portions in (*goods.values(), carriage) for rate in portions):
        by_class = {tax_class: portions[rate] for tax_class, portions in goods.items() if rate in portions}
        quote = quote.adjusted(_charge(quote, rules, rate, by_class, carriage.get(rate)))
    return quote


# The parts of a price that are one rate's tax, and the amount that rate is charged on.
_Portion = tuple[Fraction, Fraction]


def _charge(
    quote: Quote, rules: Rules, rate: Rate, by_class: dict[str, _Portion], on_shipping: _Portion | None
) -> Adjustment:
    """Works in integers over one denominator, since a fraction for each line would be slow."""
    portions = by_class | ({_SHIPPING: on_shipping} if on_shipping else {})
    scale = lcm(*(part.denominator for portion in portions.values() for part in portion))
    whole = {key: [part.numerator * scale // part.denominator for part in parts] for key, parts in portions.items()}
    prices = [(q.sku, q.left, whole[q.tax_class]) for q in quote.lines if q.tax_class in by_class and not q.gift_card]
    if on_shipping:
        prices.append((_SHIPPING, quote.totals.shipping, whole[_SHIPPING]))
    exact = {key: price * parts[0] for key, price, parts in prices}
    shares = _round(quote, rules, exact, scale)
    amount = sum(shares.values())
    taxable = sum(price * parts[1] for _, price, parts in prices)
    if rules.prices_include_tax:  # net and tax must make up the gross, whichever way the tax was rounded
        taxable += sum(exact.values()) - amount * scale
    return Adjustment(
        stage="tax",
        rule=rate.id,
        label=rate.name,
        scope="tax",
        amount=amount,
        shipping_share=shares.pop(_SHIPPING, 0),
        shares=shares,
        percent=rate.percent,
        taxable=divide(taxable, scale),
        included=rules.prices_include_tax,
    )


def _round(quote: Quote, rules: Rules, exact: dict[str, int], scale: int) -> dict[str, int]:
    if rules.tax_rounding == "line":
        shares = {key: divide(value, scale) for key, value in exact.items()}
    else:
        shares = split(divide(sum(exact.values()), scale), exact)
    if not quote.totals.tax_included:
        return shares
    # Several included rates could each round up on one line of a penny, and leave its net below zero.
    net = {line.sku: line.total - line.tax for line in quote.lines}
    net[_SHIPPING] = quote.shipping.total - quote.shipping.tax if quote.shipping else 0
    if rules.tax_rounding == "line":
        return {key: min(share, net[key]) for key, share in shares.items()}
    if any(share > net[key] for key, share in shares.items()):
        return dict.fromkeys(exact, 0) | split_within(sum(shares.values()), exact, net)
    return shares


def _rates(rules: Rules, place: Place, tax_class: str, on_shipping: bool = False) -> tuple[Rate, ...]:
    return tuple(rate for rate in rules.tax.rates(place, tax_class) if rate.on_shipping or not on_shipping)


@lru_cache(maxsize=4096)
def _portions(rates: tuple[Rate, ...], included: bool) -> dict[Rate, _Portion]:
    portions: dict[Rate, _Portion] = {}
    gross = Fraction(1)
    for rate in sorted(rates, key=lambda rate: rate.compound):
        base = gross if rate.compound else Fraction(1)
        portions[rate] = (base * ratio(rate.percent), base)
        gross += portions[rate][0]
    return {rate: (due / gross, base / gross) for rate, (due, base) in portions.items()} if included else portions


def shipping_weights(quote: Quote, rules: Rules) -> Counter[str]:
    """How shipping divides between tax classes: as the discounted shipped goods do, unless its method names one."""
    if rules.shipping and rules.shipping.tax_class:
        return Counter({rules.shipping.tax_class: 1})
    weights: Counter[str] = Counter()
    for measure in ("left", "subtotal", "quantity"):
        for line in quote.lines:
            weights[line.tax_class] += getattr(line, measure) * line.requires_shipping
        if weights.total():
            break
    return +weights


def _shipping_portions(quote: Quote, basket: Basket, rules: Rules) -> dict[Rate, _Portion]:
    weights = shipping_weights(quote, rules)
    blended: dict[Rate, _Portion] = {}
    for tax_class in sorted(weights):
        portions = _portions(_rates(rules, basket.destination, tax_class, True), rules.prices_include_tax)
        if len(weights) == 1:
            return portions
        part = Fraction(weights[tax_class], weights.total())
        for rate, (due, base) in portions.items():
            due_so_far, base_so_far = blended.get(rate, (0, 0))
            blended[rate] = (due_so_far + due * part, base_so_far + base * part)
    return blended


def rebases(basket: Basket, rules: Rules) -> bool:
    """Whether tax-inclusive prices must have their tax exchanged for this shopper's."""
    return rules.prices_include_tax and (rules.constant_net or basket.tax_exempt)


def rebase(tax_class: str, basket: Basket, rules: Rules, on_shipping: bool = False) -> Fraction:
    """What to multiply a tax-inclusive price by to keep the net it has at home."""
    due = () if basket.tax_exempt else _rates(rules, basket.destination, tax_class, on_shipping)
    return _gross(due) / _gross(_rates(rules, rules.home, tax_class, on_shipping))


def _gross(rates: Iterable[Rate]) -> Fraction:
    return sum((due for due, _ in _portions(tuple(rates), False).values()), Fraction(1))
