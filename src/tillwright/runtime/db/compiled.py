"""A SQLAlchemy statement compiled once, and run straight on the driver.

A purchase is some forty small statements, and `Connection.execute` costs several times what SQLite does on each.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Dialect, Insert

Converters = list[tuple[int, Callable[[Any], Any]]]


class Compiled:
    def __init__(self, statement: Any, dialect: Dialect, given: Sequence[str]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(given))
        if compiled.post_compile_params or compiled.prefetch:
            raise TypeError("Use `among` in place of `in_` with a list, and give every column its value.")
        self.sql: str = compiled.string
        is_plain_insert = type(statement) is Insert and not statement.exported_columns and " VALUES " in self.sql
        self.further_row = f", {self.sql.partition(' VALUES ')[2]}" if is_plain_insert else None
        self._dialect = dialect
        self._names: list[str] = compiled.positiontup
        binds = [compiled.binds[name] for name in self._names]
        self._fixed = {n: bind.effective_value for n, bind in zip(self._names, binds, strict=True) if not bind.required}
        self._to_driver = _present(bind.type.dialect_impl(dialect).bind_processor(dialect) for bind in binds)
        self._result_types = [column.type for column in getattr(statement, "exported_columns", ())]
        self._reader: tuple[Any, Converters] | None = None

    def arguments(self, values: Mapping[str, Any]) -> list[Any]:
        if self._fixed:
            values = {**self._fixed, **values}
        arguments = [values[name] for name in self._names]
        for position, convert in self._to_driver:
            arguments[position] = convert(arguments[position])
        return arguments

    def rows(self, cursor: Any) -> list[Any]:
        fetched = cursor.fetchall()
        if not fetched:
            return []
        if self._reader is None:
            dialect, described = self._dialect, zip(self._result_types, cursor.description, strict=False)
            converters = _present(t.dialect_impl(dialect).result_processor(dialect, d[1]) for t, d in described)
            self._reader = _row_type(tuple(d[0] for d in cursor.description)), converters
        row_type, converters = self._reader
        if converters:
            columns: list[Iterable[Any]] = list(zip(*fetched, strict=True))
            for position, convert in converters:
                columns[position] = map(convert, columns[position])
            fetched = zip(*columns, strict=True)
        return [tuple.__new__(row_type, row) for row in fetched]


def _present(converters: Iterable[Callable[[Any], Any] | None]) -> Converters:
    return [(position, convert) for position, convert in enumerate(converters) if convert]


@lru_cache(maxsize=1024)
def _row_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Row", names, rename=True)
