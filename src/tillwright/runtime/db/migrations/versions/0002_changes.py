"""Written by `make migration` from the tables. Changes to rows are in `steps_0002`."""

import sqlalchemy as sa
from alembic import op

from tillwright.runtime.db.migrations import steps

revision = "0002"
down_revision = "0001"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")


def upgrade() -> None:
    steps.run(revision, "before")
    steps.report("Changing tables.")
    op.create_table(
        "deleted_variants",
        sa.Column("sku", KEY, nullable=False),
        sa.Column("product_id", KEY, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sku", name=op.f("pk_deleted_variants")),
    )
    op.create_table(
        "gift_cards",
        sa.Column("id", KEY, nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("balance", sa.BigInteger(), nullable=False),
        sa.Column("held", sa.BigInteger(), nullable=False),
        sa.Column("ending", KEY, nullable=True),
        sa.Column("customer_id", KEY, nullable=True),
        sa.Column("expires_at", MOMENT, nullable=True),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("frozen", sa.Boolean(), nullable=False),
        sa.Column("order_id", KEY, nullable=True),
        sa.Column("line", sa.Text(), nullable=True),
        sa.Column("email", KEY, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("email_waits", sa.Boolean(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.CheckConstraint("balance >= 0", name=op.f("ck_gift_cards_not_overdrawn")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gift_cards")),
    )
    with op.batch_alter_table("gift_cards", schema=None) as batch_op:
        batch_op.create_index(
            "ix_gift_cards_customer_id",
            ["customer_id"],
            unique=False,
            sqlite_where=sa.text("customer_id IS NOT NULL"),
            postgresql_where=sa.text("customer_id IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_gift_cards_email",
            ["email"],
            unique=False,
            sqlite_where=sa.text("email IS NOT NULL"),
            postgresql_where=sa.text("email IS NOT NULL"),
        )
        batch_op.create_index(batch_op.f("ix_gift_cards_ending"), ["ending"], unique=False)
        batch_op.create_index(
            "ix_gift_cards_order_id",
            ["order_id"],
            unique=False,
            sqlite_where=sa.text("order_id IS NOT NULL"),
            postgresql_where=sa.text("order_id IS NOT NULL"),
        )

    op.create_table(
        "listed_names",
        sa.Column("kind", KEY, nullable=False),
        sa.Column("folded", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("defined", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "folded", name=op.f("pk_listed_names")),
    )
    op.create_table(
        "reconciler_cursors",
        sa.Column("provider", KEY, nullable=False),
        sa.Column("read_to", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("provider", name=op.f("pk_reconciler_cursors")),
    )
    op.create_table(
        "reused_skus",
        sa.Column("sku", KEY, nullable=False),
        sa.Column("times", sa.BigInteger(), nullable=False),
        sa.Column("last_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("sku", name=op.f("pk_reused_skus")),
    )
    op.create_table(
        "subscriber_backlogs",
        sa.Column("subscriber", KEY, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("tried_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("subscriber", name=op.f("pk_subscriber_backlogs")),
    )
    op.create_table(
        "gift_card_codes",
        sa.Column("hash", KEY, nullable=False),
        sa.Column("card_id", KEY, nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["card_id"], ["gift_cards.id"], name=op.f("fk_gift_card_codes_card_id")),
        sa.PrimaryKeyConstraint("hash", name=op.f("pk_gift_card_codes")),
    )
    with op.batch_alter_table("gift_card_codes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_gift_card_codes_card_id"), ["card_id"], unique=False)

    op.create_table(
        "gift_card_entries",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("card_id", KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("balance", sa.BigInteger(), nullable=False),
        sa.Column("reference", KEY, nullable=False),
        sa.Column("order_id", KEY, nullable=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=True),
        sa.Column("at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["card_id"], ["gift_cards.id"], name=op.f("fk_gift_card_entries_card_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gift_card_entries")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("gift_card_entries", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_gift_card_entries_at"), ["at"], unique=False)
        batch_op.create_index(batch_op.f("ix_gift_card_entries_card_id_id"), ["card_id", "id"], unique=False)
        batch_op.create_index(
            "ix_gift_card_entries_order_id",
            ["order_id"],
            unique=False,
            sqlite_where=sa.text("order_id IS NOT NULL"),
            postgresql_where=sa.text("order_id IS NOT NULL"),
        )
        batch_op.create_index(batch_op.f("ix_gift_card_entries_reference"), ["reference"], unique=False)

    op.create_table(
        "order_notes",
        sa.Column("id", KEY, nullable=False),
        sa.Column("order_id", KEY, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["order_id"], ["orders.id"], name=op.f("fk_order_notes_order_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_order_notes")),
    )
    with op.batch_alter_table("order_notes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_order_notes_order_id"), ["order_id"], unique=False)

    op.create_table(
        "order_revisions",
        sa.Column("id", KEY, nullable=False),
        sa.Column("order_id", KEY, nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.Column("credit_note_id", KEY, nullable=True),
        sa.Column("return_id", KEY, nullable=True),
        sa.Column("changed_address", sa.Boolean(), nullable=False),
        sa.Column("to_pay", sa.BigInteger(), nullable=False),
        sa.Column("pay_by", MOMENT, nullable=True),
        sa.Column("lapsing", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["order_id"], ["orders.id"], name=op.f("fk_order_revisions_order_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_order_revisions")),
    )
    with op.batch_alter_table("order_revisions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_order_revisions_created_at"), ["created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_order_revisions_order_id"), ["order_id"], unique=False)

    with op.batch_alter_table("carts", schema=None) as batch_op:
        batch_op.add_column(sa.Column("draft", sa.Text(), nullable=True))
        batch_op.create_index(
            "ix_carts_draft_id",
            ["draft", "id"],
            unique=False,
            sqlite_where=sa.text("draft IS NOT NULL"),
            postgresql_where=sa.text("draft IS NOT NULL"),
        )

    with op.batch_alter_table("checkouts", schema=None) as batch_op:
        batch_op.add_column(sa.Column("accepts", sa.Integer(), server_default="0", nullable=False))
        batch_op.add_column(sa.Column("pays_order", sa.Boolean(), server_default=sa.false(), nullable=False))

    with op.batch_alter_table("credits", schema=None) as batch_op:
        batch_op.add_column(sa.Column("cause", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("in_error", sa.BigInteger(), server_default="0", nullable=False))

    with op.batch_alter_table("customers", schema=None) as batch_op:
        batch_op.add_column(sa.Column("unproven", sa.Boolean(), server_default=sa.false(), nullable=False))

    with op.batch_alter_table("daily_sales", schema=None) as batch_op:
        batch_op.alter_column("ordered", existing_type=sa.BIGINT(), type_=sa.Text(), existing_nullable=False)
        batch_op.alter_column("credited", existing_type=sa.BIGINT(), type_=sa.Text(), existing_nullable=False)

    with op.batch_alter_table("disputes", schema=None) as batch_op:
        batch_op.add_column(sa.Column("stage", sa.Text(), server_default="chargeback", nullable=False))

    with op.batch_alter_table("documents", schema=None) as batch_op:
        batch_op.add_column(sa.Column("revision_id", KEY, nullable=True))
        batch_op.drop_column("buyer_erased")

    with op.batch_alter_table("order_status", schema=None) as batch_op:
        batch_op.add_column(sa.Column("to_ship", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("owed_back", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.create_index(batch_op.f("ix_order_status_owed_back_number"), ["owed_back", "number"], unique=False)
        batch_op.create_index(batch_op.f("ix_order_status_to_ship_number"), ["to_ship", "number"], unique=False)

    with op.batch_alter_table("payments", schema=None) as batch_op:
        batch_op.add_column(sa.Column("full_capture_only", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("by_link", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("card_id", KEY, nullable=True))

    with op.batch_alter_table("refunds", schema=None) as batch_op:
        batch_op.add_column(sa.Column("card_id", KEY, nullable=True))
        batch_op.add_column(sa.Column("payment_id", KEY, nullable=True))
        batch_op.create_index(batch_op.f("ix_refunds_order_id"), ["order_id"], unique=False)

    with op.batch_alter_table("returns", schema=None) as batch_op:
        batch_op.add_column(sa.Column("request", sa.Text(), nullable=True))

    with op.batch_alter_table("sandbox_mail", schema=None) as batch_op:
        batch_op.add_column(sa.Column("card_id", KEY, nullable=True))
        batch_op.add_column(sa.Column("sealed", sa.LargeBinary(), nullable=True))
        batch_op.create_index(
            "ix_sandbox_mail_card_id",
            ["card_id"],
            unique=False,
            sqlite_where=sa.text("card_id IS NOT NULL"),
            postgresql_where=sa.text("card_id IS NOT NULL"),
        )

    with op.batch_alter_table("tax_rates", schema=None) as batch_op:
        batch_op.add_column(sa.Column("first_place", KEY, server_default="", nullable=False))
        batch_op.create_index(batch_op.f("ix_tax_rates_first_place"), ["first_place"], unique=False)

    with op.batch_alter_table("unit_moves", schema=None) as batch_op:
        batch_op.add_column(sa.Column("new_options", sa.Text(), nullable=True))

    steps.run(revision, "after")
