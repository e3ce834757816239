"""Destinations, and the areas that shipping zones and tax rates cover."""

import re
from typing import Annotated

from msgspec import Struct

from tillwright.values.fields import Label, Limits, Name, Record

# British postcodes: the district is all but the last three characters, so PA2 0AA is not in PA20.
HAS_DISTRICTS = frozenset({"GB", "GG", "IM", "JE"})
_DISTRICT = re.compile(r"([A-Z]{1,2})(\d{1,2})[A-Z]?")


class Place(Struct, frozen=True):
    """In capitals; the region as its code, the postcode without spaces or hyphens."""

    country: str
    region: str = ""
    postal_code: str = ""
    city: str = ""


class Area(Record, frozen=True):
    """A country (`*` for any), narrowed by whichever other fields are given."""

    country: Name
    region: Label | None = None
    # Exact (`90210`), by prefix (`BT*`) or a range (`90210...90299`).
    postcodes: Annotated[tuple[Name, ...], Limits(max_length=5_000)] = ()
    cities: Annotated[tuple[Name, ...], Limits(max_length=5_000)] = ()

    def covers(self, place: Place) -> bool:
        return (
            self.country in ("*", place.country)
            and (not self.region or self.region == place.region)
            and (not self.cities or place.city in self.cities)
            and (not self.postcodes or any(_matches(pattern, place) for pattern in self.postcodes))
        )


def postcode_spellings(place: Place) -> tuple[str, ...]:
    """A ZIP+4 code lies within its five-digit ZIP code, and SW1A 1AA within SW1A, SW1 and SW."""
    code = place.postal_code
    if place.country in HAS_DISTRICTS:
        parts = _DISTRICT.fullmatch(code[:-3])
        return (code, parts[0], parts[1] + parts[2], parts[1]) if parts else (code, code[:-3])
    return (code, code[:5]) if place.country == "US" and len(code) > 5 else (code,)


def range_ends(low: str, high: str) -> tuple[str, str]:
    """The ends of a range, written so that they sort as text."""
    first, last = _sortable_district(low), _sortable_district(high)
    return (first, last) if first and last else (low, high)


def _sortable_district(district: str) -> str | None:
    parts = _DISTRICT.fullmatch(district)
    return f"{parts[1]:2}{parts[2]:0>2}{district[parts.end(2) :]}" if parts else None


def _matches(pattern: str, place: Place) -> bool:
    code, british = place.postal_code, place.country in HAS_DISTRICTS
    if pattern.endswith("*"):
        start = pattern[:-1]
        if british and (" " in start or len(start) <= 4):
            return any(f"{district} {code[-3:]}".startswith(start) for district in postcode_spellings(place)[1:3])
        return code.startswith(start)
    low, is_range, high = pattern.partition("...")
    if not is_range:
        return pattern in postcode_spellings(place)
    if british and _DISTRICT.fullmatch(low) and _DISTRICT.fullmatch(high):
        (low, high), code = range_ends(low, high), _sortable_district(code[:-3]) or ""
    return low <= code[: len(low)] and code[: len(high)] <= high
