"""An order with its records, as staff and its shopper see it."""

from collections import Counter
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from tillwright import profile
from tillwright.after_sale import notes, self_service
from tillwright.after_sale.edits.views import Edit, StaffEdit, as_edit
from tillwright.after_sale.notes import StaffNote
from tillwright.after_sale.returns import records, returnable
from tillwright.after_sale.returns.views import Return, as_return
from tillwright.billing import awaiting
from tillwright.fulfillment import shipments
from tillwright.fulfillment.shipments import Shipment
from tillwright.orders import access, loading, reasons, tables
from tillwright.orders.balance import Progress
from tillwright.orders.history import History
from tillwright.orders.records import CreditKind, CreditLine, StoredRefund
from tillwright.orders.views import Order, view
from tillwright.payments.manual import MANUAL
from tillwright.payments.provider import RefundState
from tillwright.payments.records import Dispute, Operation, Payment
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant, Label, Units
from tillwright.values.ids import is_newer


class Payout(Struct, frozen=True):
    """Where a part of a refund went."""

    method: str  # of the payment, or `store_credit`
    card_id: str | None
    amount: int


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
    paid_out: int  # 0 where it only lowered what is captured, or went toward an addition
    reason: str
    created_at: Instant
    state: RefundState
    failure: str | None
    held: bool  # pending until a dispute is decided
    paid_to: list[Payout]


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
    edits: list[StaffEdit]
    notes: list[StaffNote]
    payment_url: str | None  # while it lacks money


class ShopperRefund(Struct, frozen=True):
    id: str
    amount: int
    paid_out: int
    state: RefundState
    created_at: Instant
    held: bool
    kind: CreditKind | Literal["overpayment"]
    paid_to: list[Payout]


class ShopperOrder(Order, frozen=True, kw_only=True):
    shipments: list[Shipment]
    returns: list[Return]
    refunds: list[ShopperRefund]
    returnable: list[Units]
    payment_instructions: str | None  # while a manual payment is awaited
    pay_by: Instant | None
    edits: list[Edit]
    payment_url: str | None  # while it lacks money
    fingerprint: str  # of what a shopper weighs before changing it
    can_change: bool  # whether this caller may still cancel it, or correct its address
    can_cancel: bool  # the same, unless staff would have to hand money back
    needs_key: bool  # whether its own key would let this caller change it or return goods, which they now cannot


def as_refund(history: History, refund_id: str) -> Refund:
    note, refund = history.credit_note(refund_id), history.refund(refund_id)
    made = note or refund
    assert made is not None
    progress = history.balance.progress(refund) if refund else Progress("succeeded")
    credited, paid_out = note.amount if note else 0, refund.amount if refund else 0
    if refund and history.revisions and is_newer(history.revisions[-1].id, refund.id):  # what it owed paid for more
        paid_out -= history.balance.unsent(refund) - history.balance.unpaid(refund)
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
        paid_to=_paid_to(history, refund) if refund else [],
        **asdict(progress),
    )


def _paid_to(history: History, refund: StoredRefund) -> list[Payout]:
    amounts: Counter[tuple[str, str | None]] = Counter()
    for payout in history.balance.payouts(refund):
        payment = history.payment(payout.payment_id)
        if payout.state == "succeeded" and payout.reference is None:  # staff paid it themselves
            amounts[MANUAL, None] += payout.amount
        elif payout.state != "failed":
            is_credit = refund.card_id and payout.reference == payout.id  # not one made at the provider meanwhile
            to = ("store_credit", refund.card_id) if is_credit else (payment.method, payment.card_id)
            amounts[to] += payout.amount
    return [Payout(*to, amount) for to, amount in amounts.items()]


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


def get_edit(ctx: Context, edit_id: str) -> StaffEdit:
    """One edit."""
    with ctx.read() as tx:
        history = loading.load(tx, loading.require_row(tx, tables.revisions, edit_id, "edit").order_id)
        return next(edit for edit in _staff_edits(history, _payment_url(ctx, tx, history)) if edit.id == edit_id)


def _staff_edits(history: History, payment_url: str | None) -> list[StaffEdit]:
    return [StaffEdit(**asdict(as_edit(history, r, payment_url)), reason=r.reason) for r in history.revisions]


def _payment_url(ctx: Context, tx: Tx, history: History) -> str | None:
    return access.payment_page(ctx, tx, history.id) if history.balance.to_pay else None


def summary(ctx: Context, order_id: str) -> Order:
    with ctx.read() as tx:
        return view(loading.load(tx, order_id))


def get(ctx: Context, order_id: str) -> FullOrder:
    """An order with all its records, by id or number."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        credited = {note.id: note.id for note in history.credit_notes}
        payment_url = _payment_url(ctx, tx, history)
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
            edits=_staff_edits(history, payment_url),
            notes=notes.on_order(tx, history.id),
            payment_url=payment_url,
        )


def for_shopper(
    ctx: Context, order_id: str, *, key: Label | None = None, customer_id: str | None = None
) -> ShopperOrder:
    """A guest's order by its id. A customer's needs their session, or its `key`."""
    with ctx.read() as tx:
        caller = access.for_shopper(tx, order_id, customer_id, key)
        history = caller.history
        is_open, to_return = self_service.is_open(tx, history), returnable.by_shopper(tx, history)
        awaited, payment_url = awaiting.from_staff(history), _payment_url(ctx, tx, history)
        method = awaited.method if awaited else history.terms.payment_method
        is_manual = method == MANUAL and history.balance.to_pay > 0
        revision, _ = awaiting.unpaid_edit(history) or (None, 0)
        return ShopperOrder(
            **asdict(view(history)),
            shipments=[s for s in shipments.of_orders(tx, [history.id]) if s.state not in ("packing", "canceled")],
            returns=[as_return(history, each) for each in records.of_orders(tx, [history.id])],
            refunds=[
                ShopperRefund(r.id, r.amount, r.paid_out, r.state, r.created_at, r.held, r.kind, r.paid_to)
                for r in refunds_of(history)
            ],
            returnable=to_return if caller.may_return else [],
            payment_instructions=profile.current(tx).manual_payment_instructions if is_manual else None,
            pay_by=awaited.due_at if awaited else revision.pay_by if revision else None,
            edits=[as_edit(history, each, payment_url) for each in history.revisions],
            payment_url=payment_url,
            fingerprint=self_service.fingerprint(history),
            can_change=caller.is_owner and is_open,
            can_cancel=caller.is_owner and self_service.can_cancel(tx, history),
            needs_key=(is_open and not caller.is_owner) or (bool(to_return) and not caller.may_return),
        )
