"""The pretend Stripe account: runs units of work against its state, by its clock."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from sqlalchemy import bindparam, delete, select

from tillwright.sandbox.database import Database
from tillwright.sandbox.stripe import deadlines
from tillwright.sandbox.stripe.events import EVENT_RETENTION
from tillwright.sandbox.stripe.idempotency import KEY_RETENTION
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.tables import events, objects, saved_replies
from tillwright.sandbox.stripe.webhooks import Webhooks

Result = TypeVar("Result")

_OVERDUE = select(objects.c.family).where(objects.c.due_at <= bindparam("now"))
_OVERDUE_BATCH = _OVERDUE.order_by(objects.c.due_at).limit(100)
_FORGET_EVERY = 3600


class Account:
    def __init__(self, database: Database, clock: Callable[[], float], webhooks: Webhooks, *, livemode: bool) -> None:
        self._livemode = livemode
        self._database = database
        self._clock = clock
        self._webhooks = webhooks
        self._forget_at = 0

    def now(self) -> int:
        return int(self._clock())

    def read(self, work: Callable[[Ledger], Result]) -> Result:
        with self._database.reading() as connection:
            ledger = Ledger(connection, self.now(), livemode=self._livemode, locking=False, on_due=deadlines.meet)
            result = work(ledger)
        # A deadline had passed unnoticed. What the reader is told must also be stored.
        return self.write(work) if ledger.has_changes else result

    def write(self, work: Callable[[Ledger], Result], *, caller_sends: str | None = None) -> Result:
        """Commit the work with its events. Events of type `caller_sends` are left for the caller to send."""
        with self._database.writing() as connection:
            ledger = Ledger(connection, self.now(), livemode=self._livemode, locking=True, on_due=deadlines.meet)
            result = work(ledger)
            ledger.flush()
            queued = self._webhooks.record(connection, ledger.events, caller_sends)
        if queued:
            self._webhooks.wake.set()
        return result

    def meet_deadlines(self) -> None:
        while True:
            with self._database.reading() as connection:
                families: list[str] = list(connection.scalars(_OVERDUE_BATCH, {"now": self.now()}))
            if not families:
                return
            self.write(partial(_catch_up, families))

    def forget_old_records(self) -> None:
        """Only frees space: reads already ignore what is too old."""
        now = self.now()
        if now < self._forget_at:
            return
        with self._database.writing() as connection:
            connection.execute(delete(saved_replies).where(saved_replies.c.created <= now - KEY_RETENTION))
            connection.execute(delete(events).where(events.c.created < now - EVENT_RETENTION))
        self._forget_at = now + _FORGET_EVERY


def _catch_up(families: list[str], ledger: Ledger) -> None:
    ledger.lock_families(families)
    for family in families:
        ledger.find(family)
