"""What follows by itself from an order's records: captures, voids, and the parcels that waited on them."""

from tillwright.fulfillment import giving_back, parcels
from tillwright.fulfillment.parcels import Shipment
from tillwright.orders import credits, picking
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.orders.types import Portion
from tillwright.payments.records import Payment
from tillwright.runtime.context import Context


def follow_through(ctx: Context, edit: Edit) -> None:
    book, payment = edit.book, edit.book.payment
    if payment and payment.state == "failed" and giving_back.undispatched(book):
        giving_back.cancel_rest(ctx, edit, "The payment failed")
    for shipment in parcels.of_orders(edit.tx, [book.id]):
        if shipment.state == "dispatching" and not book.outstanding:
            send(edit, shipment)
        elif shipment.state == "dispatching" and not book.in_flight:  # its capture failed
            parcels.change(edit, shipment, state="ready" if book.collected_in_person else "packing")
    if not book.outstanding and not book.needs_review:
        _deliver_unshipped_goods(edit)
    if not book.in_flight:
        _next_operation(edit)
    if not book.in_flight:
        credits.pay_next_held(edit)
    if book.state == "canceled":
        edit.clear_alerts("needs_review", "review_deadline", "authorization_lost", "capture_failed")
    if payment and payment.state == "voided" and not book.outstanding:
        edit.clear_alerts("authorization_lost", "capture_failed", "payment_overdue")
    if not book.within("lost") and any(move.source == "lost" for move in book.unit_moves):
        edit.clear_alerts("parcel_lost")


def has_work_at_once(book: Book) -> bool:
    """Whether a new order has anything to follow through."""
    return book.is_secured and (book.terms.capture == "checkout" or bool(_unshipped_goods(book)))


def send(edit: Edit, shipment: Shipment) -> None:
    tracked, now = parcels.unpacked_commitments(edit.tx, edit.book.id), edit.tx.now
    edit.move_units(shipment.lines, "packed", "shipped", shipment.id)
    for portion in shipment.lines:
        if portion.sku in tracked:
            edit.move_stock("dispatch", portion.sku, shipment.location, portion.quantity)
    if edit.book.collected_in_person:
        parcels.change(edit, shipment, state="delivered", dispatched_at=now, delivered_at=now)
    else:
        parcels.change(edit, shipment, state="dispatched", dispatched_at=now)


def _unshipped_goods(book: Book) -> list[Portion]:
    if all(line.requires_shipping for line in book.lines.values()):
        return []
    return [portion for portion in book.within("open") if not book.lines[portion.line].requires_shipping]


def _deliver_unshipped_goods(edit: Edit) -> None:
    if not (portions := _unshipped_goods(edit.book)):
        return
    free, delivered = parcels.unpacked_commitments(edit.tx, edit.book.id), picking.count(portions)
    edit.move_units(portions, "open", "shipped")
    for sku in delivered.keys() & free.keys():
        for location, quantity in parcels.draw(free[sku], delivered[sku]).items():
            edit.move_stock("dispatch", sku, location, quantity)
    edit.event("order.delivered_digitally", lines=dict(delivered))


def _next_operation(edit: Edit) -> None:
    book = edit.book

    def failed_before(kind: str, payment: Payment) -> bool:
        return any((o.kind, o.payment_id, o.state) == (kind, payment.id, "failed") for o in book.operations)

    for payment in book.payments:
        unneeded = payment is not book.payment or not book.outstanding
        if unneeded and (payment.method, payment.state) == ("manual", "pending"):
            edit.set_payment(payment, "voided")
        if payment.state != "authorized":
            continue
        if unneeded and not failed_before("void", payment):
            edit.start("void", payment, 0)
            return
        if not unneeded and has_work_at_once(book) and not book.needs_review and not failed_before("capture", payment):
            edit.start("capture", payment, book.outstanding)
            return
