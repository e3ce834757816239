"""The areas of shipping zones and tax rates: spelled as addresses are, and checked against what an address can be."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from tillwright.errors import InvalidInput
from tillwright.values.addresses import country_code, region_code
from tillwright.values.addresses.countries import Country, compact_postcode, country_rules
from tillwright.values.folding import in_capitals
from tillwright.values.places import HAS_DISTRICTS, Area, range_ends
from tillwright.values.unusable import Unusable

_LONGEST = 255
_BRITISH_SECTOR = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? \d")
_BRITISH_DISTRICT = re.compile(r"[A-Z]{1,2}(\d[A-Z\d]?)?")  # or the letters of its area
# One of these makes a whole postcode of anything that a British postcode begins with.
_BRITISH_ENDINGS = ("", "1", "A", "AA", "0AA", "11AA", *(f"{letter}11AA" for letter in ascii_uppercase))


def tidy_area(area: Area, field: str = "") -> Area:
    """The area, spelled so that it matches what `place_of` gives."""
    rules = None if area.country == "*" else country_rules(country_code(area.country, f"{field}country"))
    if area.region and rules is None:
        raise InvalidInput("A region needs its country.", field=f"{field}region")
    region = region_code(rules.code, area.region, f"{field}region") if rules and area.region else None
    postcodes = (_postcode_pattern(rules, typed, f"{field}postcodes") for typed in area.postcodes)
    return Area(
        rules.code if rules else "*",
        None if region is None else _name(region, "region", f"{field}region"),
        tuple(_name(pattern, "postcode", f"{field}postcodes") for pattern in postcodes),
        tuple(_name(in_capitals(city), "city", f"{field}cities") for city in area.cities),
    )


def _name(tidied: str, noun: str, field: str) -> str:
    """A blank is not dropped, since an area left with no cities would cover the whole country."""
    if not tidied:
        raise InvalidInput(f"A {noun} cannot be blank.", field=field)
    if len(tidied) > _LONGEST:
        raise InvalidInput(f"A {noun} can have at most {_LONGEST} characters.", field=field)
    return tidied


def _postcode_pattern(rules: Country | None, typed: str, field: str) -> str:
    text, tidy = in_capitals(typed), rules.postcode if rules else compact_postcode
    british = rules and rules.code in HAS_DISTRICTS
    if british and _BRITISH_SECTOR.fullmatch(text):  # `E1 4` is not `E14`
        return f"{text}*"
    if re.fullmatch(r"[^*.,;]*\*", text):
        return text if british else tidy(text) + "*"  # `PA2 0*` is not `PA20*`
    if re.fullmatch(r"[^*.,;]+\.\.\.[^*.,;]+", text):
        low, high = map(tidy, text.split("..."))
        first, last = range_ends(low, high)
        if low and high and first[: len(last)] <= last:
            return f"{low}...{high}"
    elif not re.search(r"[*.,;]", text) and (exact := tidy(text)):
        hyphenated_range = re.fullmatch(r"\d{4} ?- ?\d{4}|\d{5} ?- ?\d{5}", text)
        if not hyphenated_range or (rules and rules.has_postcode(exact)):
            return exact
    raise InvalidInput(f"{typed!r} is not one postcode, a prefix (`902*`) or a range (`90210...90299`).", field=field)


def in_area(area: Area, field: str = "") -> Iterator[Unusable]:
    """The parts of a tidied area that no address can match."""
    for city in area.cities:
        if "*" in city:
            yield Unusable(f"{field}cities", f"{city!r} would match no address. Name each city in full.")
    if area.country == "*":
        return
    rules = country_rules(area.country)
    if area.region and not rules.has_regions:
        reason = f"Addresses in {rules.code} have no region, so {area.region!r} would match none. Use postcodes."
        yield Unusable(f"{field}region", reason)
    for pattern in area.postcodes:
        if why := _never_matched(rules, area.region, pattern):
            yield Unusable(f"{field}postcodes", f"{pattern!r} would match no address. {why}")


def _never_matched(rules: Country, region: str | None, pattern: str) -> str | None:
    if pattern == "*":
        return None
    if rules.postcode_format is None:
        return f"Addresses in {rules.code} have no postcode."
    if pattern.endswith("*") or "..." in pattern:
        possible = any(_begins_a_postcode(rules, start) for start in pattern.removesuffix("*").split("..."))
        return None if possible else f"No postcode in {rules.code} begins so."
    if rules.has_postcode(pattern):
        return f"It is not in {region}." if region and rules.is_outside(region, pattern) else None
    if not _begins_a_postcode(rules, pattern):
        return f"It is not a postcode in {rules.code}."
    if rules.code in HAS_DISTRICTS and _BRITISH_DISTRICT.fullmatch(pattern):
        return None
    return f"It is not a whole postcode in {rules.code}. If it is how they begin, write {pattern}*."


def _begins_a_postcode(rules: Country, start: str) -> bool:
    """True where the address data cannot tell."""
    if rules.code in HAS_DISTRICTS:
        return any(rules.has_postcode(start.replace(" ", "") + ending) for ending in _BRITISH_ENDINGS)
    assert rules.postcode_format
    return start.isdigit() or bool(re.search("[A-Z]", rules.postcode_format.pattern))
