"""What must hold for every route, found from the app's own list so that a new one cannot be missed."""

import html
import re
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest
from playwright.sync_api import expect

from tests.admin.clerk import PASSWORD, Page
from tests.support.accessibility import assert_accessible
from tests.support.market import ADDRESS, units
from tests.support.servers import serving
from tillwright import create_app
from tillwright.web.admin.app import ROUTES

MARKUP = "\"'><blink id=planted>"
POSTS = sorted(r.path for r in ROUTES if r.method == "POST")
GETS = sorted(r.path for r in ROUTES if r.method == "GET")
PERSONAL = ("/admin/sign-in", "/admin/sign-out", "/admin/password")
OWNERS = re.compile(r"/admin/(keys|webhooks|staff|settings|customers/erase)")
DOWNLOADS = ("/admin/exports/download", "/admin/promotions/download", "/admin/customers/export")


@pytest.fixture
def addresses(market, shop):
    """An address for every GET route, in a shop that has markup wherever people can type."""
    address = ADDRESS | {"name": MARKUP, "line1": MARKUP}
    shop.profile.update({"name": MARKUP, "tagline": MARKUP, "address": address})
    shop.locations.update("main", {"name": MARKUP})
    shop.shipping_methods.update("post", {"name": MARKUP})
    shop.collections.create({"slug": "new", "title": MARKUP, "description": MARKUP})
    product = market.product(MARKUP, 1000, title=MARKUP, options={MARKUP: MARKUP})
    shop.products.update(product.id, {"images": [{"url": f"/{MARKUP}", "alt": MARKUP}], "tags": [MARKUP]})
    customer = shop.customers.create({"email": "shopper@example.com", "name": MARKUP, "addresses": [address]})
    order = market.buy({MARKUP: 9}, shipping_address=address, note=MARKUP, customer_id=customer.id)
    shipment = market.ship(order, lines=units(**{MARKUP: 5}), carrier=MARKUP)
    shop.shipments.lose(market.ship(order, lines=units(**{MARKUP: 1})).id)
    refund = market.refund(order, amount=100, reason=MARKUP)
    returned = shop.returns.create(order.id, units(**{MARKUP: 1}), reason=MARKUP)
    shop.returns.approve(returned.id, reply=MARKUP)
    shop.returns.receive(returned.id)
    shop.returns.inspect(returned.id, [{"sku": MARKUP, "outcome": "damaged"}])
    shop.acting_as(MARKUP).orders.add_note(order.id, MARKUP)
    shop.orders.edit(order.id, add=[{"sku": MARKUP, "unit_price": 0}], reason=MARKUP, idempotency_key="edit")
    shop.acting_as(MARKUP).keys.create(MARKUP)
    shop.jobs.run_due()
    # Added after the jobs have run, so nothing is ever sent to it.
    webhook = shop.webhooks.create({"url": "https://example.com/hook", "description": MARKUP, "active": False})
    gift = dict.fromkeys(("name", "sender", "message", "note"), MARKUP) | {"email": "friend@example.com"}
    card = shop.gift_cards.create({"amount": 500, "currency": "GBP", "customer_id": customer.id, **gift})
    made_up = [{"title": MARKUP, "unit_price": 500}, *units(**{MARKUP: 1})]
    delivery = {"shipping_address": address, "shipping_method": "post", "discount": {"amount": 1, "label": MARKUP}}
    keys = {
        "drafts": shop.drafts.create({"customer_id": customer.id, "lines": made_up, "note": MARKUP, **delivery}).id,
        "orders": order.id,
        "shipments": shipment.id,
        "returns": returned.id,
        "refunds": refund.id,
        "products": product.id,
        "variants": MARKUP,
        "variants/new": product.id,
        "stock": MARKUP,
        "collections": "new",
        "locations": "main",
        "shipping": "post",
        "customers": customer.id,
        "promotions": market.promotion(name=MARKUP, code="TEN", percent="10").id,
        "tax": shop.tax_rates.create({"name": MARKUP, "country": "GB", "percent": "20"}).id,
        "gift-cards": shop.gift_cards.adjust(card.id, amount=1, reason=MARKUP).id,
        "webhooks": webhook.id,
        "staff": shop.staff.add("other@example.com", PASSWORD).id,
        "mail": shop.mail.list().items[-1].id,
        "exports": "orders",
    }
    more = {"document": shop.invoices.for_order(order.id)[0].id, "email": customer.email}

    def address_of(route):
        found = keys.get(route.removeprefix("/admin/")) or keys.get(f"{route}/".split("/")[2], "")
        return str(httpx.URL(route.replace("{id:str}", found), params={"id": found} | more))

    return {route: address_of(route) for route in GETS}


def test_every_page_opens_under_a_prefix_and_markup_stays_text(addresses, shop, clerk_at):
    app = create_app(shop)

    async def mounted(scope, receive, send):
        await app(scope | {"root_path": "/shop"}, receive, send)

    with serving(mounted) as url:
        clerk = clerk_at(url).sign_in(shop.staff.add("o@example.com", PASSWORD, role="owner").email, "/shop/admin")
        shown = 0
        for route, address in addresses.items():
            reply = clerk.client.get(f"/shop{address}", follow_redirects=False)
            assert reply.status_code == 200, route
            if route not in DOWNLOADS:
                assert "<blink" not in reply.text, route
                shown += MARKUP in html.unescape(reply.text)
            if route not in (*DOWNLOADS, "/admin/mail/html"):
                assert not re.findall(r'(?:href|action|src)="/(?!shop/)[^"]*', reply.text), route
        assert shown == len(addresses) - len(DOWNLOADS)


