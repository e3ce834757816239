"""Promotions and their batches of codes."""

from collections.abc import Iterator
from functools import partial

from tillwright.promotions.types import Promotion
from tillwright.web.admin import names, wording
from tillwright.web.admin.blocks import Badge, Card, Go, Link, at
from tillwright.web.admin.fields import (
    Field,
    Money,
    Part,
    Section,
    check,
    choice,
    lines,
    moment,
    needed,
    optional,
    percent,
    several,
    whole,
)
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.list_pages import Layout, ListPages
from tillwright.web.admin.office import Office, Reply, download, everything, form_page, view
from tillwright.web.admin.products import collection_names
from tillwright.web.admin.submissions import Done

_TARGETS = (("cart", "The whole cart"), ("line", "Each item"), ("shipping", "Shipping"))


def generate_codes(office: Office) -> Reply:
    promotion = office.shop.promotions.get(office.key)
    page = at("/admin/promotions/edit", id=promotion.id)

    def save(values: Values) -> Done:
        made = office.shop.promotions.generate_codes(promotion.id, **values)
        return Done(page, f"Made {wording.counted(len(made), 'code')}, ready to download.")

    parts = [whole("count", "How many", "Up to 100,000", required=True), Field("prefix", "Prefix", "Such as SPRING-")]
    form = Form(Section("", parts, "Each code works once."), button="Make codes")
    return office.form("Make single-use codes", form, save, back=Link(promotion.name, page))


def download_codes(office: Office) -> Reply:
    promotion = office.shop.promotions.get(office.key)
    codes = everything(partial(office.shop.promotions.codes, promotion.id))
    unused = "".join(f"{code.code}\n" for code in codes if code.single_use and not code.used)
    return download(office, "codes.txt", "text/plain", [unused.encode()])


def _form(office: Office, new: bool) -> list[Section]:
    collections = collection_names(office)
    basics = [
        needed("name", "Name", "Shoppers see this"),
        optional("code", "Code", "With none, it applies by itself"),
        check("requires_code", "Only with a code", "Check this and give no code to use single-use codes."),
        check("active", "Switched on"),
    ]
    size: list[Part] = [
        choice("applies_to", "Comes off", dict(_TARGETS)),
        percent("percent", "Percent off"),
        Money("amounts", "Amount off"),
    ]
    gift = [
        whole("buy", "Buy"),
        whole("get", "Get"),
        several("get_collections", "Get from these collections", choices=collections),
        lines("get_skus", "Get from these SKUs", "One on each line. With none, from what is bought."),
    ]
    goods = [
        several("collections", "Collections", choices=collections),
        lines("skus", "SKUs", "One on each line"),
        check("exclude_sale_items", "Not items on sale"),
    ]
    limits: list[Part] = [
        Money("minimum", "Minimum spend"),
        moment("starts_at", "Starts", office.profile.zone()),
        moment("ends_at", "Ends", office.profile.zone()),
        whole("max_uses", "Uses in all"),
        whole("max_uses_per_customer", "Uses per customer"),
        several(
            "customer_groups", "Customer groups", choices=names.customer_groups(office), adding=names.CUSTOMER_GROUPS
        ),
        whole("priority", "Priority", "Higher applies first", blank=0),
        check("first_order_only", "Only on a first order"),
        check("combines", "Combines with other promotions"),
    ]
    return [
        Section("", basics),
        Section("Discount", size, "Give a percent or an amount. For free shipping, take 100 percent off shipping."),
        Section("Buy X, get Y", gift, "What they get is free, unless you give a percent above.", folded=True),
        Section("Only some products", goods, folded=True),
        Section("Conditions", limits),
    ]


def _row(office: Office, promotion: Promotion) -> Iterator[object]:
    size = f"{promotion.percent}%" if promotion.percent else office.prices(promotion.amounts)
    if promotion.buy:
        yield f"Buy {promotion.buy}, get {promotion.get} {f'at {size} off' if size else 'free'}"
    else:
        yield f"{size} off {dict(_TARGETS)[promotion.applies_to].lower()}"
    yield promotion.code or ("Single-use codes" if promotion.requires_code else "Automatic")
    yield _status(office, promotion)


def _status(office: Office, promotion: Promotion) -> Badge:
    now = office.shop.ctx.clock()
    states = {
        "off": not promotion.active,
        "scheduled": promotion.starts_at and now < promotion.starts_at,
        "ended": promotion.ends_at and promotion.ends_at <= now,
        "used_up": office.shop.reports.is_used_up(promotion.id),
    }
    return Badge(next((state for state, holds in states.items() if holds), "active"))


def _usage(office: Office, promotion: Promotion) -> Layout:
    used = {"Status": _status(office, promotion), "Times used": office.shop.promotions.times_used(promotion.id)}
    codes = [
        Go("Make codes", at("/admin/promotions/codes", id=promotion.id)),
        Go("Download unused codes", at("/admin/promotions/download", id=promotion.id), reads=True),
    ]
    return {"side": [Card("Use", facts=used, actions=codes if promotion.requires_code else ())]}


_PROMOTIONS = ListPages(
    path="/admin/promotions",
    title="Promotions",
    noun="promotion",
    group="promotions",
    sections=_form,
    heads=["Promotion", "Discount", "Code", "Status"],
    row=lambda office, promotion: list(_row(office, promotion)),
    around=_usage,
    deleting="Its codes stop working. Orders keep their discount.",
)

ROUTES = (
    *_PROMOTIONS.routes(),
    *form_page("/admin/promotions/codes", generate_codes, "heavy"),
    *view("/admin/promotions/download", download_codes, "heavy"),
)
