"""Postal and email addresses: checked by each country's rules, and kept as they were typed."""

from functools import lru_cache

import msgspec
from email_validator import EmailNotValidError, validate_email

from tillwright.errors import InvalidInput
from tillwright.values.addresses.countries import compact_postcode, country_rules
from tillwright.values.fields import Label, Record
from tillwright.values.folding import in_capitals
from tillwright.values.places import Place

__all__ = [
    "Address",
    "check_address",
    "check_email",
    "compact_postcode",
    "country_code",
    "country_rules",
    "place_of",
    "region_code",
]


class Address(Record, frozen=True, kw_only=True):
    name: Label
    line1: Label
    line2: Label | None = None
    city: Label = ""
    region: Label | None = None
    postal_code: Label = ""
    country: Label
    phone: Label | None = None
    company: Label | None = None


def check_address(address: Address, field: str = "address") -> Address:
    """The address without stray spaces, or a refusal naming the part that is wrong."""
    tidy = {k: v and " ".join(v.split()) for k, v in msgspec.structs.asdict(address).items()}
    address = Address(**tidy | {"country": country_code(tidy["country"], f"{field}.country")})
    if fault := _fault(address):
        part, problem = fault
        name = "street address" if part == "line1" else part.replace("_", " ")
        raise InvalidInput(f"The {name} {problem}.", code="invalid_address", field=f"{field}.{part}")
    return address


def _fault(address: Address) -> tuple[str, str] | None:
    rules, place = country_rules(address.country), place_of(address)
    for part in ("name", "line1", *sorted(rules.required)):
        if not getattr(address, part):
            return part, "is required"
    # Where the post does without a postcode, people write districts or placeholders there.
    if "postal_code" in rules.required and not rules.has_postcode(place.postal_code):
        return "postal_code", f"is not valid for {rules.code}"
    if "region" in rules.required and place.region not in rules.regions:
        return "region", f"is not valid for {rules.code}"
    if rules.is_outside(place.region, place.postal_code):
        return "postal_code", f"is not in {address.region}"
    return None


def place_of(address: Address) -> Place:
    """Where a checked address is, spelled the way zones and tax rates are."""
    return _place(address.country, address.region or "", address.city, address.postal_code)


@lru_cache(maxsize=4096)
def _place(country: str, region: str, city: str, postal_code: str) -> Place:
    rules = country_rules(country)
    postcode = rules.postcode(postal_code)
    known = rules.region(region) or rules.region_at(postcode, region)
    return Place(country, known or in_capitals(region), postcode, in_capitals(city))


def country_code(typed: str, field: str = "country") -> str:
    code = typed.strip().upper()
    try:
        if len(code) == 2:
            return country_rules("GB" if code == "UK" else code).code
    except ValueError:
        pass
    raise InvalidInput(f"{typed!r} is not a two-letter country code.", code="invalid_address", field=field)


def region_code(country: str, typed: str, field: str = "region") -> str:
    """`California` gives `CA`. Where the country has no list of regions, any name is taken."""
    rules = country_rules(country)
    known = rules.region(typed)
    if rules.regions and not known:
        raise InvalidInput(f"{typed!r} is not a region of {country}.", code="invalid_address", field=field)
    return known or in_capitals(typed)


def check_email(typed: str, field: str = "email") -> str:
    try:
        return validate_email(typed.strip(), check_deliverability=False, test_environment=True).normalized
    except EmailNotValidError as error:
        raise InvalidInput(f"That is not an email address. {error}", field=field) from None
