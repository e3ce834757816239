"""Finds the statements that read much of a large table."""

import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

from benchmarks.wide.cases import Call, TookTooLong
from tillwright.runtime.db import Database, Tx
from tillwright.runtime.db.schema import metadata

LARGE_ROWS = 5_000
_STEPS_PER_ROW = 10  # of SQLite's virtual machine, roughly
_WATCH_SECONDS = 2  # a walk of the whole shop has shown its statements by then


@dataclass(frozen=True)
class Suspect:
    sql: str
    callers: list[str]
    scans: list[str]
    rows: int | None  # visited by a SELECT when it was run again


@dataclass
class Statements:
    seen: dict[str, dict[str, list[Any]]] = field(default_factory=dict)  # by SQL and caller, the first arguments

    def watch(self, caller: str, call: Call) -> None:
        with suppress(TookTooLong), self._recording(caller):
            call()

    @contextmanager
    def _recording(self, caller: str) -> Iterator[None]:
        read, write, deadline = Tx.all, Tx.many, time.monotonic() + _WATCH_SECONDS
        thread = threading.current_thread()

        def note(tx: Tx, statement: Any, values: Mapping[str, Any]) -> None:
            if time.monotonic() > deadline and threading.current_thread() is thread:
                raise TookTooLong
            compiled = tx.shared.compile(statement, tuple(values))
            self.seen.setdefault(compiled.sql, {}).setdefault(caller, compiled.arguments(values))

        def noting_all(tx: Tx, statement: Any, /, **values: Any) -> Any:
            note(tx, statement, values)
            return read(tx, statement, **values)

        def noting_many(tx: Tx, statement: Any, rows: Sequence[Mapping[str, Any]]) -> int:
            if rows:
                note(tx, statement, rows[0])
            return write(tx, statement, rows)

        with patch.object(Tx, "all", noting_all), patch.object(Tx, "many", noting_many):
            yield

    def suspects(self, db: Database) -> list[Suspect]:
        """Those whose plan scans a large table, and those that use an index but still visit as many rows."""
        found = []
        with closing(db.engine.raw_connection()) as pooled:
            connection: Any = pooled.driver_connection
            large = {name for name in metadata.tables if _is_large(connection, name)}
            for sql, callers in self.seen.items():
                examine = _on_sqlite if db.is_sqlite else _on_postgresql
                results = {caller: examine(connection, sql, arguments, large) for caller, arguments in callers.items()}
                if bad := {c: (s, rows) for c, (s, rows) in results.items() if s or (rows or 0) >= LARGE_ROWS}:
                    found.append(Suspect(sql, list(bad), *max(bad.values(), key=lambda result: result[1] or 0)))
        return sorted(found, key=lambda suspect: -(suspect.rows or 0))


def _is_large(connection: Any, table: str) -> bool:
    return connection.execute(f"SELECT 1 FROM {table} LIMIT 1 OFFSET {LARGE_ROWS}").fetchone() is not None


def _only_reads(sql: str) -> bool:
    return sql.lstrip("( ").startswith(("SELECT", "WITH"))


def _on_sqlite(connection: Any, sql: str, arguments: list[Any], large: set[str]) -> tuple[list[str], int | None]:
    names = large | {alias for table, alias in re.findall(r"(\w+) AS (\w+)", sql) if table in large}
    steps = [row[3] for row in connection.execute(f"EXPLAIN QUERY PLAN {sql}", arguments)]
    scans = [step for step in steps if step.split()[1] in names and (step.startswith("SCAN") or "AUTOMATIC" in step)]
    if not _only_reads(sql):
        return scans, None
    ticks: list[None] = []
    connection.set_progress_handler(lambda: ticks.append(None), _STEPS_PER_ROW * 10)
    connection.execute(sql, arguments).fetchall()
    connection.set_progress_handler(None, 0)
    return scans, len(ticks) * 10


def _on_postgresql(connection: Any, sql: str, arguments: list[Any], large: set[str]) -> tuple[list[str], int | None]:
    explain = f"EXPLAIN (FORMAT JSON, ANALYZE {_only_reads(sql)}) {sql}"
    ((plan,),) = connection.execute(explain, arguments, prepare=False).fetchone()
    nodes = [node for node in _nodes(plan["Plan"]) if node.get("Relation Name") in large]
    scans = [f"Seq Scan on {node['Relation Name']}" for node in nodes if node["Node Type"] == "Seq Scan"]
    if not _only_reads(sql):
        return scans, None
    return scans, round(sum((n["Actual Rows"] + n.get("Rows Removed by Filter", 0)) * n["Actual Loops"] for n in nodes))


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in node.get("Plans", ()):
        yield from _nodes(child)
