from typing import Any

from sqlalchemy import BigInteger, Boolean, CheckConstraint, ForeignKey, Index, Table, Text, false
from sqlalchemy.schema import SchemaItem

from tillwright.orders.records import CreditLine
from tillwright.orders.snapshot import Contact, ReviewReasons, RevisedTerms, Terms
from tillwright.pricing import Totals
from tillwright.runtime.db.schema import Json, Key, Moment, Serial, column, metadata, present
from tillwright.values.addresses import Address


def totals_columns() -> list[SchemaItem]:
    return [
        *(column(name, BigInteger) for name in Totals.__struct_fields__),
        CheckConstraint("subtotal - discount + shipping + tax_added = total AND total >= 0", name="totals_add_up"),
    ]


def of_order() -> Any:
    return column("order_id", Key, ForeignKey("orders.id"), index=True)


orders = Table(
    "orders",
    metadata,
    column("number", Serial, primary_key=True),  # from 1001; on PostgreSQL it can skip
    column("id", Key, unique=True),
    column("checkout_id", Key, unique=True),  # what makes a payment become exactly one order
    column("customer_id", Key, nullable=True),
    column("placed_at", Moment, index=True),
    column("currency", Text),
    *totals_columns(),
    column("review_reasons", Json(ReviewReasons)),
    column("digest", Text),
    column("contact_digest", Text),  # apart, so that erasing a customer leaves the first one true
    column("contact", Json(Contact)),
    column("terms", Json(Terms)),
    sqlite_autoincrement=True,
)

# Derived, for lists and filters. Only `status.rewrite` writes it.
order_status = Table(
    "order_status",
    metadata,
    column("number", Serial, ForeignKey("orders.number"), primary_key=True, autoincrement=False),
    column("state", Text),
    column("needs_review", Boolean),
    column("email", Key),  # this and the name are in lower case
    column("name", Key),
    column("customer_id", Key, nullable=True),
    column("to_ship", Boolean, server_default=false()),
    column("owed_back", Boolean, server_default=false()),
    Index(None, "state", "number"),
    Index(None, "email", "number"),
    Index(None, "name", "number"),
    present("order_status", "customer_id", "number"),
    Index(None, "needs_review", "number"),
    Index(None, "to_ship", "number"),
    Index(None, "owed_back", "number"),
)

revisions = Table(
    "order_revisions",
    metadata,
    column("id", Key, primary_key=True),
    of_order(),
    column("terms", Json(RevisedTerms)),
    column("credit_note_id", Key, nullable=True),
    column("return_id", Key, nullable=True),
    column("changed_address", Boolean),
    column("to_pay", BigInteger),
    column("pay_by", Moment, nullable=True),
    column("lapsing", Json(tuple[str, ...])),
    column("reason", Text),
    column("created_at", Moment, index=True),
    column("total", BigInteger),
    column("digest", Text),
)

unit_changes = Table(
    "unit_moves",
    metadata,
    column("id", Serial, primary_key=True),
    of_order(),
    column("line", Key),
    column("sku", Key),
    column("quantity", BigInteger),
    column("source", Text),
    column("target", Text),
    column("becomes", Key, nullable=True),
    column("new_options", Json(dict[str, str]), nullable=True),
    column("reference", Key, nullable=True),
    column("at", Moment),
)

credit_notes = Table(
    "credits",
    metadata,
    column("id", Key, primary_key=True),
    of_order(),
    column("kind", Text),
    column("lines", Json(tuple[CreditLine, ...])),
    column("shipping", BigInteger),
    column("goodwill", BigInteger),
    column("amount", BigInteger),
    column("reason", Text),
    column("cause", Text, nullable=True),
    column("in_error", BigInteger, server_default="0"),
    column("created_at", Moment, index=True),
)

refunds = Table(
    "refunds",
    metadata,
    column("id", Key, primary_key=True),
    of_order(),
    column("amount", BigInteger),
    column("reason", Text),
    column("created_at", Moment),
    column("card_id", Key, nullable=True),
    column("payment_id", Key, nullable=True),
    CheckConstraint("amount > 0", name="amount_positive"),
)

amendments = Table(
    "order_amendments",
    metadata,
    column("id", Serial, primary_key=True),
    of_order(),
    column("kind", Text),
    column("address", Json(Address), nullable=True),
    column("note", Text),
    column("at", Moment),
)
