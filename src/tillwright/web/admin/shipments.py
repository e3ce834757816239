"""Packing and sending an order."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from tillwright.after_sale.views import FullOrder
from tillwright.billing import awaiting
from tillwright.errors import Conflict, NotFound
from tillwright.fulfillment.shipments import UNSENT, Shipment
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.shop import Shop
from tillwright.values.custom_skus import shown_sku
from tillwright.values.time_zones import in_zone
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link
from tillwright.web.admin.fields import Field, Part, Section, check, choice, day, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page, view
from tillwright.web.admin.order_forms import awaited_answer, chosen, if_changed, order_form, page_of, quantities
from tillwright.web.admin.order_units import contents, history_of, item_name, unsettled_lost, with_shopper
from tillwright.web.admin.stock import location_names
from tillwright.web.admin.submissions import Done
from tillwright.web.forms import whole_number

_TRACKING = (
    optional("carrier", "Carrier"),
    optional("tracking_number", "Tracking number"),
    optional("tracking_url", "Tracking link"),
)
# Steps that ask nothing: what each does, and what is said afterward.
_STEPS: tuple[tuple[str, Callable[[Shop], Callable[[str], object]], str], ...] = (
    ("ready", lambda shop: shop.shipments.mark_ready, "Set aside for collection."),
    ("reship", lambda shop: shop.shipments.reship, "Stock is set aside. Pack the replacement."),
    ("unpack", lambda shop: shop.shipments.discard, "Unpacked."),
)


def cards(office: Office, order: FullOrder, history: History) -> list[Card]:
    """The shipments still to pack, then those that exist."""
    names, path, found = location_names(office), page_of(order.id), []
    for suggested in office.shop.shipments.suggest(order.id):
        whole = {"location": suggested.location} | {f"lines.{line.sku}": line.quantity for line in suggested.lines}
        actions: list[Action] = [Do("Pack these", f"{path}/pack", "primary", fields=whole)]
        if _in_person(order):
            actions = [Do("Ready to collect", f"{path}/ready", "primary", fields=whole)]
        actions.append(Go("Choose items", f"{path}/pack"))
        found.append(
            Card(f"To pack at {names[suggested.location]}", contents(office, order, suggested.lines), actions=actions)
        )
    for number, shipment in enumerate((s for s in order.shipments if s.state != "canceled"), 1):
        tracking = " ".join(filter(None, (shipment.carrier, shipment.tracking_number)))
        facts = {
            "Status": Badge(shipment.state),
            "Tracking": Link(tracking or "Track", shipment.tracking_url) if shipment.tracking_url else tracking,
            "Dispatched": shipment.dispatched_at and office.when(shipment.dispatched_at),
            "Delivered": shipment.delivered_at
            and office.day(in_zone(shipment.delivered_at, office.profile.zone()).date()),
        }
        title = f"Parcel {number} from {names[shipment.location]}"
        found.append(Card(title, contents(office, order, shipment.lines), facts, _actions(history, shipment)))
    return found


def pack(office: Office, *, set_aside: bool = False) -> Reply:
    order, suggested = office.shop.orders.get(office.key), office.shop.shipments.suggest(office.key)
    waiting = units.count(line for shipment in suggested for line in shipment.lines)

    def save(values: Values) -> Done:
        location, key = values["location"], office.visit.once
        shipment = office.shop.shipments.create(
            order.id, location=location, lines=chosen(order, values), idempotency_key=key
        )
        if set_aside:
            office.shop.shipments.mark_ready(shipment.id)
            return Done(page_of(order.id), "Set aside for collection.")
        return Done(page_of(order.id), "Packed.")

    first = suggested[0] if suggested else None
    start = first and {"location": first.location, "lines": units.count(first.lines)}
    parts: list[Part] = [
        choice("location", "Send from", location_names(office)),
        quantities(office, order, waiting, "In this parcel"),
    ]
    return order_form(office, order, "Pack a parcel", Form(Section("", parts), start=start, button="Pack"), save)


def dispatch(office: Office) -> Reply:
    shipment, order = _load(office)
    in_person, history = _in_person(order), history_of(office, order)
    authorized = min(order.money.outstanding, sum(map(history.balance.capturable, order.payments)))
    unpaid = order.money.outstanding - authorized
    lacking = office.money(unpaid, order.currency)

    def save(values: Values) -> Done:
        shipments = office.shop.shipments
        if values.get("allow_unpaid") and unpaid > whole_number(office.visit.text("_unpaid") or "0"):
            raise Conflict(f"The order has changed, and {lacking} is now unpaid. Nothing was sent.")
        sent = shipments.collect(shipment.id, **values) if in_person else shipments.dispatch(shipment.id, **values)
        if sent.state == "dispatching":
            waiting = awaited_answer(office, office.shop.orders.get(order.id))
            return Done(page_of(order.id), f"{waiting} Hold the parcel until it shows as sent.", tone="caution")
        said, after = "Collected." if in_person else "Dispatched.", office.shop.orders.get(order.id).money
        if after.outstanding:
            return Done(
                page_of(order.id),
                f"{said} {office.money(after.outstanding, order.currency)} is still unpaid.",
                tone="caution",
            )
        return Done(page_of(order.id), said)

    parts: list[Field] = [] if in_person else [*_TRACKING]
    hint = contents(office, order, shipment.lines)
    if authorized:
        hint += f"\n{office.money(authorized, order.currency)} is captured first."
    if unpaid and (unpaid < order.money.total or awaiting.from_staff(history)):
        parts.append(check("allow_unpaid", f"Let it go although {lacking} is unpaid"))
    elif unpaid:
        hint += f"\nIt cannot go until {lacking} has been paid."
    verb = "Hand over" if in_person else "Dispatch"
    form = Form(Section("", parts, hint), start=shipment, button=verb)
    form.hidden["_unpaid"] = str(unpaid)
    return order_form(office, order, f"{verb} a parcel", form, save)


def deliver(office: Office) -> Reply:
    (shipment, order), now = _load(office), office.shop.ctx.clock()

    def save(values: Values) -> Done:
        office.shop.shipments.deliver(shipment.id, delivered_at=_arrival(office, shipment, values["delivered_at"], now))
        return Done(page_of(order.id), "Marked as delivered.")

    parts = [replace(day("delivered_at", "Delivered on", office.profile.zone()), required=True)]
    section = Section("", parts, contents(office, order, shipment.lines))
    form = Form(section, start={"delivered_at": now}, button="Mark delivered")
    return order_form(office, order, "Mark a parcel as delivered", form, save)


def lose(office: Office) -> Reply:
    shipment, order = _load(office)
    office.shop.shipments.lose(shipment.id)
    left = units.count(unsettled_lost(history_of(office, order))) & units.count(shipment.lines)
    advice = "Now reship its items or refund them." if left else "Its items were already refunded."
    return if_changed(office, order, Done(page_of(order.id), f"Written off as lost. {advice}", tone="caution"))


def tracking(office: Office) -> Reply:
    shipment, order = _load(office)

    def save(changes: Values) -> Done:
        return Done(page_of(office.shop.shipments.update_tracking(shipment.id, changes).order_id))

    form = Form(Section("", _TRACKING), record=shipment)
    return order_form(office, order, "Tracking", form, save)


def packing_slip(office: Office) -> Reply:
    shipment = office.shop.shipments.get(office.key)
    if shipment.state == "canceled":
        raise NotFound("This parcel was unpacked.")
    order = office.shop.orders.get(shipment.order_id)
    packed: Counter[str] = units.count(shipment.lines)
    rows = [(item_name(office, order, sku), shown_sku(sku), quantity) for sku, quantity in packed.items()]
    return office.render("packing_slip.html", order=order, shipment=shipment, rows=rows)


def _step(step: Callable[[Shop], Callable[[str], object]], notice: str, office: Office) -> Reply:
    shipment, order = _load(office)
    step(office.shop)(shipment.id)
    return if_changed(office, order, Done(page_of(order.id), notice))


def _load(office: Office) -> tuple[Shipment, FullOrder]:
    shipment = office.shop.shipments.get(office.key)
    return shipment, office.shop.orders.get(shipment.order_id)


def _arrival(office: Office, shipment: Shipment, when: datetime, now: datetime) -> datetime:
    """A moment on that day in the shop's time zone: one that is known to be possible, or else noon."""
    zone = office.profile.zone()
    known = filter(None, (shipment.delivered_at, now, shipment.dispatched_at))
    on_that_day = (at for at in known if in_zone(at, zone).date() == in_zone(when, zone).date())
    return next(on_that_day, None) or when.replace(hour=12)


