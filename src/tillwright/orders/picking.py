"""Finds the units of an order that a request by SKU and quantity means."""

from collections import Counter
from collections.abc import Iterable, Mapping

from tillwright.errors import Conflict, InvalidInput
from tillwright.orders.book import Book
from tillwright.orders.types import Portion
from tillwright.values.fields import Units


def count(lines: Iterable[Units | Portion]) -> Counter[str]:
    counted: Counter[str] = Counter()
    for line in lines:
        counted[line.sku] += line.quantity
    return counted


def by_line(portions: Iterable[Portion]) -> Counter[str]:
    return count(Units(portion.line, portion.quantity) for portion in portions)


def merged(portions: Iterable[Portion]) -> list[Portion]:
    counted: Counter[tuple[str, str]] = Counter()
    for portion in portions:
        counted[portion.line, portion.sku] += portion.quantity
    return [Portion(line, sku, quantity) for (line, sku), quantity in counted.items()]


def without(portions: Iterable[Portion], taken: Iterable[Portion]) -> list[Portion]:
    left = merged([*portions, *(Portion(p.line, p.sku, -p.quantity) for p in taken)])
    return [portion for portion in left if portion.quantity > 0]


def requested(book: Book, lines: Iterable[Units]) -> Counter[str]:
    wanted = count(lines)
    if not wanted:
        raise InvalidInput("Name at least one line.", field="lines")
    known = {sku for _, _, sku in book.units()}
    for sku in wanted.keys() - known:
        raise InvalidInput(f"The order has no {sku!r}.", code="unknown_sku", field="lines", sku=sku)
    return wanted


def take(wanted: Counter[str], offered: Iterable[Portion], limits: Mapping[str, int] | None = None) -> list[Portion]:
    """Takes what it can, at most `limits` of each line, and lowers `wanted` by it."""
    room = None if limits is None else Counter(limits)
    taken = []
    for portion in offered:
        quantity = min(wanted[portion.sku], portion.quantity, portion.quantity if room is None else room[portion.line])
        if quantity > 0:
            wanted[portion.sku] -= quantity
            if room is not None:
                room[portion.line] -= quantity
            taken.append(Portion(portion.line, portion.sku, quantity))
    return taken


def require_all(wanted: Counter[str], can: str) -> None:
    """Refuses if anything is still wanted."""
    for sku, missing in (+wanted).items():
        raise Conflict(f"That is {missing} more of {sku} than can be {can}.", code="exceeds_quantity", sku=sku)
