"""PayPal's currencies, and its amounts, which are decimal strings."""

from decimal import Decimal

from tillwright.values.money import exponents, to_decimal

_WHOLE = frozenset({"HUF", "JPY", "TWD"})  # ISO 4217 gives HUF and TWD hundredths, which PayPal refuses
_IN_HUNDREDTHS = "AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD ILS MXN MYR NOK NZD PHP PLN RUB SEK SGD THB USD"
CURRENCIES = _WHOLE | frozenset(_IN_HUNDREDTHS.split())


def step(currency: str) -> int:
    return int(10 ** exponents()[currency]) if currency in _WHOLE else 1


def to_paypal(amount: int, currency: str) -> dict[str, str]:
    """An amount off the step keeps its decimals, for PayPal to refuse. It is never rounded."""
    value = f"{to_decimal(amount, currency):f}"
    return {"currency_code": currency, "value": value.removesuffix(".00") if currency in _WHOLE else value}


def from_paypal(value: Decimal, currency: str) -> int:
    return int(value.scaleb(exponents()[currency]))
