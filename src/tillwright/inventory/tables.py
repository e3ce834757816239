from sqlalchemy import BigInteger, CheckConstraint, ForeignKey, Index, Table, Text

from tillwright.runtime.db.schema import Key, Moment, Serial, column, metadata

# No foreign key to variants: orders in progress keep their stock after a product is deleted.
stock = Table(
    "stock",
    metadata,
    column("sku", Key, primary_key=True),
    column("location", Key, ForeignKey("locations.code"), primary_key=True),
    column("on_hand", BigInteger),
    column("held", BigInteger),
    column("committed", BigInteger),
    CheckConstraint("held >= 0 AND committed >= 0", name="claims_not_negative"),
    sqlite_with_rowid=False,
)

movements = Table(
    "stock_movements",
    metadata,
    column("id", Serial, primary_key=True),
    column("kind", Text),
    column("sku", Key),
    column("location", Key),
    column("quantity", BigInteger),
    column("on_hand", BigInteger),  # these three are changes, and sum to the counts in `stock`
    column("held", BigInteger),
    column("committed", BigInteger),
    column("reference", Key, nullable=True, index=True),  # the checkout or order
    column("note", Text, nullable=True),
    column("actor", Text, nullable=True),
    column("at", Moment),
    Index(None, "sku", "id"),
)

# SKUs that were given to another product after their variant was deleted.
reused_skus = Table(
    "reused_skus",
    metadata,
    column("sku", Key, primary_key=True),
    column("times", BigInteger),
    column("last_at", Moment),
)
