"""Accessibility, the shop's own look, and running below a path."""

import re
from contextlib import closing
from dataclasses import replace

import httpx
import msgspec
import pytest

from tests.storefront.visitor import EMAIL, PASSWORD, Visitor, emailed_link
from tests.support.accessibility import assert_accessible
from tests.support.market import ADDRESS, link_of, units
from tests.support.servers import serving
from tillwright import Shop, create_app
from tillwright.web.storefront.app import ROUTES


@pytest.fixture
def product(shop):
    variants = [
        {"sku": size, "options": {"Size": size}, "prices": {"GBP": 900}, "compare_at": {"GBP": 1200}, "stock": stock}
        for size, stock in (("S", {"main": 9}), ("L", {}))
    ]
    images = [{"url": "/media/a.webp"}, {"url": "/media/b.webp"}]
    return shop.products.create({"title": "Coat", "variants": variants, "images": images, "collections": ["coats"]})


def test_every_page_is_accessible_and_fits_a_phone(market, shop, site, product, page):
    seen = set()

    def check(*paths):
        for path in paths:
            if path:
                page.goto(site + path)
            page.wait_for_load_state()
            assert_accessible(page)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url
            seen.add(httpx.URL(page.url).path)

    shop.locations.create({"code": "counter", "name": "The counter", "pickup": True})
    session = shop.accounts.register(EMAIL, PASSWORD)
    shop.accounts.update(session.customer.id, {"addresses": [ADDRESS]})
    order = market.buy({"S": 2}, customer_id=session.customer.id)
    market.ship(order)
    market.take_back(order, S=1)
    shop.accounts.request_password_reset(EMAIL)
    resetting, confirming = (emailed_link(shop, path) for path in ("/account/reset", "/account/verify"))
    page.set_viewport_size({"width": 360, "height": 740})

    check("/", "/products", "/search?q=zebra", "/collections", "/collections/coats", "/products/coat", "/nowhere")
    check("/account/sign-in", "/account/register", "/account/forgot", "/gift-card", resetting, "/unsubscribe?token=x")
    check(f"/cart/resume?cart={shop.carts.create(lines=units(S=1)).id}")
    page.context.add_cookies([{"name": "tillwright_customer", "value": session.token, "url": site}])
    check("/account", confirming, "/account/details", "/account/addresses", "/account/addresses/edit")
    check(f"/orders/{order.id}", f"/orders/{order.id}/return")
    market.product("GIFT", 2500, stock={}, title="Voucher", gift_card=True)
    card = shop.gift_cards.create({"amount": 1200, "currency": "GBP"})
    edited = market.pay(market.start(shop.carts.apply_gift_card(market.cart({"S": 1, "GIFT": 1}).id, card.code)))
    shop.orders.edit(edited.id, add=units(S=1), idempotency_key="one more")
    draft = market.shop.drafts.create({"lines": [{"title": "Repair", "unit_price": 500}]})
    check(f"/drafts/{link_of(draft)}", f"/orders/{edited.id}/pay")
    check(
        "/products/voucher",
        *(f"/orders/{edited.id}{below}?key={market.key_of(edited)}" for below in ("", "/cancel", "/address")),
    )
    cart = market.cart({"S": 1}, customer_id=session.customer.id)
    check(f"/cart/success?checkout={market.start(cart, customer_id=session.customer.id).id}")
    shop.carts.add_line(cart.id, "L", customer_id=session.customer.id)
    shop.carts.apply_gift_card(cart.id, card.code, customer_id=session.customer.id)
    shop.gift_cards.give_credit(session.customer.id, amount=100, currency="GBP", reason="Sorry")
    check("/cart", "/checkout/delivery", "/checkout/review")
    page.get_by_text("Some items are not available").wait_for()
    page.goto(f"{site}/checkout")
    page.get_by_label("Another address").first.check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_text("Full name is required").wait_for()
    check(None)

    pages = {route.path for route in ROUTES if route.method == "GET" and not re.search("static|documents", route.path)}
    assert {path for path in pages if not any(re.fullmatch(re.sub("{.*?}", "[^/]+", path), s) for s in seen)} == set()


def test_text_is_readable_in_any_colors(shop, site, product, page):
    for accent, background in (("#ffe600", "#ffffff"), ("#101040", "#111111"), ("#e0457b", "#777777")):
        shop.profile.update({"accent_color": accent, "background_color": background})
        page.goto(f"{site}/products/coat")
        assert_accessible(page)
        painted = page.get_by_role("button", name="Add to cart").evaluate("b => getComputedStyle(b).backgroundColor")
        assert painted == "rgb({}, {}, {})".format(*bytes.fromhex(accent[1:]))


def test_a_template_is_overridden_from_a_folder_and_can_extend_the_original(shop, tmp_path):
    (tmp_path / "storefront").mkdir()
    home = '{% extends "default/home.html" %}{% block hero %}<h1>Hello from {{ shop.name }}</h1>{% endblock %}'
    (tmp_path / "storefront/home.html").write_text(home)
    (tmp_path / "storefront/shop.css").write_text('{% include "default/shop.css" %} h1 { color: teal }')
    (tmp_path / "storefront/cart.html").write_text("{{ no_such_thing }}")
    themed = Shop(replace(shop.ctx, settings=msgspec.structs.replace(shop.ctx.settings, templates=str(tmp_path))))

    with serving(create_app(themed)) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        page = client.get("/").text
        assert "<h1>Hello from My shop</h1>" in page and "Search the shop" in page
        css = client.get(re.search(r'stylesheet" href="([^"]*)', page)[1]).text
        assert ".masthead" in css and css.endswith("h1 { color: teal }")
        broken = client.get("/cart")
        assert broken.status_code == 500 and "Something went wrong" in broken.text
        assert "no_such_thing" not in broken.text


def test_every_link_stays_below_the_mount_point(market, shop, product):
    shop.profile.update({"logo_url": "/media/logo.webp"})
    app = create_app(shop)

    async def mounted(scope, receive, send):
        await app(scope | {"root_path": "/shop"}, receive, send)

    with serving(mounted) as url, closing(httpx.Client(trust_env=False, timeout=60)) as client:
        visitor = Visitor(client, f"{url}/shop")
        pages = [visitor.open(path) for path in ("/", "/products/coat", "/nowhere", "/account")]
        pages += [visitor.add(product), visitor.register(), visitor.reach_review()]
        pages += [visitor.submit("/checkout/review", payment_method="manual")]

    assert "Thank you" in visitor.text and "Sandbox shop" in visitor.text
    links = {link for page in pages for link in re.findall(r'(?:href|src|action)="([^"]*)', page.text)}
    assert {"/shop/media/a.webp", "/shop/media/logo.webp", "/shop/admin/mail"} <= links
    assert [link for link in links if not link.startswith(("/shop/", "#", "data:"))] == []
    assert all(page.url.path.startswith("/shop/") for page in pages)
