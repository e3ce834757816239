"""The tables of a stand-in. Each has a set of its own."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, MetaData, Table, Text, text

# SQLite only numbers rows by itself for a column declared exactly INTEGER.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")
_SCHEDULED = text("due_at IS NOT NULL")


class Tables:
    def __init__(self, prefix: str) -> None:
        self.metadata = MetaData()
        self.objects = Table(
            f"{prefix}_objects",
            self.metadata,
            Column("seq", _SERIAL, primary_key=True),
            Column("id", Text, nullable=False, unique=True),
            Column("kind", Text, nullable=False),
            Column("family", Text, nullable=False),  # the payment page that this object descends from
            Column("created", BigInteger, nullable=False),
            Column("status", Text, nullable=False),
            Column("due_at", BigInteger),  # when time alone next changes it
            Column("body", Text, nullable=False),
            Column("notes", Text, nullable=False),  # what the service would know but not show
            Index(f"{prefix}_objects_by_family", "family"),
            Index(f"{prefix}_objects_by_age", "kind", "created", "seq"),
            Index(f"{prefix}_objects_by_status", "kind", "status", "created", "seq"),
            Index(f"{prefix}_objects_due", "due_at", sqlite_where=_SCHEDULED, postgresql_where=_SCHEDULED),
        )
        self.events = Table(
            f"{prefix}_events",
            self.metadata,
            Column("seq", _SERIAL, primary_key=True),
            Column("id", Text, nullable=False, unique=True),
            Column("type", Text, nullable=False),
            Column("created", BigInteger, nullable=False),
            Column("body", Text, nullable=False),
            Column("due_at", BigInteger),  # the next delivery attempt, by the sandbox's clock
            Column("attempts", Integer, nullable=False),
            Column("leased_until", Double, nullable=False),  # by the wall clock, which a test cannot stop
            Index(f"{prefix}_events_by_age", "created", "seq"),
            Index(f"{prefix}_events_by_type", "type", "created", "seq"),
            Index(f"{prefix}_events_due", "due_at", "seq", sqlite_where=_SCHEDULED, postgresql_where=_SCHEDULED),
        )
        self.saved_replies = Table(
            f"{prefix}_saved_replies",
            self.metadata,
            Column("key", Text, primary_key=True),
            Column("fingerprint", Text, nullable=False),
            Column("created", BigInteger, nullable=False),
            Column("status", Integer, nullable=False),
            Column("body", Text, nullable=False),
            Index(f"{prefix}_saved_replies_by_age", "created"),
        )
