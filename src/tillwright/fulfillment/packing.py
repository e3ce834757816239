"""Putting an order's units into parcels."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import asdict

from tillwright.errors import Conflict, OutOfStock, WrongState
from tillwright.fulfillment import giving_back, parcels
from tillwright.fulfillment.parcels import Shipment
from tillwright.fulfillment.settle import editing
from tillwright.fulfillment.shipping_out import editing_shipment, require_collected
from tillwright.inventory import levels, locations
from tillwright.inventory.placement import Shortage, place
from tillwright.orders import loading, picking
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.orders.types import Portion
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import Code, IdempotencyKey, Label, UnitList, Units, WebAddress
from tillwright.values.ids import new_id


class Parcel(Struct, frozen=True):
    location: str
    lines: list[Units]


def suggest(ctx: Context, order_id: str) -> list[Parcel]:
    """One parcel for each location where the order's unpacked stock is committed."""
    with ctx.read() as tx:
        return _suggest(tx, loading.load(tx, order_id))


def create(
    ctx: Context,
    order_id: str,
    *,
    location: Code | None = None,
    lines: UnitList | None = None,
    carrier: Label | None = None,
    tracking_number: Label | None = None,
    tracking_url: WebAddress | None = None,
    idempotency_key: IdempotencyKey | None = None,
) -> Shipment:
    """Packs a parcel; by default the first one suggested. Lost units are packed again from fresh stock."""
    tracking = {"carrier": carrier, "tracking_number": tracking_number, "tracking_url": tracking_url}
    with editing(ctx, order_id) as edit:
        once = Once(f"shipments:{edit.book.id}", idempotency_key, (location, lines, tracking))
        if known := once.recall(edit.tx):
            return next(s for s in parcels.of_orders(edit.tx, [edit.book.id]) if s.id == known)
        shipment = _pack(edit, location, lines, tracking)
        once.remember(edit.tx, shipment.id)
    return shipment


def mark_ready(ctx: Context, order_id: str) -> Shipment:
    """Sets aside a pickup order at its location, and tells the shopper."""
    with editing(ctx, order_id) as edit:
        book = edit.book
        require_collected(book)
        waiting = [s for s in parcels.of_orders(edit.tx, [book.id]) if s.state in parcels.UNSENT]
        if not waiting or _shippable(book):
            waiting.append(_pack(edit, None, None, {}))
        for shipment in waiting:
            if shipment.state == "packing":
                parcels.change(edit, shipment, state="ready")
    return waiting[-1]


def discard(ctx: Context, shipment_id: str) -> Shipment:
    """Unpacks a parcel that has not left. Its units stay on the order."""
    with editing_shipment(ctx, shipment_id, *parcels.UNSENT, "canceled") as (edit, shipment):
        if shipment.state != "canceled":
            giving_back.unpack(edit, shipment, shipment.lines)
    return shipment


def reship(ctx: Context, shipment_id: str) -> list[Parcel]:
    """Claims fresh stock for a lost parcel's units, and returns the parcels now to be packed."""
    with editing_shipment(ctx, shipment_id, "lost") as (edit, shipment):
        if not any((m.source, m.target, m.reference) == ("lost", "open", shipment.id) for m in edit.book.unit_moves):
            _reopen(edit, shipment)
    return suggest(ctx, shipment.order_id)


def claim_stock(edit: Edit, wanted: Mapping[str, int], preferred: str) -> None:
    """Commits units for a replacement, or refuses."""
    sources = sorted(locations.active_codes(edit.tx), key=lambda code: code != preferred) or [preferred]
    if counter := _counter(edit.book):
        sources = [counter]
    placed = place(wanted, levels.available(edit.tx, wanted), sources)
    if short := [Shortage(p.sku, wanted[p.sku], wanted[p.sku] - p.quantity) for p in placed if not p.in_stock]:
        raise OutOfStock(f"There is not enough of {short[0].sku} in stock.", shortages=short)
    for part in placed:
        edit.move_stock("commit", part.sku, part.location, part.quantity, conditional=True)


def _reopen(edit: Edit, lost: Shipment) -> None:
    book = edit.book
    portions = picking.take(picking.count(lost.lines), book.within("lost"), book.uncredited_gone())
    if not portions:
        raise WrongState("This parcel's units have already been reshipped or refunded.")
    tracked = parcels.unpacked_commitments(edit.tx, book.id)
    claim_stock(edit, {sku: n for sku, n in picking.count(portions).items() if sku in tracked}, lost.location)
    edit.move_units(portions, "lost", "open", lost.id)
    edit.event("shipment.reshipped", shipment_id=lost.id)


def _counter(book: Book) -> str | None:
    """The shop's own location where the order is collected, whose stock alone serves it."""
    return book.terms.pickup.code if book.terms.pickup and book.collected_in_person else None


def _shippable(book: Book) -> list[Portion]:
    return [portion for portion in book.within("open") if book.lines[portion.line].requires_shipping]


def _suggest(tx: Tx, book: Book) -> list[Parcel]:
    free = parcels.unpacked_commitments(tx, book.id)
    by_location: dict[str, list[Units]] = {}
    untracked = []
    for sku, quantity in picking.count(_shippable(book)).items():
        if sku not in free:
            untracked.append(Units(sku, quantity))
        for location, drawn in parcels.draw(free.get(sku, Counter()), quantity).items():
            by_location.setdefault(location, []).append(Units(sku, drawn))
    if untracked:
        usual = _counter(book) or locations.MAIN
        by_location.setdefault(next(iter(by_location), usual), []).extend(untracked)
    return [Parcel(location, lines) for location, lines in by_location.items()]


def _pack(edit: Edit, location: str | None, lines: UnitList | None, tracking: Mapping[str, str | None]) -> Shipment:
    tx, book = edit.tx, edit.book
    suggested = {parcel.location: parcel.lines for parcel in _suggest(tx, book)}
    if lines is None and not suggested:
        raise Conflict("Nothing on this order is left to pack.", code="exceeds_quantity")
    counter = _counter(book)
    source = locations.require(tx, location or counter or next(iter(suggested), locations.MAIN)).code
    if counter and source != counter:
        raise WrongState(f"This order is collected at {counter}, so it is packed there.")
    if lines is None:
        whole = book.collected_in_person or source not in suggested
        wanted = picking.count(_shippable(book) if whole else suggested[source])
    else:
        wanted = picking.requested(book, lines)
    waiting = picking.take(wanted, _shippable(book))
    lost = picking.take(wanted, book.within("lost"), book.uncredited_gone())
    picking.require_all(wanted, "shipped")

    free, packed, committed = parcels.unpacked_commitments(tx, book.id), [*waiting, *lost], picking.count(waiting)
    for sku, quantity in picking.count(packed).items():
        if sku in free:  # commitments follow the parcel to its location
            drawn = parcels.draw(free[sku], committed[sku], first=source)
            edit.move_stock("commit", sku, source, quantity - drawn.pop(source, 0), conditional=True)
            for elsewhere, moved in drawn.items():
                edit.move_stock("uncommit", sku, elsewhere, moved)
    shipment = Shipment(
        id=new_id("ship"),
        order_id=book.id,
        location=source,
        state="packing",
        lines=picking.merged(packed),
        created_at=tx.now,
        **tracking,  # type: ignore[arg-type]
    )
    tx.insert(parcels.shipments, **asdict(shipment))
    edit.move_units(waiting, "open", "packed", shipment.id)
    edit.move_units(lost, "lost", "packed", shipment.id)
    edit.event("shipment.created", shipment_id=shipment.id, location=source, lines=dict(picking.count(packed)))
    return shipment
