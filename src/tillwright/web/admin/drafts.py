"""Drafts: the list, whom one is for, and the ways in which it ends."""

from dataclasses import replace
from typing import Any

from tillwright.customers.records import Customer
from tillwright.drafts.views import Draft
from tillwright.errors import CartChanged, Conflict, InvalidInput, PriceChanged
from tillwright.invoices.presentation import formats
from tillwright.values.addresses import Address, check_email
from tillwright.values.money import exponents
from tillwright.web.admin import draft_form
from tillwright.web.admin.blocks import Badge, Card, Do, Go, Link, Right, Table, at
from tillwright.web.admin.draft_form import DRAFTS, ROOT, on_open_draft, page_of
from tillwright.web.admin.fields import Field, Section, choice, optional, prose
from tillwright.web.admin.forms import Form, Values, digest
from tillwright.web.admin.office import Office, Reply, action, form_page, view
from tillwright.web.admin.submissions import Done
from tillwright.web.forms import whole_number

_UNPROVEN = "This account's email is not verified, so whoever registered it would see the order."


def draft_list(office: Office) -> Reply:
    filters = Form(Section("", [choice("state", "Status", {"": "Not ordered yet", "ordered": "Ordered"})]))
    found = office.shop.drafts.list(state=office.filter(filters)["state"] or "open", cursor=office.cursor)
    numbers = office.shop.reports.order_numbers([draft.order_id for draft in found.items if draft.order_id])
    rows = [
        (
            Link(draft.email or "No email yet", page_of(draft), draft.name or ""),
            Link(f"Order #{numbers[draft.order_id]}", f"/admin/orders/{draft.order_id}")
            if draft.order_id
            else _goods(draft),
            draft_form.badges(draft),
            office.when(draft.created_at),
            office.money(draft.totals.total, draft.currency),
        )
        for draft in found.items
    ]
    table = Table(["For", "What", "Status", "Begun", Right("Total")], rows, "No drafts.", cursor=found.next_cursor)
    lead = "Orders that staff are putting together. A draft holds no stock."
    return office.page("Drafts", table, filters=filters, lead=lead, actions=[Go("New order", f"{ROOT}/new", "primary")])


def _goods(draft: Draft) -> str:
    first = ", ".join(f"{line.quantity} × {line.title}" for line in draft.lines[:2])
    return f"{first} and {len(draft.lines) - 2} more" if draft.lines[2:] else first or "Nothing yet"


def new_draft(office: Office) -> Reply:
    return _choose_buyer(office, None)


def _choose_buyer(office: Office, draft: Draft | None) -> Reply:
    """A customer who was found and chosen, or else an email."""
    wanted = office.visit.query("customer")
    customer = office.shop.customers.get(wanted) if wanted else None

    def save(values: Values) -> Done:
        details = _buyer(office, customer, values)
        if draft:
            return Done(page_of(office.shop.drafts.update(draft.id, details)))
        made = office.shop.drafts.create(details | {"currency": values["currency"]})  # type: ignore[arg-type]
        return Done(page_of(made), "Now add what they want.")

    parts: list[Field] = [optional("email", "Email", "If you leave it empty, they give it when they pay")]
    section = Section("Or type an email", parts)
    if customer:
        saved = {digest(address): _one_line(office, address) for address in customer.addresses}
        parts = [choice("address", "Deliver to", saved | {"": "Another address"})]
        section = Section(f"For {customer.name or customer.email}", parts, _UNPROVEN if customer.unproven else "")
    if draft is None:
        parts.append(choice("currency", "Currency", {code: code for code in sorted(exponents())}))
    start = {"currency": office.profile.currency, "address": next(iter(parts[0].choices), None)}
    form = Form(replace(section, parts=parts), start=start, button="Save" if draft else "Start the order")
    search = Form(Section("", [optional("q", "Find a customer by how their email begins", blank="")]))
    q = office.filter(search)["q"]
    context: dict[str, Any] = {"back": Link("Draft", page_of(draft)) if draft else DRAFTS}
    if draft:
        context["lead"] = "The payment link stays the same. If someone else has it, make a new draft instead."
    if customer is None:
        context |= {"search": search, "matches": _customers(office, q) if q else None}
    title = "Who it is for" if draft else "New order"
    return draft_form.submit(office, form, save, "draft_buyer.html", title=title, **context)


