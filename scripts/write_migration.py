"""Rewrites the one unreleased revision: whatever takes the last released format to today's tables."""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from alembic import command
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import False_, True_, create_engine

import tillwright.shop  # noqa: F401  (defines every table)
from tillwright.runtime.db import migrate, schema
from tillwright.runtime.db.migrations import steps

RELEASED = "0001"
TARGET = Path(steps.__file__).with_name("versions") / f"{migrate.FORMAT}_changes.py"
TEMPLATE = f'''"""Written by `make migration` from the tables. Changes to rows are in `steps_{migrate.FORMAT}`."""

import sqlalchemy as sa
from alembic import op

from tillwright.runtime.db.migrations import steps

revision = "{migrate.FORMAT}"
down_revision = "{RELEASED}"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")


def upgrade() -> None:
    steps.run(revision, "before")
    steps.report("Changing tables.")
@TABLES@
    steps.run(revision, "after")
'''


def render_type(kind: str, item: Any, _context: Any) -> str | bool:
    if kind == "server_default" and isinstance(
        getattr(item, "arg", None), False_ | True_
    ):  # SQLite's 0 and 1 would fail on PostgreSQL
        return f"sa.{item.arg}()"
    if kind != "type":
        return False
    if isinstance(item, schema.Json | schema.Moment):
        return "MOMENT" if isinstance(item, schema.Moment) else "sa.Text()"
    return "KEY" if item is schema.Key else "SERIAL" if item is schema.Serial else False


def with_table_options(batch: re.Match[str]) -> str:
    """SQLite alters a table by copying it, and the copy would lose AUTOINCREMENT and WITHOUT ROWID."""
    options = dict(schema.metadata.tables[batch[1]].dialect_kwargs)
    return f"batch_alter_table({batch[1]!r}, table_kwargs={options!r})" if options else batch[0]


def table_changes() -> str:
    with create_engine("sqlite://").connect() as connection:
        command.upgrade(migrate.alembic_config(connection), RELEASED)
        context = MigrationContext.configure(connection)
        with Operations.context(context):
            steps.run(migrate.FORMAT, "before")  # so that a rename is not taken for a drop and a create
        changes = produce_migrations(context, schema.metadata).upgrade_ops
        code = render_python_code(changes, render_item=render_type, migration_context=context, render_as_batch=True)
    code = re.sub(r"batch_alter_table\('(\w+)', schema=None\)", with_table_options, code)
    return "\n".join(line for line in code.splitlines() if "###" not in line and line.strip() != "pass")


def main() -> None:
    TARGET.unlink(missing_ok=True)  # it may hold a merge conflict
    TARGET.write_text(TEMPLATE.replace("@TABLES@", table_changes()))
    for action in (["check", "--fix-only"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *action, "--quiet", TARGET], check=True)


if __name__ == "__main__":
    main()
