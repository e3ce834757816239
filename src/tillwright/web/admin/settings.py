"""The shop's profile."""

from tillwright.values import time_zones
from tillwright.web.admin import going_live, names
from tillwright.web.admin.fields import (
    ADDRESS,
    Field,
    Group,
    Section,
    check,
    choice,
    country,
    lines,
    needed,
    optional,
    prose,
    several,
    upload,
    whole,
)
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, form_page
from tillwright.web.admin.submissions import Done

_SHOP = (
    needed("name", "Shop name"),
    Field("tagline", "Tagline"),
    optional("email", "Email", "Shown to shoppers, and told of alerts"),
    country("country", "Home country", required=True),
    needed("locale", "Number format", "A locale, such as en_GB"),
)
_ADDRESS = (needed("name", "Business name"), *ADDRESS[1:])
_LOOK = (
    needed("accent_color", "Accent color", widget="color"),
    needed("background_color", "Background color", widget="color"),
    optional("logo_url", "Logo address", widget="image"),
    upload("logo", "Or upload a logo"),
)
_PAYMENT = (
    choice(
        "capture",
        "Take the money",
        {"dispatch": "At dispatch", "checkout": "At checkout"},
        "Methods that cannot be held, such as bank debits, are always charged at checkout",
    ),
    check("paypal", "Accept PayPal", "It holds money for 3 days, so orders not sent within 2 are charged then."),
    whole("manual_payment_days", "Days to pay by transfer", "Unpaid orders are then canceled", required=True),
    whole("payment_link_days", "Days to pay for an edit", "What was added is then taken off", required=True),
    check("manual_payment", "Accept bank transfer or other manual payment"),
    prose(
        "manual_payment_instructions",
        "How to pay",
        "Give your bank details. Shoppers who choose to pay later see this.",
    ),
)
_TAX = (
    optional("tax_number", "Tax number"),
    choice("tax_rounding", "Round tax", {"rate": "Once for each rate", "line": "On each line"}),
    check("prices_include_tax", "Prices include tax", "Changing this does not change the prices you entered."),
    check("constant_net", "Keep the price before tax the same everywhere", "Only where prices include tax."),
)
_AFTER_SALE = (
    whole("return_window_days", "Days to ask for a return", required=True),
    whole("checkout_retention_days", "Days to keep checkouts", "Orders are kept for good", required=True),
    check("shoppers_change_orders", "Let shoppers cancel an order or correct its address until it is packed"),
    check("new_order_emails", "Email the shop about each new order"),
    check("abandoned_cart_emails", "Remind shoppers of abandoned carts by email"),
)
_HEADLESS = (
    optional("storefront_url", "Storefront address", "Where emails and payment pages send shoppers"),
    lines("allowed_origins", "Sites that may call the store API", "One on each line, such as https://example.com"),
)


def settings(office: Office) -> Reply:
    def save(changes: Values) -> Done:
        for logo in changes.pop("logo", ()):
            changes["logo_url"] = office.shop.products.upload_image(logo).url
        office.shop.profile.update(changes)
        return Done("/admin/settings")

    faults = "\n".join(step.advice for step in going_live.provider_steps(office) if not step.done)
    form = Form(
        Section("Your shop", [*_SHOP, _time_zone(office)]),
        Section("Business address", [Group("address", "", _ADDRESS)], "Printed on invoices and packing slips."),
        Section("Look", _LOOK),
        Section("Payment", _PAYMENT, faults),
        Section(
            "Unpaid checkouts and orders", _unpaid(office), "Stops one visitor from emptying the shop without paying."
        ),
        Section("Tax", _TAX),
        Section("After the sale", _AFTER_SALE),
        Section("Your own storefront", _HEADLESS, folded=True),
        record=office.profile,
    )
    lead = f"A {'sandbox' if office.profile.sandbox else 'live'} shop whose main currency is {office.profile.currency}."
    return office.form("Settings", form, save, lead=lead)


def _unpaid(office: Office) -> list[Field]:
    hint = "One visitor may set aside more than half the stock of this many"
    groups = names.customer_groups(office)
    return [
        whole("unpaid_sku_limit", "Items", hint, required=True),
        several("trusted_groups", "Customer groups with no limit", choices=groups, adding=names.CUSTOMER_GROUPS),
    ]


def _time_zone(office: Office) -> Field:
    """The home country's zones come first."""
    zones = time_zones.by_country()
    everywhere = sorted(name for of_country in zones.values() for name in of_country)
    listed = [
        *sorted(zones.get(office.profile.country, ())),
        office.profile.time_zone,
        *everywhere,
        time_zones.UNCHOSEN,
    ]
    hint = "For invoice dates, tax periods, and when sales start and end"
    return choice("time_zone", "Time zone", {name: name.replace("_", " ") for name in listed}, hint)


ROUTES = form_page("/admin/settings", settings, "heavy", files=True)
