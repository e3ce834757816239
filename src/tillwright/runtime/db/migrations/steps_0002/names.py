"""Giving tax classes, customer groups, and promotions' SKUs and collections one spelling.

Format 0001 took these as free text and matched them exactly. It also took the same tax rate twice, and charged both.
"""

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from alembic import op

from tillwright.runtime.db.migrations.steps import batches, report, rewrite_json

Spec = dict[str, Any]
_customers = sa.table("customers", sa.column("id"), sa.column("group"))
_listed = sa.table("listed_names", *map(sa.column, ("kind", "folded", "name", "defined")))


class _Names:
    """The first spelling met is the one that is kept."""

    def __init__(self, kind: str, *built_in: str) -> None:
        self._kind, self._defined = kind, set[str]()
        self._names = {folded(name): name for name in built_in}

    def spelled(self, typed: str, *, defines: bool = False) -> str:
        name = self._names.setdefault(folded(typed), typed)
        if defines:
            self._defined.add(name)
        return name

    def save(self) -> None:
        rows = [
            {"kind": self._kind, "folded": key, "name": name, "defined": name in self._defined}
            for key, name in self._names.items()
        ]
        if rows:
            op.get_bind().execute(_listed.insert(), rows)


def after() -> None:
    classes, groups = _Names("tax_class", "standard", "none"), _Names("customer_group")
    _tax_rates(classes)
    members = _customers_groups(groups)
    rewrite_json("variants", "sku", "spec", lambda spec: _variant(spec, classes, groups))
    rewrite_json(
        "shipping_methods",
        "code",
        "spec",
        lambda spec: spec | {"tax_class": spec["tax_class"] and classes.spelled(spec["tax_class"])},
    )
    skus, slugs = _keys("variants", "sku"), _keys("collections", "slug")
    rewrite_json("promotions", "id", "spec", lambda spec: _promotion(spec, groups, members, skus, slugs))
    classes.save()
    groups.save()


def folded(name: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not "\u0300" <= c <= "\u036f")
    return re.sub(r"[ _-]+", " ", unicodedata.normalize("NFC", " ".join(letters.upper().split())))


def _tax_rates(classes: _Names) -> None:
    """Of identical rates the oldest is kept."""
    connection, kept = op.get_bind(), set[object]()
    for rows in batches("tax_rates", "id", "spec"):
        places = []
        for rate in (json.loads(row.spec) for row in rows):
            area = rate["country"], rate["region"], frozenset(rate["postcodes"]), frozenset(rate["cities"])
            charge = rate["percent"], rate["compound"], rate["on_shipping"], rate["priority"]
            identity = area, charge, classes.spelled(rate["tax_class"], defines=True), folded(rate["name"])
            if identity in kept:
                connection.execute(sa.text("DELETE FROM tax_rates WHERE id = :id"), {"id": rate["id"]})
                report(f"  Removed a repeat of the tax rate {rate['name']}, {rate['percent']}% in {rate['country']}.")
            else:
                kept.add(identity)
                places.append({"id": rate["id"], "place": min(rate["postcodes"] or rate["cities"] or [""])})
        if places:
            connection.execute(sa.text("UPDATE tax_rates SET first_place = :place WHERE id = :id"), places)
    rewrite_json("tax_rates", "id", "spec", lambda spec: spec | {"tax_class": classes.spelled(spec["tax_class"])})


def _customers_groups(groups: _Names) -> list[str]:
    """Returns the spellings that it found."""
    connection, group = op.get_bind(), _customers.c.group
    oldest_first = sa.select(group).where(group.is_not(None)).group_by(group).order_by(sa.func.min(_customers.c.id))
    found = list(connection.scalars(oldest_first))
    for typed in found:
        if (name := groups.spelled(typed, defines=True)) != typed:
            connection.execute(_customers.update().where(group == typed).values(group=name))
    return found


def _variant(spec: Spec, classes: _Names, groups: _Names) -> Spec:
    """Where a group had prices under two spellings, it pays the lower."""
    by_group: dict[str, dict[str, int]] = {}
    for typed, amounts in spec["group_prices"].items():
        prices = by_group.setdefault(groups.spelled(typed), {})
        prices |= {currency: min(amount, prices.get(currency, amount)) for currency, amount in amounts.items()}
    return spec | {"tax_class": classes.spelled(spec["tax_class"]), "group_prices": by_group}


def _keys(table: str, key: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in op.get_bind().scalars(sa.select(sa.column(key, sa.Text)).select_from(sa.table(table))).all():
        found.setdefault(name.casefold(), []).append(name)
    return found


def _promotion(
    spec: Spec, groups: _Names, members: list[str], skus: dict[str, list[str]], slugs: dict[str, list[str]]
) -> Spec:
    """`members` are the groups as customers had them spelled."""
    known = {"skus": skus, "get_skus": skus, "collections": slugs, "get_collections": slugs}
    goods = {field: _as_stored(spec[field], keys) for field, keys in known.items()}
    open_to = set(map(groups.spelled, spec["customer_groups"]))
    gained = [name for field, names in goods.items() for name in names if name not in spec[field]]
    gained += [typed for typed in members if groups.spelled(typed) in open_to and typed not in spec["customer_groups"]]
    if gained:
        report(f"  The promotion {spec['name']} now matches {', '.join(gained)}, which it spelled another way.")
    return spec | goods | {"customer_groups": sorted(open_to)}


def _as_stored(typed: Iterable[str], keys: dict[str, list[str]]) -> list[str]:
    """One that matches nothing stays, since a promotion left with none would cover everything."""
    return sorted({found[0] if len(found := keys.get(name.casefold(), [])) == 1 else name for name in typed})
