"""Reads the dates in a sheet. A time without an offset is in the shop's time zone."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from tillwright.errors import InvalidInput
from tillwright.values.time_zones import as_typed_in

_YEAR_LAST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4})\b(.*)")
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def parse_moment(text: str, zone: tzinfo, *, ends: bool) -> datetime:
    """Something that `ends` on a date without a time lasts through that day."""
    with suppress(ValueError, OverflowError):
        moment = _parse(_year_first(text))
        moment += timedelta(days=ends and ":" not in text)
        return as_typed_in(moment, zone).astimezone(UTC)
    raise InvalidInput(f"{text!r} is not a date. Write it as 2030-12-31 or 2030-12-31 18:00.")


def _year_first(text: str) -> str:
    if not (found := _YEAR_LAST.fullmatch(text)):
        return text
    day, separator, month, year, rest = found.groups()
    if int(month) > 12:
        day, month = month, day
    elif separator != "." and int(day) <= 12 and int(day) != int(month):  # with points, the day is always first
        raise InvalidInput(f"{text!r} is ambiguous: the day or the month could be first. Write it as YYYY-MM-DD.")
    return f"{year}-{month}-{day}{rest}"


def _parse(text: str) -> datetime:
    for day in _DAYS:
        for time in _TIMES:
            with suppress(ValueError):
                return datetime.strptime(text, day + time)  # noqa: DTZ007
    return datetime.fromisoformat(text)
