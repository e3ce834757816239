"""Putting an order's units into shipments, and taking them out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict

from tillwright.errors import Conflict, OutOfStock, WrongState
from tillwright.fulfillment import shipments
from tillwright.fulfillment.shipments import Shipment
from tillwright.inventory import levels, locations, reuse
from tillwright.inventory.placement import Shortage, place
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.orders.writer import Writer
from tillwright.runtime.db import Tx
from tillwright.values.fields import UnitList, Units
from tillwright.values.ids import new_id


class SuggestedShipment(Struct, frozen=True):
    location: str
    lines: list[Units]


def unpack(order: Writer, shipment: Shipment, portions: list[Portion]) -> None:
    order.move_units(portions, "packed", "open", shipment.id)
    if lines := units.without(shipment.lines, portions):
        shipments.change(order, shipment, lines=lines)
    else:
        shipments.change(order, shipment, state="canceled")


def cancel_units(order: Writer, portions: Sequence[Portion], credit_note_id: str) -> None:
    """Takes open units off the order, and frees their stock."""
    free, canceled = shipments.unpacked_commitments(order.tx, order.history.id), units.count(portions)
    for sku, quantity in canceled.items():
        for location, drawn in shipments.draw(free.get(sku, Counter()), quantity).items():
            order.move_stock("uncommit", sku, location, drawn)
    order.move_units(portions, "open", "canceled", credit_note_id)
    order.event("order.units_canceled", refund_id=credit_note_id, lines=dict(canceled))


def require_same_products(order: Writer, skus: Iterable[str]) -> None:
    """Stock under a SKU that has since passed to another product is not what this order bought."""
    for sku in sorted({line.sku for line in order.history.lines.values()}.intersection(skus)):
        if reuse.reused_since(order.tx, sku, order.history.placed_at):
            message = f"{sku} now names another product, so these units cannot go into its stock or come out of it."
            raise Conflict(message, code="sku_reused", sku=sku)


def claim_stock(order: Writer, wanted: Mapping[str, int], preferred: str) -> None:
    """Commits units for a replacement, or refuses."""
    require_same_products(order, wanted)
    sources = sorted(locations.active_codes(order.tx), key=lambda code: code != preferred) or [preferred]
    if counter := _counter(order.history):
        sources = [counter]
    placed = place(wanted, levels.available(order.tx, wanted), sources)
    if short := [Shortage(p.sku, wanted[p.sku], wanted[p.sku] - p.quantity) for p in placed if not p.in_stock]:
        raise OutOfStock(f"There is not enough of {short[0].sku} in stock.", shortages=short)
    for part in placed:
        order.move_stock("commit", part.sku, part.location, part.quantity, conditional=True)


def reopen(order: Writer, lost: Shipment) -> None:
    """Claims fresh stock for a lost shipment's units. Once they are reopened, asking again changes nothing."""
    history = order.history
    if any((c.source, c.target, c.reference) == ("lost", "open", lost.id) for c in history.unit_changes):
        if not units.count(history.to_ship("open")) & units.count(lost.lines):
            raise WrongState("This shipment has already been replaced.")
        return
    portions = units.take(units.count(lost.lines), history.within("lost"), units.uncredited_gone(history))
    if not portions:
        raise WrongState("This shipment's units have already been reshipped or refunded.")
    tracked = shipments.unpacked_commitments(order.tx, history.id)
    claim_stock(order, {sku: n for sku, n in units.count(portions).items() if sku in tracked}, lost.location)
    order.move_units(portions, "lost", "open", lost.id)
    order.event("shipment.reshipped", shipment_id=lost.id)


def _counter(history: History) -> str | None:
    """The shop's own location where the order is collected, whose stock alone serves it."""
    return history.terms.pickup.code if history.terms.pickup and history.collected_in_person else None


def suggest(tx: Tx, history: History) -> list[SuggestedShipment]:
    free = shipments.unpacked_commitments(tx, history.id)
    by_location: dict[str, list[Units]] = {}
    untracked = []
    for sku, quantity in units.count(history.to_ship("open")).items():
        if sku not in free:
            untracked.append(Units(sku, quantity))
        for location, drawn in shipments.draw(free.get(sku, Counter()), quantity).items():
            by_location.setdefault(location, []).append(Units(sku, drawn))
    if untracked:
        usual = _counter(history) or locations.MAIN
        by_location.setdefault(next(iter(by_location), usual), []).extend(untracked)
    return [SuggestedShipment(location, lines) for location, lines in by_location.items()]


def pack(order: Writer, location: str | None, lines: UnitList | None, tracking: Mapping[str, str | None]) -> Shipment:
    tx, history = order.tx, order.history
    suggested = {shipment.location: shipment.lines for shipment in suggest(tx, history)}
    if lines is None and not suggested:
        raise Conflict("Nothing on this order is left to pack.", code="exceeds_quantity")
    counter = _counter(history)
    source = locations.require(tx, location or counter or next(iter(suggested), locations.MAIN)).code
    if counter and source != counter:
        raise WrongState(f"This order is collected at {counter}, so it is packed there.")
    if lines is None:
        whole = history.collected_in_person or source not in suggested
        wanted = units.count(history.to_ship("open") if whole else suggested[source])
    else:
        wanted = units.requested(history, lines)
    waiting = units.take(wanted, history.to_ship("open"))
    lost = units.take(wanted, history.within("lost"), units.uncredited_gone(history))
    units.require_all(wanted, "shipped")
    require_same_products(order, units.count(lost))

    free, packed, committed = shipments.unpacked_commitments(tx, history.id), [*waiting, *lost], units.count(waiting)
    for sku, quantity in units.count(packed).items():
        if sku in free:  # commitments follow the shipment to its location
            drawn = shipments.draw(free[sku], committed[sku], first=source)
            order.move_stock("commit", sku, source, quantity - drawn.pop(source, 0), conditional=True)
            for elsewhere, moved in drawn.items():
                order.move_stock("uncommit", sku, elsewhere, moved)
    shipment = Shipment(
        id=new_id("ship"),
        order_id=history.id,
        location=source,
        state="packing",
        lines=units.merged(packed),
        created_at=tx.now,
        **tracking,  # type: ignore[arg-type]
    )
    tx.insert(shipments.shipments, **asdict(shipment))
    order.move_units(waiting, "open", "packed", shipment.id)
    order.move_units(lost, "lost", "packed", shipment.id)
    order.event("shipment.created", shipment_id=shipment.id, location=source, lines=dict(units.count(packed)))
    return shipment
