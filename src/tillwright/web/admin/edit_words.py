"""An edit or an exchange in plain words: before it is confirmed, just after, and on the order's timeline."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from tillwright.after_sale.edits.views import Changes, EditPreview, StaffEdit
from tillwright.after_sale.views import FullOrder
from tillwright.values.addresses import Address
from tillwright.web.admin import money_back, wording
from tillwright.web.admin.blocks import Card
from tillwright.web.admin.fields import countries
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office
from tillwright.web.admin.order_forms import page_of
from tillwright.web.admin.order_units import line_name
from tillwright.web.admin.submissions import Done


def preview_card(
    office: Office, order: FullOrder, preview: EditPreview, *, also: Sequence[str] = (), removing: str = "Remove"
) -> Card:
    """`also` says what else changes, at no cost."""
    sums = {f"{removing} {what}": -worth for what, worth in _removed(office, order, preview).items()}
    sums |= {f"Add {what}": cost for what, cost in _added(preview).items()}
    if preview.shipping_credited and order.shipping:
        sums[f"Take off shipping by {order.shipping.name}"] = -preview.shipping_credited
    if preview.shipping:
        sums[f"Charge for shipping by {preview.shipping.name}"] = preview.shipping.total
    facts = {name: signed(office, order, value) for name, value in (sums | {"Difference": preview.difference}).items()}
    title, *text = _forecast(office, order, preview)
    if any(line.swapped_for for line in preview.added):
        text.append("A variant at the same list price keeps what was paid for the one it replaces.")
    if preview.shipping_address:
        text.append(f"It will go to {_one_line(preview.shipping_address)}.")
    facts["Total afterward"] = office.money(preview.total, order.currency)
    return Card(title, "\n".join([*text, *also]), facts, tone="danger" if preview.held else "primary")


def is_confirmed(office: Office, form: Form, values: Values, preview: EditPreview, card: Card) -> bool:
    if office.confirmed(form, values | {"_fingerprint": preview.fingerprint}, card):
        return True
    if office.visit.text("_confirm"):
        form.error = (
            "Nothing was done, as the form, the order or a price has changed since that preview. Check this one."
        )
    return False


def outcome(office: Office, order_id: str, edit_id: str, lead: str) -> Done:
    order = office.shop.orders.get(order_id)
    edit = next(edit for edit in order.edits if edit.id == edit_id)
    if edit.paid_out:
        return money_back.outcome(office, order_id, edit.refund_id, lead)
    said = _cost(office, order, edit)
    if order.money.to_pay:
        left = office.money(order.money.to_pay, order.currency)
        return Done(page_of(order_id), f"{lead}{said} {left} is left to pay.", tone="caution")
    return Done(page_of(order_id), lead + said)


def name(order: FullOrder, edit_id: str | None) -> str:
    number, edit = next((n, edit) for n, edit in enumerate(order.edits, 1) if edit.id == edit_id)
    return f"Edit {number}{', an exchange' if edit.return_id else ''}"


def summary(office: Office, order: FullOrder, edit: StaffEdit) -> str:
    steps = [f"{'took back' if edit.return_id else 'removed'} {what}" for what in _removed(office, order, edit)]
    steps += [f"added {what}" for what in _added(edit)]
    if edit.shipping:
        steps.append(f"shipping is now {edit.shipping.name}, at {office.money(edit.shipping.total, order.currency)}")
    if edit.changed_address:
        steps.append("changed the address")
    return f"{name(order, edit.id)}: {'; '.join(steps)}. {_cost(office, order, edit)} {edit.reason}".strip()


def signed(office: Office, order: FullOrder, amount: int) -> str:
    return ("+" if amount > 0 else "−" if amount else "") + office.money(abs(amount), order.currency)


def _cost(office: Office, order: FullOrder, edit: StaffEdit) -> str:
    if not edit.difference:
        return "It costs the same."
    return f"It costs {office.money(abs(edit.difference), order.currency)} {'more' if edit.difference > 0 else 'less'}."


def _removed(office: Office, order: FullOrder, changes: Changes) -> dict[str, int]:
    return {
        " and ".join(f"{u.quantity} × {line_name(office, order, u.sku, line.line)}" for u in line.units): line.amount
        for line in changes.removed
    }


def _added(changes: Changes) -> dict[str, int]:
    quantities, costs = Counter[str](), Counter[str]()
    for line in changes.added:
        what = ", ".join([line.title, *line.options.values()])
        quantities[what] += line.quantity
        costs[what] += line.total
    return {f"{quantity} × {what}": costs[what] for what, quantity in quantities.items()}


def _forecast(office: Office, order: FullOrder, preview: EditPreview) -> list[str]:
    """A heading that says what happens to the money, and then any more that there is to say of it."""

    def money(amount: int) -> str:
        return office.money(amount, order.currency)

    if preview.paid_out:
        return money_back.forecast(office, order, preview.paid_out, preview.held)
    more = preview.to_pay - order.money.to_pay
    left = [f"{money(preview.to_pay)} is then left to pay."] if preview.to_pay and preview.to_pay != more else []
    if preview.difference < 0:
        return [f"The shopper will be charged {money(-preview.difference)} less", *left]
    if not preview.difference:
        return ["The order costs the same", *left]
    if more <= 0:
        return [
            f"The order costs {money(preview.difference)} more",
            "What is already reserved or paid covers it.",
            *left,
        ]
    text = [f"The shopper must pay {money(more)} more", *left]
    if covered := preview.difference - more:
        text.append(f"What is already reserved or paid covers the other {money(covered)}.")
    text.append("You get a link for them to pay by, or can mark it as paid.")
    if preview.pay_by and any(line.total and not line.swapped_for for line in preview.added):
        days = round((preview.pay_by - office.shop.ctx.clock()) / timedelta(days=1))
        text.append(f"If it is not paid in {wording.counted(days, 'day')}, what was added is taken off again.")
    return text


def _one_line(address: Address) -> str:
    parts = (address.name, address.company, address.line1, address.line2, address.city, address.region)
    return ", ".join(filter(None, (*parts, address.postal_code, countries().get(address.country), address.phone)))
