"""What each unit costs for later promotions, kept apart from its line's share of the discount.

Buy X get Y makes some units free, but spreads the discount over the bought ones too, for tax and refunds. A later
promotion must see the free unit at nothing and the bought one at full price.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tillwright.pricing.quote import Quote, QuoteLine
from tillwright.values.money import divide, split_within


class Lot(Struct, frozen=True):
    """Units of one line that cost the same."""

    sku: str
    quantity: int
    each: Fraction


class UnevenQuote(Quote, frozen=True, kw_only=True):
    """A quote while it is being priced, once some units cost more or less than their share."""

    costs: dict[str, int]  # of every line; they sum to what is left of the goods
    lots: dict[str, tuple[Lot, ...]]  # of lines whose units differ; only their proportions count

    def cost_of(self, line: QuoteLine) -> int:
        return self.costs[line.sku]

    def shared_out(self, taken: Mapping[str, int]) -> tuple[Quote, dict[str, int]]:
        """A line that has lent part of its cost to others passes on that part of its discount."""
        shares, excess = {}, {}
        for line in self.lines:
            cost, off = self.costs[line.sku], taken.get(line.sku, 0)
            shares[line.sku] = divide(off * line.left, cost) if cost > line.left else off
            excess[line.sku] = line.left - shares[line.sku] - (cost - off)
        passed_on = split_within(sum(taken.values()) - sum(shares.values()), excess, excess)
        shares = {sku: total for sku, share in shares.items() if (total := share + passed_on.get(sku, 0))}
        return replace(self, costs={sku: cost - taken.get(sku, 0) for sku, cost in self.costs.items()}), shares


def lots_of(quote: Quote, line: QuoteLine) -> list[Lot]:
    cost, lots = quote.cost_of(line), _uneven_lots(quote).get(line.sku, ())
    if whole := sum(lot.each * lot.quantity for lot in lots):
        return [replace(lot, each=lot.each * cost / whole) for lot in lots]
    return [Lot(line.sku, line.quantity, Fraction(cost, line.quantity))]


def uneven_skus(quote: Quote) -> Iterable[str]:
    return _uneven_lots(quote).keys()


def with_costs(quote: Quote, costs: Mapping[str, int], lots: Iterable[Lot]) -> Quote:
    """`costs` and `lots` replace those of the lines they name."""
    by_line: dict[str, tuple[Lot, ...]] = {}
    for lot in lots:
        if lot.quantity:
            by_line[lot.sku] = (*by_line.get(lot.sku, ()), lot)
    all_costs = {line.sku: costs.get(line.sku, quote.cost_of(line)) for line in quote.lines}
    return UnevenQuote(**_as_quoted(quote), costs=all_costs, lots=_uneven_lots(quote) | by_line)


def finished(quote: Quote) -> Quote:
    return Quote(**_as_quoted(quote)) if isinstance(quote, UnevenQuote) else quote


def _uneven_lots(quote: Quote) -> dict[str, tuple[Lot, ...]]:
    return quote.lots if isinstance(quote, UnevenQuote) else {}


def _as_quoted(quote: Quote) -> dict[str, Any]:
    return {name: getattr(quote, name) for name in Quote.__struct_fields__}
