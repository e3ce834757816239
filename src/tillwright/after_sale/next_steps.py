"""What follows by itself from an order's records. Pure: a history goes in, and the next thing to do comes out."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from tillwright import alerts
from tillwright.billing import awaiting, capture
from tillwright.fulfillment.shipments import Shipment
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.payments.records import Payment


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


Step = Send | HoldBack | Deliver | StopAwaiting | Void | Capture


def next_step(history: History, shipments: Sequence[Shipment]) -> Step | None:
    """Ask again after each one, since it changes the history."""
    is_leaving = any(shipment.state == "dispatching" for shipment in shipments)
    money = next(_for_money(history, is_leaving), None)
    return next(_for_goods(history, shipments, is_capturing=isinstance(money, Capture)), None) or money


def settled_alerts(history: History) -> list[alerts.Kind]:
    """Kinds of alert whose cause has gone."""
    kinds: list[alerts.Kind] = []
    if history.state == "canceled":
        kinds += ("needs_review", "review_deadline")
    if not history.balance.outstanding:
        kinds.append("capture_failed")
    if not history.balance.to_pay:
        kinds += ("authorization_lost", "payment_overdue")
    if history.refunds and not history.balance.owed_back:
        kinds.append("refund_failed")
    if not history.within("lost"):
        kinds.append("parcel_lost")
    if not history.within("open", "packed"):
        kinds.append("captured_early")
    return kinds


def _for_goods(history: History, shipments: Sequence[Shipment], *, is_capturing: bool) -> Iterator[Step]:
    owed, is_reviewed = history.balance.outstanding, not history.needs_review
    for shipment in shipments:
        if shipment.state == "dispatching":
            if is_reviewed and owed <= _on_trust(history):
                yield Send(shipment)
            elif not (history.in_flight or is_capturing):
                yield HoldBack(shipment)
    if is_reviewed and not owed and (portions := _needing_no_shipment(history)):
        yield Deliver(portions)


def _on_trust(history: History) -> int:
    """What staff have chosen to collect themselves, once every authorization has been taken."""
    awaited = awaiting.from_staff(history)
    return awaited.amount if awaited and not capture.authorization(history) else 0


def _for_money(history: History, is_leaving: bool) -> Iterator[Step]:
    if history.in_flight:
        return
    if not history.balance.to_pay and (awaited := awaiting.from_staff(history)) and history.balance.is_secured:
        yield StopAwaiting(awaited)
    for payment in history.payments:
        if payment.state != "authorized":
            continue
        if not history.balance.outstanding:
            if not history.balance.failed("void", payment):
                yield Void(payment)
        elif not history.balance.failed("capture", payment) and _is_charged_now(history, payment, is_leaving):
            yield Capture(payment)


def _is_charged_now(history: History, payment: Payment, is_leaving: bool) -> bool:
    is_due = is_leaving or history.has_shipped or history.terms.capture == "checkout" or _needing_no_shipment(history)
    follows = payment.by_link and any(other.reference and other.state == "captured" for other in history.payments)
    return bool(is_due or follows) and not history.needs_review


def _needing_no_shipment(history: History) -> list[Portion]:
    if all(line.requires_shipping for line in history.lines.values()):
        return []
    return [portion for portion in history.within("open") if not history.lines[portion.line].requires_shipping]
