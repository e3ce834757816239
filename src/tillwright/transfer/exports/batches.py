"""Reads a table in batches, and writes rows as CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import Any, Self, TypeVar

from sqlalchemy import Column, Select, bindparam, or_

from tillwright.errors import InvalidInput
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.transfer.cell_text import guard
from tillwright.values.time_zones import as_typed_in

T = TypeVar("T")
BATCH = 200
_PIECE = 2**16
Cells = Sequence[str | int | Decimal | date | None]
Build = Callable[[Tx, Sequence[Row]], Iterable[T]]


@dataclass(frozen=True)
class Span:
    start: datetime
    end: datetime  # not included
    zone: tzinfo

    @classmethod
    def of(cls, since: date | str | None, until: date | str | None, zone: tzinfo) -> Self:
        span = cls(
            _moment(since or date(1970, 1, 1), "since", zone), _moment(until or date(9000, 1, 1), "until", zone), zone
        )
        if span.end <= span.start:
            raise InvalidInput("The period ends before it starts.", field="until")
        return span


def _moment(given: date | str, field: str, zone: tzinfo) -> datetime:
    try:
        if isinstance(given, str):
            given = (datetime if len(given) > 10 else date).fromisoformat(given)
        if not isinstance(given, datetime):
            given = datetime.combine(given, time()) + timedelta(days=field == "until")
        return as_typed_in(given, zone).astimezone(UTC)
    except (ValueError, TypeError, OverflowError):
        raise InvalidInput(f"{given!r} is not a date such as 2030-12-31.", field=field) from None


class ByKey:
    """Walks a query in the order of a unique text column."""

    def __init__(self, query: Select[Any], key: Column[Any]) -> None:
        self._statement, self._key = query.where(key > bindparam("after")).order_by(key).limit(BATCH), key.name

    def walk(self, ctx: Context, build: Build[T]) -> Iterator[T]:
        return _walk(ctx, self._statement, build, {"after": ""}, lambda row: {"after": getattr(row, self._key)})


class ByTime:
    """Walks a span of a query in the order of an indexed time. `key` is unique, and above `least`."""

    def __init__(self, query: Select[Any], at: Column[Any], key: Column[Any], least: object = "") -> None:
        further = or_(at > bindparam("start"), key > bindparam("after"))
        within = query.where(at >= bindparam("start"), at < bindparam("end"), further)
        self._statement = within.order_by(at, key).limit(BATCH)
        self._at, self._key, self._least = at.name, key.name, least

    def walk(self, ctx: Context, span: Span, build: Build[T]) -> Iterator[T]:
        def beyond(row: Row) -> dict[str, Any]:
            return {"start": getattr(row, self._at), "after": getattr(row, self._key), "end": span.end}

        return _walk(ctx, self._statement, build, {"start": span.start, "after": self._least, "end": span.end}, beyond)


def _walk(
    ctx: Context,
    statement: Select[Any],
    build: Build[T],
    start: dict[str, Any],
    beyond: Callable[[Row], dict[str, Any]],
) -> Iterator[T]:
    while True:
        with ctx.read() as tx:
            rows = tx.all(statement, **start)
            built = list(build(tx, rows))
        yield from built  # outside the transaction, since the reader may be slow or never come back
        if len(rows) < BATCH:
            return
        start = beyond(rows[-1])


def as_csv(rows: Iterable[Cells], zone: tzinfo) -> Iterator[bytes]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # without which Excel does not take the file for UTF-8
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow([_cell(value, zone) for value in row])
        if buffer.tell() >= _PIECE:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _cell(value: object, zone: tzinfo) -> object:
    if isinstance(value, str):
        return guard(value)
    if isinstance(value, datetime):  # without its offset, which a spreadsheet would not read as a time
        return value.astimezone(zone).replace(tzinfo=None)
    return str(value).lower() if isinstance(value, bool) else value
