"""Shipping methods, with their zones, bands and pickup points."""

from tillwright.shipping import ShippingMethod, offered
from tillwright.web.admin.blocks import Badge, Card, Go
from tillwright.web.admin.fields import (
    ADDRESS,
    AREA,
    Field,
    Group,
    Money,
    Part,
    Rows,
    Section,
    check,
    choice,
    needed,
    whole,
)
from tillwright.web.admin.list_pages import Layout, ListPages
from tillwright.web.admin.names import tax_class_field
from tillwright.web.admin.office import Office
from tillwright.web.admin.stock import location_names
from tillwright.web.admin.wording import area_name

_PRICE = Money("prices", "Price")
_LOCATIONS = Go("Pickup locations", "/admin/locations")


def _form(office: Office, new: bool) -> list[Section]:
    basics: list[Part] = [
        needed("name", "Name", "Shoppers see this"),
        Field("description", "Description", "Such as 2 to 3 working days"),
        *([Field("code", "Code", "Made from the name if left empty")] if new else []),
        Money("prices", "Price", "0 if it is free"),
        Money("free_over", "Free from", "When the goods come to this much"),
        choice("location", "Send from", {"": "Wherever has the stock"} | location_names(office)),
        tax_class_field(office, blank="Taxed like the goods"),
        check("active", "Offered at checkout"),
    ]
    weight = Rows("by_weight", "Weight bands", [whole("up_to_grams", "Up to grams", required=True), _PRICE])
    value = Rows("by_value", "Value bands", [Money("at_least", "Goods worth at least"), _PRICE])
    point: list[Part] = [needed("code", "Code"), needed("name", "Point's name"), Group("address", "Address", ADDRESS)]
    pickup: list[Part] = [
        check("pickup", "Shoppers collect the order", "From the points below, or else from your pickup locations."),
        Rows("pickup_points", "Pickup points", point),
    ]
    return [
        Section("", basics),
        Section("Where it delivers", [Rows("zone", "Zone", AREA)], "With no rows, it delivers everywhere."),
        Section("Price by weight", [weight], "Use this in place of the price above.", folded=True),
        Section("Price by order value", [value], "The price above applies below the lowest band.", folded=True),
        Section("Pickup", pickup, folded=True),
    ]


def _row(office: Office, method: ShippingMethod) -> tuple[str, str, Badge]:
    zone = "; ".join(map(area_name, method.zone[:3])) + (f" and {len(method.zone) - 3} more" if method.zone[3:] else "")
    price = "By weight" if method.by_weight else "By order value" if method.by_value else office.prices(method.prices)
    state = "no_pickup_place" if _has_no_place(office, method) else "active" if method.active else "off"
    return "Pickup" if method.pickup else zone or "Everywhere", price, Badge(state)


def _has_no_place(office: Office, method: ShippingMethod) -> bool:
    with office.shop.ctx.read() as tx:
        return method.active and method.code not in offered(tx)


def _around(office: Office, method: ShippingMethod) -> Layout:
    advice = "It has nowhere to collect from. Let shoppers collect at one of your locations, or add a pickup point."
    warning = Card("Shoppers cannot choose this yet", advice, actions=[_LOCATIONS], tone="danger")
    return {"side": [warning]} if _has_no_place(office, method) else {}


ROUTES = ListPages(
    path="/admin/shipping",
    title="Shipping",
    noun="shipping method",
    group="shipping_methods",
    key="code",
    start=lambda office: {"active": True, "zone": [{"country": office.profile.country}]},
    sections=_form,
    heads=["Method", "Delivers to", "Price", "Status"],
    row=_row,
    around=_around,
    actions=[_LOCATIONS],
    lead="For free pickup at your own shop, just switch it on for that location.",
    deleting="Carts that chose it will have to choose again.",
).routes()
