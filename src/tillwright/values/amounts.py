"""Reads numbers and sums of money as people type them, and refuses what could mean two things."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import cache
from string import ascii_uppercase
from typing import Literal

from tillwright.errors import InvalidInput
from tillwright.values.money import exponents

DecimalMark = Literal[".", ","]
_AROUND = re.compile(r"([^\d.,+-]*)(.*?)([^\d.,+-]*\.?)", re.DOTALL)
_USUAL = re.compile(r"[0-9]{1,30}\.[0-9]{1,2}")
_SPACING = re.compile(r"[\s'’]")
_SHAPES = {
    mark: re.compile(rf"-?(\d*|[1-9]\d{{0,2}}([{group} ]\d{{2,3}})*[{group} ]\d{{3}})([{mark}]\d*)?", re.ASCII)
    for mark, group in ((".", ","), (",", "."))
}


def readings(text: str) -> dict[DecimalMark, Decimal]:
    """What a bare number means under each decimal mark that can read it."""
    if _USUAL.fullmatch(text):
        return {".": Decimal(text)}
    text = _SPACING.sub(" ", text.strip()).replace("−", "-")
    found: dict[DecimalMark, Decimal] = {}
    marks: tuple[tuple[DecimalMark, str], ...] = ((".", ","), (",", "."))
    for mark, group in marks:
        if len(text) <= 40 and _SHAPES[mark].fullmatch(text) and any(map(str.isdigit, text)):
            found[mark] = Decimal(text.replace(group, "").replace(" ", "").replace(mark, "."))
    return found


def parse_number(text: str, decimal_mark: DecimalMark | None = None) -> Decimal:
    found = readings(text)
    values = {value for mark, value in found.items() if decimal_mark in (None, mark)}
    if not values:
        raise InvalidInput(f"{text!r} is not a number.")
    if len(values) > 1:
        small, large = sorted(values, key=abs)
        pad = "0" if not str(small).endswith("0") else ""  # three decimals would be ambiguous again
        raise InvalidInput(f"{text!r} is ambiguous. Write it as {large:f} or as {small.normalize():f}{pad}.")
    return values.pop()


def digits_of(text: str) -> str:
    """The number without whatever sign or unit stands around it."""
    parts = _AROUND.fullmatch(text.strip())
    assert parts is not None
    return parts[2]


def decimal_mark_of(texts: Iterable[str]) -> DecimalMark | None:
    """The mark on which all the numbers that can be read only one way agree."""
    marks = {next(iter(found)) for text in texts if len(found := readings(digits_of(text))) == 1}
    return marks.pop() if len(marks) == 1 else None


def parse_count(text: str, decimal_mark: DecimalMark | None = None) -> int:
    count = _whole_if_possible(text, decimal_mark)
    if count != int(count):
        raise InvalidInput(f"{text!r} is not a whole number.")
    if abs(count) > 10**9:
        raise InvalidInput(f"{text!r} is more than a billion.")
    return int(count)


def parse_percent(text: str, decimal_mark: DecimalMark | None = None) -> Decimal:
    """`8.875` and `8,875` are both under nine, since a rate in the thousands is no rate."""
    number = text.strip().removesuffix("%")
    percent = min(readings(number).values(), default=None, key=abs) or parse_number(number, decimal_mark)
    if not 0 <= percent <= 100:
        raise InvalidInput(f"{text!r} is not between 0 and 100 percent.")
    return percent


def _whole_if_possible(text: str, decimal_mark: DecimalMark | None) -> Decimal:
    whole = {value for value in readings(text).values() if value == int(value)}
    return whole.pop() if decimal_mark is None and len(whole) == 1 else parse_number(text, decimal_mark)


def without_sign(text: str, currency: str) -> str:
    """The number in `£1,200` or `12,50 EUR`. Another currency's sign is refused."""
    parts = _AROUND.fullmatch(text.strip())
    assert parts is not None
    before, number, after = parts.groups()
    if sign := (before + after).strip(" .\xa0\u202f").upper():
        if not number:
            raise InvalidInput(f"{text!r} is not an amount.")
        if sign not in _signs(currency):
            raise InvalidInput(f"{text!r} is not an amount in {currency}.")
    return number


def parse_amount(text: str, currency: str, decimal_mark: DecimalMark | None = None) -> int:
    """Minor units. `1,234` is refused unless the decimal mark is known or the currency has no decimals."""
    number, places = without_sign(text, currency), exponents()[currency]
    amount = (parse_number if places else _whole_if_possible)(number, decimal_mark).scaleb(places)
    if amount < 0:
        raise InvalidInput(f"{text!r} is negative.")
    if amount != int(amount):
        raise InvalidInput(f"{text!r} has more decimal places than the {places} of {currency}.")
    return int(amount)


@cache
def _signs(currency: str) -> frozenset[str]:
    from babel import UnknownLocaleError  # first: importing `babel.core` fails while another thread imports `babel`
    from babel.core import get_global
    from babel.numbers import get_currency_symbol

    # How it is written in English and at home: `CA$`, and `$` in Canada.
    likely, homes = get_global("likely_subtags"), get_global("all_currencies").get(currency, ())
    locales = {"en", *(likely.get(f"und_{territory}", "en") for territory in homes)}
    signs = {currency}
    for locale in locales:
        with suppress(UnknownLocaleError):
            signs.add(get_currency_symbol(currency, locale))
    return frozenset(form.strip(".").upper() for sign in signs for form in (sign, sign.lstrip(ascii_uppercase) or sign))
