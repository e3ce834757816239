"""Copies the marked orders' rows inside the database. Whatever table grew with them is copied, known here or not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import reduce
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    column,
    false,
    func,
    or_,
    select,
    table,
    text,
    true,
    type_coerce,
)

from benchmarks.errors import BenchmarkError
from benchmarks.large_shop.history import MARK
from tillwright.checkout.timing import IDEMPOTENCY_KEYS_KEPT
from tillwright.jobs.cleanup import GUEST_CART_KEPT
from tillwright.notifications import mailbox
from tillwright.orders.place import digest
from tillwright.runtime.db.schema import Json, Moment, metadata

# These grow, but not with each order.
_SHARED = ("job_runs", "reconciler_cursors", "document_sellers", "daily_sales")
# Numbers that count up, beside integer primary keys, with the columns that split them into series.
_COUNTERS = {"events.position": (), "documents.sequence": ("kind",)}
_DIGESTS = {
    "orders.digest": ("id", "checkout_id", "review_reasons", "terms"),
    "orders.contact_digest": ("id", "contact"),
}
_COPY, _SECONDS = bindparam("copy", type_=BigInteger), bindparam("seconds", type_=BigInteger)
_MARK = bindparam("mark", type_=Text)


@dataclass(frozen=True)
class Copies:
    count: int
    apart: timedelta  # in whole seconds
    checkouts_kept: timedelta

    def numbers(self, of: Table) -> range:
        """Leaves out those whose rows the shop's cleanup would have deleted by now."""
        kept = {
            "checkouts": self.checkouts_kept,
            "carts": GUEST_CART_KEPT,
            "idempotency_keys": IDEMPOTENCY_KEYS_KEPT,
            "sandbox_mail": mailbox.KEPT,
        }.get(of.name)
        return range(max(1, self.count + 2 - kept // self.apart) if kept else 1, self.count + 1)


def count_rows(connection: Connection) -> dict[str, int]:
    return {t.name: connection.scalar(select(func.count()).select_from(t)) or 0 for t in metadata.sorted_tables}


def copy_rows(connection: Connection, before: Mapping[str, int], copies: Copies, say: Callable[[str], None]) -> None:
    if connection.dialect.name == "sqlite":
        driver: Any = connection.connection.driver_connection
        driver.create_function("order_digest", -1, digest)
    now = count_rows(connection)
    for each in metadata.sorted_tables:
        if (new := now[each.name] - before[each.name]) and each.name not in _SHARED:
            say(f"Copying {each.name}: {new * len(copies.numbers(each)):,} rows")
            _set_originals_aside(connection, each, new, everything=not before[each.name])
            _copy(connection, each, copies)
            connection.execute(text("DROP TABLE originals"))


def _set_originals_aside(connection: Connection, source: Table, expected: int, *, everything: bool) -> None:
    marked = true() if everything else or_(false(), *(_has_mark(c) for c in source.c if _is_text(c)))
    lengths = [
        (func.max(c).over(partition_by=series) - func.min(c).over(partition_by=series) + 1).label(f"{c.name}_span")
        for c in source.c
        if _counts_up(c)
        for series in [[source.c[name] for name in _COUNTERS.get(str(c), ())] or None]
    ]
    originals = select(source, *lengths).where(marked).order_by(*source.primary_key)
    query = originals.compile(connection, compile_kwargs={"literal_binds": True})
    connection.exec_driver_sql(f"CREATE TEMPORARY TABLE originals AS {query}", ())
    if (found := connection.scalar(text("SELECT count(*) FROM originals"))) != expected:
        raise BenchmarkError(f"{source.name} grew by {expected} rows, but {found} belong to orders. See {__name__}.")


def _copy(connection: Connection, target: Table, copies: Copies) -> None:
    spans = (f"{c.name}_span" for c in target.c if _counts_up(c))
    originals = table("originals", *map(column, (*target.c.keys(), *spans)))
    values = {c.name: _changed(connection, c, originals) for c in target.c}
    for c in target.c:
        if parts := _DIGESTS.get(str(c)):
            values[c.name] = _digest(connection, [values[part] for part in parts])
    step = int(copies.apart.total_seconds())
    each_copy = [{"copy": n, "seconds": n * step, "mark": f"_{n:07x}"} for n in copies.numbers(target)]
    for index in target.indexes:
        index.drop(connection)
    if each_copy:
        connection.execute(target.insert().from_select(list(values), select(*values.values())), each_copy)
    for index in target.indexes:
        index.create(connection)


def _changed(connection: Connection, of: Column[Any], originals: Any) -> Any:
    value = originals.c[of.name]
    if _counts_up(of):
        return value + _COPY * originals.c[f"{of.name}_span"]
    if isinstance(of.type, Moment) and connection.dialect.name == "sqlite":
        whole = func.strftime("%Y-%m-%dT%H:%M:%S", func.unixepoch(func.substr(value, 1, 19)) + _SECONDS, "unixepoch")
        return whole.concat(func.substr(value, 20))
    if isinstance(of.type, Moment):
        return type_coerce(value, DateTime).op("+")(func.make_interval(0, 0, 0, 0, 0, 0, _SECONDS))
    if _is_text(of) and connection.scalar(select(value).where(_has_mark(value)).limit(1)):
        return func.replace(value, MARK, _MARK)
    if _is_text(of) and _is_unique(of):  # such as Stripe's id for a payment
        return type_coerce(value, Text).concat(_MARK)
    return value


def _digest(connection: Connection, parts: list[Any]) -> Any:
    if connection.dialect.name == "sqlite":
        return func.order_digest(*parts)
    joined = reduce(lambda a, b: type_coerce(a, Text).concat("\n").concat(b), parts)
    return func.encode(func.sha256(func.convert_to(joined, "UTF8")), "hex")


def _has_mark(value: ColumnElement[Any]) -> ColumnElement[bool]:
    return func.replace(value, MARK, "", type_=Text) != type_coerce(value, Text)


def _is_text(of: Column[Any]) -> bool:
    return isinstance(of.type, Text | Json)


def _counts_up(of: Column[Any]) -> bool:
    return str(of) in _COUNTERS or (of.primary_key and isinstance(of.type, Integer))


def _is_unique(of: Column[Any]) -> bool:
    unique = [c for c in of.table.constraints if isinstance(c, UniqueConstraint)]
    keys: tuple[Any, ...] = (of.table.primary_key, *unique, *(index for index in of.table.indexes if index.unique))
    return any(key.columns.keys() == [of.name] for key in keys)