def test_every_page_is_accessible_and_fits_a_phone(addresses, shop, site, page):
    shop.staff.add("owner@example.com", PASSWORD, role="owner")
    page.goto(f"{site}/admin/orders")
    assert_accessible(page)
    page.get_by_label("Email").fill("owner@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Orders")

    def check():
        page.evaluate("document.querySelectorAll('details.card').forEach(section => section.open = true)")
        assert_accessible(page)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url
        page.set_viewport_size({"width": 1280, "height": 720})

    for address in [*(a for route, a in addresses.items() if route not in DOWNLOADS), "/admin/no", "/admin/orders/9"]:
        page.goto(site + address)
        check()
    page.goto(site + addresses["/admin/orders/{id:str}/refund"])
    for typed, answer in (("1,234", "is ambiguous"), ("1", "goes back")):
        page.get_by_label("Goodwill").fill(typed)
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("main")).to_contain_text(answer)
        check()
    page.goto(site + addresses["/admin/orders/{id:str}/edit"])
    page.get_by_label("Find by title or SKU").fill("blink")
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="available")).to_be_visible()
    check()
    page.get_by_role("button", name="Add").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("main")).to_contain_text(f"Add 1 × {MARKUP}")
    check()


def post_everywhere(clerk, routes, **fields):
    return {r: clerk.client.post(r.replace("{id:str}", "x"), data=fields, follow_redirects=False) for r in routes}


def test_every_post_needs_the_csrf_token(owner):
    for token in ({}, {"_csrf_token": "0" * 128}, {"_csrf_token": "é" * 128}):
        for route, reply in post_everywhere(owner, POSTS, **token).items():
            assert (reply.status_code, "This form has expired" in reply.text) == (403, True), route


def test_a_csrf_token_that_is_a_file_or_has_a_garbled_cookie_is_refused(owner):
    assert owner.client.post("/admin/sign-in", files={"_csrf_token": ("t", b"0" * 128)}).status_code == 403
    name = next(name for name in owner.client.cookies if "csrf" in name)
    garbled, token = {"cookie": f"{name}={'é' * 128}".encode()}, {"_csrf_token": owner.value("_csrf_token")}
    assert owner.client.post("/admin/sign-in", data=token, headers=garbled).status_code == 403


def test_an_upload_is_refused_before_any_of_it_is_read(site, hire):
    read_only = "; ".join(f"{name}={value}" for name, value in hire("read_only").client.cookies.items())
    for cookie, status in (("", 303), (read_only, 403)):
        headers = {"content-type": "multipart/form-data; boundary=x", "content-length": 10**8, "cookie": cookie}
        with closing(HTTPConnection(site.removeprefix("http://"), timeout=30)) as connection:
            connection.request("POST", "/admin/imports", headers=headers)  # the body never follows
            assert connection.getresponse().status == status


def test_every_route_needs_a_session(site, clerk_at):
    stranger = clerk_at(site).open("/admin/orders?path=any")
    assert "tillwright staff add" in stranger.text
    replies = post_everywhere(stranger, set(POSTS) - {"/admin/sign-in"}, _csrf_token=stranger.value("_csrf_token"))
    for route in set(GETS) - {"/admin/sign-in"}:
        replies[f"GET {route}"] = stranger.client.get(route.replace("{id:str}", "x"), follow_redirects=False)
    for route, reply in replies.items():
        assert reply.headers.get("location", "").startswith("/admin/sign-in"), route


@pytest.mark.parametrize("role", ["owner", "staff", "read_only"])
def test_roles_on_every_route(hire, role):
    clerk, routes = hire(role), [route for route in POSTS if route not in PERSONAL]
    replies = post_everywhere(clerk, routes, _csrf_token=clerk.value("_csrf_token"))
    refused = {"owner": [], "staff": list(filter(OWNERS.match, routes)), "read_only": routes}[role]
    assert [route for route, reply in replies.items() if "Your role does not allow" in reply.text] == refused
    assert [route for route, reply in replies.items() if reply.status_code == 403] == refused
    assert [route for route, reply in replies.items() if reply.status_code >= 500] == []
    closed = [route for route in GETS if clerk.client.get(route.replace("{id:str}", "x")).status_code == 403]
    owners = set(filter(OWNERS.match, GETS))
    exports = {*DOWNLOADS, "/admin/exports", "/admin/customers/data"}
    assert set(closed) == {"owner": set(), "staff": owners, "read_only": owners | exports}[role]


def test_read_only_staff_are_offered_nothing_to_press(addresses, hire):
    clerk = hire("read_only")
    for route, address in addresses.items():
        if route not in (*DOWNLOADS, *PERSONAL):
            forms = Page(clerk.client.get(address)).forms
            assert {form["action"] for form in forms} <= {None, "/admin/sign-out"}, route
            assert not any("Save" in form["buttons"] for form in forms), route


def test_read_only_staff_cannot_use_a_shoppers_reset_link(shop, hire):
    shop.customers.create({"email": "shopper@example.com"})
    shop.accounts.request_password_reset("shopper@example.com")
    shop.jobs.run_due()
    (mail,) = shop.mail.list().items
    token = re.search(r"token=([\w.-]+)", mail.text)[1]
    for role, sees_it in (("staff", True), ("read_only", False)):
        clerk = hire(role).open("/admin/mail").follow(mail.subject)
        assert (token in clerk.page.reply.text) == sees_it
        assert (token in clerk.follow("View as HTML").page.reply.text) == sees_it
