"""The part of a form that finds goods in the catalog and adds them, for an edit or an exchange."""

from tillwright.errors import InvalidInput, NotFound
from tillwright.orders.views import Order
from tillwright.web.admin import product_finder
from tillwright.web.admin.blocks import Press
from tillwright.web.admin.fields import Field, Group, Part, Section, amount, whole
from tillwright.web.admin.forms import Values
from tillwright.web.admin.office import Office
from tillwright.web.admin.product_finder import Offer
from tillwright.web.forms import whole_number

_ADD, _QUANTITY = "add.", ".quantity"


def section(office: Office, order: Order, title: str) -> Section:
    """What has been added so far is in the form itself, so nothing is kept between pages."""
    typed = office.typed or {}
    if (pressed := typed.get("_more", "")).startswith(_ADD):
        so_far = typed.get(pressed + _QUANTITY, "")
        typed |= {pressed + _QUANTITY: str(whole_number(so_far) + 1 if so_far.isdecimal() else 1), "q": ""}
    skus = [n.removeprefix(_ADD).removesuffix(_QUANTITY) for n in typed if n.startswith(_ADD) and n.endswith(_QUANTITY)]
    offers = {offer.sku: offer for offer in product_finder.look_up(office, skus)}
    parts: list[Part] = [_row(office, order, sku, offers.get(sku)) for sku in skus]
    parts.append(Field("q", "Find by title or SKU"))
    results = None
    if q := typed.get("q"):
        results = product_finder.table(office, product_finder.find(office, q[:200]), order.currency, _button)
    find = Press("Find", "find", focused=bool(pressed) or is_searching(office))
    return Section(title, parts, beside=find, below=results)


def searched(office: Office) -> dict[str, str]:
    """For the form's `hidden`."""
    return {"_searched": (office.typed or {}).get("q", "")}


def is_searching(office: Office) -> bool:
    """Enter in the search box sends the whole form, and must only search."""
    return office.visit.text("q") not in ("", office.visit.text("_searched"))


def chosen(values: Values) -> list[Values]:
    rows = {name: row for name, row in values.items() if name.startswith(_ADD) and row}
    for name, row in rows.items():
        if (row["quantity"] or 0) < 0:
            raise InvalidInput("A quantity cannot be negative.", field=name)
    return [{"sku": name.removeprefix(_ADD), **row} for name, row in rows.items() if row["quantity"]]


def variants(office: Office, order: Order, sku: str) -> dict[str, str]:
    """The other variants of its product that can be had now, each with its price."""
    try:
        product = office.shop.products.get(office.shop.skus.get(sku).product_id)
    except NotFound:  # it has left the catalog since
        return {}
    others = product_finder.look_up(office, [variant.sku for variant in product.variants if variant.sku != sku])
    return {
        offer.sku: f"{', '.join(offer.options.values()) or offer.sku} · {office.money(price, order.currency)}"
        for offer in others
        if offer.available != 0 and not offer.gift_card and (price := offer.prices.get(order.currency)) is not None
    }


def _row(office: Office, order: Order, sku: str, offer: Offer | None) -> Group:
    listed = product_finder.price(office, offer, order.currency) if offer else ""
    parts = [
        whole("quantity", "Quantity", "0 leaves it out"),
        amount("unit_price", "Price each", order.currency, f"Empty for today's price ({listed})" if offer else ""),
    ]
    return Group(_ADD + sku, offer.name if offer else sku, parts, sku if offer else "No longer on sale")


def _button(offer: Offer) -> Press | str:
    if offer.gift_card:
        return "Sold only in a new order"
    return "" if offer.available == 0 else Press("Add", _ADD + offer.sku, offer.name)
