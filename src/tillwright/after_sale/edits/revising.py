"""Plans a revision with its credit note, and carries it out. Edits and exchanges both come here."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tillwright import shipping
from tillwright.after_sale import refund
from tillwright.after_sale.edits import delivery, lapse, prices
from tillwright.after_sale.edits.request import Request
from tillwright.after_sale.edits.views import EditPreview, lines_added
from tillwright.billing import credit_notes
from tillwright.catalog import shelf
from tillwright.errors import Conflict, InvalidInput, WrongState
from tillwright.fulfillment import pack, shipments
from tillwright.inventory import locations
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.records import Amendment, CreditLine
from tillwright.orders.snapshot import Revision
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import fingerprint
from tillwright.values.addresses import Address
from tillwright.values.fields import MAX_LINES, MAX_TOTAL, Units
from tillwright.values.ids import new_id

# Given the order with its revision, the shipping to credit, and the part of the new price that no credit may lower.
PlanCredit = Callable[[History, int, int], refund.Plan]


class Plan(Struct, frozen=True):
    revision: Revision
    address: Address | None
    credit: refund.Plan
    stock: Counter[str]  # of the added SKUs that are counted
    backorderable: set[str]
    preview: EditPreview

    def require_as_seen(self, difference: int | None, seen: str | None) -> None:
        if difference not in (None, self.preview.difference) or seen not in (None, self.preview.fingerprint):
            message = "The order or its prices have changed since the preview. Check it again."
            raise Conflict(message, code="edit_changed", preview=self.preview)


def plan(
    ctx: Context,
    tx: Tx,
    history: History,
    request: Request,
    removed: Sequence[CreditLine],
    plan_credit: PlanCredit,
    return_id: str | None = None,
) -> Plan:
    """Writes nothing. The revision is charged first, so that its credit note pays for it before any money goes back."""
    if history.state == "canceled":
        raise WrongState("This order is canceled. Place a new one.")
    edit_id, to = new_id("edit"), delivery.decide(ctx, tx, history, request)
    if not (request.add or removed or to.address or to.method or return_id):
        raise InvalidInput("This edit would change nothing.", code="nothing_to_change")
    if history.is_erased and (request.add or to.address or to.method):
        raise WrongState("This order's shopper has been erased. Place a new order.")
    terms = prices.terms_for(ctx, tx, history, edit_id, request, removed, to)
    revision = Revision(edit_id, history.id, terms, return_id, bool(to.address), request.reason, tx.now)
    moved = [Amendment(history.id, "address", to.address, "", tx.now)] if to.address else []
    revised = dataclasses.replace(
        history, revisions=[*history.revisions, revision], amendments=[*history.amendments, *moved]
    )
    swapped = sum(revised.lines[line].total for line in terms.swaps)
    credit = plan_credit(revised, history.uncredited_shipping if to.method else 0, terms.quote.totals.total - swapped)
    note = credit.credit.note
    after = dataclasses.replace(revised, credit_notes=[*history.credit_notes, note])
    _check_size(ctx, history, after)
    stock, backorderable = _stock_needed(tx, history, revision)
    revision = replace(
        revision,
        terms=replace(terms, counted=tuple(stock), backorderable=tuple(sku for sku in stock if sku in backorderable)),
        credit_note_id=note.id if note.lines or note.worth else None,
        to_pay=after.balance.to_pay,
    )
    revision = lapse.with_deadline(tx, history, revision)
    needed = stock + pack.committed_elsewhere(tx, revised) - units.count(credit.canceled)
    pack.find_stock(tx, revised, needed, _source(tx, revised), unlimited=backorderable)
    added = lines_added(after, revision)
    goods = ([(each.sku, each.quantity, each.total) for each in added], note.lines, after.shipping)
    shown = (goods, note.amount, revision.to_pay, credit.credit.refund)
    preview = EditPreview(
        difference=after.balance.total - history.balance.total,
        added=added,
        removed=note.lines,
        shipping=terms.quote.shipping,
        shipping_credited=note.shipping,
        shipping_address=to.address,
        to_pay=revision.to_pay,
        pay_by=revision.pay_by,
        total=after.balance.total,
        paid_out=credit.credit.refund,
        held=credit.preview(revised).held,
        fingerprint=fingerprint((len(history.revisions), shown, after.shipping_address, history.shipping_address)),
    )
    return Plan(revision, to.address, credit, stock, backorderable, preview)


def carry_out(order: Writer, planned: Plan) -> None:
    history, revision = order.history, planned.revision
    was_collected_at = history.collected_in_person and history.pickup
    order.revise(revision)
    if planned.address:
        order.amend("address", "", planned.address)
    order.event("order.edited", edit_id=revision.id, difference=planned.preview.difference, to_pay=revision.to_pay)
    if revision.credit_note_id:
        refund.carry_out(order, planned.credit)
    needed = planned.stock
    if was_collected_at != (history.collected_in_person and history.pickup):
        for shipment in shipments.of_orders(order.tx, [history.id]):
            if shipment.state in shipments.UNSENT:
                pack.unpack(order, shipment, shipment.lines)
        needed = needed + pack.free_elsewhere(order)
    pack.claim_stock(order, needed, _source(order.tx, history), planned.backorderable)
    if revision.pay_by:
        lapse.schedule(order.tx, revision, revision.pay_by)


def _check_size(ctx: Context, before: History, after: History) -> None:
    if len(after.lines) > 2 * MAX_LINES:
        raise InvalidInput(f"An order holds at most {2 * MAX_LINES:,} lines.", code="too_many_lines", field="add")
    if sum(quote.totals.subtotal + quote.totals.total for quote in after.quotes.values()) > 2 * MAX_TOTAL:
        raise Conflict("The total is too large.", code="amount_too_large")
    if (after.balance.total - before.balance.total) % (step := credit_notes.step_of(ctx, after)):
        message = f"This order's payments move {after.currency} only in steps of {step}."
        raise Conflict(message, code="amount_off_step", step=step)


def _stock_needed(tx: Tx, history: History, revision: Revision) -> tuple[Counter[str], set[str]]:
    added = units.count(Units(line.sku, line.quantity) for line in revision.terms.quote.lines)
    variants = {sku: found.variant for sku, found in shelf.look_up(tx, added).items()}
    counted = pack.counted_skus(tx, history, {sku for sku in added if variants[sku].track_inventory})
    unlimited = {sku for sku, variant in variants.items() if variant.backorder or not variant.track_inventory}
    for sku in added.keys() - counted - unlimited:
        message = f"The stock of {sku} was not counted when it was ordered, and is now. Sell more in a new order."
        raise Conflict(message, code="not_for_sale", sku=sku)
    return Counter({sku: added[sku] for sku in added if sku in counted}), unlimited


def _source(tx: Tx, history: History) -> str:
    method = shipping.methods.by_code(tx).get(history.shipping.code) if history.shipping else None
    return (method and method.location) or locations.MAIN
