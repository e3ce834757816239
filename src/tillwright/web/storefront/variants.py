"""Choosing a variant without a script: each value of an option leads to the nearest variant that has it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tillwright.catalog.browse import ShownVariant


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    variant: ShownVariant


def chosen(variants: Sequence[ShownVariant], sku: str) -> ShownVariant | None:
    """The one asked for, or else the first that can be bought."""
    return max(variants, key=lambda variant: (variant.sku == sku, variant.in_stock), default=None)


def pictured(variants: Sequence[ShownVariant], current: ShownVariant, image: str) -> ShownVariant:
    """The nearest variant that this is a picture of, so that what is shown is what is added."""
    owners = [variant for variant in variants if variant.image == image]
    return max(owners, key=lambda variant: (variant is current, *_nearness(variant, current)), default=current)


def _nearness(variant: ShownVariant, current: ShownVariant) -> tuple[int, bool]:
    return len(variant.options.items() & current.options.items()), variant.in_stock


def choices(variants: Sequence[ShownVariant], current: ShownVariant) -> dict[str, list[Choice]]:
    """By option name. Where options alone could not reach every variant, they are listed whole."""
    distinct = {frozenset(variant.options.items()) for variant in variants}
    if len(distinct) < len(variants) or any(variant.options.keys() != current.options.keys() for variant in variants):
        return {"Option": [Choice(" / ".join((*v.options.values(), v.sku)), v) for v in variants]}
    found = _by_option(variants, current)
    if not _is_connected(variants):
        return {" / ".join(found): [Choice(" / ".join(v.options.values()), v) for v in variants]}
    return found


def _by_option(variants: Sequence[ShownVariant], current: ShownVariant) -> dict[str, list[Choice]]:
    nearness = {variant.sku: _nearness(variant, current) for variant in variants}
    nearest: dict[str, dict[str, ShownVariant]] = {name: {} for name in current.options}
    for variant in variants:
        for name, value in variant.options.items():
            if nearness[variant.sku] > nearness[nearest[name].setdefault(value, variant).sku]:
                nearest[name][value] = variant
    return {name: [Choice(*entry) for entry in values.items()] for name, values in nearest.items()}


def _is_connected(variants: Sequence[ShownVariant]) -> bool:
    """Whether every variant can be reached. With two options, fixing one and then the other always does it."""
    if len(variants[0].options) < 3:
        return True
    names = list(variants[0].options)
    neighbors: dict[tuple[str | None, ...], list[int]] = {}
    keys = [[tuple(None if n == free else v.options[n] for n in names) for free in names] for v in variants]
    for index, own in enumerate(keys):
        for key in own:
            neighbors.setdefault(key, []).append(index)
    reached, edge = {0}, [0]
    while edge:
        found = {other for key in keys[edge.pop()] for other in neighbors.pop(key, ())} - reached
        reached |= found
        edge += found
    return len(reached) == len(variants)
