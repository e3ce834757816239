"""Packing and sending an order."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from tillwright.after_sale.views import FullOrder
from tillwright.errors import NotFound
from tillwright.fulfillment.shipments import UNSENT, Shipment
from tillwright.orders import units
from tillwright.shop import Shop
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link
from tillwright.web.admin.fields import Field, Part, Section, check, choice, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page, view
from tillwright.web.admin.order_forms import chosen, contents, item_name, order_form, page_of, quantities
from tillwright.web.admin.stock import location_names
from tillwright.web.admin.submissions import Done

_TRACKING = (
    optional("carrier", "Carrier"),
    optional("tracking_number", "Tracking number"),
    optional("tracking_url", "Tracking link"),
)
# Steps that ask nothing: what each does, and what is said afterward.
_STEPS: tuple[tuple[str, Callable[[Shop], Callable[[str], object]], str], ...] = (
    ("deliver", lambda shop: shop.shipments.deliver, "Marked as delivered."),
    ("lose", lambda shop: shop.shipments.lose, "Written off as lost. Now reship its items or refund them."),
    ("reship", lambda shop: shop.shipments.reship, "Stock is set aside. Pack the replacement."),
    ("unpack", lambda shop: shop.shipments.discard, "Unpacked."),
)


def cards(office: Office, order: FullOrder) -> list[Card]:
    """The parcels still to pack, then those that exist."""
    names, path, found = location_names(office), page_of(order.id), []
    for parcel in office.shop.shipments.suggest(order.id):
        whole = {"location": parcel.location} | {f"lines.{line.sku}": line.quantity for line in parcel.lines}
        actions: list[Action] = [Do("Pack these", f"{path}/pack", "primary", fields=whole)]
        if _in_person(order):
            actions = [Do("Ready to collect", f"{path}/ready", "primary")]
        actions.append(Go("Choose items", f"{path}/pack"))
        found.append(
            Card(f"To pack at {names[parcel.location]}", contents(office, order, parcel.lines), actions=actions)
        )
    for number, shipment in enumerate((s for s in order.shipments if s.state != "canceled"), 1):
        tracking = " ".join(filter(None, (shipment.carrier, shipment.tracking_number)))
        facts = {
            "Status": Badge(shipment.state),
            "Tracking": Link(tracking or "Track", shipment.tracking_url) if shipment.tracking_url else tracking,
            "Dispatched": shipment.dispatched_at and office.when(shipment.dispatched_at),
        }
        title = f"Parcel {number} from {names[shipment.location]}"
        found.append(Card(title, contents(office, order, shipment.lines), facts, _actions(order, shipment)))
    return found


def pack(office: Office) -> Reply:
    order, suggested = office.shop.orders.get(office.key), office.shop.shipments.suggest(office.key)
    waiting = units.count(line for parcel in suggested for line in parcel.lines)

    def save(values: Values) -> Done:
        location, key = values["location"], office.visit.once
        office.shop.shipments.create(order.id, location=location, lines=chosen(values), idempotency_key=key)
        return Done(page_of(order.id), "Packed.")

    first = suggested[0] if suggested else None
    start = first and {"location": first.location, "lines": units.count(first.lines)}
    parts: list[Part] = [
        choice("location", "Send from", location_names(office)),
        quantities(office, order, waiting, "In this parcel"),
    ]
    return order_form(office, order, "Pack a parcel", Form(Section("", parts), start=start, button="Pack"), save)


def ready(office: Office) -> Reply:
    return Done(page_of(office.shop.orders.mark_ready(office.key).order_id), "Set aside for collection.")


def dispatch(office: Office) -> Reply:
    shipment = office.shop.shipments.get(office.key)
    order = office.shop.orders.get(shipment.order_id)
    in_person = _in_person(order)

    def save(values: Values) -> Done:
        shipments = office.shop.shipments
        sent = shipments.collect(shipment.id, **values) if in_person else shipments.dispatch(shipment.id, **values)
        said = {"dispatching": "Waiting for Stripe. Hold the parcel until it shows as sent.", "delivered": "Collected."}
        return Done(page_of(order.id), said.get(sent.state, "Dispatched."))

    parts: list[Field] = [] if in_person else [*_TRACKING]
    hint, owed = contents(office, order, shipment.lines), office.money(order.money.outstanding, order.currency)
    if order.state == "pending_payment":
        parts.append(check("allow_unpaid", f"Let it go although {owed} is unpaid"))
    elif order.money.outstanding:
        hint += f"\n{owed} is captured first."
    verb = "Hand over" if in_person else "Dispatch"
    form = Form(Section("", parts, hint), start=shipment, button=verb)
    return order_form(office, order, f"{verb} a parcel", form, save)


def tracking(office: Office) -> Reply:
    shipment = office.shop.shipments.get(office.key)

    def save(changes: Values) -> Done:
        return Done(page_of(office.shop.shipments.update_tracking(shipment.id, changes).order_id))

    form = Form(Section("", _TRACKING), record=shipment)
    return order_form(office, office.shop.orders.get(shipment.order_id), "Tracking", form, save)


def packing_slip(office: Office) -> Reply:
    shipment = office.shop.shipments.get(office.key)
    if shipment.state == "canceled":
        raise NotFound("This parcel was unpacked.")
    order = office.shop.orders.get(shipment.order_id)
    packed: Counter[str] = units.count(shipment.lines)
    rows = [(item_name(office, order, sku), sku, quantity) for sku, quantity in packed.items()]
    return office.render("packing_slip.html", order=order, shipment=shipment, rows=rows)


def _step(step: Callable[[Shop], Callable[[str], object]], notice: str, office: Office) -> Reply:
    step(office.shop)(office.key)
    return Done(page_of(office.shop.shipments.get(office.key).order_id), notice)


def _in_person(order: FullOrder) -> bool:
    return bool(order.pickup and order.pickup.own)


def _actions(order: FullOrder, shipment: Shipment) -> list[Action]:
    path = f"/admin/parcels/{shipment.id}"
    slip = Go("Packing slip", f"{path}/slip", reads=True)
    if shipment.state in UNSENT:
        send: Action = Go("Hand over" if _in_person(order) else "Dispatch", f"{path}/dispatch", "primary")
        if _in_person(order) and shipment.state == "packing":
            send = Do("Ready to collect", f"{page_of(order.id)}/ready", "primary")
        return [send, slip, Do("Unpack", f"{path}/unpack")]
    if shipment.state == "dispatched":
        lost = Do("Mark lost", f"{path}/lose", "danger", "Its items are written off. This cannot be undone.")
        return [Do("Mark delivered", f"{path}/deliver"), Go("Edit tracking", f"{path}/tracking"), slip, lost]
    if shipment.state == "lost":
        unsettled = any("lost" in line.units for line in order.lines)
        choices: list[Action] = [Do("Reship", f"{path}/reship", "primary"), Go("Refund", f"{page_of(order.id)}/refund")]
        return choices if unsettled else []
    return [slip]


ROUTES = (
    *form_page("/admin/orders/{id:str}/pack", pack),
    *action("/admin/orders/{id:str}/ready", ready),
    *form_page("/admin/parcels/{id:str}/dispatch", dispatch),
    *form_page("/admin/parcels/{id:str}/tracking", tracking),
    *view("/admin/parcels/{id:str}/slip", packing_slip),
    *(r for name, do, said in _STEPS for r in action(f"/admin/parcels/{{id:str}}/{name}", partial(_step, do, said))),
)
