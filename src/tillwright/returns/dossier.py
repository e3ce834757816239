"""An order with its parcels, returns and refunds: whole for staff, and in part for its shopper."""

from msgspec import Struct
from msgspec.structs import asdict

from tillwright import profile
from tillwright.fulfillment import parcels
from tillwright.fulfillment.parcels import Shipment
from tillwright.orders import access, credits, loading, reasons
from tillwright.orders.credits import Refund
from tillwright.orders.views import Order, view
from tillwright.payments.provider import RefundState
from tillwright.payments.records import Dispute, Operation, Payment
from tillwright.returns import records, requests
from tillwright.returns.records import Return
from tillwright.runtime.context import Context
from tillwright.values.addresses import Address
from tillwright.values.fields import IdempotencyKey, Instant, Label, Note, UnitList, Units


class FullOrder(Order, frozen=True, kw_only=True):
    review_reasons: tuple[str, ...]
    original_shipping_address: Address | None
    shipments: list[Shipment]
    returns: list[Return]
    refunds: list[Refund]
    payments: list[Payment]
    operations: list[Operation]
    disputes: list[Dispute]


class ShopperRefund(Struct, frozen=True):
    id: str
    amount: int
    paid_out: int
    state: RefundState
    created_at: Instant


class ShopperOrder(Order, frozen=True, kw_only=True):
    shipments: list[Shipment]
    returns: list[Return]
    refunds: list[ShopperRefund]
    returnable: list[Units]
    payment_instructions: str | None  # while a manual payment is awaited
    pay_by: Instant | None


def get(ctx: Context, order_id: str) -> FullOrder:
    """An order with all its records, by id or number."""
    with ctx.read() as tx:
        book = loading.load(tx, order_id)
        return FullOrder(
            **asdict(view(book)),
            review_reasons=tuple(map(reasons.for_review, book.review_reasons)),
            original_shipping_address=book.contact.shipping_address,
            shipments=parcels.of_orders(tx, [book.id]),
            returns=records.of_orders(tx, [book.id]),
            refunds=[credits.as_refund(book, credit) for credit in book.credits],
            payments=book.payments,
            operations=book.operations,
            disputes=book.disputes,
        )


def for_shopper(
    ctx: Context, order_id: str, *, key: Label | None = None, customer_id: str | None = None
) -> ShopperOrder:
    """A guest's order by its id. A customer's needs their session, or its `key`."""
    with ctx.read() as tx:
        book = access.for_shopper(tx, order_id, customer_id, key)
        refunds, payment = [credits.as_refund(book, credit) for credit in book.credits], book.payment
        awaited = payment if payment and (payment.method, payment.state) == ("manual", "pending") else None
        return ShopperOrder(
            **asdict(view(book)),
            shipments=[s for s in parcels.of_orders(tx, [book.id]) if s.state not in ("packing", "canceled")],
            returns=records.of_orders(tx, [book.id]),
            refunds=[ShopperRefund(r.id, r.amount, r.paid_out, r.state, r.created_at) for r in refunds],
            returnable=requests.returnable(tx, book),
            payment_instructions=profile.current(tx).manual_payment_instructions if awaited else None,
            pay_by=awaited.due_at if awaited else None,
        )


def request_return(
    ctx: Context,
    order_id: str,
    lines: UnitList,
    *,
    reason: Note = "",
    key: Label | None = None,
    idempotency_key: IdempotencyKey | None = None,
    customer_id: str | None = None,
) -> Return:
    """Asks, as the shopper, to send units back within the shop's return window."""
    with ctx.read() as tx:
        book = access.for_shopper(tx, order_id, customer_id, key)
    return requests.request(ctx, book.id, lines, reason, idempotency_key, "shopper")
