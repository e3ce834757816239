"""A parcel's life from dispatch onward. Repeating a step that is already done changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from tillwright.errors import Conflict, WrongState
from tillwright.fulfillment import consequences, parcels
from tillwright.fulfillment.parcels import UNSENT, Shipment
from tillwright.fulfillment.settle import editing
from tillwright.orders import loading, picking
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.runtime.context import Context
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.fields import Label, Record, WebAddress


class Tracking(Record, frozen=True):
    carrier: Label | None
    tracking_number: Label | None
    tracking_url: WebAddress | None


@contextmanager
def editing_shipment(ctx: Context, shipment_id: str, *allowed: str) -> Iterator[tuple[Edit, Shipment]]:
    with editing(ctx, get(ctx, shipment_id).order_id) as edit:
        shipment = next(s for s in parcels.of_orders(edit.tx, [edit.book.id]) if s.id == shipment_id)
        if allowed and shipment.state not in allowed:
            raise WrongState(f"This shipment is {shipment.state}.", state=shipment.state)
        yield edit, shipment


def get(ctx: Context, shipment_id: str) -> Shipment:
    """One shipment."""
    with ctx.read() as tx:
        return Shipment(**loading.require_row(tx, parcels.shipments, shipment_id, "shipment")._asdict())


def dispatch(
    ctx: Context,
    shipment_id: str,
    *,
    carrier: Label | None = None,
    tracking_number: Label | None = None,
    tracking_url: WebAddress | None = None,
    allow_unpaid: bool = False,
) -> Shipment:
    """Sends a parcel, first capturing all that the order owes. `allow_unpaid` sends goods on invoice."""
    given = {"carrier": carrier, "tracking_number": tracking_number, "tracking_url": tracking_url}
    with editing_shipment(ctx, shipment_id, *UNSENT, "dispatching", "dispatched", "delivered") as (edit, shipment):
        edit.resume = shipment.state == "dispatching"
        if tracking := {field: value for field, value in given.items() if value}:
            parcels.change(edit, shipment, **tracking)
        if shipment.state in UNSENT:
            _start_dispatch(edit, shipment, allow_unpaid)
    shipment = get(ctx, shipment_id)
    if shipment.state in UNSENT:
        with ctx.read() as tx:
            raise capture_failure(loading.load(tx, shipment.order_id))
    return shipment


def collect(ctx: Context, shipment_id: str, *, allow_unpaid: bool = False) -> Shipment:
    """Hands a pickup order over the counter, first capturing what it owes."""
    order_id = get(ctx, shipment_id).order_id
    with ctx.read() as tx:
        require_collected(loading.load(tx, order_id))
    return dispatch(ctx, shipment_id, allow_unpaid=allow_unpaid)


def deliver(ctx: Context, shipment_id: str) -> Shipment:
    """Notes that a parcel arrived."""
    with editing_shipment(ctx, shipment_id, "dispatched", "delivered") as (edit, shipment):
        if shipment.state == "dispatched":
            parcels.change(edit, shipment, state="delivered", delivered_at=edit.tx.now)
    return shipment


def lose(ctx: Context, shipment_id: str) -> Shipment:
    """Writes off a lost parcel. Then reship its units, or refund them."""
    with editing_shipment(ctx, shipment_id, "dispatched", "lost") as (edit, shipment):
        if shipment.state == "lost":
            return shipment
        book, units = edit.book, edit.book.units()
        if any(units["shipped", p.line, p.sku] < p.quantity for p in shipment.lines):
            raise WrongState("Units of this parcel are in a return, so it cannot have been lost.")
        tracked = parcels.unpacked_commitments(edit.tx, book.id)
        for portion in shipment.lines:
            if portion.sku in tracked:
                edit.move_stock("write_off", portion.sku, shipment.location, portion.quantity)
        edit.move_units(shipment.lines, "shipped", "lost", shipment.id)
        # Units already refunded leave nothing to decide.
        refunded = picking.by_line(book.within("lost")) - book.uncredited_gone()
        settled = picking.take(picking.count(shipment.lines), shipment.lines, refunded)
        edit.move_units(settled, "lost", "written_off", shipment.id)
        parcels.change(edit, shipment, state="lost")
        if book.within("lost"):
            edit.alert("parcel_lost", "A parcel was lost. Reship its units or refund them.", shipment.id)
    return shipment


def update_tracking(ctx: Context, shipment_id: str, changes: Annotated[Changes, PatchOf(Tracking)]) -> Shipment:
    """Changes a parcel's carrier or tracking."""
    with editing_shipment(ctx, shipment_id) as (edit, shipment):
        if any(getattr(shipment, field) != value for field, value in changes.items()):
            parcels.change(edit, shipment, **changes)
            edit.event("shipment.tracking_changed", shipment_id=shipment.id)
    return shipment


def require_reviewed(book: Book) -> None:
    if book.needs_review:
        raise Conflict("This order needs review before it is charged or sent.", code="needs_review")


def require_collected(book: Book) -> None:
    if not book.collected_in_person:
        raise WrongState("This order is not collected from one of the shop's locations.")


def capture_failure(book: Book) -> Conflict:
    failed = [o.note for o in book.operations if (o.kind, o.state) == ("capture", "failed")]
    advice = "Try again, record another payment, or cancel the order."
    return Conflict(
        f"The payment could not be captured. {failed[-1] if failed else ''} {advice}", code="capture_failed"
    )


def _start_dispatch(edit: Edit, shipment: Shipment, allow_unpaid: bool) -> None:
    book, payment = edit.book, edit.book.payment
    require_reviewed(book)
    if not book.outstanding or (allow_unpaid and payment and payment.method == "manual"):
        consequences.send(edit, shipment)
    elif payment and payment.state == "authorized":
        parcels.change(edit, shipment, state="dispatching")
        if not book.in_flight:
            edit.start("capture", payment, book.outstanding)
    else:
        raise Conflict("This order has not been paid.", code="payment_required")
