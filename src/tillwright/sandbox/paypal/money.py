"""PayPal's currencies, and its amounts, which are decimal strings."""

from decimal import Decimal
from typing import Annotated

from msgspec import Meta, Struct

from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.wire import Json

_WHOLE = frozenset({"HUF", "JPY", "TWD"})
_IN_HUNDREDTHS = "AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD ILS MXN MYR NOK NZD PHP PLN RUB SEK SGD THB USD"
_CURRENCIES = _WHOLE | frozenset(_IN_HUNDREDTHS.split())


class Money(Struct, forbid_unknown_fields=True):
    currency_code: Annotated[str, Meta(min_length=3, max_length=3)]
    value: Annotated[str, Meta(pattern=r"^-?([0-9]+|[0-9]*\.[0-9]+)\Z", max_length=18)]

    def units(self, currency: str, mismatch: str) -> int:
        if self.currency_code not in _CURRENCIES:
            raise PayPalError("INVALID_CURRENCY_CODE")
        if self.currency_code != currency:
            raise PayPalError(mismatch)
        if len(self.value.partition(".")[2]) > _places(currency):
            raise PayPalError("DECIMAL_PRECISION")
        return int(Decimal(self.value).scaleb(_places(currency)))


def positive(amount: int) -> int:
    if amount <= 0:
        raise PayPalError("CANNOT_BE_ZERO_OR_NEGATIVE")
    return amount


def shown(amount: int, currency: str) -> Json:
    return {"currency_code": currency, "value": f"{Decimal(amount).scaleb(-_places(currency)):f}"}


def _places(currency: str) -> int:
    return 0 if currency in _WHOLE else 2
