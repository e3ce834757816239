"""A unit of work on PayPal's objects. Their amounts are stored in its smallest unit, and `views` shows them."""

import secrets
import string

from tillwright.sandbox.ledger import BaseLedger, Record, Statements
from tillwright.sandbox.paypal.errors import not_found
from tillwright.sandbox.tables import Tables
from tillwright.sandbox.webhooks import Delivery
from tillwright.sandbox.wire import to_json

ORDER, AUTHORIZATION, CAPTURE, REFUND, DISPUTE = "checkout-order", "authorization", "capture", "refund", "dispute"
LAPSED = "LAPSED"  # of an order, which PayPal then says that it does not have
TABLES = Tables("sandbox_paypal")


def new_id() -> str:
    return "".join(secrets.choice(string.ascii_uppercase + string.digits) for _ in range(17))


class Ledger(BaseLedger):
    sql = Statements(TABLES.objects)

    def get(self, kind: str, object_id: str) -> Record:
        record = self.find(object_id)
        if record is None or record.kind != kind or record["status"] == LAPSED:
            raise not_found()
        return record

    def order_of(self, record: Record) -> Record:
        return self.get(ORDER, record.family)

    def all(self, relative: Record, kind: str) -> list[Record]:
        """Of one order, oldest first."""
        return self.relatives(relative, kind)[::-1]

    def create(self, kind: str, parent: Record | None, status: str, /, **fields: object) -> Record:
        object_id = f"PP-D-{new_id()}" if kind == DISPUTE else new_id()
        body = {"id": object_id, "object": kind, "status": status, "parent": parent and parent.id, "updated": self.now}
        return self.add(body | fields, parent.family if parent else object_id)

    def update(self, record: Record, status: str, /, **fields: object) -> None:
        self.change(record, status=status, updated=self.now, **fields)
        self.schedule(record, None)

    def deliveries(self) -> list[Delivery]:
        return [Delivery(each["id"], each["event_type"], self.now, to_json(each)) for each in self.events]
