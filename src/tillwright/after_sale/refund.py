"""A refund, from its request to its records: which units it means, and what becomes of those that have not left.

Cancellations, returns and edits give money back through the same `plan` and `carry_out`.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import replace

from tillwright.after_sale import transaction, views
from tillwright.after_sale.views import Refund
from tillwright.billing import credit_notes, operations
from tillwright.billing.credit_notes import Credit, Found
from tillwright.errors import Conflict, ExceedsRefundable, InvalidInput, WrongState
from tillwright.fulfillment import pack, shipments
from tillwright.fulfillment.shipments import UNSENT, Shipment
from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.records import Cause, CreditKind, CreditLine, Portion
from tillwright.orders.units import RefundedUnitList, RefundedUnits
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import IdempotencyKey, Label, Limits, Total, Units

To = Literal["store_credit"]
CardIds = Annotated[tuple[Label, ...], Limits(max_length=500)]


class Preview(Struct, frozen=True):
    amount: int
    paid_out: int  # 0 before capture, when it would only lower what is captured
    credited: int  # less than `amount` where an overpayment is given back
    held: bool  # a dispute would stop it from being paid now
    lines: tuple[CreditLine, ...]
    shipping: int
    goodwill: int
    cancels: list[Units]


class Plan(Struct, frozen=True):
    credit: Credit
    lost: Sequence[Portion] = ()
    unpacked: Sequence[tuple[Shipment, list[Portion]]] = ()
    canceled: Sequence[Portion] = ()  # including those unpacked

    def paid_to(self, history: History, to: To | None, payment_id: str | None = None) -> "Plan":
        """With its money sent where staff chose, and not back the usual way."""
        if to and history.is_erased:
            raise WrongState("This order's shopper has been erased, so nobody could spend store credit.")
        if payment_id:
            chosen = next((payment for payment in history.payments if payment.id == payment_id), None)
            if chosen is None or to:
                raise InvalidInput("Give `to`, or one of this order's payments.", field="payment_id")
            if (room := history.balance.room(chosen)) < self.credit.refund:
                raise ExceedsRefundable("That is more than can be refunded to that payment.", refundable=room)
        return replace(self, credit=replace(self.credit, to_store_credit=to is not None, payment_id=payment_id))

    def preview(self, history: History) -> Preview:
        note, paid_out = self.credit.note, self.credit.refund
        return Preview(
            amount=max(note.amount, paid_out),
            paid_out=paid_out,
            credited=note.amount,
            held=paid_out > history.balance.refundable,
            lines=note.lines,
            shipping=note.shipping,
            goodwill=note.goodwill,
            cancels=[Units(*entry) for entry in units.count(self.canceled).items()],
        )


def create(
    ctx: Context,
    order_id: str,
    *,
    idempotency_key: IdempotencyKey,
    lines: RefundedUnitList = (),
    shipping: bool = False,
    amount: Total = 0,
    reason: Label = "",
    to: To | None = None,
    payment_id: Label | None = None,
    gift_cards: CardIds = (),
) -> Refund:
    """Refunds units, shipping, an `amount`, or any mix. Undispatched units are canceled.

    Of gift cards that the order bought, `gift_cards` says which are meant.
    """

    def act(order: Writer) -> str:
        request = (units.as_given(lines), shipping, amount, reason, *filter(None, (to, payment_id, gift_cards)))
        once = Once(f"refunds:{order.history.id}", idempotency_key, request)
        if (refund_id := once.recall(order.tx)) is None:
            operations.require_none_in_flight(order.history)
            planned = _plan_refund(ctx, order.tx, order.history, lines, shipping, amount, reason, gift_cards)
            refund_id = carry_out(order, planned.paid_to(order.history, to, payment_id))
            once.remember(order.tx, refund_id)
        return refund_id

    return views.get_refund(ctx, transaction.change_or_repeat(ctx, order_id, act))


def preview(
    ctx: Context,
    order_id: str,
    *,
    lines: RefundedUnitList = (),
    shipping: bool = False,
    amount: Total = 0,
    reason: Label = "",
    to: To | None = None,
    payment_id: Label | None = None,
    gift_cards: CardIds = (),
) -> Preview:
    """What a refund would come to. Writes nothing."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        planned = _plan_refund(ctx, tx, history, lines, shipping, amount, reason, gift_cards)
    return planned.paid_to(history, to, payment_id).preview(history)


