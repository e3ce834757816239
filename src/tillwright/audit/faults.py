"""What the audit reports, and the shape of one of its passes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, bindparam, select

from tillwright.runtime.db import Tx

Promise = Literal[
    "quote_is_charge",
    "nothing_sold_twice",
    "payment_is_one_order",
    "order_never_changes",
    "money_adds_up",
    "records_are_readable",
]
Breach = tuple[Promise, str]
T = TypeVar("T")
BATCH = 200


class Fault(Struct, frozen=True):
    promise: Promise
    record: str  # such as `order ord_...` or `stock MUG`
    message: str


@dataclass(frozen=True)
class Pass:
    """Goes through one kind of record. `examine` needs nothing beyond its batch and its own transaction."""

    counted_as: str
    noun: str
    keys: Sequence[Select[Any]]  # each gives the next keys `after` one; a record may be named in several tables
    examine: Callable[[Tx, Sequence[str]], Iterable[tuple[str, Promise, str]]]


def keys_of(column: ColumnElement[Any]) -> Select[Any]:
    return select(column).where(column > bindparam("after")).distinct().order_by(column).limit(BATCH)


def grouped(records: Iterable[T], attribute: str) -> defaultdict[str, list[T]]:
    groups: defaultdict[str, list[T]] = defaultdict(list)
    for record in records:
        groups[getattr(record, attribute)].append(record)
    return groups


def differences(what: str, found: Mapping[Any, int], expected: Mapping[Any, int]) -> Iterable[str]:
    """One sentence for each key whose numbers differ. A missing key counts as 0."""
    for key in sorted(found.keys() | expected.keys()):
        if found.get(key, 0) != expected.get(key, 0):
            name = key if isinstance(key, str) else " / ".join(dict.fromkeys(key))
            yield f"{what} of {name}: {found.get(key, 0)}, but there should be {expected.get(key, 0)}."
