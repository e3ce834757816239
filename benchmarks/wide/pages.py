"""Each page of the storefront and the back office that a GET shows."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import quote

from benchmarks import catalog
from benchmarks.large_shop.history import REGULAR
from benchmarks.wide.cases import Call, Case, require_all
from benchmarks.wide.stage import Stage
from tillwright.web.admin import app as admin
from tillwright.web.storefront import app as storefront

_PARAMETER = re.compile(r"\{[^}]*\}")
_REDIRECTS = ("/cart/success",)  # any other that redirects was not shown, so it fails
_FOR_STRANGERS = ("/account/sign-in", "/account/register", "/admin/sign-in")
_ORDER, _SHIPMENT, _RETURN = "/admin/orders/{}", "/admin/shipments/{}", "/admin/returns/{}"

# What fills the gaps in an address. A page with neither gaps nor a query needs no entry.
_ADDRESSES: dict[str, Callable[[Stage], tuple[object, ...]]] = {
    "/collections/{}": lambda s: (s.a_collection,),
    "/products/{}": lambda s: ("bench-item-500",),
    "/search?q=oak": lambda s: (),
    "/search?q=s": lambda s: (),
    "/cart/resume?cart={}": lambda s: (s.buyer.cart().id,),
    "/cart/success?checkout={}": lambda s: (s.paid_checkout(),),
    "/account/reset?token={}": lambda s: (s.emailed_token(s.rule("customers"), "reset"),),
    "/account/verify?token={}": lambda s: (s.emailed_token(s.a_customer.id, "verify"),),
    "/orders/{}": lambda s: (s.an_order,),
    "/orders/{}/pay": lambda s: (s.buyer.order(card=None),),
    "/drafts/{}": lambda s: (s.draft().payment_url.rpartition("/")[2],),
    "/orders/{}/return": lambda s: (s.an_order,),
    **{
        f"/orders/{{}}/{page}?key={{}}": lambda s: (s.a_waiting_order, s.order_key(s.a_waiting_order))
        for page in ("cancel", "address")
    },
    "/orders/{}/documents/{}": lambda s: (s.an_order, s.a_document),
    "/admin?days=30": lambda s: (),
    "/admin?days=90": lambda s: (),
    "/admin/mail/message?id={}": lambda s: (s.a_message,),
    "/admin/mail/html?id={}": lambda s: (s.a_message,),
    "/admin/orders": lambda s: (),
    "/admin/orders?q=s": lambda s: (),
    "/admin/orders?to_ship=on": lambda s: (),
    "/admin/orders?owed_back=on": lambda s: (),
    _ORDER: lambda s: (s.an_order,),
    **{f"{_ORDER}/{page}": lambda s: (s.an_order,) for page in ("explanation", "refund", "return", "unannounced")},
    **{
        f"{_ORDER}/{page}": lambda s: (s.a_waiting_order,)
        for page in ("address", "pack", "cancel", "edit", "note", "placed")
    },
    _ORDER + "/document?document={}": lambda s: (s.an_order, s.a_document),
    _ORDER + "/paid": lambda s: (s.buyer.order(card=None),),
    _ORDER + "/overpayment": lambda s: (s.overpaid_order(),),
    _SHIPMENT + "/deliver": lambda s: (s.shipment("dispatch").id,),
    "/admin/refunds/{}/paid": lambda s: (s.failed_refund(),),
    **{f"{_SHIPMENT}/{page}": lambda s: (s.shipment().id,) for page in ("dispatch", "tracking", "slip")},
    **{f"{_RETURN}/{page}": lambda s: (s.return_after("create").id,) for page in ("approve", "reject")},
    **{f"{_RETURN}/{page}": lambda s: (s.return_after("inspect").id,) for page in ("refund", "exchange")},
    _RETURN + "/transit": lambda s: (s.return_after("approve").id,),
    _RETURN + "/inspect": lambda s: (s.return_after("receive").id,),
    **{f"/admin/customers/{page}?id={{}}": lambda s: (s.a_customer.id,) for page in ("edit", "verify", "credit")},
    **{f"/admin/drafts/{page}?id={{}}": lambda s: (s.draft().id,) for page in ("edit", "customer", "send", "place")},
    "/admin/drafts/edit?id={}&q=oak": lambda s: (s.draft().id,),
    **{f"/admin/gift-cards/{page}?id={{}}": lambda s: (s.gift_card().id,) for page in ("edit", "adjust", "send")},
    **{f"/admin/customers/{page}?email={{}}": lambda s: (REGULAR,) for page in ("data", "erase")},
    "/admin/customers/export?email={}": lambda s: (s.a_customer.email,),
    "/admin/products/edit?id={}": lambda s: (s.product().id,),
    "/admin/variants/new?id={}": lambda s: (s.product().id,),
    "/admin/variants/edit?id={}": lambda s: (s.a_sold_sku,),
    "/admin/collections/edit?id={}": lambda s: (s.a_collection,),
    "/admin/stock": lambda s: (),
    "/admin/stock?q=oak": lambda s: (),
    **{f"/admin/stock/{page}?id={{}}": lambda s: (s.a_sold_sku,) for page in ("item", "transfer")},
    "/admin/locations/edit?id=main": lambda s: (),
    **{f"/admin/promotions/{page}?id={{}}": lambda s: (s.a_promotion,) for page in ("edit", "codes", "download")},
    "/admin/exports/download?id=orders&since={}&until={}": lambda s: (s.past_day, s.past_day),
    "/admin/shipping/edit?id={}": lambda s: (catalog.SHIPPING_CODE,),
    "/admin/tax/edit?id={}": lambda s: (s.rule("tax_rates"),),
    "/admin/staff/edit?id={}": lambda s: (s.shop.staff.authenticate(s.staff_session).id,),
    "/admin/webhooks/edit?id={}": lambda s: (s.a_delivery.endpoint_id,),
}


def cases() -> Iterator[Case]:
    for area, routes in (("Storefront", storefront.ROUTES), ("Back office", admin.ROUTES)):
        paths = [_PARAMETER.sub("{}", route.path) for route in routes if route.method == "GET"]
        require_all("pages", (path for path in paths if "{" in path), (a.partition("?")[0] for a in _ADDRESSES))
        for path in paths:
            for address in [a for a in _ADDRESSES if a.partition("?")[0] == path] or [path]:
                yield Case(area, f"`{address.replace('{}', '…')}`", partial(_open, address))


def _open(address: str, stage: Stage) -> Call:
    gaps = _ADDRESSES[address](stage) if address in _ADDRESSES else ()
    path, headers = address.format(*(quote(str(gap), safe="") for gap in gaps)), {"Cookie": _cookie(address, stage)}
    return stage.request("GET", path, headers, below=400 if path.startswith(_REDIRECTS) else 300)


def _cookie(address: str, stage: Stage) -> str:
    if address in _FOR_STRANGERS:
        return ""
    if address.startswith("/admin"):
        return f"tillwright_staff={stage.staff_session}"
    if address.startswith("/account"):
        return f"tillwright_customer={stage.shop.accounts.mint_session(stage.a_customer.id).token}"
    return f"tillwright_cart={stage.a_cart}"
