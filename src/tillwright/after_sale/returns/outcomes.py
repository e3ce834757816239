"""A return once its parcel is back: inspection, and then a refund."""

from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from tillwright.after_sale import transaction
from tillwright.after_sale.refund import Plan, Preview, To, carry_out
from tillwright.after_sale.returns import records, requests
from tillwright.after_sale.returns.records import Finding, Findings, StoredReturn, Unannounced
from tillwright.after_sale.returns.views import Return
from tillwright.billing import credit_notes
from tillwright.billing.credit_notes import Found
from tillwright.errors import InvalidInput
from tillwright.fulfillment import pack, shipments
from tillwright.inventory import locations
from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.orders.units import LineUnitList
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import Code, IdempotencyKey, Label, Note


def inspect(ctx: Context, return_id: str, lines: Findings, *, location: Code | None = None) -> Return:
    """Gives every unit an outcome. `restock` puts it back on sale, by default where it was sent from."""

    def act(order: Writer, returned: StoredReturn) -> None:
        _inspect(order, returned, lines, location)

    return requests.take_step(ctx, return_id, "inspected", (lines, location), act)


def refund(
    ctx: Context,
    return_id: str,
    *,
    lines: LineUnitList | None = None,
    shipping: bool = False,
    to: To | None = None,
    payment_id: Label | None = None,
) -> Return:
    """Refunds the units that came back, or only `lines` of them. With nothing to pay back, the return is `closed`."""

    def act(order: Writer, returned: StoredReturn) -> None:
        _refund(order, returned, lines, shipping, to, payment_id)

    return requests.take_step(ctx, return_id, "refunded", (lines, shipping, *filter(None, (to, payment_id))), act)


def preview_refund(
    ctx: Context,
    return_id: str,
    *,
    lines: LineUnitList | None = None,
    shipping: bool = False,
    to: To | None = None,
    payment_id: Label | None = None,
) -> Preview:
    """What refunding a return would come to. Writes nothing."""
    with ctx.read() as tx:
        returned = records.require(tx, return_id)
        history = loading.load(tx, returned.order_id)
        is_over = returned.state in (*records.SETTLED, "rejected")
        chosen = [] if is_over else _unpaid(history, returned, lines)
        planned = plan(ctx, tx, history, returned.id, chosen, shipping and not is_over)
    return planned.paid_to(history, to, payment_id).preview(history)


def receive_unannounced(
    ctx: Context,
    order_id: str,
    lines: Unannounced,
    *,
    location: Code | None = None,
    shipping: bool = False,
    reason: Note = "",
    to: To | None = None,
    payment_id: Label | None = None,
    idempotency_key: IdempotencyKey | None = None,
) -> Return:
    """Receives, inspects and refunds in one step a parcel that nobody announced."""

    def act(order: Writer) -> str:
        request = (lines, location, shipping, reason, *filter(None, (to, payment_id)))
        once = Once(f"returns:{order.history.id}", idempotency_key, request)
        if (return_id := once.recall(order.tx)) is None:
            returned = requests.open_return(order, lines, reason, "staff")
            records.step(order, returned, "received")
            _inspect(order, returned, _findings(lines), location)
            _refund(order, returned, None, shipping, to, payment_id)
            once.remember(order.tx, return_id := returned.id)
        return return_id

    return requests.get(ctx, transaction.change_or_repeat(ctx, order_id, act))


def preview_unannounced(
    ctx: Context,
    order_id: str,
    lines: Unannounced,
    *,
    location: Code | None = None,
    shipping: bool = False,
    reason: Note = "",
    to: To | None = None,
    payment_id: Label | None = None,
) -> Preview:
    """What the refund for a parcel that nobody announced would come to. Writes nothing."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        returned = replace(requests.draft(tx, history, lines, reason, "staff"), findings=_findings(lines))
        if location:
            locations.require(tx, location)
        back = records.came_back(returned)
        chosen = units.take(units.count(back), back, units.uncredited_received(history))
        return plan(ctx, tx, history, returned.id, chosen, shipping).paid_to(history, to, payment_id).preview(history)


def _findings(lines: Unannounced) -> tuple[Finding, ...]:
    return tuple(Finding(sku=each.sku, quantity=each.quantity, outcome=each.outcome) for each in lines)


def _inspect(order: Writer, returned: StoredReturn, findings: Sequence[Finding], location: str | None) -> None:
    if units.count(findings) != units.count(returned.lines):
        raise InvalidInput("Give an outcome for each unit of the return, and for no others.", field="lines")
    if location:
        locations.require(order.tx, location)
    pack.require_same_products(
        order.tx, order.history, (finding.sku for finding in findings if finding.outcome == "restock")
    )
    tracked, origins = shipments.unpacked_now(order), sent_from(order.tx, order.history)
    for finding in findings:
        if finding.outcome == "restock" and finding.sku in tracked:
            shelved_at = location or origins.get(finding.sku, locations.MAIN)
            order.move_stock("restock", finding.sku, shelved_at, finding.quantity)
    records.step(order, returned, "inspected", findings=tuple(findings))
    arrived = records.came_back(returned)
    order.move_units(units.without(returned.lines, arrived), "returning", "shipped", returned.id)
    order.move_units(arrived, "returning", "returned", returned.id)


def _unpaid(history: History, returned: StoredReturn, lines: LineUnitList | None) -> list[Portion]:
    """Those of `lines`, or of all that came back. Units that were already refunded by line are not credited again."""
    unpaid, back = units.uncredited_on_returns(history).get(returned.id, []), records.came_back(returned)
    chosen = back
    if lines is not None:
        paid = units.without(back, unpaid)
        offered = [*units.without(back, paid), *paid]
        chosen = list(chain(*units.take_named(lines, offered, "refunded with this return")))
    return units.without(chosen, units.without(chosen, unpaid))


def plan(
    ctx: Context, tx: Tx, history: History, return_id: str, portions: list[Portion], shipping: bool, spared: int = 0
) -> Plan:
    found, carriage = [Found(portions, "on_return", return_id)], history.uncredited_shipping if shipping else 0
    return Plan(credit_notes.work_out(ctx, tx, history, "return", found, shipping=carriage, spared=spared))


def _refund(
    order: Writer,
    returned: StoredReturn,
    lines: LineUnitList | None,
    shipping: bool,
    to: To | None,
    payment_id: str | None,
) -> None:
    unpaid = _unpaid(order.history, returned, lines)
    planned = plan(order.ctx, order.tx, order.history, returned.id, unpaid, shipping)
    settle(order, returned, planned.paid_to(order.history, to, payment_id))


def settle(order: Writer, returned: StoredReturn, planned: Plan, *, is_exchange: bool = False) -> None:
    note = planned.credit.note
    refund_id = carry_out(order, planned) if note.lines or note.shipping else None
    state: records.ReturnState = "exchanged" if is_exchange else "refunded" if refund_id and note.amount else "closed"
    records.step(order, returned, state, refund_id=refund_id)


def sent_from(tx: Tx, history: History) -> dict[str, str]:
    """Where each SKU last left from."""
    sent = [s for s in shipments.of_orders(tx, [history.id]) if s.state in ("dispatched", "delivered")]
    return {portion.sku: shipment.location for shipment in sent for portion in shipment.lines}
