"""What staff decide about an order's payment, review and address."""

from typing import Literal

from tillwright import tax
from tillwright.errors import Conflict, WrongState
from tillwright.fulfillment import giving_back
from tillwright.fulfillment.settle import editing
from tillwright.fulfillment.shipping_out import capture_failure, require_reviewed
from tillwright.orders import loading
from tillwright.orders.views import Order, view
from tillwright.runtime.context import Context
from tillwright.values.addresses import Address, check_address, place_of
from tillwright.values.fields import Label


def mark_paid(ctx: Context, order_id: str, *, note: Label | None = None) -> Order:
    """Records that what the order owes arrived outside Stripe: by transfer, in cash, or after a failed capture."""
    with editing(ctx, order_id) as edit:
        book, payment = edit.book, edit.book.payment
        edit.require_nothing_in_flight()
        if payment is None or not (owed := book.outstanding):
            raise WrongState("Nothing is owed on this order.")
        if payment.method == "stripe":
            declined = any((o.kind, o.state) == ("capture", "failed") for o in book.operations)
            if payment.state == "pending" or (payment.state == "authorized" and not declined):
                raise WrongState("This order's payment is standing at Stripe. Capture that instead.")
            payment = edit.add_payment("manual", "pending", owed, None)
        edit.record_capture(payment, owed, note)
        edit.clear_alerts("capture_failed", "authorization_lost", "payment_overdue")
    return _read(ctx, order_id)


def capture(ctx: Context, order_id: str) -> Order:
    """Captures all that the order owes, without waiting for dispatch."""
    with editing(ctx, order_id) as edit:
        book, payment = edit.book, edit.book.payment
        require_reviewed(book)
        edit.resume = True
        if not book.is_captured:
            if payment is None or payment.state != "authorized" or not book.outstanding:
                raise WrongState("This order has no authorization to capture.")
            if not book.in_flight:
                edit.start("capture", payment, book.outstanding)
    with ctx.read() as tx:
        book = loading.load(tx, order_id)
    if not book.is_captured and not book.in_flight:
        raise capture_failure(book)
    return view(book)


def resolve_review(ctx: Context, order_id: str, decision: Literal["accept", "cancel"], *, note: Label = "") -> Order:
    """Goes ahead with an order under review, or cancels it."""
    with editing(ctx, order_id) as edit:
        if not edit.book.needs_review:
            raise WrongState("This order is not under review.")
        if decision == "cancel":
            giving_back.cancel_rest(ctx, edit, note or "Canceled after review")
        edit.amend(None, note)
        edit.event("order.reviewed", decision=decision)
        edit.clear_alerts("needs_review", "review_deadline")
    return _read(ctx, order_id)


def correct_address(ctx: Context, order_id: str, address: Address, *, note: Label = "") -> Order:
    """Sends what has not left yet to another address. The one the order was placed with is kept."""
    address = check_address(address)
    before = _read(ctx, order_id).shipping_address
    if before is None:
        raise WrongState("This order has no delivery address.")
    with ctx.read() as tx:
        book, rates = loading.load(tx, order_id), ctx.tax_provider or tax.rate_table(tx)
    old, new = place_of(before), place_of(address)
    classes = {line.tax_class for line in book.lines.values()}
    if old.country != new.country or any(list(rates.rates(old, c)) != list(rates.rates(new, c)) for c in classes):
        message = "That address is in another country or is taxed differently. Cancel and order again."
        raise Conflict(message, code="address_changes_tax")
    with editing(ctx, order_id) as edit:
        if not edit.book.within("open", "packed", "lost"):
            raise WrongState("Nothing on this order is left to send.")
        if address != edit.book.shipping_address:
            edit.amend(address, note)
            edit.event("order.address_corrected")
    return _read(ctx, order_id)


def _read(ctx: Context, order_id: str) -> Order:
    with ctx.read() as tx:
        return view(loading.load(tx, order_id))
