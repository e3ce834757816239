"""What pages are put together from. `templates/parts.html` draws each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal
from urllib.parse import urlencode

Tone = Literal["", "primary", "caution", "danger"]


def at(path: str, /, **query: object) -> str:
    """Keys that people choose travel in the query, where any character is safe."""
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


class Right(str):
    """The heading of a column of figures."""


@dataclass(frozen=True)
class Link:
    shape: ClassVar[str] = "link"
    text: str
    path: str | None
    note: str = ""
    image: str | None = None  # "" leaves room for one


@dataclass(frozen=True)
class Badge:
    shape: ClassVar[str] = "badge"
    state: str


@dataclass(frozen=True)
class Go:
    """A button that opens a page. It is hidden from read-only staff unless that page only `reads`."""

    shape: ClassVar[str] = "go"
    text: str
    path: str
    tone: Tone = ""
    reads: bool = False


@dataclass(frozen=True)
class Do:
    """A button that changes something, after showing its `warning` if it has one."""

    shape: ClassVar[str] = "do"
    text: str
    path: str
    tone: Tone = ""
    warning: str = ""
    fields: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Press:
    """A button inside a form that draws it again, as typed, and saves nothing. The page reads `value` as `_more`."""

    shape: ClassVar[str] = "press"
    text: str
    value: str
    about: str = ""  # for those who cannot see which row it is in
    focused: bool = False  # so that a long form opens where it was left


Action = Go | Do


@dataclass(frozen=True)
class Table:
    shape: ClassVar[str] = "table"
    heads: Sequence[str]
    rows: Sequence[Sequence[Any]]
    empty: str = "Nothing here yet."
    title: str = ""
    cursor: str | None = None  # of the next page
    actions: Sequence[Action] = ()


@dataclass(frozen=True)
class Card:
    shape: ClassVar[str] = "card"
    title: str
    text: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)
    actions: Sequence[Action] = ()
    verbatim: str = ""
    footnote: str = ""
    to_copy: str = ""  # a link to pass on, which staff should not follow
    tone: Tone = ""
