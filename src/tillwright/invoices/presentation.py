"""Addresses, amounts and dates as documents and emails write them."""

from collections.abc import Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from tillwright.runtime.settings import Settings
from tillwright.values.addresses import Address
from tillwright.values.money import format_money
from tillwright.values.time_zones import in_zone

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def templates(settings: Settings, package: str) -> "Environment":
    from tillwright.runtime import templating

    return templating.environment(settings, package)


def formats(locale: str, time_zone: str, currency: str) -> dict[str, Any]:
    """Functions for a template to call."""
    from babel import Locale
    from babel.dates import format_date

    return {
        "money": partial(format_money, currency=currency, locale=locale),
        "date": lambda at: format_date(in_zone(at, ZoneInfo(time_zone)), "long", locale),
        "address_lines": partial(_address_lines, countries=Locale.parse(locale).territories),
    }


def _address_lines(address: Address, countries: Mapping[str, str]) -> list[str]:
    town = " ".join(filter(None, (address.city, address.region, address.postal_code)))
    country = countries.get(address.country, address.country)
    return [line for line in (address.name, address.company, address.line1, address.line2, town, country) if line]
