"""Signed webhooks. An event is leased in one transaction, sent outside any, and settled in another."""

import hashlib
import hmac
import http.client
import logging
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple
from urllib.parse import urlsplit, urlunsplit

from sqlalchemy import Connection, bindparam, insert, select, update

from tillwright.sandbox.database import Database
from tillwright.sandbox.faults import Faults
from tillwright.sandbox.stripe.tables import events
from tillwright.sandbox.wire import Json, to_json

ANSWER_TIMEOUT = 10
RETRY_FOR = 3 * 24 * 3600
_LEASE = ANSWER_TIMEOUT + 5
_LONGEST_BACKOFF = 3600
_BATCH = 8

_log = logging.getLogger(__name__)

_INSERT = insert(events).inline()
_UPDATE = update(events).where(events.c.id == bindparam("target"))
_DUE = (
    select(*events.c["id", "created", "attempts", "body"])
    .where(events.c.due_at <= bindparam("now"), events.c.leased_until <= bindparam("wall_clock"))
    .limit(_BATCH)
)
_ANY_DUE = _DUE.with_only_columns(events.c.id).order_by(events.c.due_at).limit(1)
_OLDEST_DUE = _DUE.order_by(events.c.due_at, events.c.seq).with_for_update(skip_locked=True)
_NEWEST_DUE = _DUE.order_by(events.c.due_at.desc(), events.c.seq.desc()).with_for_update(skip_locked=True)


@dataclass(frozen=True, slots=True)
class Delivery:
    event_id: str
    created: int
    attempts: int
    payload: str


class SignedEvent(NamedTuple):
    body: bytes
    signature: str  # the Stripe-Signature header


class Webhooks:
    def __init__(self, database: Database, clock: Callable[[], float], faults: Faults, secret: str) -> None:
        self.url: str | None = None
        self.event_types: Collection[str] = ("*",)
        self.wake = threading.Event()
        self._database = database
        self._clock = clock
        self._faults = faults
        self._secret = secret.encode()

    def sign(self, payload: str) -> SignedEvent:
        body, timestamp = payload.encode(), int(time.time())
        digest = hmac.new(self._secret, b"%d.%b" % (timestamp, body), hashlib.sha256).hexdigest()
        return SignedEvent(body, f"t={timestamp},v1={digest}")

    def will_send(self, event_type: str) -> bool:
        return self._faults.webhooks != "hold" and self._will_queue(event_type)

    def record(self, connection: Connection, new_events: list[Json], caller_sends: str | None) -> bool:
        """Log events in the transaction that caused them, and say whether any awaits delivery."""
        rows = [
            {
                "id": event["id"],
                "type": event["type"],
                "created": event["created"],
                "body": to_json(event),
                "due_at": event["created"] if self._will_queue(event["type"]) else None,
                "attempts": 0,
                "leased_until": time.time() + _LEASE if event["type"] == caller_sends else 0.0,
            }
            for event in new_events
        ]
        if rows:
            connection.execute(_INSERT, rows)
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
            connection.execute(_UPDATE, rows)
        return outcomes.count("accepted")

    def _will_queue(self, event_type: str) -> bool:
        if self.url is None or self._faults.webhooks == "drop":
            return False
        return any(fnmatchcase(event_type, pattern) for pattern in self.event_types)

    def _lease(self, now: int) -> list[Delivery]:
        if self.url is None or self._faults.webhooks == "hold":
            return []
        moment = {"now": now, "wall_clock": time.time()}
        with self._database.reading() as connection:  # an idle poll takes no write lock
            if connection.execute(_ANY_DUE, moment).first() is None:
                return []
        with self._database.writing() as connection:
            query = _NEWEST_DUE if self._faults.webhooks == "reverse" else _OLDEST_DUE
            batch = [Delivery(*row) for row in connection.execute(query, moment)]
            if batch:
                until = time.time() + _LEASE
                connection.execute(_UPDATE, [{"target": each.event_id, "leased_until": until} for each in batch])
        return batch

    def _attempt(self, delivery: Delivery) -> Literal["accepted", "failed", "dropped"]:
        mode, url = self._faults.for_webhook(), self.url
        if mode == "drop":
            return "dropped"
        if mode == "hold" or url is None:
            return "failed"
        answers = [self._is_accepted(url, delivery) for _ in range(2 if mode == "repeat" else 1)]
        return "accepted" if any(answers) else "failed"

    def _is_accepted(self, url: str, delivery: Delivery) -> bool:
        try:
            return 200 <= post(url, self.sign(delivery.payload)) < 300
        except (OSError, http.client.HTTPException) as error:
            _log.info("Sandbox webhook %s was not delivered: %s", delivery.event_id, error)
            return False


def post(url: str, event: SignedEvent) -> int:
    """Send one event, and return the status of the answer."""
    headers = {"Content-Type": "application/json; charset=utf-8", "Stripe-Signature": event.signature}
    # http.client follows no redirect and no proxy setting, and a redirect is a failure at Stripe too.
    target = urlsplit(url)
    connect = http.client.HTTPSConnection if target.scheme == "https" else http.client.HTTPConnection
    path = urlunsplit(("", "", target.path or "/", target.query, ""))
    with closing(connect(target.netloc, timeout=ANSWER_TIMEOUT)) as connection:
        connection.request("POST", path, event.body, headers)
        with connection.getresponse() as response:
            response.read(65536)
    return response.status


def _retry_at(delivery: Delivery, now: int) -> int | None:
    retry_at = now + min(2 << delivery.attempts, _LONGEST_BACKOFF)
    return retry_at if retry_at <= delivery.created + RETRY_FOR else None
