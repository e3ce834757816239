"""Credits units of an order, canceling those that have not left. Planned first, so that it can be previewed."""

from collections import Counter
from dataclasses import dataclass

from msgspec import Struct

from tillwright.errors import Conflict
from tillwright.fulfillment import parcels
from tillwright.fulfillment.parcels import UNSENT, Shipment
from tillwright.orders import credits, picking
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.orders.types import Credit, CreditKind, CreditLine, Portion
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import Units


class Preview(Struct, frozen=True):
    amount: int
    paid_out: int  # 0 before capture, when it would only lower what is captured
    lines: tuple[CreditLine, ...]
    shipping: int
    goodwill: int
    cancels: list[Units]


@dataclass(frozen=True)
class Plan:
    credit: Credit
    lost: list[Portion]
    unpacked: list[tuple[Shipment, list[Portion]]]
    canceled: list[Portion]  # including those unpacked

    def preview(self) -> Preview:
        c, cancels = self.credit, [Units(*entry) for entry in picking.count(self.canceled).items()]
        return Preview(c.amount, c.paid_out, c.lines, c.shipping, c.goodwill, cancels)


def undispatched(book: Book) -> Counter[str]:
    return picking.count(book.within("open", "packed"))


def plan(
    ctx: Context,
    tx: Tx,
    book: Book,
    kind: CreditKind,
    wanted: Counter[str],
    *,
    shipping: bool = False,
    goodwill: int = 0,
    reason: str = "",
) -> Plan:
    """A refund takes lost units first, then undispatched ones, then those the shopper has."""
    if book.payment and (book.payment.method, book.payment.state) == ("stripe", "pending"):
        raise Conflict("Stripe is still processing this payment. Wait for its outcome.", code="payment_processing")
    wanted, is_refund = Counter(wanted), kind == "refund"
    lost = picking.take(wanted, book.within("lost"), book.uncredited_gone()) if is_refund else []
    canceled = picking.take(wanted, book.within("open"))
    unpacked = []
    for shipment in reversed(parcels.of_orders(tx, [book.id])):
        if shipment.state in UNSENT and (portions := picking.take(wanted, shipment.lines)):
            unpacked.append((shipment, portions))
            canceled += portions
    gone = book.within("shipped", "returning", "returned")
    kept = picking.take(wanted, gone, book.uncredited_received()) if is_refund else []
    if is_refund and +wanted:
        raise credits.too_much(book, f"Fewer units of {next(iter(+wanted))} than that are left to refund.")
    picking.require_all(wanted, "canceled")

    never_sent = picking.by_line((*book.within("canceled"), *canceled))
    goods = [line for line in book.lines.values() if line.requires_shipping]
    if canceled and not _was_exchanged(book) and all(never_sent[line.sku] == line.quantity for line in goods):
        shipping = True
    portions = [*lost, *canceled, *kept]
    credit = credits.draft(ctx, book, kind, portions, shipping=shipping, goodwill=goodwill, reason=reason)
    return Plan(credit, lost, unpacked, canceled)


def carry_out(edit: Edit, planned: Plan) -> None:
    book, reference = edit.book, planned.credit.id
    edit.require_nothing_in_flight()
    for shipment, portions in planned.unpacked:
        unpack(edit, shipment, portions)
    if planned.canceled:
        free = parcels.unpacked_commitments(edit.tx, book.id)
        for sku, quantity in picking.count(planned.canceled).items():
            for location, drawn in parcels.draw(free.get(sku, Counter()), quantity).items():
                edit.move_stock("uncommit", sku, location, drawn)
        edit.move_units(planned.canceled, "open", "canceled", reference)
        edit.event("order.units_canceled", refund_id=reference, lines=dict(picking.count(planned.canceled)))
        edit.return_coupons = all(bucket == "canceled" for bucket, _, _ in +book.units())
    edit.move_units(planned.lost, "lost", "written_off", reference)
    credits.issue(edit, planned.credit)


def unpack(edit: Edit, shipment: Shipment, portions: list[Portion]) -> None:
    edit.move_units(portions, "packed", "open", shipment.id)
    if lines := picking.without(shipment.lines, portions):
        parcels.change(edit, shipment, lines=lines)
    else:
        parcels.change(edit, shipment, state="canceled")


def _was_exchanged(book: Book) -> bool:
    """Canceling a replacement is a return in effect: the first parcel did arrive."""
    return any(move.source == "returned" for move in book.unit_moves)


def cancel_rest(ctx: Context, edit: Edit, reason: str) -> None:
    carry_out(edit, plan(ctx, edit.tx, edit.book, "cancellation", undispatched(edit.book), reason=reason))