def _in_person(order: FullOrder) -> bool:
    return bool(order.pickup and order.pickup.own)


def _actions(history: History, shipment: Shipment) -> list[Action]:
    path, packed = f"/admin/shipments/{shipment.id}", units.count(shipment.lines)
    slip = Go("Packing slip", f"{path}/slip", reads=True)
    if shipment.state in UNSENT:
        send: Action = Go("Hand over" if history.collected_in_person else "Dispatch", f"{path}/dispatch", "primary")
        if history.collected_in_person and shipment.state == "packing":
            send = Do("Ready to collect", f"{path}/ready", "primary")
        return [send, slip, Do("Unpack", f"{path}/unpack")]
    if shipment.state == "dispatched":
        actions: list[Action] = [Go("Mark delivered", f"{path}/deliver"), Go("Edit tracking", f"{path}/tracking"), slip]
        if packed <= units.count(with_shopper(history)):
            actions.append(
                Do("Mark lost", f"{path}/lose", "danger", "Its items are written off. This cannot be undone.")
            )
        return actions
    if shipment.state == "lost":
        is_replaced = any(
            (c.source, c.reference) == ("lost", shipment.id) and c.target == "open" for c in history.unit_changes
        )
        choices: list[Action] = [
            Do("Reship", f"{path}/reship", "primary"),
            Go("Refund", f"{page_of(history.id)}/refund"),
        ]
        return choices if packed & units.count(unsettled_lost(history)) and not is_replaced else []
    return [slip]


ROUTES = (
    *form_page("/admin/orders/{id:str}/pack", pack),
    *action("/admin/orders/{id:str}/ready", partial(pack, set_aside=True)),
    *form_page("/admin/shipments/{id:str}/deliver", deliver),
    *action("/admin/shipments/{id:str}/lose", lose),
    *form_page("/admin/shipments/{id:str}/dispatch", dispatch),
    *form_page("/admin/shipments/{id:str}/tracking", tracking),
    *view("/admin/shipments/{id:str}/slip", packing_slip),
    *(r for name, do, said in _STEPS for r in action(f"/admin/shipments/{{id:str}}/{name}", partial(_step, do, said))),
)