def _buyer(office: Office, customer: Customer | None, values: Values) -> Values:
    """Never keeps an address, which may be that of whoever the draft was for before."""
    details: Values = dict.fromkeys(("email", "name", "customer_id", "shipping_address", "billing_address"))
    if customer:
        address = next((each for each in customer.addresses if digest(each) == values["address"]), None)
        if values["address"] and address is None:
            raise InvalidInput("That address has since been changed or removed. Choose again.", field="address")
        return details | {"customer_id": customer.id, "shipping_address": address}
    email = values["email"] and check_email(values["email"])
    for known in office.shop.customers.list(q=email, limit=1).items if email else ():
        if known.email == email.lower() and not known.unproven:
            return details | {"customer_id": known.id, "shipping_address": next(iter(known.addresses), None)}
    return details | {"email": email}


def _customers(office: Office, q: str) -> Table:
    found = office.shop.customers.list(q=q, limit=10)
    rows = [
        (
            Link(each.email, None, each.name),
            [
                _one_line(office, each.addresses[0]) if each.addresses else "",
                Badge("not_verified") if each.unproven else None,
            ],
            Go("Choose", at(office.route, id=office.key, customer=each.id)),
        )
        for each in found.items
    ]
    title = "The first matches. Type more to narrow them." if found.next_cursor else ""
    return Table(["Customer", "Address", ""], rows, "No customer's email begins like that.", title)


def _one_line(office: Office, address: Address) -> str:
    shop = office.profile
    return ", ".join(formats(shop.locale, shop.time_zone, shop.currency)["address_lines"](address))


def _send(office: Office, draft: Draft) -> Reply:
    def save(values: Values) -> Done:
        sent = office.shop.drafts.send(draft.id, message=values["message"])
        return Done(page_of(sent), f"The payment link is on its way to {sent.email}.")

    form = Form(Section("", [prose("message", "Message", "Shown above the order")]), button="Send the email")
    lead = f"To {draft.email}, with the items and the total." if draft.email else "This draft has no email yet."
    side = [draft_form.totals(office, draft)]
    return office.form("Email the payment link", form, save, lead=lead, back=Link("Draft", page_of(draft)), side=side)


def _place(office: Office, draft: Draft) -> Reply:
    here = at(f"{ROOT}/place", id=draft.id)
    if office.typed is not None:
        seen = whole_number(office.visit.text("total"))
        try:
            order = office.shop.drafts.place(
                draft.id, expected_total=seen, expected_fingerprint=office.visit.text("fingerprint")
            )
        except (CartChanged, PriceChanged):
            return Done(here, "This draft has changed since you saw it, and was not placed.", tone="caution")
        except (Conflict, InvalidInput) as refusal:
            if refusal.code == "already_paid":
                raise
            return Done(
                page_of(draft), f"Not placed. {' '.join(draft_form.lacking(draft)) or refusal.message}", tone="bad"
            )
        owed = f", with {office.money(order.money.to_pay, order.currency)} to pay" if order.money.to_pay else ""
        return Done(f"/admin/orders/{order.id}", f"Placed order #{order.number}{owed}.")
    if lacking := draft_form.lacking(draft):
        return Done(page_of(draft), f"It cannot be placed yet. {' '.join(lacking)}", tone="caution")
    days = office.profile.manual_payment_days
    effect = f"This sets its stock aside, and makes an order for {draft.email}."
    if draft.to_pay:
        effect += f" They have {days} days to pay, by the order's payment link or in a way that you mark as paid."
    button = Do(
        "Place the order", here, "primary", fields={"total": draft.totals.total, "fingerprint": draft.fingerprint}
    )
    rows = [(line.title, line.quantity, office.money(line.subtotal, draft.currency)) for line in draft.lines]
    facts = {"Deliver to": draft.shipping_address and _one_line(office, draft.shipping_address)}
    return office.page(
        "Place it unpaid" if draft.to_pay else "Place the order",
        Table(["Item", Right("Quantity"), Right("Amount")], rows),
        Card("", effect, facts if draft.requires_shipping and not draft.pickup_point else {}, [button]),
        side=[draft_form.totals(office, draft)],
        back=Link("Draft", page_of(draft)),
    )


def _delete(office: Office, draft: Draft) -> Reply:
    office.shop.drafts.delete(draft.id)
    return Done(ROOT, "Deleted the draft. Its link can no longer be paid.")


ROUTES = (
    *view(ROOT, draft_list),
    *form_page(f"{ROOT}/new", new_draft),
    *form_page(f"{ROOT}/edit", on_open_draft(draft_form.edit)),
    *form_page(f"{ROOT}/customer", on_open_draft(_choose_buyer)),
    *form_page(f"{ROOT}/send", on_open_draft(_send)),
    *form_page(f"{ROOT}/place", on_open_draft(_place)),
    *action(f"{ROOT}/delete", on_open_draft(_delete)),
)
