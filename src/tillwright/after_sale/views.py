"""An order with its records, as staff and its shopper see it."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from tillwright import profile
from tillwright.after_sale.returns import records, returnable
from tillwright.after_sale.returns.views import Return, as_return
from tillwright.billing import mark_paid
from tillwright.fulfillment import shipments
from tillwright.fulfillment.shipments import Shipment
from tillwright.orders import access, loading, reasons, tables
from tillwright.orders.balance import Progress
from tillwright.orders.history import History
from tillwright.orders.records import CreditKind, CreditLine
from tillwright.orders.views import Order, view
from tillwright.payments.manual import MANUAL
from tillwright.payments.provider import RefundState
from tillwright.payments.records import Dispute, Operation, Payment
from tillwright.runtime.context import Context
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant, Label, Units


class Refund(Struct, frozen=True, kw_only=True):
    """A credit note with the money that went back for it. Either may be missing."""

    id: str
    order_id: str
    kind: CreditKind | Literal["overpayment"]
    lines: tuple[CreditLine, ...]
    shipping: int
    goodwill: int
    amount: int  # the larger of the next two
    credited: int  # off what the order costs
    paid_out: int  # 0 where it only lowered what is captured
    reason: str
    created_at: Instant
    state: RefundState
    failure: str | None
    held: bool  # pending until a dispute is decided


class ShownOperation(Operation):
    credit_id: str | None  # the credit note that a refund is for


class FullOrder(Order, frozen=True, kw_only=True):
    review_reasons: tuple[str, ...]
    original_shipping_address: Address | None
    shipments: list[Shipment]
    returns: list[Return]
    refunds: list[Refund]
    payments: list[Payment]
    operations: list[ShownOperation]
    disputes: list[Dispute]


class ShopperRefund(Struct, frozen=True):
    id: str
    amount: int
    paid_out: int
    state: RefundState
    created_at: Instant
    held: bool
    kind: CreditKind | Literal["overpayment"]


class ShopperOrder(Order, frozen=True, kw_only=True):
    shipments: list[Shipment]
    returns: list[Return]
    refunds: list[ShopperRefund]
    returnable: list[Units]
    payment_instructions: str | None  # while a manual payment is awaited
    pay_by: Instant | None


def as_refund(history: History, refund_id: str) -> Refund:
    note, refund = history.credit_note(refund_id), history.refund(refund_id)
    made = note or refund
    assert made is not None
    progress = history.balance.progress(refund) if refund else Progress("succeeded")
    credited, paid_out = note.amount if note else 0, refund.amount if refund else 0
    return Refund(
        id=made.id,
        order_id=history.id,
        kind=note.kind if note else "overpayment",
        lines=note.lines if note else (),
        shipping=note.shipping if note else 0,
        goodwill=note.goodwill if note else 0,
        amount=max(credited, paid_out),
        credited=credited,
        paid_out=paid_out,
        reason=made.reason or (reasons.for_credit(note) if note else ""),
        created_at=made.created_at,
        **asdict(progress),
    )


def refunds_of(history: History) -> list[Refund]:
    return [
        as_refund(history, each)
        for each in sorted({r.id for r in history.credit_notes} | {r.id for r in history.refunds})
    ]


def get_refund(ctx: Context, refund_id: str) -> Refund:
    """One refund."""
    order_id = order_of_refund(ctx, refund_id)
    with ctx.read() as tx:
        return as_refund(loading.load(tx, order_id), refund_id)


def order_of_refund(ctx: Context, refund_id: str) -> str:
    with ctx.read() as tx:
        row = tx.get(tables.refunds, refund_id) or loading.require_row(tx, tables.credit_notes, refund_id, "refund")
    return str(row.order_id)


def summary(ctx: Context, order_id: str) -> Order:
    with ctx.read() as tx:
        return view(loading.load(tx, order_id))


def get(ctx: Context, order_id: str) -> FullOrder:
    """An order with all its records, by id or number."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        credited = {note.id: note.id for note in history.credit_notes}
        return FullOrder(
            **asdict(view(history)),
            review_reasons=tuple(map(reasons.for_review, history.review_reasons)),
            original_shipping_address=history.contact.shipping_address,
            shipments=shipments.of_orders(tx, [history.id]),
            returns=[as_return(history, each) for each in records.of_orders(tx, [history.id])],
            refunds=refunds_of(history),
            payments=history.payments,
            operations=[
                ShownOperation(**asdict(o), credit_id=credited.get(o.refund_id or "")) for o in history.operations
            ],
            disputes=history.disputes,
        )


def for_shopper(
    ctx: Context, order_id: str, *, key: Label | None = None, customer_id: str | None = None
) -> ShopperOrder:
    """A guest's order by its id. A customer's needs their session, or its `key`."""
    with ctx.read() as tx:
        history = access.for_shopper(tx, order_id, customer_id, key)
        awaited = mark_paid.awaited(history)
        is_manual = awaited is not None and awaited.method == MANUAL
        return ShopperOrder(
            **asdict(view(history)),
            shipments=[s for s in shipments.of_orders(tx, [history.id]) if s.state not in ("packing", "canceled")],
            returns=[as_return(history, each) for each in records.of_orders(tx, [history.id])],
            refunds=[
                ShopperRefund(r.id, r.amount, r.paid_out, r.state, r.created_at, r.held, r.kind)
                for r in refunds_of(history)
            ],
            returnable=returnable.by_shopper(tx, history),
            payment_instructions=profile.current(tx).manual_payment_instructions if is_manual else None,
            pay_by=awaited.due_at if awaited else None,
        )
