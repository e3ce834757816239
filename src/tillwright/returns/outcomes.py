"""A return once its parcel is back: inspection, then a refund or an exchange."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec.structs import replace

from tillwright.catalog import shelf
from tillwright.errors import Conflict, InvalidInput
from tillwright.fulfillment import parcels
from tillwright.fulfillment.giving_back import Plan, Preview
from tillwright.fulfillment.packing import claim_stock
from tillwright.fulfillment.settle import editing
from tillwright.inventory import locations
from tillwright.orders import credits, loading, picking
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.orders.types import Credit, Portion
from tillwright.returns import records
from tillwright.returns.records import Finding, Findings, Return
from tillwright.returns.requests import draft_return, editing_return, get, open_return
from tillwright.runtime.context import Context
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import MAX_LINES, Code, IdempotencyKey, Limits, Note, Sku, UnitList, Units


class Swap(Units, frozen=True, kw_only=True):
    for_sku: Sku | None = None  # the same SKU, if left out


def inspect(ctx: Context, return_id: str, lines: Findings, *, location: Code | None = None) -> Return:
    """Gives every unit an outcome. `restock` puts it back on sale, by default where it was sent from."""
    with editing_return(ctx, return_id) as (edit, returned):
        if records.can_step(returned, "inspected"):
            _inspect(edit, returned, lines, location)
        elif lines != returned.findings:
            raise Conflict("This return was already inspected, with other outcomes.", code="wrong_state")
    return returned


def refund(ctx: Context, return_id: str, *, lines: UnitList | None = None, shipping: bool = False) -> Return:
    """Refunds the units that came back, or only `lines` of them."""
    with editing_return(ctx, return_id) as (edit, returned):
        edit.resume = returned.state == "refunded"
        if records.can_step(returned, "refunded"):
            _refund(ctx, edit, returned, _chosen(returned, lines), shipping, "refunded")
    return returned


def preview_refund(ctx: Context, return_id: str, *, lines: UnitList | None = None, shipping: bool = False) -> Preview:
    """What refunding a return would come to. Writes nothing."""
    returned = get(ctx, return_id)
    with ctx.read() as tx:
        book = loading.load(tx, returned.order_id)
    settled = returned.state in ("refunded", "exchanged", "rejected")
    credit = _draft(ctx, book, returned, [] if settled else _chosen(returned, lines), shipping and not settled)
    return Plan(credit, [], [], []).preview()


def exchange(
    ctx: Context,
    return_id: str,
    *,
    lines: Annotated[tuple[Swap, ...], Limits(max_length=MAX_LINES)] | None = None,
) -> Return:
    """Sends replacements: the same SKU, or another of the product at the same price. The rest is refunded."""
    with editing_return(ctx, return_id) as (edit, returned):
        if not records.can_step(returned, "exchanged"):
            return returned
        back = records.came_back(returned)
        swaps = [Swap(sku=sku, quantity=n) for sku, n in picking.count(back).items()] if lines is None else lines
        _refund(ctx, edit, returned, picking.without(back, _replace(edit, returned, swaps)), False, "exchanged")
    return returned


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
    with editing(ctx, order_id) as edit:
        once = Once(f"returns:{edit.book.id}", idempotency_key, (lines, location, shipping, reason))
        return_id = once.recall(edit.tx)
        edit.resume = return_id is not None
        if return_id is None:
            returned = open_return(edit, lines, reason, "staff")
            records.step(edit, returned, "received")
            _inspect(edit, returned, lines, location)
            _refund(ctx, edit, returned, records.came_back(returned), shipping, "refunded")
            return_id = returned.id
            once.remember(edit.tx, return_id)
    return get(ctx, return_id)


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
        book = loading.load(tx, order_id)
        returned = replace(draft_return(tx, book, lines, reason, "staff"), findings=tuple(lines))
        if location:
            locations.require(tx, location)
    return Plan(_draft(ctx, book, returned, records.came_back(returned), shipping), [], [], []).preview()


def _inspect(edit: Edit, returned: Return, findings: Sequence[Finding], location: str | None) -> None:
    if picking.count(findings) != picking.count(returned.lines):
        raise InvalidInput("Give an outcome for each unit of the return, and for no others.", field="lines")
    if location:
        locations.require(edit.tx, location)
    tracked, origins = parcels.unpacked_commitments(edit.tx, edit.book.id), _sent_from(edit)
    for finding in findings:
        if finding.outcome == "restock" and finding.sku in tracked:
            shelved_at = location or origins.get(finding.sku, locations.MAIN)
            edit.move_stock("restock", finding.sku, shelved_at, finding.quantity)
    records.step(edit, returned, "inspected", findings=tuple(findings))
    arrived = records.came_back(returned)
    edit.move_units(picking.without(returned.lines, arrived), "returning", "shipped", returned.id)
    edit.move_units(arrived, "returning", "returned", returned.id)


def _chosen(returned: Return, lines: UnitList | None) -> list[Portion]:
    if lines is None:
        return records.came_back(returned)
    wanted = picking.count(lines)
    chosen = picking.take(wanted, records.came_back(returned))
    picking.require_all(wanted, "refunded with this return")
    return chosen


def _draft(ctx: Context, book: Book, returned: Return, chosen: list[Portion], shipping: bool) -> Credit:
    """Units that were already refunded by line are not credited again."""
    portions = picking.take(picking.count(chosen), chosen, book.uncredited_received())
    return credits.draft(ctx, book, "return", portions, shipping=shipping, reason=f"Return {returned.id}")


def _refund(
    ctx: Context,
    edit: Edit,
    returned: Return,
    chosen: list[Portion],
    shipping: bool,
    state: records.ReturnState,
) -> None:
    credit = _draft(ctx, edit.book, returned, chosen, shipping)
    if owed := bool(credit.lines or credit.shipping):
        credits.issue(edit, credit)
    records.step(edit, returned, state, refund_id=credit.id if owed else None)


def _sent_from(edit: Edit) -> dict[str, str]:
    """Where each SKU last left from."""
    sent = [s for s in parcels.of_orders(edit.tx, [edit.book.id]) if s.state in ("dispatched", "delivered")]
    return {portion.sku: shipment.location for shipment in sent for portion in shipment.lines}


def _replace(edit: Edit, returned: Return, swaps: Sequence[Swap]) -> list[Portion]:
    """Reopens the swapped units as their replacements, claims stock for those, and returns what was swapped."""
    book, wanted = edit.book, picking.requested(edit.book, swaps)
    swapped = picking.take(wanted, records.came_back(returned), book.uncredited_received())
    picking.require_all(wanted, "exchanged")
    on_sale = shelf.look_up(edit.tx, list({sku for swap in swaps for sku in (swap.sku, swap.for_sku) if sku}))
    # A SKU the order has had keeps the tracking it had then, as its units are counted together.
    known = {sku for _, _, sku in book.units()}
    tracked = {sku for sku, found in on_sale.items() if found.variant.track_inventory and sku not in known}
    tracked.update(parcels.unpacked_commitments(edit.tx, book.id))
    unassigned: dict[str, list[Portion]] = {}
    for portion in swapped:
        unassigned.setdefault(portion.sku, []).append(portion)
    needed: Counter[str] = Counter()
    for swap in swaps:
        portions, new = picking.take(picking.count([swap]), unassigned[swap.sku]), swap.for_sku or swap.sku
        unassigned[swap.sku] = picking.without(unassigned[swap.sku], portions)
        if new != swap.sku:
            _check_swap(book, portions[0], new, on_sale)
        if new in tracked:
            needed[new] += swap.quantity
        edit.move_units(portions, "returned", "open", returned.id, becomes={swap.sku: new})
    claim_stock(edit, needed, _sent_from(edit).get(swaps[0].sku, locations.MAIN))
    return swapped


def _check_swap(book: Book, portion: Portion, new_sku: str, on_sale: Mapping[str, shelf.Shelved]) -> None:
    """Refuses a replacement that is not like for like."""
    old, new = on_sale.get(portion.sku), on_sale.get(new_sku)
    if new is None or not new.active:
        raise InvalidInput(f"There is no SKU {new_sku!r} for sale.", code="unknown_sku", field="lines")
    price = new.variant.prices.get(book.currency)
    fair = (book.lines[portion.line].unit_price, old.variant.prices.get(book.currency) if old else None)
    if price is None or price not in fair or (old and old.product_id != new.product_id):
        raise Conflict(f"{new_sku} is not the same product at the same price.", code="not_exchangeable")
