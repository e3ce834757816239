"""Thin events, which name an object where snapshot events hold it."""

from datetime import UTC, datetime
from types import MappingProxyType

from tillwright.sandbox.stripe.errors import NotFoundError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.records import CHARGE, DISPUTE, INTENT, REFUND, SESSION, new_id
from tillwright.sandbox.wire import Json

_PATHS = MappingProxyType(
    {
        SESSION: "/v1/checkout/sessions",
        INTENT: "/v1/payment_intents",
        CHARGE: "/v1/charges",
        REFUND: "/v1/refunds",
        DISPUTE: "/v1/disputes",
    }
)


def build(ledger: Ledger, event_type: str, object_id: str) -> Json:
    record = ledger.find(object_id)
    if record is None:
        raise NotFoundError("object", object_id)
    return {
        "id": new_id("evt" if ledger.livemode else "evt_test"),
        "object": "v2.core.event",
        "created": datetime.fromtimestamp(ledger.now, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        "livemode": ledger.livemode,
        "related_object": {"id": record.id, "type": record.kind, "url": f"{_PATHS[record.kind]}/{record.id}"},
        "type": f"v1.{event_type.removeprefix('v1.')}",
    }
