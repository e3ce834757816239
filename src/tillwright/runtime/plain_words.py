"""Validation messages for people. msgspec's own speak to programmers."""

import re
from collections.abc import Callable
from types import MappingProxyType
from typing import get_args

from tillwright.errors import Refusal
from tillwright.values import fields

# These replace a regular expression, which helps nobody, so the API and the library give them too.
MISMATCHES = MappingProxyType(
    {
        f"Expected `str` matching regex {get_args(kind)[1].meta.pattern!r}": words
        for kind, words in (
            (fields.Name, "This must be one line of text."),
            (fields.Sku, "A SKU is one line, with no space at either end."),
            (fields.Code, "A code has only letters, digits, dots, hyphens and underscores."),
            (fields.Slug, "A slug begins with a letter or digit, and has no spaces or slashes."),
            (fields.Link, "This must be a web address, beginning with https:// or /."),
            (fields.WebAddress, "This must be a web address, beginning with https://."),
            (fields.Color, "A color is # and six hexadecimal digits, such as #1f4d3f."),
            (fields.Currency, "A currency is three capital letters, such as GBP."),
            (fields.Percent, "A percentage is a number with up to six decimals and no sign, such as 8.875."),
        )
    }
)
_REWORDINGS: tuple[tuple[str, Callable[[str], str]], ...] = (
    (r"Expected `str` of length <= (\d+)", lambda most: f"It has more than {int(most):,} characters."),
    (r"Expected `\w+` of length <= (\d+)", lambda most: f"It has more than {int(most):,} entries."),
    (r"Expected `str` of length >= (\d+)", lambda least: f"This must be at least {least} characters long."),
    # Without the limit, which for money is in minor units.
    (r"Expected `int` <= (\d+)", lambda most: "This is too large."),
    (r"Expected `int` >= (-?\d+)", lambda least: f"This must be at least {least}."),
    (r"Expected `str` matching regex (.*)", lambda pattern: "This has a character that is not allowed here."),
)


def in_plain_words(refusal: Refusal) -> str:
    """The cause without the field's name, for someone who is looking at that field or cell."""
    cause = refusal.message.removeprefix(f"{refusal.fields.get('field')}: ")
    for pattern, reword in _REWORDINGS:
        if found := re.search(pattern, cause):
            return cause.replace(found[0], reword(found[1]))
    return cause
