"""What a shop writes on a payment to recognize it by: description, metadata and shipping."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.shapes import merge_metadata
from tillwright.sandbox.wire import Json

_ADDRESS = ("city", "country", "line1", "line2", "postal_code", "state")
_DELIVERY = ("carrier", "name", "phone", "tracking_number")


def shipping(given: Json | None) -> Json | None:
    """As Stripe returns it: with every field, null if it was not given."""
    if not given:
        return None
    address = {name: given["address"].get(name) or None for name in _ADDRESS}
    return {"address": address, **{name: given.get(name) or None for name in _DELIVERY}}


def update(ledger: Ledger, intent: Record, params: Json) -> Record:
    """An empty value clears its field. The charge keeps what it was made with, and there is no event."""
    if "description" in params:
        ledger.change(intent, description=params["description"] or None)
    if "metadata" in params:
        changes = params["metadata"]
        ledger.change(intent, metadata=merge_metadata(intent["metadata"], changes) if changes else {})
    if "shipping" in params:
        ledger.change(intent, shipping=shipping(params["shipping"]))
    return intent
