"""Folds the stages over a basket, once for each allowed set of promotions, and keeps the cheapest."""

from collections.abc import Callable, Sequence
from operator import itemgetter

from msgspec.structs import replace

from tillwright.pricing.basket import Basket
from tillwright.pricing.bounds import lowest_totals
from tillwright.pricing.discounts import cart_discounts, line_discounts
from tillwright.pricing.line_prices import line_prices
from tillwright.pricing.quote import Quote
from tillwright.pricing.rules import Offer, Rate, Rules, TaxProvider
from tillwright.pricing.shipping import shipping
from tillwright.pricing.tax import tax
from tillwright.pricing.unit_costs import finished
from tillwright.values.places import Place

Stage = Callable[[Quote, Basket, Rules], Quote]
STAGES: tuple[Stage, ...] = (line_prices, line_discounts, cart_discounts, shipping, tax)


def price(basket: Basket, rules: Rules, stages: Sequence[Stage] = STAGES) -> Quote:
    start = Quote(basket.currency, rules.prices_include_tax)
    rules, is_standard = replace(rules, tax=AskedOnce(rules.tax)), tuple(stages) == STAGES
    if stages and stages[0] is line_prices:  # the same whichever promotions are tried
        start, stages = line_prices(start, basket, rules), stages[1:]

    def fold(offers: dict[str, Offer]) -> Quote:
        quote, chosen = start, replace(rules, offers=offers)
        for stage in stages:
            quote = stage(quote, basket, chosen)
        return quote

    best = _cheapest(basket, rules, fold, is_standard) if rules.offers else fold({})
    if not best.adds_up():
        raise ValueError("A pricing stage made a quote that does not add up.")
    return finished(best)


def _cheapest(basket: Basket, rules: Rules, fold: Callable[[dict[str, Offer]], Quote], is_standard: bool) -> Quote:
    undiscounted = fold({})
    offers, declined = _sift(basket, rules, undiscounted)
    together = {rule: offer for rule, offer in offers.items() if offer.combines}
    combined = fold(together) if len(together) > 1 else undiscounted
    best, cost = min(
        (undiscounted, _cost(undiscounted, 0)), (combined, _cost(combined, len(offers) + 1)), key=itemgetter(1)
    )

    floors = lowest_totals(undiscounted, offers) if is_standard and len(offers) > 2 else dict.fromkeys(offers, 0)
    for rank, rule in sorted(enumerate(offers, 1), key=lambda entry: floors[entry[1]]):
        if floors[rule] <= best.totals.total or rule in rules.codes:  # a code is always tried, for its reason
            alone = fold({rule: offers[rule]})
            declined |= alone.declined
            best, cost = min((best, cost), (alone, _cost(alone, rank)), key=itemgetter(1))

    # Where combining did as well, its reasons say more: a minimum that another offer put out of reach, perhaps.
    with_others = combined.declined if combined.totals.total == best.totals.total else {}
    reasons = dict.fromkeys(offers, "better_offer") | with_others | declined
    applied = {adjustment.rule for adjustment in best.adjustments}
    return replace(best, declined={rule: why for rule, why in reasons.items() if rule not in applied})


def _cost(quote: Quote, rank: int) -> tuple[int, int, int]:
    """A tie spends no code it need not, and then goes by rank: no offer, each one alone, all together."""
    return quote.totals.total, sum([adjustment.code is not None for adjustment in quote.adjustments]), rank


def _sift(basket: Basket, rules: Rules, undiscounted: Quote) -> tuple[dict[str, Offer], dict[str, str]]:
    """The offers worth pricing, in the order they run, and why the others are not."""
    skus = {item.variant.sku for item in basket.items}
    collections = {collection for item in basket.items for collection in item.collections}
    offers: dict[str, Offer] = {}
    declined: dict[str, str] = {}
    for rule, offer in sorted(rules.offers.items(), key=lambda entry: (-entry[1].priority, entry[0])):
        if reason := _closed(offer, basket) or _out_of_reach(offer, undiscounted, skus, collections):
            declined[rule] = reason
        else:
            offers[rule] = offer
    return offers, declined


def _closed(offer: Offer, basket: Basket) -> str | None:
    """Why the offer cannot apply to this shopper now, whatever they buy."""
    if offer.starts_at and basket.at < offer.starts_at:
        return "not_started"
    if offer.ends_at and basket.at >= offer.ends_at:
        return "expired"
    if offer.customer_groups and basket.customer_group not in offer.customer_groups:
        return "customer_group"
    if any(amounts and basket.currency not in amounts for amounts in (offer.amounts, offer.minimum)):
        return "wrong_currency"
    return None


def _out_of_reach(offer: Offer, undiscounted: Quote, skus: set[str], collections: set[str]) -> str | None:
    """Why the offer cannot apply to these goods, as far as that shows without pricing them again."""
    if (offer.skus or offer.collections) and skus.isdisjoint(offer.skus) and collections.isdisjoint(offer.collections):
        return "no_matching_items"
    return "minimum_not_met" if undiscounted.totals.subtotal < offer.minimum.get(undiscounted.currency, 0) else None


class AskedOnce:
    """A provider may be slow, and every set of promotions needs the same rates."""

    def __init__(self, provider: TaxProvider) -> None:
        self._provider = provider
        self._answers: dict[tuple[Place, str], tuple[Rate, ...]] = {}

    def rates(self, destination: Place, tax_class: str) -> Sequence[Rate]:
        key = destination, tax_class
        if (known := self._answers.get(key)) is None:
            known = self._answers[key] = tuple(self._provider.rates(destination, tax_class))
        return known
