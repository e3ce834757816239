"""What the forms about an order share."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tillwright.after_sale.give_back import Preview
from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput, NotFound
from tillwright.orders import units
from tillwright.orders.records import Portion
from tillwright.orders.views import Order
from tillwright.values.fields import Units
from tillwright.web.admin.blocks import Card, Link
from tillwright.web.admin.fields import Group, whole
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply


def page_of(order_id: str) -> str:
    return f"/admin/orders/{order_id}"


def back_to(order: Order) -> Link:
    return Link(f"Order #{order.number}", page_of(order.id))


def order_form(office: Office, order: Order, title: str, form: Form, save: Callable[[Values], Reply | None]) -> Reply:
    sums = {"Total": order.totals.total, "Received": order.money.captured, "Refundable": order.money.refundable}
    facts = {"Customer": order.email} | {name: office.money(value, order.currency) for name, value in sums.items()}
    return office.form(title, form, save, back=back_to(order), side=[Card(f"Order #{order.number}", facts=facts)])


def with_shopper(order: FullOrder) -> Counter[str]:
    """By the SKU that was really sent, which an exchange can change."""
    sent = units.count(p for s in order.shipments if s.state in ("dispatched", "delivered") for p in s.lines)
    back = units.count(p for r in order.returns if r.state != "rejected" for p in r.lines)
    return sent - back + units.count(f for r in order.returns for f in r.findings if f.outcome == "missing")


def item_name(office: Office, order: Order, sku: str) -> str:
    if line := next((line for line in order.lines if line.sku == sku), None):
        return ", ".join([line.title, *line.options.values()])
    try:  # an exchange can bring in a SKU that the order has no line for
        variant = office.shop.skus.get(sku)
        return ", ".join([variant.title, *variant.options.values()])
    except NotFound:
        return sku


def quantities(office: Office, order: Order, most: Mapping[str, int], label: str) -> Group:
    parts = [whole(sku, item_name(office, order, sku), f"{sku} · up to {n}") for sku, n in most.items() if n > 0]
    return Group("lines", label, parts)


def chosen(values: Values, *, required: bool = True) -> Any:
    """The lines of a `quantities` group."""
    lines = [{"sku": sku, "quantity": quantity} for sku, quantity in (values["lines"] or {}).items() if quantity]
    if any(line["quantity"] < 0 for line in lines):
        raise InvalidInput("A quantity cannot be negative.", field="lines")
    if required and not lines:
        raise InvalidInput("Give a quantity for at least one item.", field="lines")
    return lines


def contents(office: Office, order: Order, lines: Iterable[Units | Portion]) -> str:
    return "\n".join(f"{n} × {item_name(office, order, sku)}" for sku, n in units.count(lines).items())


def preview_card(office: Office, order: FullOrder, preview: Preview) -> Card:
    sums = {
        f"{line.quantity} × {item_name(office, order, line.sku)} ({line.sku})": line.amount for line in preview.lines
    }
    sums |= {name: value for name, value in (("Shipping", preview.shipping), ("Goodwill", preview.goodwill)) if value}
    facts = {name: office.money(value, order.currency) for name, value in sums.items()}
    total = office.money(preview.amount, order.currency)
    if not preview.paid_out:
        outcome = f"The shopper will be charged {total} less" if preview.amount else "No money goes back"
    elif order.payments[-1].method == "manual":
        outcome = f"You must pay {total} back yourself, as the order was not paid through Stripe"
    else:
        outcome = f"{total} goes back to the shopper"
    canceled = f"These will not be sent:\n{contents(office, order, preview.cancels)}" if preview.cancels else ""
    return Card(outcome, canceled, facts, tone="primary")
