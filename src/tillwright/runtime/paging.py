"""Keyset pages: a cursor is the sort key of the last item shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Generic, TypeVar

from msgspec import Struct

from tillwright.errors import InvalidInput
from tillwright.values.fields import Limits

T = TypeVar("T")
Limit = Annotated[int, Limits(ge=1, le=250)]
Cursor = Annotated[str, Limits(max_length=512)] | None


class Page(Struct, Generic[T], frozen=True):
    items: list[T]
    next_cursor: str | None


def page_of(rows: Sequence[Any], limit: int, key: str, build: Callable[[Sequence[Any]], list[T]]) -> Page[T]:
    """Makes a page from up to `limit + 1` rows; the extra one only shows that more follow."""
    shown = rows[:limit]
    return Page(build(shown), str(getattr(shown[-1], key)) if len(rows) > limit else None)


def numeric_cursor(cursor: str | None, start: int = 2**63 - 1) -> int:
    if not cursor:
        return start
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput("The cursor is not one this list gave out.", field="cursor")
    return int(cursor)


def page_of_all(items: Mapping[str, T], limit: int, cursor: str | None) -> Page[T]:
    """A page of what is already in memory, in the mapping's order."""
    keys = list(items)
    if cursor and cursor not in items:
        raise InvalidInput("The cursor is not one this list gave out.", field="cursor")
    rest = keys[keys.index(cursor) + 1 :] if cursor else keys
    return Page([items[key] for key in rest[:limit]], rest[limit - 1] if len(rest) > limit else None)
