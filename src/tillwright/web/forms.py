"""What the storefront's forms and the back office's have in common."""

import re
from collections.abc import Container

from tillwright.errors import InvalidInput
from tillwright.values.amounts import parse_number


def field_for(named: str, fields: Container[str]) -> str:
    """The form's field for a refusal that names a path such as `lines[0].sku`, or the nearest that holds it, or ""."""
    path = re.sub(r"\[(\d+)\]", r".\1", named.removesuffix("[...]"))
    while path and path not in fields:
        path = path.rpartition(".")[0]
    return path


def whole_number(text: str) -> int:
    if text.isdecimal() and len(text) < 20:  # in the digits of any script
        return int(text)
    number = parse_number(text.removeprefix("+"))
    if number != int(number):
        raise InvalidInput(f"{text!r} is not a whole number.")
    return int(number)
