"""The record of a shipment, and where an order's stock stands committed."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Index, Table, Text

from tillwright.inventory import movements
from tillwright.orders.loading import records_of_orders
from tillwright.orders.records import Portion
from tillwright.orders.tables import of_order
from tillwright.orders.writer import Writer
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata
from tillwright.values.fields import Instant

# `ready` waits at the shop's own counter. `dispatching` waits for its capture, its units locked.
ShipmentState = Literal["packing", "ready", "dispatching", "dispatched", "delivered", "lost", "canceled"]
UNSENT = ("packing", "ready")


class Shipment(Struct, kw_only=True):
    id: str
    order_id: str
    location: str
    state: ShipmentState
    lines: list[Portion]
    carrier: str | None = None
    tracking_number: str | None = None
    tracking_url: str | None = None
    created_at: Instant
    dispatched_at: Instant | None = None
    delivered_at: Instant | None = None


shipments = Table(
    "shipments",
    metadata,
    column("id", Key, primary_key=True),
    of_order(),
    column("location", Key),
    column("state", Text),
    column("lines", Json(list[Portion])),
    column("carrier", Text, nullable=True),
    column("tracking_number", Text, nullable=True),
    column("tracking_url", Text, nullable=True),
    column("created_at", Moment),
    column("dispatched_at", Moment, nullable=True),
    column("delivered_at", Moment, nullable=True),
    Index(None, "state", "dispatched_at"),
)
_OF_ORDERS = records_of_orders(shipments, Shipment)


def of_orders(tx: Tx, order_ids: Iterable[str]) -> list[Shipment]:
    return [Shipment(**row._asdict()) for row in tx.all(_OF_ORDERS, ids=list(order_ids))]


def change(order: Writer, shipment: Shipment, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(shipment, name, value)
    order.tx.update(shipments, shipment.id, **changes)
    if "state" in changes:
        order.event(f"shipment.{shipment.state}", shipment_id=shipment.id)


def unpacked_commitments(
    tx: Tx, order_id: str, waiting: Iterable[movements.NewMovement] = ()
) -> dict[str, Counter[str]]:
    """Committed units that are in no shipment, by SKU and location. Only tracked SKUs appear."""
    free = {sku: Counter(places) for sku, places in movements.claimed_by(tx, order_id).items()}
    for move in waiting:
        _, _, committed = movements.EFFECTS[move.kind]
        free.setdefault(move.sku, Counter())[move.location] += committed * move.quantity
    for shipment in of_orders(tx, [order_id]):
        for portion in shipment.lines if shipment.state in (*UNSENT, "dispatching") else ():
            if portion.sku in free:
                free[portion.sku][shipment.location] -= portion.quantity
    return free


def unpacked_now(order: Writer) -> dict[str, Counter[str]]:
    """The same in the middle of a change, whose own movements are not applied until it ends."""
    return unpacked_commitments(order.tx, order.history.id, order.stock)


def draw(free: Counter[str], quantity: int, first: str | None = None) -> dict[str, int]:
    """Takes up to `quantity` out of one SKU's commitments, and says from where."""
    drawn = {}
    for location in sorted(free, key=lambda location: (location != first, location)):
        if (taken := min(quantity, free[location])) > 0:
            drawn[location] = taken
            free[location] -= taken
            quantity -= taken
    return drawn
