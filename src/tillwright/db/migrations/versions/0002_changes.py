"""Written by `make migration` from the tables. Changes to rows are in `steps_0002`."""

import sqlalchemy as sa

from tillwright.db.migrations import steps

revision = "0002"
down_revision = "0001"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")


def upgrade() -> None:
    steps.run(revision, "before")
    steps.report("Changing tables.")

    steps.run(revision, "after")
