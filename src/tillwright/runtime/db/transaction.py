"""What a use case can do inside a transaction."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Dialect, Executable, Table, Text, bindparam, func, select

from tillwright.runtime.db.compiled import Compiled

Row = Any  # columns by attribute, and `_asdict()`
_FEW = 8
_NAMED_LOCK = select(func.pg_advisory_xact_lock(func.hashtextextended(bindparam("name", type_=Text), 0)))


class Shared:
    """What one database's transactions have in common, within a process."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.rules: dict[Any, Any] = {}  # see `db.rules`
        self.secret: str | None = None  # the shop's, once read. It never changes
        self._compiled: WeakKeyDictionary[Executable, dict[tuple[str, ...], Compiled]] = WeakKeyDictionary()

    def compile(self, statement: Executable, given: tuple[str, ...]) -> Compiled:
        """The names given matter, because they decide which columns an insert or update writes."""
        try:
            return self._compiled[statement][given]
        except KeyError:
            compiled = self._compiled.setdefault(statement, {})[given] = Compiled(statement, self.dialect, given)
            return compiled


class Tx:
    def __init__(self, cursor: Any, now: datetime, actor: str | None, shared: Shared) -> None:
        self._cursor = cursor
        self.shared = shared
        self.now = now  # one reading of the clock for everything the transaction writes
        self.actor = actor
        self.rules_version: str | None = None
        self.rules_edited = False

    def all(self, statement: Executable, /, **values: Any) -> Sequence[Row]:
        compiled = self.shared.compile(statement, tuple(values))
        return compiled.rows(self._cursor.execute(compiled.sql, compiled.arguments(values)))

    def one(self, statement: Executable, /, **values: Any) -> Row | None:
        rows = self.all(statement, **values)
        return rows[0] if rows else None

    def scalar(self, statement: Executable, /, **values: Any) -> Any:
        row = self.one(statement, **values)
        return None if row is None else row[0]

    def scalars(self, statement: Executable, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.all(statement, **values)]

    def run(self, statement: Executable, /, **values: Any) -> int:
        """Returns how many rows were changed."""
        return self.many(statement, [values])

    def many(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> int:
        """Runs the statement once for each row, in order. Returns how many rows were changed in all."""
        if not rows:
            return 0
        compiled = self.shared.compile(statement, tuple(rows[0]))
        if len(rows) == 1:
            self._cursor.execute(compiled.sql, compiled.arguments(rows[0]))
        elif compiled.further_row and len(rows) <= _FEW:  # one statement costs PostgreSQL's driver less than a batch
            arguments = [value for row in rows for value in compiled.arguments(row)]
            self._cursor.execute(compiled.sql + compiled.further_row * (len(rows) - 1), arguments)
        else:
            self._cursor.executemany(compiled.sql, map(compiled.arguments, rows))
        return int(self._cursor.rowcount)

    def attempt(self, work: Callable[[], object]) -> Exception | None:
        """If `work` fails, undoes only what it wrote, and returns its error."""
        self._cursor.execute("SAVEPOINT attempt")
        failure = None
        try:
            work()
        except Exception as error:
            try:
                self._cursor.execute("ROLLBACK TO attempt")
            except Exception:  # the error ended the whole transaction, as a full disk or a lost connection does
                raise error from None
            failure = error
        self._cursor.execute("RELEASE attempt")
        return failure

    def lock(self, name: str) -> None:
        """Waits for, and holds until the end, a lock on something that has no row yet."""
        if self.shared.dialect.name != "sqlite":  # where a writer is alone already
            self.all(_NAMED_LOCK, name=name)

    def insert(self, table: Table, /, **values: Any) -> None:
        self.run(_insert(table), **values)

    def insert_many(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        self.many(_insert(table), rows)

    def get(self, table: Table, key: object, *, lock: bool = False) -> Row | None:
        """The row with this primary key."""
        return self.one(_select(table, lock), key_=key)

    def update(self, table: Table, key: object, /, **values: Any) -> bool:
        return self.run(_by_key(table, Table.update), key_=key, **values) == 1

    def delete(self, table: Table, key: object) -> bool:
        return self.run(_by_key(table, Table.delete), key_=key) == 1


@cache
def _insert(table: Table) -> Executable:
    return table.insert().inline()


@cache
def _by_key(table: Table, verb: Callable[[Table], Any]) -> Any:
    (key,) = table.primary_key
    return verb(table).where(key == bindparam("key_"))


@cache
def _select(table: Table, lock: bool) -> Any:
    statement = _by_key(table, select)
    return statement.with_for_update(key_share=True) if lock else statement
