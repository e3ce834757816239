"""Exchanging what came back. Like for like reopens the same units. Anything else is an edit, settled as one sum."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from msgspec import Struct

from tillwright.after_sale import refund, transaction
from tillwright.after_sale.edits import revising, swaps
from tillwright.after_sale.edits.request import PricedUnitList, PricedUnits, Request
from tillwright.after_sale.edits.views import EditPreview
from tillwright.after_sale.returns import outcomes, records, requests
from tillwright.after_sale.returns.records import StoredReturn
from tillwright.after_sale.returns.views import Return
from tillwright.billing import operations
from tillwright.catalog import shelf
from tillwright.errors import InvalidInput, WrongState
from tillwright.fulfillment import pack
from tillwright.inventory import locations
from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import MAX_LINES, Label, Limits, Sku


class Swap(units.LineUnits, frozen=True, kw_only=True):
    for_sku: Sku | None = None  # the same SKU, if left out


Swaps = Annotated[tuple[Swap, ...], Limits(max_length=MAX_LINES)]


class _Replacement(Struct, frozen=True):
    portions: list[Portion]
    sku: str
    options: dict[str, str]


class _Plan(Struct, frozen=True):
    replacements: list[_Replacement]
    needed: Counter[str]  # stock for them
    edit: revising.Plan  # the rest is credited, and other goods are added


def exchange(
    ctx: Context,
    return_id: str,
    *,
    lines: Swaps | None = None,
    add: PricedUnitList = (),
    expected_difference: int | None = None,
    expected_fingerprint: Label | None = None,
) -> Return:
    """Sends replacements, or any other goods. What is not replaced is credited against them, or refunded."""
    with ctx.read() as tx:
        seen = records.require(tx, return_id)
    ctx = transaction.with_tax_known(ctx, seen.order_id, partial(_plan, returned=seen, lines=lines, add=add))

    def act(order: Writer, returned: StoredReturn) -> None:
        planned = _plan(ctx, order.tx, order.history, returned, lines, add)
        planned.edit.require_as_seen(expected_difference, expected_fingerprint)
        for each in planned.replacements:
            order.move_units(each.portions, "returned", "open", returned.id, each.sku, each.options)
        pack.claim_stock(order, planned.needed, _source(order.tx, order.history, returned))
        if planned.edit.preview.added:
            operations.require_none_in_flight(order.history)
            revising.carry_out(order, planned.edit)
            records.step(order, returned, "exchanged", refund_id=planned.edit.revision.credit_note_id)
        else:
            outcomes.settle(order, returned, planned.edit.credit, is_exchange=True)

    return requests.take_step(ctx, return_id, "exchanged", (lines, add) if add else lines, act)


def preview(ctx: Context, return_id: str, *, lines: Swaps | None = None, add: PricedUnitList = ()) -> EditPreview:
    """What an exchange would come to. Writes nothing."""
    with ctx.read() as tx:
        returned = records.require(tx, return_id)
        if returned.state != "inspected":
            raise WrongState("Only a return that has been inspected can be exchanged.", state=returned.state)
        return _plan(ctx, tx, loading.load(tx, returned.order_id), returned, lines, add).edit.preview


def _plan(
    ctx: Context, tx: Tx, history: History, returned: StoredReturn, lines: Sequence[Swap] | None, add: PricedUnitList
) -> _Plan:
    if lines is None:
        lines = (
            [] if add else [Swap(sku=sku, quantity=n) for sku, n in units.count(records.came_back(returned)).items()]
        )
    unpaid = units.uncredited_on_returns(history).get(returned.id, [])
    if lines or not add:
        units.requested(history, lines)
    replacements, others = _sort_out(tx, history, unpaid, lines)
    needed = units.count(Portion(p.line, each.sku, p.quantity) for each in replacements for p in each.portions)
    tracked = {sku for sku, found in shelf.look_up(tx, needed).items() if found.variant.track_inventory}
    counted = pack.counted_skus(tx, history, tracked)
    needed = Counter({sku: quantity for sku, quantity in needed.items() if sku in counted})
    rest = units.without(unpaid, (portion for each in replacements for portion in each.portions))

    def plan_credit(revised: History, _shipping: int, spared: int) -> refund.Plan:
        return outcomes.plan(ctx, tx, revised, returned.id, rest, shipping=False, spared=spared)

    edit = revising.plan(ctx, tx, history, Request(add=(*others, *add)), (), plan_credit, returned.id)
    in_all = Counter({sku: needed[sku] + edit.stock[sku] * (sku not in edit.backorderable) for sku in needed})
    pack.find_stock(tx, history, in_all, _source(tx, history, returned))
    return _Plan(replacements, needed, edit)


def _sort_out(
    tx: Tx, history: History, unpaid: list[Portion], lines: Sequence[Swap]
) -> tuple[list[_Replacement], list[PricedUnits]]:
    """Those that are like for like, and the goods that the others ask for."""
    on_sale = shelf.look_up(tx, {sku for swap in lines for sku in (swap.sku, swap.for_sku) if sku})
    replacements, others, gone = [], [], swaps.reused(tx, history, on_sale)
    for swap, portions in zip(lines, units.take_named(lines, unpaid, "exchanged"), strict=True):
        new, line = swap.for_sku or swap.sku, history.lines[portions[0].line]
        if new == swap.sku:
            replacements.append(_Replacement(portions, new, history.options_of(line.id, new)))
        elif new not in on_sale or not on_sale[new].active:
            raise InvalidInput(f"There is no SKU {new!r} for sale.", code="unknown_sku", field="lines")
        elif swaps.is_like(history, line, None if swap.sku in gone else on_sale.get(swap.sku), on_sale[new]):
            replacements.append(_Replacement(portions, new, on_sale[new].variant.options))
        else:
            others.append(PricedUnits(sku=new, quantity=swap.quantity))
    return replacements, others


def _source(tx: Tx, history: History, returned: StoredReturn) -> str:
    return outcomes.sent_from(tx, history).get(returned.lines[0].sku, locations.MAIN)
