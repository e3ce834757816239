"""Keeping tax rates apart that one spelling of their class would add together.

Format 0001 matched classes exactly, so `Standard` and `standard` could each have rates. The `names` step makes them
one class. Before it does, rates that would change the tax on goods already taxed get a class of their own.
"""

import json
from collections.abc import Iterable
from itertools import count
from typing import Any

from tillwright.runtime.db.migrations.steps import batches, report, rewrite_json
from tillwright.runtime.db.migrations.steps_0002.names import folded

Spec = dict[str, Any]
_GOODS = (("variants", "sku"), ("shipping_methods", "code"))
_LONGEST_STEM = 240


def after() -> None:
    used = {spec["tax_class"] for table, key in _GOODS for spec in _specs(table, key)} - {None}
    classes: dict[str, dict[str, list[Spec]]] = {}
    for rate in _specs("tax_rates", "id"):
        classes.setdefault(folded(rate["tax_class"]), {}).setdefault(rate["tax_class"], []).append(rate)
    taken = {*classes, *map(folded, used)}
    of_rates, of_goods = dict[str, str](), dict[str, str]()
    for spellings in classes.values():
        for spelling, rates in _clashing(spellings, used).items():
            name = _free_name(spelling, taken)
            of_rates |= {rate["id"]: name for rate in rates}
            if spelling in used:
                of_goods[spelling] = name
                report(f"  The tax class {spelling!r} is now {name!r}, so that its goods keep their tax.")
            else:
                for rate in rates:
                    report(f"  {_described(rate)} matched nothing. It now has the class {name!r}, which no goods have.")
    if of_rates:
        rewrite_json("tax_rates", "id", "spec", lambda rate: _reclassed(rate, of_rates.get(rate["id"])))
    for table, key in _GOODS if of_goods else ():
        rewrite_json(table, key, "spec", lambda spec: _reclassed(spec, of_goods.get(spec["tax_class"])))
    in_use = set(map(folded, used - of_goods.keys()))
    for rate in _specs("tax_rates", "id"):
        if rate["tax_class"] not in used and folded(rate["tax_class"]) in in_use:
            report(f"  {_described(rate)} matched nothing as {rate['tax_class']!r}, and now applies.")


def _clashing(spellings: dict[str, list[Spec]], used: set[str]) -> dict[str, list[Spec]]:
    """The rates that must leave one class, by how they spell it. A spelling that goods use has first claim on it."""
    first, *others = sorted(spellings, key=lambda spelling: (spelling not in used, spelling != "standard"))
    if folded(first) == folded("none"):  # its goods are never taxed
        return spellings
    covered, clashing = _regions(spellings[first]), {}
    for spelling in others:
        leaving = [rate for rate in spellings[spelling] if spelling in used or _may_overlap(rate, covered)]
        if leaving:
            clashing[spelling] = leaving
        gone = {rate["id"] for rate in leaving}
        covered |= _regions(rate for rate in spellings[spelling] if rate["id"] not in gone)
    return clashing


def _regions(rates: Iterable[Spec]) -> set[tuple[str, str | None]]:
    return {(rate["country"], rate["region"]) for rate in rates}


def _may_overlap(rate: Spec, covered: set[tuple[str, str | None]]) -> bool:
    """Cities and postcodes are not compared, since one can lie within another."""
    return any(
        "*" in (country, rate["country"])
        or (country == rate["country"] and (region == rate["region"] or not (region and rate["region"])))
        for country, region in covered
    )


def _free_name(spelling: str, taken: set[str]) -> str:
    names = (f"{spelling[:_LONGEST_STEM]} ({n})".strip() for n in count(2))
    name = next(name for name in names if folded(name) not in taken)
    taken.add(folded(name))
    return name


def _specs(table: str, key: str) -> Iterable[Spec]:
    return (json.loads(row.spec) for rows in batches(table, key, "spec") for row in rows)


def _reclassed(spec: Spec, name: str | None) -> Spec:
    return spec | {"tax_class": name} if name else spec


def _described(rate: Spec) -> str:
    return f"The tax rate {rate['name']}, {rate['percent']}% in {rate['country']},"
