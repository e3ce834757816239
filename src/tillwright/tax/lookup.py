"""Finds the rates that apply at a destination."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from tillwright.pricing import Place, Rate
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import cached_rules
from tillwright.tax.rates import TaxRate, all_rates
from tillwright.values.places import postcode_spellings


class RateTable:
    """Indexed by exact postcode, so that a rate for every ZIP code costs a cart nothing."""

    def __init__(self, rates: Iterable[TaxRate]) -> None:
        self._index: dict[tuple[str, str, str], list[TaxRate]] = {}
        for rate in rates:
            exact = not any("*" in pattern or "..." in pattern for pattern in rate.postcodes)
            for postcode in (exact and rate.postcodes) or ("",):
                self._index.setdefault((rate.tax_class, rate.country, postcode), []).append(rate)
        self._remembered = lru_cache(maxsize=4096)(self._look_up)  # rates by city, prefix or range are scanned

    def rates(self, destination: Place, tax_class: str) -> Sequence[Rate]:
        return self._remembered(destination, tax_class)

    def _look_up(self, destination: Place, tax_class: str) -> Sequence[Rate]:
        matching = {
            rate.id: rate
            for country in (destination.country, "*")
            for postcode in ("", *postcode_spellings(destination))
            for rate in self._index.get((tax_class, country, postcode), ())
            if rate.covers(destination)
        }
        winners: dict[int | str, TaxRate] = {}
        for rate in sorted(matching.values(), key=_narrowest_first):
            winners.setdefault(rate.id if rate.priority is None else rate.priority, rate)
        ordered = sorted(winners.values(), key=lambda rate: (rate.priority or 0, rate.id))
        return tuple(Rate(r.id, r.name, r.percent, r.compound, r.on_shipping) for r in ordered)


def _narrowest_first(rate: TaxRate) -> tuple[bool, bool, bool, bool, str]:
    return not rate.postcodes, not rate.cities, not rate.region, rate.country == "*", rate.id


@cached_rules
def rate_table(tx: Tx) -> RateTable:
    return RateTable(all_rates(tx))
