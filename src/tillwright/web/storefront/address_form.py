"""An address as form fields named `prefix.part`, labeled the way its country does."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import i18naddress
import msgspec
from babel import Locale

from tillwright.catalog.search import words
from tillwright.errors import InvalidInput
from tillwright.runtime.plain_words import in_plain_words
from tillwright.runtime.validation import checked
from tillwright.values.addresses import Address, check_address, country_code, country_rules, place_of
from tillwright.web.storefront.forms import Form

_POSTAL_NAMES = {"zip": "ZIP code", "pin": "PIN code", "eircode": "Eircode"}
_REGION_NAMES = {"do_si": "Province or city"}


@dataclass(frozen=True)
class Layout:
    country: str
    labels: dict[str, str]  # of the parts this country uses
    required: frozenset[str]
    regions: list[tuple[str, str]]  # to choose from, where it has a list
    countries: dict[str, str]


@cache
def countries() -> dict[str, str]:
    """Names by code, in alphabetical order."""
    named = {}
    for code, name in sorted(Locale("en").territories.items(), key=lambda item: words(item[1])):
        with suppress(InvalidInput):
            if code != "ZZ" and country_code(code) == code:
                named[code] = name
    return named


@cache
def _layout(country: str) -> Layout:
    rules = i18naddress.get_validation_rules({"country_code": country})
    ours = {"city": "city", "country_area": "region", "postal_code": "postal_code"}
    labels = {
        "name": "Full name",
        "company": "Company",
        "line1": "Street address",
        "line2": "Apartment, suite or floor",
        "city": "Town or city",
        "region": _REGION_NAMES.get(rules.country_area_type, rules.country_area_type.capitalize()),
        "postal_code": _POSTAL_NAMES.get(rules.postal_code_type, "Postcode" if country == "GB" else "Postal code"),
        "phone": "Phone",
    }
    unused = {part for theirs, part in ours.items() if theirs not in rules.allowed_fields} - {"city"}
    required = country_rules(country).required | {"name", "line1"}
    names: dict[str, str] = {}
    for code, name in rules.country_area_choices:  # listed once for each language, so prefer a Latin spelling
        if code not in names or (name.isascii() and not names[code].isascii()):
            names[code] = name
    regions = sorted(names.items(), key=lambda region: words(region[1]))
    return Layout(country, {p: label for p, label in labels.items() if p not in unused}, required, regions, countries())


def layout(form: Form, prefix: str, home: str, offered: Collection[str] = ()) -> Layout:
    """For the form's country, with a choice of those `offered` or else of all."""
    chosen = form.get(f"{prefix}.country")
    if form.get(f"{prefix}.regions_of") not in ("", chosen):  # picked from another country's list
        form.values[f"{prefix}.region"] = ""
    listed = {code: name for code, name in countries().items() if not offered or code in offered or code == chosen}
    country = next(code for code in (chosen, home, *listed) if code in listed)
    return replace(_layout(country), countries=listed)


def fill(form: Form, prefix: str, address: Address | None) -> None:
    if address:
        form.values |= {f"{prefix}.{part}": value or "" for part, value in msgspec.structs.asdict(address).items()}
        listed = {country_rules(address.country).region(code): code for code, _ in _layout(address.country).regions}
        form.values[f"{prefix}.region"] = listed.get(place_of(address).region, address.region or "")


def read(form: Form, prefix: str) -> Address | None:
    """None, with the faults put on the form, if it is not an address."""
    if (country := form.get(f"{prefix}.country")) not in countries():
        form.fault(f"{prefix}.country", "Choose a country.")
        return None
    wanted = layout(form, prefix, country)
    given = {part: text for part in ("country", *wanted.labels) if (text := form.get(f"{prefix}.{part}"))}
    missing = wanted.required - given.keys()
    for part in missing:
        form.fault(f"{prefix}.{part}", f"{wanted.labels[part]} is required.")
    try:
        return None if missing else check_address(checked(given, Address), prefix)
    except InvalidInput as refusal:
        message = in_plain_words(refusal).replace(f" for {country}.", f" for {countries()[country]}.")
        form.fault(f"{prefix}.{(refusal.field or '').rpartition('.')[2]}", message)
        return None


def key(address: Address) -> str:
    """Names an entry of the address book by its content, so that a repeated click cannot hit its neighbor."""
    return hashlib.sha256(msgspec.json.encode(address)).hexdigest()[:16]
