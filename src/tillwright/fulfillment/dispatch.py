"""A shipment's life from dispatch onward."""

from collections import Counter
from datetime import datetime

from tillwright.errors import InvalidInput, WrongState
from tillwright.fulfillment import shipments
from tillwright.fulfillment.shipments import Shipment
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.orders.writer import Writer


def send(order: Writer, shipment: Shipment) -> None:
    tracked, now = shipments.unpacked_now(order), order.tx.now
    order.move_units(shipment.lines, "packed", "shipped", shipment.id)
    for portion in shipment.lines:
        if portion.sku in tracked:
            order.move_stock("dispatch", portion.sku, shipment.location, portion.quantity)
    if order.history.collected_in_person:
        shipments.change(order, shipment, state="delivered", dispatched_at=now, delivered_at=now)
    else:
        shipments.change(order, shipment, state="dispatched", dispatched_at=now)


def hold_back(order: Writer, shipment: Shipment) -> None:
    shipments.change(order, shipment, state="ready" if order.history.collected_in_person else "packing")


def deliver_unshipped(order: Writer, portions: list[Portion]) -> None:
    free, delivered = shipments.unpacked_now(order), units.count(portions)
    order.move_units(portions, "open", "shipped")
    for sku in delivered.keys() & free.keys():
        for location, quantity in shipments.draw(free[sku], delivered[sku]).items():
            order.move_stock("dispatch", sku, location, quantity)
    order.event("order.delivered_digitally", lines=dict(delivered))


def deliver(order: Writer, shipment: Shipment, at: datetime | None) -> None:
    if shipment.state == "delivered":
        if at not in (None, shipment.delivered_at):
            raise WrongState("This shipment is already recorded as delivered at another time.", state=shipment.state)
        return
    if at and shipment.dispatched_at and not shipment.dispatched_at <= at <= order.tx.now:
        raise InvalidInput("It cannot have arrived before it was sent, or in the future.", field="delivered_at")
    shipments.change(order, shipment, state="delivered", delivered_at=at or order.tx.now)


def lose(order: Writer, shipment: Shipment) -> None:
    history = order.history
    if _came_back(history, shipment):
        raise WrongState("Units of this parcel are in a return, so it cannot have been lost.")
    tracked = shipments.unpacked_now(order)
    for portion in shipment.lines:
        if portion.sku in tracked:
            order.move_stock("write_off", portion.sku, shipment.location, portion.quantity)
    order.move_units(shipment.lines, "shipped", "lost", shipment.id)
    # Units already refunded leave nothing to decide.
    refunded = units.by_line(history.within("lost")) - units.uncredited_gone(history)
    order.move_units(
        units.take(units.count(shipment.lines), shipment.lines, refunded), "lost", "written_off", shipment.id
    )
    shipments.change(order, shipment, state="lost")
    if history.within("lost"):
        order.alert("parcel_lost", "A parcel was lost. Reship its units or refund them.", shipment.id)


def _came_back(history: History, shipment: Shipment) -> bool:
    """Whether a return has units that no other shipment sent before it can account for."""
    lost = {shipment.id, *(change.reference for change in history.unit_changes if change.target == "lost")}
    taken_back: Counter[tuple[str | None, str, str]] = Counter()
    for change in history.unit_changes:
        sign = (change.target == "returning") - ((change.source, change.target) == ("returning", "shipped"))
        taken_back[change.reference, change.line, change.sku] += sign * change.quantity
    from_others: Counter[tuple[str, str]] = Counter()
    for change in history.unit_changes:
        if (change.source, change.target) == ("packed", "shipped") and change.reference not in lost:
            from_others[change.line, change.sku] += change.quantity
        elif change.target == "returning":
            from_others[change.line, change.sku] -= taken_back.pop((change.reference, change.line, change.sku), 0)
            if from_others[change.line, change.sku] < 0:
                return True
    return False
