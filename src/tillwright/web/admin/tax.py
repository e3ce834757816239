"""Tax rates and classes."""

from tillwright import tax
from tillwright.profile.names import UNTAXED
from tillwright.web.admin import names
from tillwright.web.admin.blocks import Go, Link, Right, Table
from tillwright.web.admin.fields import AREA, Section, check, needed, percent, whole
from tillwright.web.admin.list_pages import ListPages
from tillwright.web.admin.office import Office, Reply, form_page
from tillwright.web.admin.wording import area_name


def _form(office: Office, new: bool) -> list[Section]:
    rate = [
        needed("name", "Name", "Shown on invoices, such as VAT"),
        percent("percent", "Percent", required=True),
        names.tax_class_field(office, "Of the products it applies to"),
        whole("priority", "Priority", "Of rates that share one, only the narrowest applies"),
        check("on_shipping", "Also charged on shipping"),
        check("compound", "Charged on top of other taxes"),
    ]
    return [Section("", rate), Section("Where it applies", AREA)]


def tax_classes(office: Office) -> Reply:
    with office.shop.ctx.read() as tx:
        rated = {rate.tax_class for rate in tax.all_rates(tx)}

    def taxed(name: str) -> str:
        if office.shop.ctx.tax_provider:
            return "As your tax provider says"
        return "By its rates" if name in rated else "Not taxed" if name == UNTAXED else "Not taxed until it has a rate"

    table = Table(["Class", "Tax"], [(name, taxed(name)) for name in names.tax_classes(office)])
    hint, back = "Such as reduced or zero. Each class has its own rates.", Link("Tax", "/admin/tax")
    return names.page(office, "Tax classes", table, office.shop.tax_rates.add_class, hint=hint, back=back)


_RATES = ListPages(
    path="/admin/tax",
    title="Tax",
    noun="tax rate",
    group="tax_rates",
    lead="Every rate that matches the destination and the product's tax class is charged.",
    start=lambda office: {"country": office.profile.country, "tax_class": "standard", "on_shipping": True},
    sections=_form,
    heads=["Name", "Where", "Class", Right("Rate")],
    row=lambda office, rate: (area_name(rate), rate.tax_class, f"{rate.percent}%"),
    actions=[Go("Tax classes", names.TAX_CLASSES.path, reads=True), Go("Import", "/admin/imports?kind=tax_rates")],
    deleting="Orders keep the tax they were charged.",
)

ROUTES = (*_RATES.routes(), *form_page(names.TAX_CLASSES.path, tax_classes))
