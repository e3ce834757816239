from sqlalchemy import BigInteger, Boolean, ForeignKey, Index, Table

from tillwright.promotions.types import Promotion
from tillwright.runtime.db.schema import Json, Key, column, metadata

promotions = Table(
    "promotions",
    metadata,
    column("id", Key, primary_key=True),
    column("automatic", Boolean, index=True),
    # Kept only under `max_uses`, so that an unlimited promotion is not a row every order queues on.
    column("slots_taken", BigInteger),
    column("spec", Json(Promotion)),
)

codes = Table(
    "promotion_codes",
    metadata,
    column("code", Key, primary_key=True),
    column("promotion_id", Key, ForeignKey("promotions.id", ondelete="CASCADE")),
    column("single_use", Boolean),
    column("taken", Boolean),
    Index(None, "promotion_id", "code"),
)

# A row lives from the start of a checkout until its release, or its order's cancellation.
uses = Table(
    "promotion_uses",
    metadata,
    column("checkout_id", Key, primary_key=True),
    column("promotion_id", Key, primary_key=True),
    column("code", Key, nullable=True),
    column("email", Key),
    column("customer_id", Key, nullable=True),
    column("counted", Boolean),  # in `slots_taken`
    Index(None, "promotion_id", "email"),
    Index(None, "promotion_id", "customer_id"),
)
