"""Each rate's tax in an order, and in a credit against it. Pure.

An order is divided into pots: one for each set of goods taxed alike, and one for shipping. Credits drain the
pots in turn, so none gives back tax that an earlier one did, and crediting everything empties them exactly.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile

from msgspec import Struct

from tillwright.orders.history import History
from tillwright.orders.records import CreditNote
from tillwright.pricing import Adjustment, Quote
from tillwright.values.money import divide, split

_SHIPPING = "shipping"


class RateTax(Struct, frozen=True):
    rule: str
    label: str
    percent: str | None
    taxable: int  # the net amount it is charged on
    tax: int


@dataclass
class _Pot:
    """What has not been credited yet. Tax and taxable amounts are by rate."""

    gross: int = 0
    tax: Counter[str] = field(default_factory=Counter)
    taxable: Counter[str] = field(default_factory=Counter)

    @property
    def net(self) -> int:
        return self.gross - self.tax.total()

    def pour(self, into: "_Pot", gross: int, tax: int | None = None) -> None:
        """Moves `gross`, of which `tax` is tax as nearly as the pot allows; by default, its proportion."""
        if not gross:
            return
        tax = divide(self.tax.total() * gross, self.gross) if tax is None else tax
        tax = max(gross - self.net, min(tax, gross, self.tax.total()))
        taxable = self.taxable.total()
        if gross < self.gross:
            taxable = divide(taxable * (gross - tax), self.net or 1)
        for source, target, amount in ((self.tax, into.tax, tax), (self.taxable, into.taxable, taxable)):
            shares = split(amount, source)
            source.subtract(shares)
            target.update(shares)
        self.gross -= gross
        into.gross += gross


def of_order(history: History) -> list[RateTax]:
    return [RateTax(a.rule, a.label, a.percent, a.taxable or 0, a.amount) for a in _rates(history.terms.quote).values()]


def of_credit(history: History, credit: CreditNote) -> list[RateTax]:
    """The tax inside `credit.amount`, as positive figures. Rates it does not touch are left out."""
    rates = _rates(history.terms.quote)
    pots, pot_of = _fill(history.terms.quote, rates)
    for earlier in takewhile(lambda other: other.id != credit.id, history.credit_notes):
        _drain(pots, pot_of, earlier)
    taken = _drain(pots, pot_of, credit)
    return [
        RateTax(rate.rule, rate.label, rate.percent, taken.taxable[key], taken.tax[key])
        for key, rate in rates.items()
        if taken.taxable[key] or taken.tax[key]
    ]


def _rates(quote: Quote) -> dict[str, Adjustment]:
    return {str(n): adjustment for n, adjustment in enumerate(quote.adjustments) if adjustment.scope == "tax"}


def _fill(quote: Quote, rates: Mapping[str, Adjustment]) -> tuple[dict[str, _Pot], dict[str, str]]:
    """The pots by name, and the name of each SKU's."""
    pots, pot_of = {_SHIPPING: _Pot(quote.shipping.total if quote.shipping else 0)}, {}
    for line in quote.lines:
        shares = {key: rate.shares[line.sku] for key, rate in rates.items() if line.sku in rate.shares}
        pot_of[line.sku] = " ".join(shares)
        pot = pots.setdefault(pot_of[line.sku], _Pot())
        pot.gross += line.total
        pot.tax.update(shares)
    pots[_SHIPPING].tax.update({key: rate.shipping_share for key, rate in rates.items()})
    for key, rate in rates.items():
        # A quote keeps one taxable amount for a rate. What goods do not account for is shipping, or other tax.
        taxable = rate.taxable or 0
        weights = {name: pot.net for name, pot in pots.items() if name != _SHIPPING and key in pot.tax}
        may_compound = Decimal(rate.percent or 0) and any(len(pots[name].tax) > 1 for name in weights)
        if rate.shipping_share or not may_compound:
            weights[_SHIPPING] = max(0, min(taxable - sum(weights.values()), pots[_SHIPPING].net))
        if not any(weights.values()):
            weights = {name: pot.gross for name, pot in pots.items()}
        for name, share in split(taxable, weights).items():
            pots[name].taxable[key] = share
    return pots, pot_of


def _drain(pots: Mapping[str, _Pot], pot_of: Mapping[str, str], credit: CreditNote) -> _Pot:
    gross, tax, taken = Counter({_SHIPPING: credit.shipping}), Counter[str](), _Pot()
    for line in credit.lines:
        gross[pot_of[line.sku]] += line.amount
        tax[pot_of[line.sku]] += line.tax
    capped = min(gross.total(), credit.amount - credit.goodwill)
    for name, share in split(capped, gross).items():
        share = min(share, pots[name].gross)
        pots[name].pour(taken, share, tax.get(name) if share == gross[name] else None)
    # Goodwill lowers the price of all that is left. So does the part of a unit that goodwill had already covered.
    left = {name: pot.gross for name, pot in pots.items()}
    for name, share in split(min(credit.amount - taken.gross, sum(left.values())), left).items():
        pots[name].pour(taken, share)
    return taken