def _plan_refund(
    ctx: Context,
    tx: Tx,
    history: History,
    lines: RefundedUnitList,
    shipping: bool,
    amount: int,
    reason: str,
    cards: CardIds,
) -> Plan:
    if not (lines or shipping or amount):
        raise InvalidInput("Give `lines`, `shipping` or an `amount` to refund.", field="amount")
    carriage = history.uncredited_shipping if shipping else 0
    planned = plan(ctx, tx, history, "refund", lines, shipping=carriage, amount=amount, reason=reason, cards=cards)
    shown = planned.preview(history)
    # Units that are canceled or written off cannot wait for a dispute to end. Anything else can.
    if not (planned.canceled or planned.lost) and (shown.held or not shown.amount):
        raise credit_notes.too_much(history, "There is nothing left to refund of that.")
    return planned


def plan(
    ctx: Context,
    tx: Tx,
    history: History,
    kind: CreditKind,
    wanted: Sequence[RefundedUnits],
    *,
    shipping: int = 0,
    spared: int = 0,
    amount: int = 0,
    reason: str = "",
    cause: Cause | None = None,
    cards: Collection[str] = (),
) -> Plan:
    """Takes lost units first, then those on a return, then undispatched ones, then those the shopper has."""
    if history.balance.processing:
        raise Conflict("This payment is still being processed. Wait for its outcome.", code="payment_processing")
    left = units.by_place_and_line(history, wanted)
    take = partial(units.take_as_asked, left)
    lost = take("lost", units.uncredited_lost(history))
    on_returns = units.uncredited_on_returns(history).items()
    returned = [Found(take("on_return", portions), "on_return", return_id) for return_id, portions in on_returns]
    canceled, unpacked = take("unsent", history.within("open")), []
    for shipment in reversed(shipments.of_orders(tx, [history.id])):
        if shipment.state in UNSENT and (portions := take("unsent", shipment.lines)):
            unpacked.append((shipment, portions))
            canceled += portions
    kept = take("with_shopper", units.uncredited_with_shopper(history))
    if (missing := sum(left.values(), Counter[str]())) and kind == "refund":
        raise credit_notes.too_much(history, f"Fewer units of {next(iter(missing))} than that are left to refund.")
    units.require_all(missing, "removed, as only unsent goods can" if kind == "edit" else "canceled")

    found = [Found(lost, "lost"), *returned, Found(canceled, "unsent"), Found(kept, "with_shopper")]
    if canceled and _leaves_nothing_to_ship(history, canceled):
        shipping = history.uncredited_shipping
    credit = credit_notes.work_out(
        ctx,
        tx,
        history,
        kind,
        found,
        shipping=shipping,
        spared=spared,
        amount=amount,
        reason=reason,
        cause=cause,
        cards=cards,
    )
    return Plan(credit, lost, unpacked, canceled)


def _leaves_nothing_to_ship(history: History, canceled: list[Portion]) -> bool:
    """Canceling a replacement is a return in effect: the first shipment did arrive."""
    never_sent = units.by_line((*history.within("canceled"), *canceled))
    was_exchanged = any(change.source == "returned" for change in history.unit_changes)
    goods = (line for line in history.lines.values() if line.requires_shipping)
    return not was_exchanged and all(never_sent[line.id] == line.quantity for line in goods)


def carry_out(order: Writer, planned: Plan) -> str:
    """Frees the stock of unsent units, and writes the credit note and its refund. Returns their id."""
    reference = planned.credit.note.id
    for shipment, portions in planned.unpacked:
        pack.unpack(order, shipment, portions)
    if planned.canceled:
        pack.cancel_units(order, planned.canceled, reference)
    order.move_units(planned.lost, "lost", "written_off", reference)
    operations.require_none_in_flight(order.history)
    credit_notes.write(order, planned.credit)
    return reference
