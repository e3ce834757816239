"""A return once its parcel is back: inspection, then a refund or an exchange."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec.structs import replace

from tillwright.after_sale import transaction
from tillwright.after_sale.refund import Plan, Preview, carry_out
from tillwright.after_sale.returns import records, requests
from tillwright.after_sale.returns.records import Finding, Findings, StoredReturn
from tillwright.after_sale.returns.views import Return
from tillwright.billing import credit_notes
from tillwright.billing.credit_notes import Found
from tillwright.catalog import shelf
from tillwright.errors import Conflict, InvalidInput
from tillwright.fulfillment import pack, shipments
from tillwright.inventory import locations
from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import MAX_LINES, Code, IdempotencyKey, Limits, Note, Sku, UnitList, Units


class Swap(Units, frozen=True, kw_only=True):
    for_sku: Sku | None = None  # the same SKU, if left out


def inspect(ctx: Context, return_id: str, lines: Findings, *, location: Code | None = None) -> Return:
    """Gives every unit an outcome. `restock` puts it back on sale, by default where it was sent from."""

    def act(order: Writer, returned: StoredReturn) -> None:
        _inspect(order, returned, lines, location)

    return requests.take_step(ctx, return_id, "inspected", (lines, location), act)


def refund(ctx: Context, return_id: str, *, lines: UnitList | None = None, shipping: bool = False) -> Return:
    """Refunds the units that came back, or only `lines` of them. With nothing to pay back, the return is `closed`."""

    def act(order: Writer, returned: StoredReturn) -> None:
        _refund(order, returned, _chosen(returned, lines), shipping)

    return requests.take_step(ctx, return_id, "refunded", (lines, shipping), act)


def preview_refund(ctx: Context, return_id: str, *, lines: UnitList | None = None, shipping: bool = False) -> Preview:
    """What refunding a return would come to. Writes nothing."""
    with ctx.read() as tx:
        returned = records.require(tx, return_id)
        history = loading.load(tx, returned.order_id)
        is_over = returned.state in (*records.SETTLED, "rejected")
        chosen = [] if is_over else _unpaid(history, returned, _chosen(returned, lines))
        return _plan(ctx, tx, history, returned.id, chosen, shipping and not is_over).preview(history)


def exchange(
    ctx: Context, return_id: str, *, lines: Annotated[tuple[Swap, ...], Limits(max_length=MAX_LINES)] | None = None
) -> Return:
    """Sends replacements: the same SKU, or another of the product at the same price. The rest is refunded."""

    def act(order: Writer, returned: StoredReturn) -> None:
        back = records.came_back(returned)
        swaps = [Swap(sku=sku, quantity=n) for sku, n in units.count(back).items()] if lines is None else lines
        _refund(order, returned, units.without(back, _replace(order, returned, swaps)), False, is_exchange=True)

    return requests.take_step(ctx, return_id, "exchanged", lines, act)


def receive_unannounced(
    ctx: Context,
    order_id: str,
    lines: Findings,
    *,
    location: Code | None = None,
    shipping: bool = False,
    reason: Note = "",
    idempotency_key: IdempotencyKey | None = None,
) -> Return:
    """Receives, inspects and refunds in one step a parcel that nobody announced."""

    def act(order: Writer) -> str:
        once = Once(f"returns:{order.history.id}", idempotency_key, (lines, location, shipping, reason))
        if (return_id := once.recall(order.tx)) is None:
            returned = requests.open_return(order, lines, reason, "staff")
            records.step(order, returned, "received")
            _inspect(order, returned, lines, location)
            _refund(order, returned, records.came_back(returned), shipping)
            once.remember(order.tx, return_id := returned.id)
        return return_id

    return requests.get(ctx, transaction.change_or_repeat(ctx, order_id, act))


def preview_unannounced(
    ctx: Context,
    order_id: str,
    lines: Findings,
    *,
    location: Code | None = None,
    shipping: bool = False,
    reason: Note = "",
) -> Preview:
    """What the refund for a parcel that nobody announced would come to. Writes nothing."""
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
        returned = replace(requests.draft(tx, history, lines, reason, "staff"), findings=tuple(lines))
        if location:
            locations.require(tx, location)
        back = records.came_back(returned)
        chosen = units.take(units.count(back), back, units.uncredited_received(history))
        return _plan(ctx, tx, history, returned.id, chosen, shipping).preview(history)


def _inspect(order: Writer, returned: StoredReturn, findings: Sequence[Finding], location: str | None) -> None:
    if units.count(findings) != units.count(returned.lines):
        raise InvalidInput("Give an outcome for each unit of the return, and for no others.", field="lines")
    if location:
        locations.require(order.tx, location)
    pack.require_same_products(
        order.tx, order.history, (finding.sku for finding in findings if finding.outcome == "restock")
    )
    tracked, origins = shipments.unpacked_commitments(order.tx, order.history.id), _sent_from(order)
    for finding in findings:
        if finding.outcome == "restock" and finding.sku in tracked:
            shelved_at = location or origins.get(finding.sku, locations.MAIN)
            order.move_stock("restock", finding.sku, shelved_at, finding.quantity)
    records.step(order, returned, "inspected", findings=tuple(findings))
    arrived = records.came_back(returned)
    order.move_units(units.without(returned.lines, arrived), "returning", "shipped", returned.id)
    order.move_units(arrived, "returning", "returned", returned.id)


def _chosen(returned: StoredReturn, lines: UnitList | None) -> list[Portion]:
    if lines is None:
        return records.came_back(returned)
    wanted = units.count(lines)
    chosen = units.take(wanted, records.came_back(returned))
    units.require_all(wanted, "refunded with this return")
    return chosen


def _unpaid(history: History, returned: StoredReturn, chosen: list[Portion]) -> list[Portion]:
    """Units that were already refunded by line are not credited again."""
    return units.take(units.count(chosen), units.uncredited_on_returns(history).get(returned.id, []))


def _plan(ctx: Context, tx: Tx, history: History, return_id: str, portions: list[Portion], shipping: bool) -> Plan:
    found, carriage = [Found(portions, "on_return", return_id)], history.uncredited_shipping if shipping else 0
    return Plan(credit_notes.work_out(ctx, tx, history, "return", found, shipping=carriage))


def _refund(
    order: Writer, returned: StoredReturn, chosen: list[Portion], shipping: bool, *, is_exchange: bool = False
) -> None:
    planned = _plan(order.ctx, order.tx, order.history, returned.id, _unpaid(order.history, returned, chosen), shipping)
    note = planned.credit.note
    refund_id = carry_out(order, planned) if note.lines or note.shipping else None
    state: records.ReturnState = "exchanged" if is_exchange else "refunded" if refund_id and note.amount else "closed"
    records.step(order, returned, state, refund_id=refund_id)


def _sent_from(order: Writer) -> dict[str, str]:
    """Where each SKU last left from."""
    sent = [s for s in shipments.of_orders(order.tx, [order.history.id]) if s.state in ("dispatched", "delivered")]
    return {portion.sku: shipment.location for shipment in sent for portion in shipment.lines}


def _replace(order: Writer, returned: StoredReturn, swaps: Sequence[Swap]) -> list[Portion]:
    """Reopens the swapped units as their replacements, claims stock for those, and returns what was swapped."""
    history, wanted = order.history, units.requested(order.history, swaps)
    swapped = units.take(wanted, units.uncredited_on_returns(history).get(returned.id, []))
    units.require_all(wanted, "exchanged")
    on_sale = shelf.look_up(order.tx, list({sku for swap in swaps for sku in (swap.sku, swap.for_sku) if sku}))
    # A SKU the order has had keeps the tracking it had then, as its units are counted together.
    known = {sku for _, _, sku in history.units()}
    tracked = {sku for sku, found in on_sale.items() if found.variant.track_inventory and sku not in known}
    tracked.update(shipments.unpacked_commitments(order.tx, history.id))
    unassigned, needed = swapped, Counter[str]()
    for swap in swaps:
        portions, new = units.take(units.count([swap]), unassigned), swap.for_sku or swap.sku
        unassigned = units.without(unassigned, portions)
        options = (
            history.options_of(portions[0].line, new)
            if new == swap.sku
            else _checked(history, portions[0], new, on_sale)
        )
        if new in tracked:
            needed[new] += swap.quantity
        order.move_units(portions, "returned", "open", returned.id, new, options)
    pack.claim_stock(order, needed, _sent_from(order).get(swaps[0].sku, locations.MAIN))
    return swapped


def _checked(history: History, portion: Portion, new_sku: str, on_sale: Mapping[str, shelf.Shelved]) -> dict[str, str]:
    """The replacement's options. One that is not like for like is refused."""
    old, new = on_sale.get(portion.sku), on_sale.get(new_sku)
    if new is None or not new.active:
        raise InvalidInput(f"There is no SKU {new_sku!r} for sale.", code="unknown_sku", field="lines")
    price = new.variant.prices.get(history.currency)
    fair = (history.lines[portion.line].unit_price, old.variant.prices.get(history.currency) if old else None)
    if price is None or price not in fair or (old and old.product_id != new.product_id):
        raise Conflict(f"{new_sku} is not the same product at the same price.", code="not_exchangeable")
    return new.variant.options
