"""The Stripe stand-in's tables. Objects are stored as the JSON that the API returns."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, MetaData, Table, Text, text

metadata = MetaData()

# SQLite only numbers rows by itself for a column declared exactly INTEGER.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")
_SCHEDULED = text("due_at IS NOT NULL")

objects = Table(
    "sandbox_objects",
    metadata,
    Column("seq", _SERIAL, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("family", Text, nullable=False),  # the Checkout Session that this object descends from
    Column("created", BigInteger, nullable=False),
    Column("status", Text, nullable=False),
    Column("due_at", BigInteger),  # when time alone next changes it
    Column("body", Text, nullable=False),
    Column("notes", Text, nullable=False),  # what Stripe would know but not show
    Index("sandbox_objects_by_family", "family"),
    Index("sandbox_objects_by_age", "kind", "created", "seq"),
    Index("sandbox_objects_by_status", "kind", "status", "created", "seq"),
    Index("sandbox_objects_due", "due_at", sqlite_where=_SCHEDULED, postgresql_where=_SCHEDULED),
)

events = Table(
    "sandbox_events",
    metadata,
    Column("seq", _SERIAL, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("type", Text, nullable=False),
    Column("created", BigInteger, nullable=False),
    Column("body", Text, nullable=False),
    Column("due_at", BigInteger),  # the next delivery attempt, by the sandbox's clock
    Column("attempts", Integer, nullable=False),
    Column("leased_until", Double, nullable=False),  # by the wall clock, which a test cannot stop
    Index("sandbox_events_by_age", "created", "seq"),
    Index("sandbox_events_by_type", "type", "created", "seq"),
    Index("sandbox_events_due", "due_at", "seq", sqlite_where=_SCHEDULED, postgresql_where=_SCHEDULED),
)

saved_replies = Table(
    "sandbox_saved_replies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("created", BigInteger, nullable=False),
    Column("status", Integer, nullable=False),
    Column("body", Text, nullable=False),
    Index("sandbox_saved_replies_by_age", "created"),
)
