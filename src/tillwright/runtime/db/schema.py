"""Column types and SQL constructs that mean the same on both databases."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Dialect,
    Executable,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    text,
)
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.elements import ColumnElement
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine

from tillwright.runtime.validation import checker_for
from tillwright.values.fields import Record

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# Byte order on both databases, so cursors and prefix searches agree with Python and use the index.
Key = Text().with_variant(Text(collation="C"), "postgresql")
Serial = BigInteger().with_variant(Integer(), "sqlite")
# Both databases spell ON CONFLICT alike, and SQLAlchemy compiles this construct for either.
upsert = postgresql.insert


def column(name: str, type_: Any, *extra: Any, nullable: bool = False, **options: Any) -> Column[Any]:
    """A column that is NOT NULL unless it says otherwise."""
    return Column(name, type_, *extra, nullable=nullable, **options)


def replacing(table: Table) -> Executable:
    """Inserts a row, or overwrites the one that has its primary key."""
    insert = upsert(table)
    others = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=others)


def present(table: str, *indexed: str, unique: bool = False, where: str | None = None) -> Index:
    """An index of only the rows whose first indexed column is set, or that meet `where`."""
    condition = text(where or f"{indexed[0]} IS NOT NULL")
    name = "_".join(("ix", table, *indexed, *(where.split()[:1] if where else ())))
    return Index(name, *indexed, unique=unique, sqlite_where=condition, postgresql_where=condition)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps it as ISO 8601 text of fixed width, which sorts correctly."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return dialect.type_descriptor(Text() if dialect.name == "sqlite" else DateTime(timezone=True))

    def bind_processor(self, dialect: Dialect) -> Callable[[datetime | None], Any] | None:
        if dialect.name != "sqlite":
            return None
        return lambda value: value and value.astimezone(UTC).isoformat(timespec="microseconds")

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], datetime | None] | None:
        if dialect.name != "sqlite":
            return None
        return lambda value: value and datetime.fromisoformat(value)


class Json(TypeDecorator[Any]):
    """A typed value stored as JSON text. A `Record` is checked as it is written, which is after it was tidied."""

    impl = Text
    cache_ok = True

    def __init__(self, holds: Any) -> None:
        super().__init__()
        self.holds = holds

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        encode = msgspec.json.Encoder().encode
        check = (
            checker_for(self.holds).verify if isinstance(self.holds, type) and issubclass(self.holds, Record) else bytes
        )
        return lambda value: None if value is None else check(encode(value)).decode()

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any]:
        decode = msgspec.json.Decoder(self.holds).decode
        return lambda value: None if value is None else decode(value)


class _TextList(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return dialect.type_descriptor(Text() if dialect.name == "sqlite" else postgresql.ARRAY(Text()))

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        if dialect.name != "sqlite":
            return list
        return lambda values: msgspec.json.encode(list(values)).decode()


def prefix_end(prefix: str) -> str:
    """Text that begins with `prefix` sorts from it up to this. Unlike `LIKE`, such a range always uses the index."""
    return prefix + "\U0010ffff"


class _Among(FunctionElement[bool]):
    inherit_cache = True


class _AmongFew(_Among):
    inherit_cache = True


def among(text_column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """`IN` a list of text given as one parameter, so the statement is the same for any length."""
    return _Among(text_column, bindparam(parameter, type_=_TextList()))


def among_few(text_column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """For a join that runs often. Shown a short list, PostgreSQL plans afresh each time, at great cost."""
    return _AmongFew(text_column, bindparam(parameter, type_=_TextList()))


@compiles(_Among)
def _among_postgresql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    value, choices = (compiler.process(clause, **options) for clause in element.clauses)
    return (
        f"{value} = ANY((SELECT {choices})::text[])" if isinstance(element, _AmongFew) else f"{value} = ANY({choices})"
    )


@compiles(_Among, "sqlite")
def _among_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    value, choices = (compiler.process(clause, **options) for clause in element.clauses)
    return f"{value} IN (SELECT value FROM json_each({choices}))"
