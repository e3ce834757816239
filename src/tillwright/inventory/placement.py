"""Chooses where an order's units come from. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct


class Shortage(Struct, frozen=True):
    sku: str
    requested: int
    available: int
    reason: Literal["short", "sold_out", "discontinued", "unpriced"] = "short"


class Placed(Struct, frozen=True, array_like=True):
    sku: str
    location: str
    quantity: int
    in_stock: bool = True  # false for units taken beyond what is there


def on_offer(available: Mapping[str, int], sources: Iterable[str]) -> int:
    """What these locations have, but never more than the whole shop: orders short elsewhere come first."""
    return min(sum([available.get(source, 0) for source in sources]), sum(available.values()))


def place(
    wanted: Mapping[str, int], available: Mapping[str, Mapping[str, int]], sources: Sequence[str]
) -> list[Placed]:
    """The first source that has everything, else greedily over few. What none has falls to the first."""
    spare = {sku: min(quantity, sum(available.get(sku, {}).values())) for sku, quantity in wanted.items()}
    missing = {sku: quantity for sku, quantity in spare.items() if quantity > 0}
    placed: list[Placed] = []
    unused = list(sources)

    def offered(source: str) -> dict[str, int]:
        there = ((sku, min(need, available.get(sku, {}).get(source, 0))) for sku, need in missing.items())
        return {sku: quantity for sku, quantity in there if quantity > 0}

    while missing and unused:
        source, taken = max(((s, offered(s)) for s in unused), key=lambda offer: sum(offer[1].values()))
        unused.remove(source)
        for sku, quantity in taken.items():
            placed.append(Placed(sku, source, quantity))
            missing[sku] -= quantity
            if not missing[sku]:
                del missing[sku]
    lacking = {sku: quantity - max(0, spare[sku]) + missing.get(sku, 0) for sku, quantity in wanted.items()}
    return placed + [Placed(sku, sources[0], quantity, in_stock=False) for sku, quantity in lacking.items() if quantity]
