"""States, times and events in plain words."""

from collections.abc import Callable
from types import MappingProxyType

from tillwright.orders.reasons import in_words
from tillwright.orders.views import Order
from tillwright.pricing import Area
from tillwright.runtime.outbox.events import Event
from tillwright.web.admin.fields import countries

WHEREABOUTS = MappingProxyType(
    {"unsent": "Not sent yet", "with_shopper": "With the shopper", "lost": "Lost", "on_return": "On a return"}
)
_STATES = MappingProxyType(
    {
        "pending_payment": "Awaiting payment",
        "paid": "To ship",
        "partially_fulfilled": "Partly shipped",
        "to_collect": "For pickup",
        "packing": "Packed",
        "ready": "Ready to collect",
        "open": "To pack",
        "returning": "Being returned",
        "read_only": "Read-only",
    }
)
_COLORS = MappingProxyType(
    {
        "green": "fulfilled delivered succeeded active captured refunded exchanged done shipped won verified in_stock",
        "amber": "pending_payment partially_fulfilled pending requested received inspected to_do held on_backorder "
        "frozen partly_refunded refund_held refund_pending link_emailed being_paid",
        "blue": "paid to_collect packing ready dispatching dispatched approved in_transit authorized scheduled owner",
        "red": "needs_review failed lost sold_out disputed unknown no_pickup_place owed_back refund_failed undecided "
        "not_available",
    }
)
_ORDER_EVENTS = MappingProxyType(
    {
        "order.placed": "Order placed for {total}",
        "order.paid": "Order is ready to ship",
        "order.pending_payment": "Order is waiting for payment",
        "order.partially_fulfilled": "Part of the order is still to ship",
        "order.fulfilled": "Nothing is left to ship",
        "order.returned": "Everything came back",
        "order.units_canceled": "Canceled {lines}",
        "order.held": "Held for review, as money went back with goods unsent",
        "order.reviewed": "Reviewed, with the decision to {decision} it",
        "order.address_corrected": "Delivery address corrected",
        "order.note_added": "Note added",
        "order.note_removed": "Note removed",
        "payment.made_by_link": "The shopper used the payment link for {amount}",
        "order.delivered_digitally": "Delivered {lines}, which need no parcel",
        "order.payment_link_requested": "Asked for the link to pay {amount} to be emailed",
        "order.payment_link_sent": "Payment link emailed",
        "payment.captured": "Payment of {amount} received",
        "payment.capture_failed": "The payment could not be captured. {reason}",
        "payment.void_failed": "The authorization could not be released. {reason}",
        "payment.voided": "The authorization was released",
        "shipment.created": "Packed {lines}",
        "shipment.packing": "Parcel held back, as its payment was not captured",
        "shipment.ready": "Ready to collect",
        "shipment.dispatching": "Capturing the payment before dispatch",
        "shipment.canceled": "Parcel unpacked",
        "shipment.reshipped": "Stock set aside to replace a lost parcel",
        "refund.created": "Refund of {paid_out} issued",
        "refund.held": "A refund is held until the dispute is decided",
        "refund.pending": "Refund of {amount} is on its way",
        "refund.succeeded": "Refunded {amount}",
        "refund.failed": "Refund of {amount} failed. {reason}",
        "refund.reissued": "Refund of {amount} issued again",
        "refund.marked_paid": "Refund of {amount} paid another way",
        "return.requested": "Return of {lines} requested",
        "return.refunded": "Return settled with a refund",
        "return.closed": "Return closed, with nothing paid back for it",
        "shipment.tracking_changed": "Tracking changed",
        "dispute.escalated": "The dispute over {amount} went to {stage}",
        "dispute.opened": "The shopper's bank disputed {amount}. {reason}",
        "alert.raised": "Flagged: {message}",
    }
)


def label(state: str) -> str:
    return _STATES.get(state) or state.replace("_", " ").replace(".", " ").capitalize()


def color(state: str) -> str:
    return next((name for name, states in _COLORS.items() if state in states.split()), "gray")


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def area_name(area: Area) -> str:
    within = [*area.cities, *area.postcodes]
    parts = [countries().get(area.country, area.country), area.region, *within[:3], "…" if within[3:] else None]
    return ", ".join(filter(None, parts))


def happening(event: Event) -> str:
    return label(event.type.replace("shipment.", "parcel."))


def order_event(event: Event, order: Order, money: Callable[[int, str], str], name_of: Callable[[str], str]) -> str:
    data = dict(event.data)
    data |= {name: money(data[name], order.currency) for name in ("amount", "total", "paid_out") if name in data}
    data["lines"] = "; ".join(f"{n} × {name_of(sku)}" for sku, n in dict(data.get("lines", {})).items())
    data["reason"] = in_words(data.get("reason") or "")
    if event.type == "refund.created" and not event.data.get("paid_out"):
        return f"Took {data['amount']} off what the shopper owes"
    if event.type == "refund.created" and data.get("kind") == "overpayment":
        return f"Refund of an overpayment of {data['paid_out']} issued"
    if event.type == "order.address_corrected" and data.get("by") == "shopper":
        return "Delivery address corrected by the shopper"
    if event.type == "dispute.opened" and data.get("stage") == "inquiry":
        return f"The shopper's bank asked about {data['amount']}. {data['reason']}"
    try:
        return _ORDER_EVENTS[event.type].format_map(data)
    except KeyError:
        return happening(event)
