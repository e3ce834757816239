"""A pretend account at a service: runs units of work against its state, by its clock."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from sqlalchemy import Connection, bindparam, delete, select

from tillwright.sandbox.database import Database
from tillwright.sandbox.ledger import BaseLedger
from tillwright.sandbox.tables import Tables
from tillwright.sandbox.webhooks import Webhooks

Result = TypeVar("Result")
Ledger = TypeVar("Ledger", bound=BaseLedger)

EVENT_RETENTION = 30 * 24 * 3600
_FORGET_EVERY = 3600


class Account(Generic[Ledger]):
    def __init__(
        self,
        database: Database,
        tables: Tables,
        clock: Callable[[], float],
        webhooks: Webhooks,
        open_ledger: Callable[[Connection, int, bool], Ledger],  # given the time, and whether it is to lock
        key_retention: int,
    ) -> None:
        self._database, self._tables = database, tables
        self._clock = clock
        self._webhooks = webhooks
        self._open_ledger = open_ledger
        self._key_retention = key_retention
        self._forget_at = 0
        due_at, family = tables.objects.c["due_at", "family"]
        self._overdue = select(family).where(due_at <= bindparam("now")).order_by(due_at).limit(100)

    def now(self) -> int:
        return int(self._clock())

    def read(self, work: Callable[[Ledger], Result]) -> Result:
        with self._database.reading() as connection:
            ledger = self._open_ledger(connection, self.now(), False)
            result = work(ledger)
        # A deadline had passed unnoticed. What the reader is told must also be stored.
        return self.write(work) if ledger.has_changes else result

    def write(self, work: Callable[[Ledger], Result], *, caller_sends: str | None = None) -> Result:
        """Commit the work with its events. Events of type `caller_sends` are left for the caller to send."""
        with self._database.writing() as connection:
            ledger = self._open_ledger(connection, self.now(), True)
            result = work(ledger)
            ledger.flush()
            queued = self._webhooks.record(connection, ledger.deliveries(), caller_sends)
        if queued:
            self._webhooks.wake.set()
        return result

    def meet_deadlines(self) -> None:
        while True:
            with self._database.reading() as connection:
                families: list[str] = list(connection.scalars(self._overdue, {"now": self.now()}))
            if not families:
                return
            self.write(partial(_catch_up, families))

    def forget_old_records(self) -> None:
        """Only frees space: reads already ignore what is too old."""
        now, saved_replies, events = self.now(), self._tables.saved_replies, self._tables.events
        if now < self._forget_at:
            return
        with self._database.writing() as connection:
            connection.execute(delete(saved_replies).where(saved_replies.c.created <= now - self._key_retention))
            connection.execute(delete(events).where(events.c.created < now - EVENT_RETENTION))
        self._forget_at = now + _FORGET_EVERY


def _catch_up(families: list[str], ledger: BaseLedger) -> None:
    ledger.lock_families(families)
    for family in families:
        ledger.find(family)
