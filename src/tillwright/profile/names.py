"""The shop's lists of tax classes and customer groups, which give each name one spelling.

Rules match these names exactly, so one that is misspelled would silently match nothing.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Boolean, Table, Text, bindparam, select

from tillwright.errors import Conflict, InvalidInput
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Key, column, metadata, upsert
from tillwright.runtime.outbox import events
from tillwright.values.folding import in_capitals

STANDARD, UNTAXED = "standard", "none"

listed_names = Table(
    "listed_names",
    metadata,
    column("kind", Key, primary_key=True),
    column("folded", Key, primary_key=True),
    column("name", Text),
    column("defined", Boolean),  # by staff, a tax rate or a customer, and not only referred to
)
_n = listed_names.c
_OF_KIND = select(_n.folded, _n.name, _n.defined).where(_n.kind == bindparam("kind"))
_insert = upsert(listed_names)
_SAVE = _insert.on_conflict_do_update(
    index_elements=[_n.kind, _n.folded],
    set_={"defined": _n.defined | _insert.excluded.defined},
    where=_n.name == _insert.excluded.name,
)
_NAMES_SHOWN = 12
_LONGEST_COMPARED = 40


@dataclass(frozen=True)
class Kind:
    code: str
    noun: str
    built_in: tuple[str, ...] = ()


TAX_CLASS = Kind("tax_class", "tax class", (STANDARD, UNTAXED))
CUSTOMER_GROUP = Kind("customer_group", "customer group")


class Names:
    """One list as it was read. The names that it gains are stored by `save`."""

    def __init__(self, tx: Tx, kind: Kind) -> None:
        rows = tx.all(_OF_KIND, kind=kind.code)
        self._kind = kind
        self._names = {_folded(name): name for name in kind.built_in} | {row.folded: row.name for row in rows}
        self._defined = {row.name for row in rows if row.defined}
        self._unsaved: set[str] = set()

    def all(self) -> list[str]:
        return [*self._kind.built_in, *sorted(set(self._names.values()) - set(self._kind.built_in), key=_folded)]

    def find(self, typed: str) -> str | None:
        return self._names.get(_folded(typed))

    def require(self, typed: str, field: str) -> str:
        if name := self.find(typed):
            return name
        known = f"Use one of: {', '.join(self.all()[:_NAMES_SHOWN])}." if self._names else ""
        raise self._unknown(typed, field, known)

    def choose(self, typed: str, field: str) -> str:
        """For a rule that refers to a name. A shop is set up in any order, so until one is defined it may be new."""
        return self.require(typed, field) if self._defined else self.admit(typed, field)

    def admit(self, typed: str, field: str) -> str:
        """The name may be new, unless it looks like a slip for one that is listed."""
        if name := self.find(typed):
            return name
        if any(slip in self._by_slip for slip in _slips(_folded(typed))):
            raise self._unknown(typed, field)
        return self._add(typed, field)

    def define(self, typed: str, field: str, *, deliberate: bool = False) -> str:
        name = self.find(typed) or (self._add if deliberate else self.admit)(typed, field)
        if name not in self._defined:
            self._defined.add(name)
            self._unsaved.add(name)
        return name

    def save(self, tx: Tx) -> None:
        for name in sorted(self._unsaved):
            if not tx.run(_SAVE, kind=self._kind.code, folded=_folded(name), name=name, defined=name in self._defined):
                raise Conflict(f"The {self._kind.noun} {name!r} has just been added with another spelling. Try again.")
        self._unsaved.clear()

    def _add(self, typed: str, field: str) -> str:
        name, folded = " ".join(typed.split()), _folded(typed)
        if not folded:
            raise InvalidInput(f"A {self._kind.noun} cannot be blank.", field=field)
        self._by_slip.update(dict.fromkeys(_slips(folded), name))
        self._names[folded] = name
        self._unsaved.add(name)
        return name

    @cached_property
    def _by_slip(self) -> dict[tuple[str, ...], str]:
        return {slip: name for folded, name in self._names.items() for slip in _slips(folded)}

    def _unknown(self, typed: str, field: str, known: str = "") -> InvalidInput:
        like = next((self._by_slip[slip] for slip in _slips(_folded(typed)) if slip in self._by_slip), None)
        advice = f"Did you mean {like!r}?" if like else known
        parts = (f"There is no {self._kind.noun} {typed!r}.", advice, f"If it is new, add the {self._kind.noun} first.")
        return InvalidInput(" ".join(filter(None, parts)), code=f"unknown_{self._kind.code}", field=field)


def choose(tx: Tx, kind: Kind, typed: str, field: str) -> str:
    names = Names(tx, kind)
    name = names.choose(typed, field)
    names.save(tx)
    return name


def define(tx: Tx, kind: Kind, typed: str, field: str) -> str:
    names = Names(tx, kind)
    name = names.define(typed, field)
    names.save(tx)
    return name


def add(tx: Tx, kind: Kind, typed: str) -> str:
    """Adds a name however like another it is. One that is listed already is given back as it is spelled there."""
    names = Names(tx, kind)
    is_new, name = not names.find(typed), names.define(typed, "name", deliberate=True)
    names.save(tx)
    if is_new:
        events.record(tx, f"{kind.code}.created", name)
    return name


def _folded(name: str) -> str:
    """Hyphens count as spaces, since WooCommerce exports the class `Reduced rate` as `reduced-rate`."""
    return re.sub(r"[ _-]+", " ", in_capitals(name))


def _slips(folded: str) -> list[tuple[str, ...]]:
    """Two names share one of these if a letter was added, dropped, changed or moved.

    Numbers and short words must agree, so that `zone 2` is no slip for `zone 1`, nor `trade US` for `trade UK`.
    """
    if len(folded) > _LONGEST_COMPARED:
        return []
    marks = re.findall(r"\d+|\b\w{1,3}\b", folded)
    return [(folded[:n] + folded[n + 1 :], *marks) for n in range(len(folded) + 1)]
