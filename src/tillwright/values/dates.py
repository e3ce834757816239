"""Dates and times as people read them. Babel is imported on first use, since most commands write no date."""

from datetime import date, datetime, tzinfo
from typing import Literal

from tillwright.values.time_zones import in_zone


def format_date(at: datetime, zone: tzinfo, locale: str = "en", length: Literal["medium", "long"] = "long") -> str:
    """January 4, 2027, or at medium length Jan 4, 2027."""
    from babel import dates

    return dates.format_date(in_zone(at, zone), length, locale)


def format_moment(at: datetime, zone: tzinfo, locale: str = "en", *, with_zone: bool = False) -> str:
    """Jan 4, 2027, 15:30, and with its zone Jan 4, 2027, 15:30 GMT."""
    from babel import dates

    local = in_zone(at, zone)
    # The locale says how a date and a time are joined, and puts any words between them in quotes.
    joined = str(dates.get_datetime_format("medium", locale)).replace("'", "")
    text = joined.format(f"{local:%H:%M}", format_date(at, zone, locale, "medium"))
    return f"{text} {local.tzname()}" if with_zone else text


def format_day(day: date, locale: str = "en") -> str:
    """Jan 4."""
    from babel import Locale, dates

    return dates.format_date(day, Locale.parse(locale).datetime_skeletons["MMMd"], locale)
