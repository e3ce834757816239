"""Credits units of an order, canceling those that have not left. Planned first, so that it can be previewed."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from tillwright.billing import credit_notes, operations, refunds
from tillwright.billing.credit_notes import Draft, Found
from tillwright.errors import Conflict
from tillwright.fulfillment import pack, shipments
from tillwright.fulfillment.shipments import UNSENT, Shipment
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.records import Cause, CreditKind, CreditLine, Portion, Whereabouts
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import Units

Wanted = Mapping[Whereabouts | None, Counter[str]]  # by where the units must be, if that is said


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
    drafted: Draft
    lost: Sequence[Portion] = ()
    unpacked: Sequence[tuple[Shipment, list[Portion]]] = ()
    canceled: Sequence[Portion] = ()  # including those unpacked

    def preview(self, history: History) -> Preview:
        note, paid_out = self.drafted.note, self.drafted.refund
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


def undispatched(history: History) -> Counter[str]:
    return units.count(history.within("open", "packed"))


def plan(
    ctx: Context,
    tx: Tx,
    history: History,
    kind: CreditKind,
    wanted: Wanted,
    *,
    shipping: bool = False,
    amount: int = 0,
    reason: str = "",
    cause: Cause | None = None,
) -> Plan:
    """Takes lost units first, then those on a return, then undispatched ones, then those the shopper has."""
    if any(payment.state == "pending" and payment.reference for payment in history.payments):
        raise Conflict("This payment is still being processed. Wait for its outcome.", code="payment_processing")
    left = {where: Counter(skus) for where, skus in wanted.items()}

    def take(where: Whereabouts, offered: list[Portion]) -> list[Portion]:
        named = units.take(left.get(where, Counter()), offered)
        return named + units.take(left.get(None, Counter()), units.without(offered, named))

    there = history.within("lost")
    lost = take("lost", units.take(units.count(there), there, units.uncredited_gone(history)))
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
    units.require_all(missing, "canceled")

    found = [Found(lost, "lost"), *returned, Found(canceled, "unsent"), Found(kept, "with_shopper")]
    shipping |= bool(canceled) and _leaves_nothing_to_ship(history, canceled)
    drafted = credit_notes.draft(
        ctx, history, kind, found, shipping=shipping, amount=amount, reason=reason, cause=cause
    )
    return Plan(drafted, lost, unpacked, canceled)


def carry_out(order: Writer, planned: Plan) -> str:
    """Returns the id of the credit note and its refund."""
    reference = planned.drafted.note.id
    for shipment, portions in planned.unpacked:
        pack.unpack(order, shipment, portions)
    if planned.canceled:
        pack.cancel_units(order, planned.canceled, reference)
    order.move_units(planned.lost, "lost", "written_off", reference)
    operations.require_none_in_flight(order.history)
    credit_notes.write(order, planned.drafted)
    if refund := order.history.refund(reference):
        refunds.report_if_stuck(order, refund)
    return reference


def cancel_rest(order: Writer, *, reason: str = "", cause: Cause | None = None) -> None:
    history, wanted = order.history, undispatched(order.history)
    carry_out(order, plan(order.ctx, order.tx, history, "cancellation", {"unsent": wanted}, reason=reason, cause=cause))


def _leaves_nothing_to_ship(history: History, canceled: list[Portion]) -> bool:
    """Canceling a replacement is a return in effect: the first shipment did arrive."""
    never_sent = units.by_line((*history.within("canceled"), *canceled))
    was_exchanged = any(change.source == "returned" for change in history.unit_changes)
    goods = (line for line in history.lines.values() if line.requires_shipping)
    return not was_exchanged and all(never_sent[line.id] == line.quantity for line in goods)
