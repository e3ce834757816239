"""Stripe's units, which are not always ISO 4217's (docs.stripe.com/currencies)."""

from types import MappingProxyType

from tillwright.values.money import exponents

# UGX and ISK have no minor unit, but Stripe wants them times 100.
_WHOLE = frozenset("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split())  # noqa: SIM905
_THOUSANDTHS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})
# Stripe's minimum follows the settlement currency, which is taken to be the one charged.
_MINIMUMS = MappingProxyType(
    dict.fromkeys(("ARS", "AUD", "BRL", "CAD", "CHF", "COP", "EUR", "IDR", "ILS", "INR", "JPY", "KRW"), 50)
    | dict.fromkeys(("NZD", "PHP", "RUB", "SGD", "USD", "ZAR"), 50)
    | dict.fromkeys(("AED", "MYR", "PLN", "RON"), 200)
    | {"GBP": 30, "CZK": 1500, "DKK": 250, "HKD": 400, "HUF": 17500, "MXN": 1000}
    | {"NOK": 300, "SEK": 300, "THB": 1000}
)


def _shift(currency: str) -> int:
    """How many more decimal places Stripe uses than ISO does."""
    theirs = 0 if currency in _WHOLE else 3 if currency in _THOUSANDTHS else 2
    return theirs - exponents().get(currency, theirs)


def _scaled(amount: int, places: int) -> int:
    return int(amount * 10**places if places >= 0 else amount // 10**-places)


def to_stripe(amount: int, currency: str) -> int:
    return _scaled(amount, _shift(currency))


def from_stripe(amount: int, currency: str) -> int:
    return _scaled(amount, -_shift(currency))


def step(currency: str) -> int:
    return 10 if currency in _THOUSANDTHS else max(1, from_stripe(1, currency))


def minimum(currency: str) -> int:
    return _MINIMUMS.get(currency, 1)
