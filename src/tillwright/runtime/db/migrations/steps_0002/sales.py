"""Repairing daily sales that were too large to store.

In format 0001 they were 64-bit integers, and SQLite turned a larger sum into a float.
"""

from decimal import Decimal

import sqlalchemy as sa
from alembic import op


def after() -> None:
    connection = op.get_bind()
    for figure in ("ordered", "credited"):
        floats = sa.text(f"SELECT {figure} FROM daily_sales WHERE {figure} LIKE '%e%'")
        update = sa.text(f"UPDATE daily_sales SET {figure} = :whole WHERE {figure} = :stored")
        for stored in connection.execute(floats).scalars().all():
            connection.execute(update, {"stored": stored, "whole": str(int(Decimal(stored)))})
