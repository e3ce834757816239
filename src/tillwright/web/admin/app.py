"""The back office as an ASGI app."""

from typing import Any

from litestar import Litestar, Response

from tillwright.runtime import templating
from tillwright.values.custom_skus import shown_sku
from tillwright.values.money import exponents
from tillwright.web.admin import (
    access,
    activity,
    customers,
    dashboard,
    drafts,
    edits,
    exchanges,
    gift_cards,
    going_live,
    mail,
    notes,
    orders,
    payments,
    products,
    promotions,
    refunds,
    returns,
    settings,
    shipments,
    shipping,
    signing_in,
    stock,
    tax,
    transfers,
    webhooks,
    wording,
)
from tillwright.web.admin.blocks import Right
from tillwright.web.admin.fields import countries
from tillwright.web.pages import Visit, pages_app
from tillwright.web.site import Site

_AREAS = (
    *(signing_in, dashboard, going_live, activity, mail),
    *(orders, edits, notes, payments, shipments, refunds, returns, exchanges, drafts, customers),
    *(products, stock, promotions, gift_cards, transfers),
    *(shipping, tax, settings, access, webhooks),
)
ROUTES = tuple(route for area in _AREAS for route in area.ROUTES)


def create(site: Site) -> Litestar:
    jinja = templating.environment(site.shop.ctx.settings, "tillwright.web.admin")
    jinja.filters.update(label=wording.label, color=wording.color, counted=wording.counted, shown_sku=shown_sku)
    jinja.tests["right"] = lambda heading: isinstance(heading, Right)
    jinja.globals.update(countries=countries, all_currencies=sorted(exponents()))
    return pages_app(site, jinja, ROUTES, _error_page)


def _error_page(visit: Visit, status: int, message: str) -> Response[Any]:
    return visit.render("error.html", status, message=message)
