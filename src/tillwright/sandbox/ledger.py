"""One unit of work. A payment page and all that descends from it are read, and locked, as one family."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from sqlalchemy import Connection, Table, bindparam, insert, select, update

from tillwright.sandbox.database import has_row_locks
from tillwright.sandbox.webhooks import Delivery
from tillwright.sandbox.wire import Json, from_json, to_json


@dataclass(slots=True)
class Record:
    id: str
    kind: str
    family: str
    body: Json
    notes: Json = field(default_factory=dict)
    due_at: int | None = None
    seq: int | None = None  # None until it is stored

    def __getitem__(self, name: str) -> Any:
        return self.body[name]


class Statements:
    def __init__(self, objects: Table) -> None:
        member = objects.alias("member")
        family_of = select(member.c.family).where(member.c.id == bindparam("member")).scalar_subquery()
        families = bindparam("families", expanding=True, type_=objects.c.id.type)
        self.records = select(*objects.c["id", "kind", "family", "body", "notes", "due_at", "seq"])
        self.load_family = self.records.where(objects.c.family == family_of)
        self.lock_family = select(objects.c.id).where(objects.c.id == family_of).with_for_update()
        self.load_families = self.records.where(objects.c.family.in_(families))
        self.lock_families = (
            select(objects.c.id).where(objects.c.id.in_(families)).order_by(objects.c.id).with_for_update()
        )
        self.insert = insert(objects).inline()
        self.update = update(objects).where(objects.c.id == bindparam("target"))


class BaseLedger:
    """Changes wait in memory until `flush`, so a refusal part-way through leaves nothing behind."""

    sql: ClassVar[Statements]

    def __init__(self, connection: Connection, now: int, locking: bool, on_due: Callable[[Self, Record], None]) -> None:
        self.connection = connection
        self.now = now
        self.events: list[Json] = []
        self._locking = locking and has_row_locks(connection)
        self._on_due: Callable[[Any, Record], None] = on_due
        self._records: dict[str, Record] = {}
        self._changed: dict[str, Record] = {}

    def deliveries(self) -> list[Delivery]:
        """Its events, as they are logged and sent."""
        raise NotImplementedError

    @property
    def has_changes(self) -> bool:
        return bool(self._changed)

    def find(self, object_id: str) -> Record | None:
        """The object as it stands now: whatever time owed its family has been done."""
        if object_id not in self._records and object_id.isprintable():
            if self._locking:
                self.connection.execute(self.sql.lock_family, {"member": object_id})
            family = self.remember(self.connection.execute(self.sql.load_family, {"member": object_id}))
            for record in sorted(family, key=lambda member: member.seq or 0):
                if record.due_at is not None and record.due_at <= self.now:
                    self._on_due(self, record)
        return self._records.get(object_id)

    def relatives(self, record: Record, kind: str) -> list[Record]:
        """The objects of one kind in a loaded family, newest first."""
        found = [each for each in self._records.values() if (each.family, each.kind) == (record.family, kind)]
        return sorted(found, key=lambda each: (each["created"], each.seq is None, each.seq), reverse=True)

    def remember(self, rows: Iterable[Any]) -> list[Record]:
        """Turn rows of `sql.records` into records, keeping any that were read before."""
        records = []
        for object_id, kind, family, body, notes, due_at, seq in rows:
            if object_id not in self._records:
                record = Record(object_id, kind, family, from_json(body), from_json(notes), due_at, seq)
                self._records[object_id] = record
            records.append(self._records[object_id])
        return records

    def load_families(self, families: Collection[str]) -> None:
        self.remember(self.connection.execute(self.sql.load_families, {"families": list(families)}))

    def lock_families(self, families: Collection[str]) -> None:
        """Lock several at once, in one order, so that two sweeps cannot deadlock."""
        if self._locking:
            self.connection.execute(self.sql.lock_families, {"families": list(families)})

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
        for statement, rows in ((self.sql.insert, inserts), (self.sql.update, updates)):
            if rows:
                self.connection.execute(statement, rows)
