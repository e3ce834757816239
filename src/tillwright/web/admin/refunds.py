"""Canceling and refunding, each previewed before it is confirmed."""

from tillwright.after_sale.views import FullOrder, Refund
from tillwright.errors import InvalidInput
from tillwright.orders import units
from tillwright.web.admin.fields import Field, Part, Section, amount, check, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page
from tillwright.web.admin.order_forms import chosen, order_form, page_of, preview_card, quantities, with_shopper
from tillwright.web.admin.submissions import Done


def cancel(office: Office) -> Reply:
    orders = office.shop.orders
    order = orders.get(office.key)
    unsent = units.count(orders.preview_cancellation(order.id).cancels)

    def save(values: Values) -> Done | None:
        lines = chosen(values)
        preview = preview_card(office, order, orders.preview_cancellation(order.id, lines=lines))
        if not office.confirmed(form, values, preview):
            return None
        credit = orders.cancel(order.id, lines=lines, reason=values["reason"], idempotency_key=office.visit.once)
        return outcome(office, order, credit, "Canceled. ")

    parts: list[Part] = [quantities(office, order, unsent, "How many to cancel"), Field("reason", "Reason")]
    form = Form(Section("", parts), start={"lines": unsent}, button="Preview")
    return order_form(office, order, "Cancel items", form, save)


def refund(office: Office) -> Reply:
    refunds, order = office.shop.refunds, office.shop.orders.get(office.key)
    uncredited = {line.sku: line.quantity - line.credited for line in order.lines}
    swapped_in = {sku: quantity for sku, quantity in with_shopper(order).items() if sku not in uncredited}

    def save(values: Values) -> Done | None:
        asked: Values = values | {"lines": chosen(values, required=False), "amount": values["amount"] or 0}
        if not (asked["lines"] or asked["amount"] or asked.get("shipping")):
            raise InvalidInput("Choose items, shipping or a goodwill amount to refund.")
        if not office.confirmed(form, values, preview_card(office, order, refunds.preview(order.id, **asked))):
            return None
        return outcome(office, order, refunds.create(order.id, **asked, idempotency_key=office.visit.once))

    parts: list[Part] = [
        quantities(office, order, uncredited | swapped_in, "How many to refund"),
        *shipping_choice(order),
        amount("amount", "Goodwill", order.currency, "On top of any items and shipping"),
        Field("reason", "Reason"),
    ]
    hint = "Items that have not been sent are canceled. To put sent items back in stock, start a return instead."
    form = Form(Section("", parts, hint), button="Preview")
    return order_form(office, order, "Refund", form, save)


def reissue(office: Office) -> Reply:
    credit = office.shop.refunds.reissue(office.key)
    return outcome(office, office.shop.orders.get(credit.order_id), credit)


def mark_paid(office: Office) -> Reply:
    credit = office.shop.refunds.get(office.key)
    order = office.shop.orders.get(credit.order_id)
    total = office.money(credit.paid_out, order.currency)

    def save(values: Values) -> Done:
        office.shop.refunds.mark_paid(credit.id, **values)
        return Done(page_of(order.id), f"Recorded that {total} was paid back.")

    hint = f"Do this once you have paid the shopper {total} yourself. No money is moved, and no email is sent."
    form = Form(Section("", [optional("note", "How it was paid")], hint), button="Mark as paid")
    return order_form(office, order, "Refund paid another way", form, save)


def shipping_choice(order: FullOrder) -> list[Field]:
    left = order.shipping and order.shipping.total > sum(credit.shipping for credit in order.refunds)
    return [check("shipping", "Refund shipping too")] if left else []


def outcome(office: Office, order: FullOrder, credit: Refund | None, lead: str = "") -> Done:
    if credit is None or not credit.paid_out:
        return Done(page_of(order.id), f"{lead}No money had to go back.")
    total = office.money(credit.paid_out, order.currency)
    said = {
        "succeeded": f"Refunded {total}.",
        "pending": f"The refund of {total} is on its way.",
        "failed": f"The refund of {total} failed and is still owed.",
    }
    if credit.held:
        said["pending"] = f"The refund of {total} is held until the dispute is decided."
    if order.payments[-1].method == "manual":
        said["succeeded"] = f"Recorded a refund of {total}. Pay it back to the shopper yourself."
    return Done(page_of(order.id), lead + said[credit.state])


ROUTES = (
    *form_page("/admin/orders/{id:str}/cancel", cancel),
    *form_page("/admin/orders/{id:str}/refund", refund),
    *action("/admin/refunds/{id:str}/reissue", reissue),
    *form_page("/admin/refunds/{id:str}/paid", mark_paid),
)
