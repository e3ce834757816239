"""One unit of work. A session and all that descends from it are read, and locked, as one family."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from tillwright.sandbox.database import has_row_locks
from tillwright.sandbox.stripe.errors import NotFoundError
from tillwright.sandbox.stripe.records import EVENT, Record, new_id
from tillwright.sandbox.stripe.tables import objects
from tillwright.sandbox.wire import Json, from_json, to_json

API_VERSION = "2026-12-16.endive"

SELECT_RECORDS = select(*objects.c["id", "kind", "family", "body", "notes", "due_at", "seq"])
_member = objects.alias("member")
_FAMILY_OF = select(_member.c.family).where(_member.c.id == bindparam("member")).scalar_subquery()
_LOAD_FAMILY = SELECT_RECORDS.where(objects.c.family == _FAMILY_OF)
_LOCK_FAMILY = select(objects.c.id).where(objects.c.id == _FAMILY_OF).with_for_update()
_LOAD_FAMILIES = SELECT_RECORDS.where(objects.c.family.in_(bindparam("families", expanding=True)))
_LOCK_FAMILIES = (
    select(objects.c.id)
    .where(objects.c.id.in_(bindparam("families", expanding=True)))
    .order_by(objects.c.id)
    .with_for_update()
)
_INSERT = insert(objects).inline()
_UPDATE = update(objects).where(objects.c.id == bindparam("target"))


class Ledger:
    """Changes wait in memory until `flush`, so a refusal part-way through leaves nothing behind."""

    def __init__(
        self,
        connection: Connection,
        now: int,
        *,
        livemode: bool,
        locking: bool,
        on_due: Callable[["Ledger", Record], None],
    ) -> None:
        self.connection = connection
        self.now = now
        self.livemode = livemode
        self.events: list[Json] = []
        self._locking = locking and has_row_locks(connection)
        self._on_due = on_due
        self._records: dict[str, Record] = {}
        self._changed: dict[str, Record] = {}

    @property
    def has_changes(self) -> bool:
        return bool(self._changed)

    def find(self, object_id: str) -> Record | None:
        """The object as it stands now: whatever time owed its family has been done."""
        if object_id not in self._records and object_id.isprintable():
            if self._locking:
                self.connection.execute(_LOCK_FAMILY, {"member": object_id})
            family = self.remember(self.connection.execute(_LOAD_FAMILY, {"member": object_id}))
            for record in sorted(family, key=lambda member: member.seq or 0):
                if record.due_at is not None and record.due_at <= self.now:
                    self._on_due(self, record)
        return self._records.get(object_id)

    def get(self, kind: str, object_id: str, param: str = "id") -> Record:
        record = self.find(object_id)
        if record is None or record.kind != kind:
            raise NotFoundError(kind, object_id, param)
        return record

    def relatives(self, record: Record, kind: str) -> list[Record]:
        """The objects of one kind in a loaded family, newest first."""
        found = [each for each in self._records.values() if (each.family, each.kind) == (record.family, kind)]
        return sorted(found, key=lambda each: (each["created"], each.seq is None, each.seq), reverse=True)

    def remember(self, rows: Iterable[Any]) -> list[Record]:
        """Turn rows of `SELECT_RECORDS` into records, keeping any that were read before."""
        records = []
        for object_id, kind, family, body, notes, due_at, seq in rows:
            if object_id not in self._records:
                record = Record(object_id, kind, family, from_json(body), from_json(notes), due_at, seq)
                self._records[object_id] = record
            records.append(self._records[object_id])
        return records

    def load_families(self, families: Collection[str]) -> None:
        self.remember(self.connection.execute(_LOAD_FAMILIES, {"families": list(families)}))

    def lock_families(self, families: Collection[str]) -> None:
        """Lock several at once, in one order, so that two sweeps cannot deadlock."""
        if self._locking:
            self.connection.execute(_LOCK_FAMILIES, {"families": list(families)})

    def add(self, body: Json, family: str) -> Record:
        record = Record(body["id"], body["object"], family, {**body, "created": self.now})
        self._records[record.id] = self._changed[record.id] = record
        return record

    def change(self, record: Record, /, **fields: object) -> None:
        record.body.update(fields)
        self._changed[record.id] = record

    def schedule(self, record: Record, due_at: int | None) -> None:
        record.due_at = due_at
        self._changed[record.id] = record

    def emit(self, event_type: str, record: Record) -> None:
        self.events.append(
            {
                "id": new_id("evt"),
                "object": EVENT,
                "api_version": API_VERSION,
                "created": self.now,
                "data": {"object": dict(record.body)},  # changes replace values, so a shallow copy holds
                "livemode": self.livemode,
                "pending_webhooks": 1,
                "request": {"id": None, "idempotency_key": None},
                "type": event_type,
            }
        )

    def discard(self) -> None:
        self._records.clear()
        self._changed.clear()
        self.events.clear()

    def flush(self) -> None:
        inserts, updates = [], []
        for record in self._changed.values():
            row = {
                "created": record["created"],
                "status": record["status"],
                "due_at": record.due_at,
                "body": to_json(record.body),
                "notes": to_json(record.notes),
            }
            if record.seq is None:
                inserts.append({**row, "id": record.id, "kind": record.kind, "family": record.family})
            else:
                updates.append({**row, "target": record.id})
        for statement, rows in ((_INSERT, inserts), (_UPDATE, updates)):
            if rows:
                self.connection.execute(statement, rows)
