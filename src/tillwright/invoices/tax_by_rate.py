"""Each rate's tax in an order, and in a credit against it. Pure.

An order is divided into pots. Each of its quotes has one for each set of goods taxed alike, one for shipping and one
for gift cards. Credits drain the pots in turn, so none gives back tax that an earlier one did, and crediting
everything empties them exactly.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile
from typing import Self

from msgspec import Struct

from tillwright.orders.history import History
from tillwright.orders.records import CreditNote
from tillwright.orders.snapshot import lines_of
from tillwright.pricing import Adjustment, Quote
from tillwright.values.ids import is_newer
from tillwright.values.money import divide, split

_SHIPPING, _CARDS = "shipping", "cards"
# A pot or a rate: its revision, which is empty for the order as placed, and its name within that quote.
_Key = tuple[str, str]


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
    tax: Counter[_Key] = field(default_factory=Counter)
    taxable: Counter[_Key] = field(default_factory=Counter)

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


def of_quote(quote: Quote) -> list[RateTax]:
    return [RateTax(a.rule, a.label, a.percent, a.taxable or 0, a.amount) for a in _rates("", quote).values()]


def of_order(history: History) -> list[RateTax]:
    """All that it has been charged, as placed and in its edits."""
    return _summed(rate for quote in history.quotes.values() for rate in of_quote(quote))


def of_credit(history: History, credit: CreditNote) -> list[RateTax]:
    """The tax inside `credit.amount`, as positive figures. Rates it does not touch are left out."""
    return _summed(rate for rates in of_credit_by_revision(history, credit).values() for rate in rates)


def of_credit_by_revision(history: History, credit: CreditNote) -> dict[str | None, list[RateTax]]:
    """The same for each quote that it gives any money back from, with the keys of `history.quotes`."""
    taken = _Uncredited.before(history, credit).drain(credit)
    return {
        revision: [
            RateTax(rate.rule, rate.label, rate.percent, part.taxable[key], part.tax[key])
            for key, rate in _rates(revision or "", quote).items()
            if part.taxable[key] or part.tax[key]
        ]
        for revision, quote in history.quotes.items()
        if (part := taken.get(revision or "")) and part.gross
    }


def on_gift_cards(history: History, credit: CreditNote) -> int:
    """The part of `credit.amount` that comes off gift cards which the order bought."""
    order = _Uncredited.before(history, credit)
    before = order.in_cards
    order.drain(credit)
    return before - order.in_cards


def _summed(rates: Iterable[RateTax]) -> list[RateTax]:
    sums: dict[tuple[str, str, str | None], tuple[int, int]] = {}
    for rate in rates:
        taxable, tax = sums.get(key := (rate.rule, rate.label, rate.percent), (0, 0))
        sums[key] = taxable + rate.taxable, tax + rate.tax
    return [RateTax(*key, *figures) for key, figures in sums.items()]


def _rates(revision: str, quote: Quote) -> dict[_Key, Adjustment]:
    return {(revision, str(n)): each for n, each in enumerate(quote.adjustments) if each.scope == "tax"}


class _Uncredited:
    """An order's pots as its credit notes come. An edit is poured in only before those that were made after it."""

    def __init__(self, history: History) -> None:
        self._pots: dict[_Key, _Pot] = {}
        self._pot_of: dict[str, _Key] = {}  # by line
        self._carriage: dict[_Key, int] = {}  # charges not yet named by a credit note, oldest first
        self._to_come = list(history.revisions)
        self._fill("", history.terms.quote)

    @classmethod
    def before(cls, history: History, credit: CreditNote) -> Self:
        order = cls(history)
        for earlier in takewhile(lambda other: other.id != credit.id, history.credit_notes):
            order.drain(earlier)
        return order

    @property
    def in_cards(self) -> int:
        return sum(pot.gross for (_, name), pot in self._pots.items() if name == _CARDS)

    def drain(self, credit: CreditNote) -> dict[str, _Pot]:
        """What it takes from each revision."""
        while self._to_come and (
            self._to_come[0].credit_note_id == credit.id or is_newer(credit.id, self._to_come[0].id)
        ):
            revision = self._to_come.pop(0)
            self._fill(revision.id, revision.terms.quote)
        pots, gross, tax = self._pots, self._shipping_in(credit), Counter[_Key]()
        for line in credit.lines:
            gross[self._pot_of[line.line]] += line.amount
            tax[self._pot_of[line.line]] += line.tax
        taken = {revision: _Pot() for revision, _ in pots}
        cards = [key for key in pots if key[1] == _CARDS]
        goods = [key for key in pots if key[1] != _CARDS]

        def spread(limit: int, weights: Mapping[_Key, int], *, as_named: bool = False) -> None:
            left = limit - sum(part.gross for part in taken.values())
            for key, share in split(min(left, sum(weights.values())), weights).items():
                share = min(share, pots[key].gross)
                pots[key].pour(taken[key[0]], share, tax.get(key) if as_named and share == gross[key] else None)

        for keys in (cards, goods):  # a card is money, so a cap falls on the goods beside it
            spread(credit.amount - credit.goodwill, {key: gross[key] for key in keys}, as_named=True)
        # Goodwill lowers the price of all that is left. So does the part of a unit that goodwill had already covered.
        for keys in (goods, cards):
            spread(credit.amount, {key: pots[key].gross for key in keys})
        return taken

    def _shipping_in(self, credit: CreditNote) -> Counter[_Key]:
        named = Counter[_Key]()
        for key, charge in self._carriage.items():
            named[key] = min(charge, credit.shipping - named.total())
            self._carriage[key] -= named[key]
        return named

    def _fill(self, revision: str, quote: Quote) -> None:
        rates, shipping = _rates(revision, quote), (revision, _SHIPPING)
        self._carriage[shipping] = quote.shipping.total if quote.shipping else 0
        pots = {shipping: _Pot(self._carriage[shipping])}
        for line in lines_of(quote, revision or None).values():
            shares = {key: rate.shares[line.id] for key, rate in rates.items() if line.id in rate.shares}
            self._pot_of[line.id] = revision, _CARDS if line.gift_card else " ".join(n for _, n in shares)
            pot = pots.setdefault(self._pot_of[line.id], _Pot())
            pot.gross += line.total
            pot.tax.update(shares)
        pots[shipping].tax.update({key: rate.shipping_share for key, rate in rates.items()})
        taxed = {name: pot for name, pot in pots.items() if name[1] != _CARDS}
        for key, rate in rates.items():
            # A quote keeps one taxable amount for a rate. What goods do not account for is shipping, or other tax.
            taxable = rate.taxable or 0
            weights = {name: pot.net for name, pot in taxed.items() if name != shipping and key in pot.tax}
            may_compound = Decimal(rate.percent or 0) and any(len(pots[name].tax) > 1 for name in weights)
            if rate.shipping_share or not may_compound:
                weights[shipping] = max(0, min(taxable - sum(weights.values()), pots[shipping].net))
            if not any(weights.values()):
                weights = {name: pot.gross for name, pot in taxed.items()}
            for name, share in split(taxable, weights).items():
                pots[name].taxable[key] = share
        self._pots |= pots
