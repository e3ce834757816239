"""What the forms and buttons about an order share."""

from collections.abc import Callable, Mapping
from typing import Any

from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput
from tillwright.orders.views import Order
from tillwright.values.custom_skus import shown_sku
from tillwright.web.admin.blocks import Card, Link
from tillwright.web.admin.fields import Group, whole
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply
from tillwright.web.admin.order_units import asked_for, key_name, of_key
from tillwright.web.admin.submissions import Done


def page_of(order_id: str) -> str:
    return f"/admin/orders/{order_id}"


def back_to(order: Order) -> Link:
    return Link(f"Order #{order.number}", page_of(order.id))


def order_form(
    office: Office, order: FullOrder, title: str, form: Form, save: Callable[[Values], Done | None]
) -> Reply:
    def saved(values: Values) -> Done | None:
        done = save(values)
        return done and if_changed(office, order, done)

    money = order.money
    sums = {"Total": money.total, "Received": money.captured, "Refundable": money.refundable}
    sums |= {name: n for name, n in (("Outstanding", money.outstanding), ("Owed back", money.owed_back)) if n}
    facts = {"Customer": order.email} | {name: office.money(value, order.currency) for name, value in sums.items()}
    return office.form(title, form, saved, back=back_to(order), side=[Card(f"Order #{order.number}", facts=facts)])


def if_changed(office: Office, before: FullOrder, done: Done) -> Done:
    """A repeated step succeeds without doing anything, and must not be reported as done again."""
    if office.shop.orders.get(before.id) != before:
        return done
    return Done(
        done.path, f"Nothing was changed. {awaited_answer(office, before) or 'That was already done.'}", tone="caution"
    )


def awaited_answer(office: Office, order: FullOrder) -> str:
    asked = {operation.payment_id for operation in order.operations if operation.state == "unknown"}
    return next((f"Waiting for {office.provider(p.method)}'s answer." for p in order.payments if p.id in asked), "")


def quantities(
    office: Office,
    order: Order,
    most: Mapping[str, int],
    label: str,
    name: str = "lines",
    notes: Mapping[str, str] = {},
) -> Group:
    """What a stale page sent is kept, so that the step is asked what staff asked, and can say why not."""
    keys = dict.fromkeys([*_posted_keys(office, name), *(key for key, n in most.items() if n > 0)])
    parts = [
        whole(
            key,
            key_name(office, order, key),
            " · ".join(filter(None, (shown_sku(of_key(order, key)[0]), f"up to {most.get(key, 0)}", notes.get(key)))),
        )
        for key in keys
    ]
    return Group(name, label, parts)


def chosen(order: Order, values: Values, name: str = "lines", *, required: bool = True) -> Any:
    """The lines of a `quantities` group."""
    lines = [asked_for(order, key, quantity) for key, quantity in (values[name] or {}).items() if quantity]
    if any(line["quantity"] < 0 for line in lines):
        raise InvalidInput("A quantity cannot be negative.", field=name)
    if required and not lines:
        raise InvalidInput("Give a quantity for at least one item.", field=name)
    return lines


def _posted_keys(office: Office, name: str) -> list[str]:
    return [path.removeprefix(f"{name}.") for path in office.typed or () if path.startswith(f"{name}.")]
