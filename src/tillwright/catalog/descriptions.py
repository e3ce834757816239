"""Makes a product's description safe to show."""

import re
from collections.abc import Iterator
from types import MappingProxyType

import nh3

from tillwright.errors import InvalidInput

MAX_LENGTH = 200_000
MAX_NESTING = 200
# Formatting that is left open is repeated in each later paragraph, so the depths of all tags together have a limit too.
_MAX_TOTAL_NESTING = 500_000
_CLEANER = nh3.Cleaner()
_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*)", re.IGNORECASE)
_EMPTY = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"})
# Tags whose end may be left out, each with the open tags that its start ends.
_ENDS = MappingProxyType(
    {
        "p": ("p",),
        "li": ("p", "li"),
        "option": ("option",),
        "tr": ("p", "td", "th", "tr"),
        **dict.fromkeys(("dd", "dt"), ("p", "dd", "dt")),
        **dict.fromkeys(("td", "th"), ("p", "td", "th")),
    }
)


def made_safe(html: str) -> str:
    """Nesting is measured first, because cleaning takes time in proportion to its square."""
    if html.count("<") > MAX_NESTING:
        _check_nesting(html)
    safe = html and _CLEANER.clean(html)
    if len(safe) > MAX_LENGTH:
        raise InvalidInput(f"As safe HTML, the description has over {MAX_LENGTH:,} characters.", field="description")
    return safe


def _check_nesting(html: str) -> None:
    total = 0
    for depth in _depths(html):
        total += depth
        if depth > MAX_NESTING:
            message = f"A description's tags may be nested at most {MAX_NESTING} deep. Close those left open."
            raise InvalidInput(message, field="description")
        if total > _MAX_TOTAL_NESTING:
            message = "The description has too many deeply nested tags. Close those left open."
            raise InvalidInput(message, field="description")


def _depths(html: str) -> Iterator[int]:
    """How many tags are open at the start of each."""
    opened: list[str] = []  # the innermost first
    for closes, name in _TAG.findall(html.lower()):
        if closes and name in opened:
            place = opened.index(name)
            opened[: place + 1] = [inner for inner in opened[:place] if inner not in _ENDS]
        elif not closes and name not in _EMPTY:
            while opened and opened[0] in _ENDS.get(name, ()):
                del opened[0]
            opened.insert(0, name)
            yield len(opened)
