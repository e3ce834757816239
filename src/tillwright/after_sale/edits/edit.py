"""Editing an order: removing unsent goods, adding others, and changing where or how it goes."""

from msgspec.structs import replace

from tillwright.after_sale import refund, transaction, views
from tillwright.after_sale.edits import revising
from tillwright.after_sale.edits.request import PricedUnitList, Request
from tillwright.after_sale.edits.views import EditPreview, StaffEdit
from tillwright.billing import operations
from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.units import LineUnitList, LineUnits
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.addresses import Address, check_address
from tillwright.values.fields import Amount, Code, IdempotencyKey, Label


def create(
    ctx: Context,
    order_id: str,
    *,
    idempotency_key: IdempotencyKey,
    add: PricedUnitList = (),
    remove: LineUnitList = (),
    shipping_method: Code | None = None,
    pickup_point: Code | None = None,
    shipping_price: Amount | None = None,
    shipping_address: Address | None = None,
    reason: Label = "",
    expected_difference: int | None = None,
    expected_fingerprint: Label | None = None,
) -> StaffEdit:
    """Changes an order. Less to pay lowers the capture or is refunded, and more is asked for by `payment_url`."""
    request = _tidy(Request(add, remove, shipping_method, pickup_point, shipping_price, shipping_address, reason))
    ctx = transaction.with_tax_known(ctx, order_id, lambda ctx, tx, history: _plan(ctx, tx, history, request))

    def act(order: Writer) -> str:
        once = Once(f"edits:{order.history.id}", idempotency_key, (request, expected_difference, expected_fingerprint))
        if (edit_id := once.recall(order.tx)) is None:
            operations.require_none_in_flight(order.history)
            planned = _plan(ctx, order.tx, order.history, request)
            planned.require_as_seen(expected_difference, expected_fingerprint)
            revising.carry_out(order, planned)
            once.remember(order.tx, edit_id := planned.revision.id)
        return edit_id

    return views.get_edit(ctx, transaction.change_or_repeat(ctx, order_id, act))


def preview(
    ctx: Context,
    order_id: str,
    *,
    add: PricedUnitList = (),
    remove: LineUnitList = (),
    shipping_method: Code | None = None,
    pickup_point: Code | None = None,
    shipping_price: Amount | None = None,
    shipping_address: Address | None = None,
    reason: Label = "",
) -> EditPreview:
    """What an edit would come to. Writes nothing."""
    request = _tidy(Request(add, remove, shipping_method, pickup_point, shipping_price, shipping_address, reason))
    with ctx.read() as tx:
        return _plan(ctx, tx, loading.load(tx, order_id), request).preview


def _tidy(request: Request) -> Request:
    given = request.shipping_address
    return replace(request, shipping_address=given and check_address(given, "shipping_address"))


def _plan(ctx: Context, tx: Tx, history: History, request: Request) -> revising.Plan:
    removed = refund.plan(ctx, tx, history, "edit", units.unsent(request.remove)).credit.note.lines
    # By line, so that the very units that this edit adds are not the ones taken.
    exact = units.unsent(LineUnits(sku=u.sku, quantity=u.quantity, line=c.line) for c in removed for u in c.units)

    def plan_credit(revised: History, shipping: int, spared: int) -> refund.Plan:
        return refund.plan(ctx, tx, revised, "edit", exact, shipping=shipping, spared=spared, reason=request.reason)

    return revising.plan(ctx, tx, history, request, removed, plan_credit)
