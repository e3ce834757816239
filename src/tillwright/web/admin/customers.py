"""Customers, and the export and erasure of anyone's personal data."""

import msgspec

from tillwright.customers.records import Customer
from tillwright.errors import InvalidInput
from tillwright.web.admin import gift_cards, names
from tillwright.web.admin.blocks import Badge, Card, Go, Link, Table, at
from tillwright.web.admin.fields import ADDRESS, Field, Rows, Section, check, listed, needed, optional, prose
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.list_pages import Layout, ListPages
from tillwright.web.admin.office import Office, Reply, download, form_page, view
from tillwright.web.admin.orders import order_table
from tillwright.web.admin.submissions import Done

_CUSTOMERS = Link("Customers", "/admin/customers")
_UNPROVEN = (
    "Someone registered this email and has not verified it. Until then, no group or exemption applies. "
    "Changing the name, phone or addresses signs them out, and removes their password and what they entered. "
    "If you know that the account is its owner's, mark it as verified first."
)
_RECLAIMED = (
    "Saved. Whoever registered this email is signed out, and what they entered is removed. "
    "Its owner sets a password by asking for a reset."
)


def _form(office: Office, new: bool) -> list[Section]:
    groups = {"": "No group"} | names.customer_groups(office)
    details = [
        needed("email", "Email"),
        Field("name", "Full name"),
        Field("phone", "Phone"),
        listed("group", "Group", groups, names.CUSTOMER_GROUPS, "For group prices and promotions"),
        check("tax_exempt", "Exempt from tax"),
        prose("note", "Note", "Only staff see this"),
    ]
    addresses = Section("Addresses", [Rows("addresses", "", ADDRESS)], "The first is their default.", folded=True)
    return [Section("", details), addresses]


def customer_groups(office: Office) -> Reply:
    table = Table(["Group"], [(name,) for name in names.customer_groups(office)], "There are no groups yet.")
    add = office.shop.customers.add_group
    return names.page(office, "Customer groups", table, add, hint="Such as trade", back=_CUSTOMERS)


def verify(office: Office) -> Reply:
    customer = office.shop.customers.get(office.key)

    def save(values: Values) -> Done:
        if values["email"].lower() != customer.email:
            raise InvalidInput("That is not this account's email.", field="email")
        office.shop.customers.update(customer.id, {"email_verified": True})
        return Done(at("/admin/customers/edit", id=customer.id), f"{customer.email} is marked as verified.")

    lead = "Do this only if you know that the account is its owner's. It will show them every order under that email."
    form = Form(Section("", [needed("email", "Email")]), start={"email": customer.email}, button="Mark as verified")
    return office.form("Mark as verified", form, save, lead=lead, back=_CUSTOMERS)


def personal_data(office: Office) -> Reply:
    filters = Form(Section("", [optional("email", "Email of a customer or a guest")]))
    email = office.filter(filters)["email"]
    found = Card(email, actions=_data_actions(email)) if email else Card("", "Give the email address they used.")
    lead = "Hand over or erase all that the shop holds about one person."
    return office.page("Personal data", found, filters=filters, back=_CUSTOMERS, lead=lead)


def export(office: Office) -> Reply:
    held = msgspec.json.encode(office.shop.privacy.export(office.visit.query("email")))
    return download(office, "personal-data.json", "application/json", [msgspec.json.format(held)])


def erase(office: Office) -> Reply:
    def save(values: Values) -> Done | None:
        effect = "Their account, addresses and notes go. Orders keep their figures. This cannot be undone."
        effect += " Gift cards and store credit keep their balances, and no longer say whose they are."
        if not office.confirmed(form, values, Card(f"Erase {values['email']}?", effect, tone="danger")):
            return None
        office.shop.privacy.erase(values["email"])
        return Done("/admin/customers", "Their personal data is erased.")

    form = Form(Section("", [needed("email", "Email")]), start={"email": office.visit.query("email")}, button="Preview")
    return office.form("Erase personal data", form, save, back=_CUSTOMERS)


def _data_actions(email: str) -> list[Go]:
    return [
        Go("Download their data", at("/admin/customers/export", email=email), reads=True),
        Go("Erase", at("/admin/customers/erase", email=email), "danger"),
    ]


def _around(office: Office, customer: Customer) -> Layout:
    orders = office.shop.orders.list(customer_id=customer.id, cursor=office.cursor, limit=10)
    facts = {
        "Since": office.when(customer.created_at),
        "Email": Badge("verified" if customer.email_verified else "not_verified"),
    }
    vouch = [] if customer.email_verified else [Go("Mark as verified", at("/admin/customers/verify", id=customer.id))]
    actions = [*vouch, *_data_actions(customer.email)]
    account = Card("Account", _UNPROVEN if customer.unproven else "", facts=facts, actions=actions)
    return {
        "actions": [Go("New order", at("/admin/drafts/new", customer=customer.id))],
        "below": [order_table(office, orders, "Orders")],
        "side": [account, gift_cards.store_credit(office, customer.id)],
    }


_RECORDS = ListPages(
    path="/admin/customers",
    title="Customers",
    noun="customer",
    group="customers",
    name="email",
    search="How the email begins",
    lead="People with an account. Find guests under Orders.",
    sections=_form,
    heads=["Email", "Name", "Group", "Since"],
    row=lambda office, c: (c.name, [c.group, Badge("tax_exempt") if c.tax_exempt else None], office.when(c.created_at)),
    actions=[
        Go("Groups", names.CUSTOMER_GROUPS.path, reads=True),
        Go("Personal data", "/admin/customers/data", reads=True),
        Go("Import", "/admin/imports?kind=customers"),
    ],
    around=_around,
    saved=lambda before, after: _RECLAIMED if before.unproven and not after.unproven else "Saved.",
)

ROUTES = (
    *_RECORDS.routes(),
    *form_page(names.CUSTOMER_GROUPS.path, customer_groups),
    *form_page("/admin/customers/verify", verify),
    *view("/admin/customers/data", personal_data),
    *view("/admin/customers/export", export, "heavy"),
    *form_page("/admin/customers/erase", erase),
)
