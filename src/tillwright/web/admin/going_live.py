"""The checklist for going live, worked out from the shop as it stands."""

from dataclasses import dataclass

from tillwright import profile, shipping
from tillwright.payments.manual import MANUAL
from tillwright.payments.registry import obstacles
from tillwright.values import time_zones
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Badge, Go, Link, Table
from tillwright.web.admin.office import Office, Reply, view


@dataclass(frozen=True)
class Step:
    title: str
    done: bool
    advice: str
    path: str | None = None


def checklist(office: Office) -> Reply:
    steps = [*_to_sell(office), *provider_steps(office), *_to_go_live(office)]
    rows = [
        (
            Link(step.title, None, "" if step.done else step.advice),
            Badge("done" if step.done else "to_do"),
            Go("Set up", step.path) if step.path and not step.done else "",
        )
        for step in steps
    ]
    jobs = [
        (wording.label(job.name), job.last_success_at and office.when(job.last_success_at), job.last_error)
        for job in office.shop.jobs.status().jobs
    ]
    return office.page(
        "Go live",
        Table(["Step", "Status", ""], rows),
        Table(["Job", "Last success", "Last error"], jobs, "No job has run yet.", "Background jobs"),
        lead=f"{sum(step.done for step in steps)} of {len(steps)} steps are done.",
    )


def steps_before_selling(office: Office) -> list[Step]:
    return [step for step in _to_sell(office) if not step.done]


def provider_steps(office: Office) -> list[Step]:
    """Another way to pay must not hide a provider that is broken or in test mode. Manual payment is only a switch."""
    methods = (each for each in office.shop.profile.payment_methods().values() if each.in_use and each.name != MANUAL)
    faults = {method.label: " ".join(filter(None, (method.obstacle, method.warning))) for method in methods}
    return [Step(f"Take real payments with {label}", not fault, fault) for label, fault in faults.items()]


def _to_sell(office: Office) -> list[Step]:
    shop = office.shop
    with shop.ctx.read() as tx:
        ships = bool(shipping.offered(tx))
    stocked = bool(shop.products.list(active=True, limit=1).items)
    unpayable = " ".join(filter(None, obstacles(shop.ctx, office.profile).values()))
    return [
        Step("Add a product", stocked, "Add one, or import a catalog.", "/admin/products/new"),
        Step("Add a way to ship", ships, "Goods need a shipping method or a pickup location.", "/admin/shipping/new"),
        Step("Take payments", bool(shop.checkout.payment_methods()), unpayable, "/admin/settings"),
    ]


def _to_go_live(office: Office) -> list[Step]:
    shop, chosen = office.shop, office.profile
    secure = (profile.storefront_url(shop.ctx, chosen) or "").startswith("https://")
    taxed = bool(shop.tax_rates.list(limit=1).items)
    return [
        Step("Set tax rates", taxed, "With none, no tax is charged. Skip this if you charge none.", "/admin/tax/new"),
        Step(
            "Give your address and email",
            bool(chosen.address and chosen.email),
            "They appear on invoices, and alerts go to the email.",
            "/admin/settings",
        ),
        Step(
            "Choose your time zone",
            chosen.time_zone != time_zones.UNCHOSEN,
            "Until then, invoices and tax periods change day at midnight UTC.",
            "/admin/settings",
        ),
        Step("Send email", shop.mail.is_configured(), "Set TILLWRIGHT_SMTP_URL and TILLWRIGHT_MAIL_FROM."),
        Step("Serve the shop over HTTPS", secure, "Set TILLWRIGHT_PUBLIC_URL to its https:// address."),
        Step("Run background jobs", shop.jobs.status().running, "Run “tillwright serve” or “tillwright worker”."),
        Step(
            "Use a live database",
            not chosen.sandbox,
            "A sandbox takes only pretend payments. Run “tillwright init” without --sandbox on a new database, "
            "then export your products here and import them there.",
        ),
    ]


ROUTES = (*view("/admin/go-live", checklist),)
