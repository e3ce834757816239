"""Stock levels, their movements, and the locations that hold them."""

from itertools import islice

from tillwright.catalog.skus import StockedVariant
from tillwright.errors import InvalidInput, NotFound
from tillwright.inventory.levels import Level
from tillwright.inventory.locations import Location
from tillwright.runtime.paging import Page
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Badge, Go, Link, Right, Table, at
from tillwright.web.admin.fields import (
    ADDRESS,
    Field,
    Group,
    Section,
    check,
    choice,
    needed,
    optional,
    whole,
)
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.list_pages import ListPages
from tillwright.web.admin.office import Office, Reply, everything, form_page, view
from tillwright.web.admin.submissions import Done
from tillwright.web.forms import whole_number

_LEVELS = tuple(map(Right, ("On hand", "In checkouts", "In orders", "Available")))
_SHOWN = 40


def location_names(office: Office) -> dict[str, str]:
    return {location.code: location.name for location in everything(office.shop.locations.list)}


def stock_list(office: Office) -> Reply:
    filters, skus = Form(Section("", [optional("q", "Title or SKU")])), office.shop.skus
    if q := office.filter(filters)["q"]:
        variants = [v.sku for product in office.shop.products.list(q=q, limit=_SHOWN).items for v in product.variants]
        closest = sorted(variants, key=lambda sku: q.casefold() not in sku.casefold())
        found = Page([skus.get(sku) for sku in islice(closest, _SHOWN)], None)
    else:
        found = skus.list(cursor=office.cursor, limit=_SHOWN)
    rows = [
        (Link(_name(v), at("/admin/stock/item", id=v.sku), v.sku), _standing(v), *_counts(v, v.stock))
        for v in found.items
    ]
    table = Table(["Item", "Status", *_LEVELS], rows, "No items found.", cursor=found.next_cursor)
    lead = f"The first {_SHOWN} matches." if q and len(rows) == _SHOWN else ""
    actions = [Go("Import counts", at("/admin/imports", kind="stock"))]
    return office.page("Stock", table, filters=filters, actions=actions, lead=lead)


def item(office: Office) -> Reply:
    variant, names = office.shop.skus.get(office.key), location_names(office)

    def save(values: Values) -> Done:
        if (values["change"] is None) == (values["on_hand"] is None):
            raise InvalidInput("Give either a number to add or remove, or the number you counted.")
        after = office.shop.skus.adjust_stock(variant.sku, **values, idempotency_key=office.visit.once)
        short = -after.locations.get(values["location"], Level()).available
        warning = f" Orders there are {short:,} short. To move stock, use Transfer." if short > 0 else ""
        return Done(
            at("/admin/stock/item", id=variant.sku), f"Stock updated.{warning}", tone="caution" if warning else "good"
        )

    parts = [
        choice("location", "Location", names),
        Field("change", "Add or remove", "Such as 12 or -3", blank=None, read=whole_number),  # needs a minus key
        whole("on_hand", "Or set to a count"),
        optional("note", "Note"),
    ]
    actions = [Go("Edit variant", at("/admin/variants/edit", id=variant.sku))]
    if len(names) > 1 and variant.track_inventory:
        actions.insert(0, Go("Transfer", at("/admin/stock/transfer", id=variant.sku)))
    return office.form(
        _name(variant),
        Form(Section("Adjust", parts), button="Update stock"),
        save,
        _levels(office, variant),
        _movements(office, variant.sku, names),
        lead=variant.sku,
        badges=[_standing(variant)],
        back=Link("Stock", "/admin/stock"),
        actions=actions,
    )


def transfer(office: Office) -> Reply:
    variant, names = office.shop.skus.get(office.key), location_names(office)
    back = at("/admin/stock/item", id=variant.sku)

    def save(values: Values) -> Done:
        office.shop.skus.transfer_stock(variant.sku, **values, idempotency_key=office.visit.once)
        ends = f"from {names[values['from_location']]} to {names[values['to_location']]}"
        return Done(back, f"Moved {values['quantity']:,} {ends}.")

    parts = [
        choice("from_location", "From", names),
        choice("to_location", "To", names),
        Field("quantity", "Quantity", required=True, read=whole_number),
        optional("note", "Note"),
    ]
    form = Form(Section("", parts), start={"to_location": list(names)[-1]}, button="Transfer stock")
    lead = "Units in checkouts and orders stay where they are."
    return office.form(
        f"Transfer {_name(variant)}", form, save, _levels(office, variant), lead=lead, back=Link("Stock", back)
    )


def _levels(office: Office, variant: StockedVariant) -> Table:
    rows = []
    for location in everything(office.shop.locations.list):
        *counts, available = _counts(variant, variant.locations.get(location.code, Level()))
        rows.append((location.name, *counts, available if location.active else "Switched off"))
    return Table(["Location", *_LEVELS], rows, title="Levels")


def _counts(variant: StockedVariant, level: Level) -> tuple[int | str, ...]:
    return level.on_hand, level.held, level.committed, level.available if variant.track_inventory else "No limit"


def _movements(office: Office, sku: str, names: dict[str, str]) -> Table:
    found = office.shop.skus.movements(sku, cursor=office.cursor, limit=30)
    numbers = office.shop.reports.order_numbers([move.reference for move in found.items if move.reference])
    rows = [
        (
            Link(wording.label(m.kind), None, " · ".join(filter(None, (office.when(m.at), m.actor)))),
            Link(f"#{numbers[m.reference]}", f"/admin/orders/{m.reference}") if m.reference in numbers else m.note,
            names.get(m.location, m.location),
            *(f"{change:+,}" if change else "" for change in (m.on_hand, m.held, m.committed)),
        )
        for m in found.items
    ]
    heads = ["Movement", "For", "Location", *_LEVELS[:3]]
    return Table(heads, rows, "Nothing has moved yet.", "Movements", found.next_cursor)


def _name(variant: StockedVariant) -> str:
    return ", ".join([variant.title, *variant.options.values()])


def _standing(variant: StockedVariant) -> Badge:
    if not variant.track_inventory:
        return Badge("not_counted")
    return Badge("in_stock" if variant.stock.available > 0 else "on_backorder" if variant.backorder else "sold_out")


def _location(office: Office) -> Location:
    for location in everything(office.shop.locations.list):
        if location.code == office.key:
            return location
    raise NotFound("There is no such location.")


def _location_form(office: Office, new: bool) -> list[Section]:
    parts = [
        needed("name", "Name"),
        *([Field("code", "Code", "Made from the name if left empty")] if new else []),
        check("active", "Sell its stock"),
        check("pickup", "Shoppers can collect orders here"),
    ]
    address = Section("Address", [Group("address", "", ADDRESS)], "Leave it empty to use the shop's own.", folded=True)
    return [Section("", parts), address]


_LOCATIONS = ListPages(
    path="/admin/locations",
    title="Locations",
    noun="location",
    group="locations",
    key="code",
    lead="Places that hold stock.",
    sections=_location_form,
    heads=["Location", "Code", "Town", "Status"],
    row=lambda office, place: (
        place.code,
        place.address and place.address.city,
        [Badge("active" if place.active else "off"), *([Badge("pickup")] if place.pickup else [])],
    ),
    find=_location,
)

ROUTES = (
    *view("/admin/stock", stock_list),
    *form_page("/admin/stock/item", item),
    *form_page("/admin/stock/transfer", transfer),
    *_LOCATIONS.routes(),
)
