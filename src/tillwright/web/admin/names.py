"""The page that lists tax classes or customer groups, and adds one."""

from collections.abc import Callable

from tillwright.web.admin.blocks import Go, Link, Table
from tillwright.web.admin.fields import Field, Section, listed, needed
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply
from tillwright.web.admin.submissions import Done

TAX_CLASSES = Go("Add a tax class", "/admin/tax/classes")
CUSTOMER_GROUPS = Go("Add a customer group", "/admin/customers/groups")


def tax_classes(office: Office) -> dict[str, str]:
    return {each.name: each.name for each in office.shop.tax_rates.classes()}


def customer_groups(office: Office) -> dict[str, str]:
    return {each.name: each.name for each in office.shop.customers.groups()}


def tax_class_field(office: Office, hint: str = "", *, blank: str = "") -> Field:
    """`blank` words the choice of no class, where there is one."""
    choices = ({"": blank} if blank else {}) | tax_classes(office)
    return listed("tax_class", "Tax class", choices, TAX_CLASSES, hint)


def page(office: Office, title: str, table: Table, add: Callable[[str], object], *, hint: str, back: Link) -> Reply:
    def save(values: Values) -> Done:
        add(values["name"])
        return Done(office.route, f"{values['name']} is on the list.")

    form = Form(Section("", [needed("name", "Name", hint)]), button="Add")
    return office.form(title, form, save, table, back=back)
