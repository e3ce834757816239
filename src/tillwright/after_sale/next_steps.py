"""What follows by itself from an order's records. Pure: a history goes in, and the next thing to do comes out."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from tillwright import alerts
from tillwright.billing import allocate
from tillwright.fulfillment.shipments import Shipment
from tillwright.orders.history import History
from tillwright.orders.records import Portion, StoredRefund
from tillwright.payments.records import Payment


class CancelUnpaid(Struct, frozen=True):
    pass


class Send(Struct, frozen=True):
    shipment: Shipment


class HoldBack(Struct, frozen=True):
    shipment: Shipment


class Deliver(Struct, frozen=True):
    """Goods that need no shipment."""

    portions: list[Portion]


class StopAwaiting(Struct, frozen=True):
    payment: Payment


class Void(Struct, frozen=True):
    payment: Payment


class Capture(Struct, frozen=True):
    payment: Payment


class PayRefund(Struct, frozen=True):
    refund: StoredRefund
    payment: Payment
    amount: int


Step = CancelUnpaid | Send | HoldBack | Deliver | StopAwaiting | Void | Capture | PayRefund


def next_step(history: History, shipments: Sequence[Shipment]) -> Step | None:
    """Ask again after each one, since it changes the history."""
    return next(_for_goods(history, shipments), None) or next(_for_money(history), None)


def settled_alerts(history: History) -> list[alerts.Kind]:
    """Kinds of alert whose cause has gone."""
    kinds: list[alerts.Kind] = []
    if history.state == "canceled":
        kinds += ("needs_review", "review_deadline")
    if not history.balance.outstanding:
        kinds += ("authorization_lost", "capture_failed", "payment_overdue")
    if history.refunds and not history.balance.owed_back:
        kinds.append("refund_failed")
    if not history.within("lost"):
        kinds.append("parcel_lost")
    if not history.within("open", "packed"):
        kinds.append("captured_early")
    return kinds


def _for_goods(history: History, shipments: Sequence[Shipment]) -> Iterator[Step]:
    is_paid = not history.balance.outstanding and not history.needs_review
    for shipment in shipments:
        if shipment.state == "dispatching" and (is_paid or not history.in_flight):
            yield Send(shipment) if is_paid else HoldBack(shipment)
    has_failed = bool(history.payments) and history.payments[-1].state == "failed"
    if has_failed and not history.in_flight and history.within("open", "packed"):
        yield CancelUnpaid()
    if is_paid and (portions := _needing_no_shipment(history)):
        yield Deliver(portions)


def _for_money(history: History) -> Iterator[Step]:
    balance = history.balance
    if history.in_flight:
        return
    for payment in history.payments:
        if payment.state == "pending" and payment.reference is None and not balance.outstanding:
            yield StopAwaiting(payment)
        elif payment.state == "authorized" and not balance.outstanding:
            if not history.failed("void", payment):
                yield Void(payment)
        elif payment.state == "authorized" and _is_charged_at_once(history) and not history.failed("capture", payment):
            yield Capture(payment)
    for refund in history.refunds:
        if balance.progress(refund).state == "pending" and (part := allocate.next_part(balance, refund)):
            yield PayRefund(refund, *part)


def _is_charged_at_once(history: History) -> bool:
    return (history.terms.capture == "checkout" or bool(_needing_no_shipment(history))) and not history.needs_review


def _needing_no_shipment(history: History) -> list[Portion]:
    if all(line.requires_shipping for line in history.lines.values()):
        return []
    return [portion for portion in history.within("open") if not history.lines[portion.line].requires_shipping]
