"""Packing and sending an order. A repeat changes nothing, and one that asks for something else is refused."""

from collections.abc import Callable, Mapping
from typing import Annotated

from tillwright.after_sale import review, transaction
from tillwright.billing import awaiting, capture
from tillwright.errors import Conflict, WrongState
from tillwright.fulfillment import dispatch as sending
from tillwright.fulfillment import pack, shipments
from tillwright.fulfillment.pack import SuggestedShipment
from tillwright.fulfillment.shipments import UNSENT, Shipment
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.orders.writer import Writer
from tillwright.payments.manual import MANUAL
from tillwright.runtime.context import Context
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.fields import Code, IdempotencyKey, Instant, Label, Record, UnitList, WebAddress

_GONE = ("dispatched", "delivered")


class Tracking(Record, frozen=True):
    carrier: Label | None
    tracking_number: Label | None
    tracking_url: WebAddress | None


def get(ctx: Context, shipment_id: str) -> Shipment:
    """One shipment."""
    with ctx.read() as tx:
        return Shipment(**loading.require_row(tx, shipments.shipments, shipment_id, "shipment")._asdict())


def suggest(ctx: Context, order_id: str) -> list[SuggestedShipment]:
    """One shipment for each location where the order's unpacked stock is committed."""
    with ctx.read() as tx:
        return pack.suggest(tx, loading.load(tx, order_id))


def create(
    ctx: Context,
    order_id: str,
    *,
    location: Code | None = None,
    lines: UnitList | None = None,
    carrier: Label | None = None,
    tracking_number: Label | None = None,
    tracking_url: WebAddress | None = None,
    idempotency_key: IdempotencyKey | None = None,
) -> Shipment:
    """Packs a shipment; by default the first one suggested. Lost units are packed again from fresh stock."""
    tracking = {"carrier": carrier, "tracking_number": tracking_number, "tracking_url": tracking_url}

    def act(order: Writer) -> str:
        once = Once(f"shipments:{order.history.id}", idempotency_key, (location, lines, tracking))
        if (shipment_id := once.recall(order.tx)) is None:
            shipment_id = pack.pack(order, location, lines, tracking).id
            once.remember(order.tx, shipment_id)
        return shipment_id

    return get(ctx, transaction.change(ctx, order_id, act))


def mark_order_ready(ctx: Context, order_id: str) -> Shipment:
    """Sets aside all that is left of a pickup order at its location, and tells the shopper."""

    def act(order: Writer) -> Shipment:
        _require_collected(order.history)
        waiting = [s for s in shipments.of_orders(order.tx, [order.history.id]) if s.state in UNSENT]
        if not waiting or order.history.to_ship("open"):
            waiting.append(pack.pack(order, None, None, {}))
        for shipment in waiting:
            _set_aside(order, shipment)
        return waiting[-1]

    return transaction.change(ctx, order_id, act)


def mark_ready(ctx: Context, shipment_id: str) -> Shipment:
    """Sets aside one shipment of a pickup order, and tells the shopper."""
    return _step(ctx, shipment_id, UNSENT, _set_aside)


def discard(ctx: Context, shipment_id: str) -> Shipment:
    """Unpacks a shipment that has not left. Its units stay on the order."""

    def act(order: Writer, shipment: Shipment) -> None:
        if shipment.state != "canceled":
            pack.unpack(order, shipment, shipment.lines)

    return _step(ctx, shipment_id, (*UNSENT, "canceled"), act)


def dispatch(
    ctx: Context,
    shipment_id: str,
    *,
    carrier: Label | None = None,
    tracking_number: Label | None = None,
    tracking_url: WebAddress | None = None,
    allow_unpaid: bool = False,
) -> Shipment:
    """Sends a shipment, first capturing all that the order owes. `allow_unpaid` sends goods on invoice."""
    given = {"carrier": carrier, "tracking_number": tracking_number, "tracking_url": tracking_url}

    def act(order: Writer) -> None:
        shipment = _require(order, shipment_id, (*UNSENT, "dispatching", *_GONE))
        _set_tracking(order, shipment, {field: value for field, value in given.items() if value})
        if shipment.state in UNSENT:
            _start_dispatch(order, shipment, allow_unpaid)

    seen = get(ctx, shipment_id)
    (transaction.change_or_repeat if seen.state == "dispatching" else transaction.change)(ctx, seen.order_id, act)
    shipment = get(ctx, shipment_id)
    if shipment.state in UNSENT:
        with ctx.read() as tx:
            history = loading.load(tx, shipment.order_id)
        review.require_reviewed(history)
        raise capture.failure(history)
    return shipment


