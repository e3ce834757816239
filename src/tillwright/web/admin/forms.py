"""A form shows a record or what was typed, and reads back only what was changed."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

import msgspec

from tillwright.errors import InvalidInput, Refusal
from tillwright.runtime.plain_words import in_plain_words
from tillwright.values.money import exponents
from tillwright.web.admin.blocks import Card, Table
from tillwright.web.admin.fields import Field, Group, Money, Part, Rows, Section, amount, check
from tillwright.web.forms import field_for

MAX_ROWS = 5_001
_REMOVE = check("_remove", "Remove")
Values = dict[str, Any]


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()[:16]


@dataclass
class Node:
    """A part of a form, with the value it has in the record and the text it has on the page."""

    part: Part
    path: str
    stored: Any = None
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    error: str = ""

    @property
    def shape(self) -> str:
        return type(self.part).__name__.lower()

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_empty(self) -> bool:
        return not any(node.text for node in self.walk())

    @property
    def mark(self) -> str:
        return digest(self.path, sorted((node.path, node.text) for node in self.walk() if node.text))


class Form:
    shape: ClassVar[str] = "form"

    def __init__(
        self,
        *sections: Section,
        record: object = None,
        start: object = None,
        button: str = "Save",
    ) -> None:
        """With a `record` it reads as changes to that record. `start` only fills in a form that is read whole."""
        self.sections, self.button, self.is_patch = sections, button, record is not None
        self._stored = msgspec.to_builtins(record or start or {}, builtin_types=(datetime,))
        self.error = ""
        self.preview: Table | Card | None = None
        self.confirmation = ""
        self.hidden: dict[str, str] = {}  # what the page was drawn from, to be sent back with it

    def bind(
        self, typed: Mapping[str, str] | None, currencies: Sequence[str] = (), files: Values | None = None
    ) -> None:
        self._typed, self._files = typed, files or {}
        self.is_redrawn = typed is not None
        asked = f"{typed.get('_currencies', '')} {typed.get('_currency', '')}".split() if typed else []
        parts = [part for section in self.sections for part in section.parts]
        used = sorted(_currencies(parts, self._stored))
        self.currencies = [c for c in dict.fromkeys([*currencies, *used, *asked]) if c in exponents()]
        self.bound = [(section, self._children(section.parts, "", self._stored)) for section in self.sections]
        self._top = [node for _, nodes in self.bound for node in nodes]
        self.nodes = [node for top in self._top for node in top.walk()]
        self.widgets = {node.part.widget if isinstance(node.part, Field) else node.shape for node in self.nodes}
        # What each part first showed, so that saving does not undo a change someone else has made since.
        self.marks = " ".join(node.mark for node in self._top) if typed is None else typed.get("_marks", "")

    def read(self) -> Values:
        untouched = self.marks.split() if self.is_patch else []
        values = {node.path: self._read(node) for node in self._top if node.mark not in untouched}
        if faults := [f"{node.part.label}: {node.error}" for node in self.nodes if node.error]:
            raise InvalidInput(" ".join(faults))
        return values

    def refuse(self, refusal: Refusal) -> None:
        """Shows the cause, in the form's own words and beside its field where it has one."""
        message = in_plain_words(refusal)
        labels = {node.path: node.part.label for node in self._top}
        self.error = message = re.sub(r"`(\w+)`", lambda name: f"“{labels.get(name[1], name[1])}”", message)
        named = str(refusal.fields.get("field") or "").removeprefix("variants[0].")
        known = {node.path: node for node in self.nodes if node.part.label}
        if path := field_for(named, known):
            known[path].error, self.error = message, f"{known[path].part.label}: {message}"

    def _children(self, parts: Sequence[Part], prefix: str, stored: Values | None) -> list[Node]:
        return [self._node(part, prefix + part.name, (stored or {}).get(part.name)) for part in parts]

    def _node(self, part: Part, path: str, stored: Any) -> Node:
        if isinstance(part, Field):
            text = _shown(part, stored) if self._typed is None else self._typed.get(path, "")
            return Node(part, path, stored, part.show(text.split("\n")) if part.widget == "several" else text)
        if isinstance(part, Money):
            amounts = [amount(currency, part.label, currency, part.hint) for currency in self.currencies]
            children = self._children(amounts, f"{path}.", stored)
            for shown, child in zip(amounts, children, strict=True):
                if self._typed and child.path not in self._typed:  # priced in it since the form was opened
                    child.text = _shown(shown, child.stored)
            return Node(part, path, children=children)
        if isinstance(part, Group):
            return Node(part, path, children=self._children(part.parts, f"{path}.", stored))
        rows = dict(enumerate(_rows(part, stored)))
        count = len(rows) + 1
        if self._typed and (sent := self._typed.get(f"_rows.{path}", "")[:5]).isdecimal():
            count = min(int(sent) + (self._typed.get("_more") == path), MAX_ROWS)
        row = Group("", "", [*part.parts, _REMOVE])
        return Node(part, path, children=[self._node(row, f"{path}.{n}", rows.get(n)) for n in range(count)])

    def _read(self, node: Node) -> Any:
        part = node.part
        if isinstance(part, Field):
            return self._read_field(node, part)
        if isinstance(part, Money):
            return {child.part.name: self._read(child) for child in node.children if child.text}
        if isinstance(part, Group):
            return None if node.is_empty else {child.part.name: self._read(child) for child in node.children}
        kept = (row for row in node.children if not (row.is_empty or row.children[-1].text))
        rows = [{child.part.name: self._read(child) for child in row.children[:-1]} for row in kept]
        if not part.as_mapping:
            return rows
        mapping = {row[part.parts[0].name]: row[part.parts[1].name] for row in rows}
        if len(mapping) < len(rows):
            node.error = f"Each row needs its own {part.parts[0].label.lower()}."
        return mapping

    def _read_field(self, node: Node, part: Field) -> Any:
        if not node.text:
            node.error = "This is required." if part.required else ""
            return part.blank
        if part.widget == "file":
            return self._files.get(node.path, ())
        if node.text == _shown(part, node.stored):  # the text may be coarser than the value, as a time is
            return node.stored
        try:
            return part.read(node.text)
        except InvalidInput as refusal:
            node.error = refusal.message
            return None


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _shown(part: Field, stored: Any) -> str:
    return "" if stored is None else tidy(part.show(stored))


def _rows(part: Rows, stored: Any) -> list[Values]:
    if part.as_mapping:
        return [{part.parts[0].name: key, part.parts[1].name: value} for key, value in (stored or {}).items()]
    return list(stored or ())


def _currencies(parts: Sequence[Part], stored: Values | None) -> Iterator[str]:
    for part in parts:
        value = (stored or {}).get(part.name)
        if isinstance(part, Money):
            yield from value or ()
        elif not isinstance(part, Field):
            for record in _rows(part, value) if isinstance(part, Rows) else [value]:
                yield from _currencies(part.parts, record)
