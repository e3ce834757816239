"""Stripe's cursors: newest first, by creation time and then by order of storage."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Table, select, tuple_

from tillwright.sandbox.stripe.errors import NotFoundError, ParameterError
from tillwright.sandbox.wire import Json

Item = TypeVar("Item")
DEFAULT_LIMIT = 10


def list_body(url: str, data: list[Json], has_more: bool) -> Json:
    return {"object": "list", "data": data, "has_more": has_more, "url": url}


def cursor_of(params: Json) -> tuple[str, str] | None:
    """The cursor parameter's name and value."""
    given = [(name, params[name]) for name in ("starting_after", "ending_before") if name in params]
    if len(given) > 1:
        message = "You may only specify one of these parameters: ending_before, starting_after."
        raise ParameterError(message, code="parameters_exclusive")
    return given[0] if given else None


def page_of_items(items: list[Json], params: Json, url: str) -> Json:
    """A page of a short list that is already in order."""
    limit = params.get("limit", DEFAULT_LIMIT)
    if cursor := cursor_of(params):
        param, item_id = cursor
        ids = [item["id"] for item in items]
        if item_id not in ids:
            raise NotFoundError("object", item_id, param)
        position = ids.index(item_id)
        if param == "ending_before":
            return list_body(url, items[:position][-limit:], position > limit)
        items = items[position + 1 :]
    return list_body(url, items[:limit], len(items) > limit)


@dataclass(frozen=True, slots=True)
class Window:
    """The part of a table that one list request asks for."""

    limit: int
    backwards: bool
    bounds: list[tuple[Callable[[Any, Any], Any], int]]
    cursor: tuple[int, int] | None

    @classmethod
    def of(cls, connection: Connection, table: Table, params: Json, *scope: ColumnElement[bool]) -> "Window":
        position = None
        if cursor := cursor_of(params):
            param, object_id = cursor
            query = select(table.c.created, table.c.seq).where(table.c.id == object_id, *scope)
            row = connection.execute(query).first() if object_id.isprintable() else None
            if row is None:
                raise NotFoundError("object", object_id, param)
            position = (row.created, row.seq)
        created = params.get("created", {})
        tests = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
        moments = created if isinstance(created, dict) else {"gte": created, "lte": created}
        bounds: list[Any] = [(tests[name], moment) for name, moment in moments.items()]
        return cls(params.get("limit", DEFAULT_LIMIT), "ending_before" in params, bounds, position)

    def fetch(self, connection: Connection, table: Table, query: Any) -> Sequence[Any]:
        """The nearest rows, and one more to tell whether others follow."""
        key = (table.c.created, table.c.seq)
        query = query.where(*(test(table.c.created, moment) for test, moment in self.bounds))
        if self.cursor:
            query = query.where(self._beyond(tuple_(*key), self.cursor))
        order = key if self.backwards else [column.desc() for column in key]
        return connection.execute(query.order_by(*order).limit(self.limit + 1)).all()

    def admits(self, created: int, seq: int | None) -> bool:
        in_range = all(test(created, moment) for test, moment in self.bounds)
        return in_range and (self.cursor is None or self._beyond((created, seq), self.cursor))

    def cut(self, newest_first: list[Item]) -> tuple[list[Item], bool]:
        page = newest_first[-self.limit :] if self.backwards else newest_first[: self.limit]
        return page, len(newest_first) > self.limit

    def _beyond(self, position: Any, cursor: tuple[int, int]) -> Any:
        return position > cursor if self.backwards else position < cursor
