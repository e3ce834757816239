"""Putting an order's units into shipments, and taking them out."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict

from tillwright.errors import Conflict, OutOfStock, WrongState
from tillwright.fulfillment import shipments
from tillwright.fulfillment.shipments import Shipment
from tillwright.inventory import levels, locations, movements, reuse
from tillwright.inventory.movements import NewMovement
from tillwright.inventory.placement import Placed, Shortage, place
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
    free, canceled = shipments.unpacked_now(order), units.count(portions)
    for sku, quantity in canceled.items():
        for location, drawn in shipments.draw(free.get(sku, Counter()), quantity).items():
            order.move_stock("uncommit", sku, location, drawn, conditional=True)  # so that an edit can take them again
    order.move_units(portions, "open", "canceled", credit_note_id)
    order.event("order.units_canceled", refund_id=credit_note_id, lines=dict(canceled))


def require_same_products(tx: Tx, history: History, skus: Iterable[str]) -> None:
    """Stock under a SKU that has since passed to another product is not what this order bought."""
    bought_at = {line.sku: history.added_at(line) for line in reversed(history.lines.values())}
    for sku in sorted(bought_at.keys() & skus):
        if reuse.reused_since(tx, sku, bought_at[sku]):
            message = f"{sku} now names another product, so these units cannot go into its stock or come out of it."
            raise Conflict(message, code="sku_reused", sku=sku)


def counted_skus(tx: Tx, history: History, tracked_today: Iterable[str]) -> set[str]:
    """Those whose stock this order counts. One that it has had keeps the tracking it had then."""
    known = {sku for _, _, sku in history.units()}
    return {*shipments.unpacked_commitments(tx, history.id), *(sku for sku in tracked_today if sku not in known)}


def find_stock(
    tx: Tx,
    history: History,
    wanted: Mapping[str, int],
    preferred: str,
    *,
    pending: Iterable[NewMovement] = (),
    unlimited: Collection[str] = (),
) -> list[Placed]:
    """Where more units for an order would come from, after its `pending` moves. Refuses if any are short."""
    require_same_products(tx, history, wanted)
    sources = sorted(locations.active_codes(tx), key=lambda code: code != preferred) or [preferred]
    if counter := _counter(history):
        sources = [counter]
    available = levels.available(tx, wanted)
    for move in pending:
        if move.kind in ("commit", "uncommit") and move.location in available.get(move.sku, ()):
            available[move.sku][move.location] += move.quantity if move.kind == "uncommit" else -move.quantity
    placed = place(wanted, available, sources)
    lacking = [part for part in placed if not part.in_stock and part.sku not in unlimited]
    if short := [Shortage(p.sku, wanted[p.sku], wanted[p.sku] - p.quantity) for p in lacking]:
        raise OutOfStock(f"There is not enough of {short[0].sku} in stock.", shortages=short)
    return placed


def claim_stock(order: Writer, wanted: Mapping[str, int], preferred: str, unlimited: Collection[str] = ()) -> None:
    """Commits more units to the order, or refuses."""
    for part in find_stock(order.tx, order.history, wanted, preferred, pending=order.stock, unlimited=unlimited):
        order.move_stock("commit", part.sku, part.location, part.quantity, conditional=part.sku not in unlimited)


def committed_elsewhere(tx: Tx, history: History) -> Counter[str]:
    """Units of an order to be collected that are committed at other locations."""
    counter, claims = _counter(history), movements.claimed_by(tx, history.id)
    return +Counter({sku: sum(at.values()) - at.get(counter, 0) for sku, at in claims.items()} if counter else {})


def free_elsewhere(order: Writer) -> Counter[str]:
    """For an order that is now to be collected: gives up its stock at other locations, and says how much that was."""
    counter, freed = _counter(order.history), Counter[str]()
    for sku, places in shipments.unpacked_now(order).items():
        for location, quantity in (+places).items():
            if counter and location != counter:
                order.move_stock("uncommit", sku, location, quantity)
                freed[sku] += quantity
    return freed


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
    tracked = shipments.unpacked_now(order)
    claim_stock(order, {sku: n for sku, n in units.count(portions).items() if sku in tracked}, lost.location)
    order.move_units(portions, "lost", "open", lost.id)
    order.event("shipment.reshipped", shipment_id=lost.id)


def _counter(history: History) -> str | None:
    """The shop's own location where the order is collected, whose stock alone serves it."""
    return history.pickup.code if history.pickup and history.collected_in_person else None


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
    require_same_products(tx, history, units.count(lost))

    free, packed, committed = shipments.unpacked_now(order), [*waiting, *lost], units.count(waiting)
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
