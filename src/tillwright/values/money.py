"""Exact arithmetic on integer minor units."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import TypeVar

K = TypeVar("K", bound=str | tuple[str, str])


def divide(numerator: int, denominator: int) -> int:
    """The quotient, rounded half away from zero. The denominator is positive."""
    rounded = (2 * abs(numerator) + denominator) // (2 * denominator)
    return rounded if numerator >= 0 else -rounded


def split(amount: int, weights: Mapping[K, int]) -> dict[K, int]:
    """Shares in proportion to the weights that sum to the amount: largest remainder, ties to the lower key."""
    if amount == 0:
        return dict.fromkeys(weights, 0)
    whole = sum(weights.values())
    shares: dict[K, int] = {}
    remainders = []
    for key, weight in weights.items():
        shares[key], remainder = divmod(amount * weight, whole)
        remainders.append((-remainder, key))
    for _, key in sorted(remainders)[: amount - sum(shares.values())]:
        shares[key] += 1
    return shares


def split_within(amount: int, weights: Mapping[str, int], room: Mapping[str, int]) -> dict[str, int]:
    """Splits as much of the amount as there is room for. What one key cannot take goes to the others."""
    weights = {key: weight for key, weight in weights.items() if weight > 0 and room.get(key)}
    emptied: dict[str, int] = {}
    while weights and amount > 0:
        shares = split(amount, weights)
        over = {key: room[key] for key, share in shares.items() if share > room[key]}
        if not over:
            return emptied | {key: share for key, share in shares.items() if share}
        emptied |= over
        amount -= sum(over.values())
        weights = {key: weight for key, weight in weights.items() if key not in over}
    return emptied


def worth(cost: int, units: int, taken: int, taking: int) -> int:
    """What `taking` more of a line's units are worth. Taking them all, in any steps, gives `cost`."""
    return divide(cost * (taken + taking), units) - divide(cost * taken, units)


@cache
def exponents() -> Mapping[str, int]:
    """Decimal places of every ISO 4217 currency that has a minor unit."""
    from iso4217 import Currency

    return {currency.code: currency.exponent for currency in Currency if currency.exponent is not None}


def to_decimal(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-exponents()[currency])


def format_money(amount: int, currency: str, locale: str = "en") -> str:
    from babel.numbers import format_currency

    # Babel's own digits are CLDR's, which would round away minor units that ISO 4217 has.
    return format_currency(to_decimal(amount, currency), currency, locale=locale, decimal_quantization=False)
