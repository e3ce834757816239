"""The kinds of form field: how each shows a value, and reads what people type."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import MAXYEAR, UTC, datetime, timedelta
from functools import cache, partial
from typing import Any
from zoneinfo import ZoneInfo

from babel import Locale

from tillwright.errors import InvalidInput
from tillwright.values.amounts import parse_amount, parse_number
from tillwright.values.money import to_decimal
from tillwright.values.time_zones import as_typed_in, in_zone
from tillwright.web.admin.blocks import Go, Press, Table
from tillwright.web.forms import whole_number


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    hint: str = ""
    widget: str = "text"
    required: bool = False
    blank: Any = ""  # what leaving it empty means
    read: Callable[[str], Any] = str
    show: Callable[[Any], str] = str
    choices: Mapping[str, str] = field(default_factory=dict)
    adding: Go | None = None  # the page that adds to its choices


@dataclass(frozen=True)
class Money:
    """An amount for each of the form's currencies."""

    name: str
    label: str
    hint: str = ""


@dataclass(frozen=True)
class Group:
    """A nested record, which is None if all of it is left empty."""

    name: str
    label: str
    parts: Sequence["Part"]
    hint: str = ""


@dataclass(frozen=True)
class Rows:
    """A list of records, without the rows left empty. `as_mapping` reads two parts as key and value."""

    name: str
    label: str
    parts: Sequence["Part"]
    hint: str = ""
    as_mapping: bool = False


Part = Field | Money | Group | Rows


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
    hint: str = ""
    folded: bool = False  # until it has something in it
    beside: Press | None = None  # its last field
    below: Table | None = None


def _percent(text: str) -> str:
    number = text.removesuffix("%").strip().replace(",", ".")  # no percentage here reaches a thousand
    return f"{parse_number(number, '.'):f}"


def _moment(zone: ZoneInfo, text: str) -> datetime:
    try:
        return as_typed_in(datetime.fromisoformat(text).replace(tzinfo=None), zone)
    except ValueError:
        raise InvalidInput(f"{text!r} is not a date such as 2030-01-31.") from None


def day_after(last: datetime | None) -> datetime | None:
    """People give the last day they want, and the library takes the first moment they do not."""
    return last + timedelta(days=1) if last and last.year < MAXYEAR else None


def _split(pattern: str, text: str) -> list[str]:
    return [item.strip() for item in re.split(pattern, text) if item.strip()]


@cache
def countries() -> Mapping[str, str]:
    named = {code: name for code, name in Locale("en").territories.items() if code.isalpha()}
    return {"*": "Any country"} | dict(sorted(named.items(), key=lambda entry: entry[1]))


def _country(text: str) -> str:
    return next((code for code, name in countries().items() if name.casefold() == text.casefold()), text)


needed = partial(Field, required=True)
optional = partial(Field, blank=None)
prose = partial(Field, widget="textarea")
password = partial(Field, widget="password", required=True)
upload = partial(Field, widget="file", blank=())
check = partial(Field, widget="checkbox", blank=False, read=bool, show=lambda on: "on" if on else "")
whole = partial(Field, widget="number", blank=None, read=whole_number)
percent = partial(Field, widget="number", blank=None, read=_percent)
commas = partial(Field, blank=(), read=partial(_split, ","), show=", ".join)
lines = partial(
    Field, widget="textarea", blank=(), read=partial(_split, "\n"), show=lambda items: "\n".join(sorted(items))
)
several = partial(lines, widget="several")
country = partial(Field, widget="country", read=_country, show=lambda code: countries().get(code, code))


def choice(name: str, label: str, choices: Mapping[str, str] | Iterable[str], hint: str = "") -> Field:
    """The choice `""`, if it is offered, means None."""
    named = choices if isinstance(choices, Mapping) else {c: c.replace("_", " ").capitalize() for c in choices}
    return Field(name, label, hint, "select", required="" not in named, blank=None, choices=named)


def listed(name: str, label: str, choices: Mapping[str, str], adding: Go, hint: str = "") -> Field:
    """A choice from a list that staff can add to."""
    return replace(choice(name, label, choices, hint), adding=adding)


def day(name: str, label: str, zone: ZoneInfo) -> Field:
    return Field(
        name,
        label,
        widget="date",
        blank=None,
        read=partial(_moment, zone),
        show=lambda at: in_zone(at, zone).date().isoformat(),
    )


def moment(name: str, label: str, zone: ZoneInfo) -> Field:
    return Field(
        name,
        label,
        f"{zone.key.replace('_', ' ')} time",
        "datetime-local",
        blank=None,
        read=lambda text: _moment(zone, text).astimezone(UTC),
        show=lambda at: in_zone(at, zone).replace(tzinfo=None).isoformat(timespec="minutes"),
    )


def amount(name: str, label: str, currency: str, hint: str = "") -> Field:
    return Field(
        name,
        f"{label} ({currency})",
        hint,
        "number",
        blank=None,
        read=lambda text: parse_amount(text, currency),
        show=lambda minor: f"{to_decimal(minor, currency):f}",
    )


ADDRESS = (
    needed("name", "Name"),
    optional("company", "Company"),
    needed("line1", "Street address"),
    optional("line2", "Second line"),
    Field("city", "Town or city"),
    optional("region", "Region"),
    Field("postal_code", "Postal code"),
    country("country", "Country", required=True),
    optional("phone", "Phone"),
)
AREA = (
    country("country", "Country", required=True),
    optional("region", "Region"),
    commas("postcodes", "Postal codes", "Such as 90210, BT*, 10000...10999"),
    commas("cities", "Towns or cities", "Separated by commas"),
)
