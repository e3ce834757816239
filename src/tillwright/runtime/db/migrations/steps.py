"""The hand-written part of a revision: a module in `steps_NNNN` for each change to stored rows.

A module's `before()` sees the old tables and its `after()` the new ones. Modules run in order of name, and the first
line of each one's docstring is shown as progress. They use none of the shop's tables or types, which go on changing.
"""

import json
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any, Literal

import sqlalchemy as sa
from alembic import op

_BATCH = 5_000
_REPORT_EVERY = 50_000


def run(revision: str, phase: Literal["before", "after"]) -> None:
    package = import_module(f"{__name__}_{revision}")
    for found in pkgutil.iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{found.name}")
        if step := getattr(module, phase, None):
            report(str(module.__doc__).partition("\n")[0])
            step()


def report(line: str) -> None:
    if progress := op.get_context().opts.get("progress"):
        progress(line)


def batches(table: str, key: str, *columns: str) -> Iterator[Sequence[Any]]:
    """Every row as its key and these columns, a few thousand at a time. The caller may change them meanwhile."""
    by: sa.ColumnClause[Any] = sa.column(key)
    query = sa.select(by, *map(sa.column, columns)).select_from(sa.table(table)).order_by(by).limit(_BATCH)
    rows, done = op.get_bind().execute(query).all(), 0
    while rows:
        yield rows
        if (done := done + len(rows)) % _REPORT_EVERY == 0:
            report(f"  {done:,} rows of {table}")
        rows = op.get_bind().execute(query.where(by > rows[-1][0])).all()


def rewrite_json(table: str, key: str, column: str, change: Callable[[Any], Any]) -> None:
    """Stores what `change` makes of each JSON value, where that differs."""
    update = sa.text(f"UPDATE {table} SET {column} = :value WHERE {key} = :key")
    for rows in batches(table, key, column):
        changed = [
            {"key": row_key, "value": json.dumps(value, ensure_ascii=False, separators=(",", ":"))}
            for row_key, text in rows
            if text is not None and (value := change(json.loads(text))) != json.loads(text)
        ]
        if changed:
            op.get_bind().execute(update, changed)
