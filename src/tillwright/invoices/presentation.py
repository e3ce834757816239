"""Addresses, amounts and dates as documents and emails write them."""

from collections.abc import Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from tillwright.runtime.settings import Settings
from tillwright.values.addresses import Address
from tillwright.values.custom_skus import shown_sku
from tillwright.values.dates import format_date
from tillwright.values.money import format_money

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def templates(settings: Settings, package: str) -> "Environment":
    from tillwright.runtime import templating

    jinja = templating.environment(settings, package)
    jinja.filters["shown_sku"] = shown_sku
    return jinja


def formats(locale: str, time_zone: str, currency: str) -> dict[str, Any]:
    """Functions for a template to call."""
    from babel import Locale

    return {
        "money": partial(format_money, currency=currency, locale=locale),
        "date": partial(format_date, zone=ZoneInfo(time_zone), locale=locale),
        "address_lines": partial(_address_lines, countries=Locale.parse(locale).territories),
    }


def _address_lines(address: Address, countries: Mapping[str, str]) -> list[str]:
    town = " ".join(filter(None, (address.city, address.region, address.postal_code)))
    country = countries.get(address.country, address.country)
    return [line for line in (address.name, address.company, address.line1, address.line2, town, country) if line]