def collect(ctx: Context, shipment_id: str, *, allow_unpaid: bool = False) -> Shipment:
    """Hands a pickup order over the counter, first capturing what it owes."""
    order_id = get(ctx, shipment_id).order_id
    with ctx.read() as tx:
        _require_collected(loading.load(tx, order_id))
    return dispatch(ctx, shipment_id, allow_unpaid=allow_unpaid)


def deliver(ctx: Context, shipment_id: str, *, delivered_at: Instant | None = None) -> Shipment:
    """Notes that a shipment arrived; by default, just now."""
    return _step(ctx, shipment_id, _GONE, lambda order, shipment: sending.deliver(order, shipment, delivered_at))


def lose(ctx: Context, shipment_id: str) -> Shipment:
    """Writes off a lost shipment. Then reship its units, or refund them."""

    def act(order: Writer, shipment: Shipment) -> None:
        if shipment.state != "lost":
            sending.lose(order, shipment)

    return _step(ctx, shipment_id, ("dispatched", "lost"), act)


def reship(ctx: Context, shipment_id: str) -> list[SuggestedShipment]:
    """Claims fresh stock for a lost shipment's units, and returns the shipments now to be packed."""
    return suggest(ctx, _step(ctx, shipment_id, ("lost",), pack.reopen).order_id)


def update_tracking(ctx: Context, shipment_id: str, changes: Annotated[Changes, PatchOf(Tracking)]) -> Shipment:
    """Changes a shipment's carrier or tracking."""

    def act(order: Writer, shipment: Shipment) -> None:
        if any(getattr(shipment, field) != value for field, value in changes.items()):
            shipments.change(order, shipment, **changes)
            order.event("shipment.tracking_changed", shipment_id=shipment.id)

    return _step(ctx, shipment_id, None, act)


def _step(
    ctx: Context, shipment_id: str, allowed: tuple[str, ...] | None, act: Callable[[Writer, Shipment], None]
) -> Shipment:
    order_id = get(ctx, shipment_id).order_id
    transaction.change(ctx, order_id, lambda order: act(order, _require(order, shipment_id, allowed)))
    return get(ctx, shipment_id)


def _require(order: Writer, shipment_id: str, allowed: tuple[str, ...] | None) -> Shipment:
    shipment = next(s for s in shipments.of_orders(order.tx, [order.history.id]) if s.id == shipment_id)
    if allowed and shipment.state not in allowed:
        raise WrongState(f"This shipment is {shipment.state}.", state=shipment.state)
    return shipment


def _require_collected(history: History) -> None:
    if not history.collected_in_person:
        raise WrongState("This order is not collected from one of the shop's locations.")


def _set_aside(order: Writer, shipment: Shipment) -> None:
    _require_collected(order.history)
    if shipment.state == "packing":
        shipments.change(order, shipment, state="ready")


def _set_tracking(order: Writer, shipment: Shipment, tracking: Mapping[str, str]) -> None:
    if all(getattr(shipment, field) == value for field, value in tracking.items()):
        return
    if shipment.state in _GONE:
        message = "This shipment has already left, with other tracking. Change its tracking instead."
        raise WrongState(message, state=shipment.state)
    shipments.change(order, shipment, **tracking)


def _start_dispatch(order: Writer, shipment: Shipment, allow_unpaid: bool) -> None:
    history, balance = order.history, order.history.balance
    review.require_reviewed(history)
    on_trust = max(0, balance.outstanding - sum(map(balance.capturable, history.payments)))
    awaited = awaiting.from_staff(history)
    if on_trust and not (allow_unpaid and (awaited or history.revisions or on_trust < balance.total)):
        raise Conflict(f"{order.money(on_trust)} of this order has not been paid.", code="payment_required")
    if on_trust > (awaited.amount if awaited else 0):  # the record that staff chose to collect the rest themselves
        if awaited:
            order.set_payment(awaited, state="voided", due_at=None)
        capture.await_payment(order, awaited.method if awaited else MANUAL, on_trust)
    if balance.outstanding and (payment := capture.authorization(history)):
        shipments.change(order, shipment, state="dispatching")
        if not history.in_flight:
            capture.start(order, payment)
    else:
        sending.send(order, shipment)
