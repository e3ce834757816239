"""A unit of work on Stripe's objects, and the events that it causes."""

from collections.abc import Callable

from sqlalchemy import Connection

from tillwright.sandbox.ledger import BaseLedger, Record, Statements
from tillwright.sandbox.stripe.errors import NotFoundError
from tillwright.sandbox.stripe.records import EVENT, new_id
from tillwright.sandbox.stripe.tables import objects
from tillwright.sandbox.webhooks import Delivery
from tillwright.sandbox.wire import to_json

API_VERSION = "2026-12-16.endive"


class Ledger(BaseLedger):
    sql = Statements(objects)

    def __init__(
        self,
        connection: Connection,
        now: int,
        locking: bool,
        on_due: Callable[["Ledger", Record], None],
        livemode: bool,
    ) -> None:
        super().__init__(connection, now, locking, on_due)
        self.livemode = livemode

    def get(self, kind: str, object_id: str, param: str = "id") -> Record:
        record = self.find(object_id)
        if record is None or record.kind != kind:
            raise NotFoundError(kind, object_id, param)
        return record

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

    def deliveries(self) -> list[Delivery]:
        return [Delivery(each["id"], each["type"], each["created"], to_json(each)) for each in self.events]
