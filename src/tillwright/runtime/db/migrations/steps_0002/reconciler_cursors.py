"""Keeping the reconciler's place."""

from alembic import op


def after() -> None:
    op.execute(
        "INSERT INTO reconciler_cursors (provider, read_to) SELECT 'stripe', last_success_at FROM job_runs"
        " WHERE name = 'reconciler' AND last_success_at IS NOT NULL"
    )
