"""Editing an order: its unsent goods, goods to add, and its delivery, previewed as one difference."""

from collections import Counter
from collections.abc import Mapping

import msgspec

from tillwright import shipping
from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput
from tillwright.orders.history import History
from tillwright.values.addresses import Address
from tillwright.values.custom_skus import shown_sku
from tillwright.web.admin import added_goods, edit_words
from tillwright.web.admin.fields import ADDRESS, Field, Group, Part, Section, amount, choice, whole
from tillwright.web.admin.forms import Form, Values, digest
from tillwright.web.admin.office import Office, Reply, form_page
from tillwright.web.admin.order_forms import order_form
from tillwright.web.admin.order_units import asked_for, by_key, history_of, key_name, of_key, unsent
from tillwright.web.admin.submissions import Done

_CHANGED = "The order has changed since you opened this page, so nothing was done. Here it is as it is now."


def edit(office: Office) -> Reply:
    orders, order = office.shop.orders, office.shop.orders.get(office.key)
    history = history_of(office, order)
    waiting, ways = by_key(order, unsent(history)), _ways(office, order, history)
    # The form gives quantities as they should be, which means something else once a colleague has changed them.
    seen = digest(waiting, len(order.edits), order.shipping_address, history.has_sent_goods)
    is_stale = office.typed is not None and office.visit.text("_seen") != seen
    if is_stale:
        office.typed = None

    def save(values: Values) -> Done | None:
        if added_goods.is_searching(office):
            return None
        asked = _goods(order, waiting, values) | _delivery(order, values) | {"reason": values["reason"]}
        preview = orders.preview_edit(order.id, **asked)
        way = ways.get(values.get("way") or "")
        also = [f"Delivery will be by {way}."] if preview.shipping and way else []
        if not edit_words.is_confirmed(
            office, form, values, preview, edit_words.preview_card(office, order, preview, also=also)
        ):
            return None
        made = orders.edit(
            order.id,
            **asked,
            expected_difference=preview.difference,
            expected_fingerprint=preview.fingerprint,
            idempotency_key=office.visit.once,
        )
        return edit_words.outcome(office, order.id, made.id, "The order is changed. ")

    hint = "Those that stay keep their price. More of one are charged at today's price."
    items = [_item(office, order, key, quantity) for key, quantity in waiting.items()]
    form = Form(
        Section(
            "Items not sent yet", items, hint if items else "There are none. To change what was sent, start a return."
        ),
        added_goods.section(office, order, "Add goods"),
        *_delivery_sections(order, ways),
        Section("", [Field("reason", "Reason", "Only staff see this")]),
        start={f"item.{key}": {"quantity": quantity} for key, quantity in waiting.items()}
        | {"way": _way(order), "shipping_address": _known_address(order)},
        button="Preview",
    )
    form.hidden, form.error = {"_seen": seen} | added_goods.searched(office), _CHANGED if is_stale else ""
    return order_form(office, order, "Edit order", form, save)


def _item(office: Office, order: FullOrder, key: str, quantity: int) -> Group:
    sku, _ = of_key(order, key)
    parts: list[Part] = [whole("quantity", "Quantity", "0 removes it", required=True)]
    others = added_goods.variants(office, order, sku)
    if others or (office.typed or {}).get(f"item.{key}.swap"):
        parts.append(choice("swap", "Swap for", {"": "Keep as it is"} | others))
        if quantity > 1:
            parts.append(whole("swapped", "How many to swap", "Empty for all of them"))
    return Group(f"item.{key}", key_name(office, order, key), parts, shown_sku(sku))


def _goods(order: FullOrder, waiting: Mapping[str, int], values: Values) -> Values:
    remove, more = [], Counter[str]()
    for key, had in waiting.items():
        path, row = f"item.{key}", values[f"item.{key}"]
        if row is None or row["quantity"] < 0:
            raise InvalidInput("Give a quantity of 0 or more.", field=f"{path}.quantity")
        swap, some = row.get("swap"), row.get("swapped")
        if some and not swap:
            raise InvalidInput("Choose what to swap them for.", field=f"{path}.swap")
        swapped = (row["quantity"] if some is None else some) if swap else 0
        if swap and not 0 < swapped <= row["quantity"]:
            raise InvalidInput("Swap at least one, and no more than the quantity.", field=f"{path}.swap")
        kept = row["quantity"] - swapped
        more.update({of_key(order, key)[0]: max(0, kept - had), swap: swapped})
        if kept < had:
            remove.append(asked_for(order, key, had - kept))
    add = [{"sku": sku, "quantity": quantity} for sku, quantity in (+more).items()]
    return {"remove": remove, "add": add + added_goods.chosen(values)}


def _ways(office: Office, order: FullOrder, history: History) -> dict[str, str]:
    """Each method, or each of its pickup points. Once goods have left, it cannot be changed."""
    if history.has_sent_goods:
        return {}
    ways = {_way(order): " · ".join(it.name for it in (order.shipping, order.pickup) if it) or "None"}
    with office.shop.ctx.read() as tx:
        offered = shipping.offered(tx)
    for code, (method, points) in offered.items():
        named = {f"{code} {point.code}": f"{method.name} · {point.name}" for point in points.values()}
        ways |= named or {code: method.name}
    return ways


def _way(order: FullOrder) -> str:
    return " ".join(it.code for it in (order.shipping, order.pickup) if it)  # no code has a space


def _known_address(order: FullOrder) -> Address | None:
    return order.shipping_address or order.original_shipping_address


def _delivery_sections(order: FullOrder, ways: Mapping[str, str]) -> list[Section]:
    parts: list[Part] = []
    if ways:
        hint = "Empty keeps what was charged, or takes a new method's own price"
        parts += [
            choice("way", "Shipping method", ways),
            amount("shipping_price", "Shipping price", order.currency, hint),
        ]
    if ways or order.shipping_address:
        parts.append(Group("shipping_address", "Deliver to", ADDRESS, "Not needed for pickup"))
    return [Section("Delivery", parts)] if parts else []


def _delivery(order: FullOrder, values: Values) -> Values:
    method, _, point = (values.get("way") or _way(order)).partition(" ")
    address = values.get("shipping_address")
    if address is None and order.shipping_address and not point:
        raise InvalidInput("Give the address to deliver to.", field="shipping_address")
    if (point or not method) and address == msgspec.to_builtins(_known_address(order)):
        address = None  # it was only filled in for a change to delivery
    return {
        "shipping_method": method or None,
        "pickup_point": point or None,
        "shipping_price": values.get("shipping_price"),
        "shipping_address": address,
    }


ROUTES = form_page("/admin/orders/{id:str}/edit", edit)
