"""Signed webhooks. An event is leased in one transaction, sent outside any, and settled in another."""

import http.client
import logging
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

from sqlalchemy import Connection, Table, bindparam, insert, select, update

from tillwright.sandbox.database import Database
from tillwright.sandbox.faults import Faults

ANSWER_TIMEOUT = 10
RETRY_FOR = 3 * 24 * 3600
_LEASE = ANSWER_TIMEOUT + 5
_LONGEST_BACKOFF = 3600
_BATCH = 8

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Delivery:
    event_id: str
    type: str
    created: int
    payload: str
    attempts: int = 0


class Webhooks:
    def __init__(
        self,
        database: Database,
        events: Table,
        clock: Callable[[], float],
        faults: Faults,
        wake: threading.Event,  # set when there is something to send
        url: Callable[[], str | None],
        sign: Callable[[bytes], Mapping[str, str]],  # gives a body's headers
    ) -> None:
        self.event_types: Collection[str] = ("*",)
        self.wake = wake
        self._database = database
        self._clock = clock
        self._faults = faults
        self._url, self._sign = url, sign
        self._insert = insert(events).inline()
        self._update = update(events).where(events.c.id == bindparam("target"))
        due = (
            select(*events.c["id", "type", "created", "body", "attempts"])
            .where(events.c.due_at <= bindparam("now"), events.c.leased_until <= bindparam("wall_clock"))
            .limit(_BATCH)
        )
        self._any_due = due.with_only_columns(events.c.id).order_by(events.c.due_at).limit(1)
        self._oldest_due = due.order_by(events.c.due_at, events.c.seq).with_for_update(skip_locked=True)
        self._newest_due = due.order_by(events.c.due_at.desc(), events.c.seq.desc()).with_for_update(skip_locked=True)

    def post(self, url: str, body: bytes) -> int:
        """Sign and send one event, and return the status of the answer."""
        headers = {"Content-Type": "application/json; charset=utf-8", **self._sign(body)}
        # http.client follows no redirect and no proxy setting, and a redirect is a failure at the real services too.
        target = urlsplit(url)
        connect = http.client.HTTPSConnection if target.scheme == "https" else http.client.HTTPConnection
        path = urlunsplit(("", "", target.path or "/", target.query, ""))
        with closing(connect(target.netloc, timeout=ANSWER_TIMEOUT)) as connection:
            connection.request("POST", path, body, headers)
            with connection.getresponse() as response:
                response.read(65536)
        return response.status

    def will_send(self, event_type: str) -> bool:
        return self._faults.webhooks != "hold" and self._will_queue(event_type)

    def record(self, connection: Connection, new_events: list[Delivery], caller_sends: str | None) -> bool:
        """Log events in the transaction that caused them, and say whether any awaits delivery."""
        rows = [
            {
                "id": event.event_id,
                "type": event.type,
                "created": event.created,
                "body": event.payload,
                "due_at": event.created if self._will_queue(event.type) else None,
                "attempts": 0,
                "leased_until": time.time() + _LEASE if event.type == caller_sends else 0.0,
            }
            for event in new_events
        ]
        if rows:
            connection.execute(self._insert, rows)
        return any(row["due_at"] is not None for row in rows)

    def deliver_due(self) -> int:
        """Send all that is due, one at a time, and count the events that were accepted."""
        now = int(self._clock())  # fixed, so that a failure's retry is not taken for new work
        accepted = 0
        while batch := self._lease(now):
            accepted += self.send(batch)
        return accepted

    def deliver_batch(self, senders: Executor) -> bool:
        """Send a few at once, and say whether there were any."""
        batch = self._lease(int(self._clock()))
        if batch:
            self.send(batch, None if self._faults.webhooks == "reverse" else senders)
        return bool(batch)

    def send(self, leased: list[Delivery], senders: Executor | None = None) -> int:
        outcomes = list((senders.map if senders else map)(self._attempt, leased))
        now = int(self._clock())
        rows = [
            {
                "target": delivery.event_id,
                "attempts": delivery.attempts + 1,
                "leased_until": 0.0,
                "due_at": _retry_at(delivery, now) if outcome == "failed" else None,
            }
            for delivery, outcome in zip(leased, outcomes, strict=True)
        ]
        with self._database.writing() as connection:
            connection.execute(self._update, rows)
        return outcomes.count("accepted")

    def _will_queue(self, event_type: str) -> bool:
        if self._url() is None or self._faults.webhooks == "drop":
            return False
        return any(fnmatchcase(event_type, pattern) for pattern in self.event_types)

    def _lease(self, now: int) -> list[Delivery]:
        if self._url() is None or self._faults.webhooks == "hold":
            return []
        moment = {"now": now, "wall_clock": time.time()}
        with self._database.reading() as connection:  # an idle poll takes no write lock
            if connection.execute(self._any_due, moment).first() is None:
                return []
        with self._database.writing() as connection:
            query = self._newest_due if self._faults.webhooks == "reverse" else self._oldest_due
            batch = [Delivery(*row) for row in connection.execute(query, moment)]
            if batch:
                until = time.time() + _LEASE
                connection.execute(self._update, [{"target": each.event_id, "leased_until": until} for each in batch])
        return batch

    def _attempt(self, delivery: Delivery) -> Literal["accepted", "failed", "dropped"]:
        mode, url = self._faults.for_webhook(), self._url()
        if mode == "drop":
            return "dropped"
        if mode == "hold" or url is None:
            return "failed"
        answers = [self._is_accepted(url, delivery) for _ in range(2 if mode == "repeat" else 1)]
        return "accepted" if any(answers) else "failed"

    def _is_accepted(self, url: str, delivery: Delivery) -> bool:
        try:
            return 200 <= self.post(url, delivery.payload.encode()) < 300
        except (OSError, http.client.HTTPException) as error:
            _log.info("Sandbox webhook %s was not delivered: %s", delivery.event_id, error)
            return False


def _retry_at(delivery: Delivery, now: int) -> int | None:
    retry_at = now + min(2 << delivery.attempts, _LONGEST_BACKOFF)
    return retry_at if retry_at <= delivery.created + RETRY_FOR else None
