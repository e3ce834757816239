"""Forged posts, double clicks, markup in what people type, and redirects."""

import re

import httpx
import pytest

from tests.storefront.visitor import EMAIL, PASSWORD, address_fields
from tests.support.market import ADDRESS, at_once
from tillwright.web.storefront.app import ROUTES

MARKUP = "\"'><img src=x id=injected></textarea></title>"


def test_every_post_needs_this_visitors_token(new_visitor):
    visitor, stranger = new_visitor(), new_visitor()
    visitor.register()
    stranger.open("/account/sign-in")
    theirs = stranger.form("/account/sign-in")[1]["_csrf_token"]
    paths = {re.sub(r"{.*?}", "x", route.path) for route in ROUTES if route.method == "POST"} - {"/unsubscribe"}

    assert len(paths) > 15
    for path in paths:
        for data in ({}, {"_csrf_token": theirs}):
            refused = visitor.client.post(visitor.site + path, data=data)
            assert (path, refused.status_code) == (path, 403) and "This form has expired" in refused.text


@pytest.fixture(params=["together", "first reply lost", "first reply kept"])
def double_click(request, visitor):
    """Sends a form twice. A browser follows the second reply, and may or may not have had the first one's cookies."""

    def click(action, values=(), **more):
        target, usual = visitor.form(action)
        data, cookies = usual | dict(values) | more, httpx.Cookies(visitor.client.cookies)

        def first():
            return httpx.post(target, data=data, cookies=cookies, timeout=60, trust_env=False)

        def second():
            return visitor.client.post(target, data=data, follow_redirects=True)

        if request.param == "together":
            earlier, visitor.page = at_once([first, second])
        else:
            earlier = first() if request.param == "first reply lost" else visitor.client.post(target, data=data)
            visitor.page = second()
        assert (earlier.status_code, visitor.page.status_code) == (303, 200)

    return click


@pytest.mark.both_databases
def test_double_clicks_from_the_first_add_to_the_return(market, visitor, double_click):
    visitor.open(f"/products/{market.product('MUG', 1000).slug}")
    double_click("/products/", quantity=2)
    assert "Subtotal £20.00" in visitor.text
    visitor.open("/products/product-mug")
    double_click("/products/")
    assert "Subtotal £30.00" in visitor.text

    visitor.reach_review()
    double_click("/checkout/review")
    assert market.stock("MUG") == (100, 3, 0)
    visitor.open("/checkout/review")
    double_click("/checkout/review", payment_method="manual")
    (order,) = market.orders()
    assert "Thank you" in visitor.text and market.stock("MUG") == (100, 0, 3)

    market.shop.orders.mark_paid(order.id)
    market.ship(order)
    visitor.open(f"/orders/{order.id}/return")
    double_click("/return", {"quantity.MUG": "1"})
    assert len(market.order(order).returns) == 1


def test_double_clicks_on_an_account(market, shop, visitor, double_click):
    visitor.add(market.product("MUG", 1000))
    visitor.open("/account/register")
    double_click("/account/register", email=EMAIL, password=PASSWORD)
    assert "Account Cart 1" in visitor.text
    visitor.open("/account/addresses/edit")
    double_click("/account/addresses/edit", address_fields("address"))
    assert [len(customer.addresses) for customer in shop.customers.list().items] == [1]
    visitor.open("/cart")
    double_click("/cart", visitor.button("Remove"))
    assert "Your cart is empty" in visitor.text


def test_a_repeated_password_change_leaves_the_customer_signed_in(visitor):
    visitor.register()
    visitor.open("/account/details")
    target, usual = visitor.form("/account/password")
    typed = {"current_password": PASSWORD, "password": "a new password"}
    httpx.post(target, data=usual | typed, cookies=visitor.client.cookies, timeout=60, trust_env=False)
    visitor.submit("/account/password", typed)
    assert visitor.path == "/account/details" and "Your password is changed" in visitor.text


def test_markup_stays_text(market, shop, visitor):
    shop.profile.update({"name": MARKUP, "tagline": MARKUP, "manual_payment_instructions": MARKUP})
    shop.collections.create({"slug": "all", "title": MARKUP, "description": MARKUP})
    product = market.product(MARKUP, 1000, title=MARKUP, options={MARKUP: MARKUP})
    address = address_fields("shipping", **dict.fromkeys(ADDRESS.keys() - {"country", "postal_code"}, MARKUP))

    pages = [visitor.open(path) for path in ("/", "/collections/all", f"/search?q={MARKUP}")]
    pages += [visitor.open(f"/products/{product.slug}"), visitor.add(product), visitor.open("/checkout")]
    pages += [visitor.submit("/checkout", address, email=MARKUP, note=MARKUP)]
    pages += [visitor.reach_review(note=MARKUP, **address), visitor.submit("/checkout/review", payment_method="manual")]

    assert "Thank you" in visitor.text and visitor.text.count(MARKUP) >= 9
    for page in pages:
        assert "<img src=x" not in page.text and "&lt;img src=x" in page.text


def test_next_leads_only_within_the_site(shop, visitor):
    shop.accounts.register(EMAIL, PASSWORD)
    visitor.open("/account/sign-in")
    target, usual = visitor.form("/account/sign-in")
    for given in ("//example.com", "https://example.com", "/\\example.com", "/\t/example.com", "example.com"):
        reply = visitor.client.post(target, data=usual | {"email": EMAIL, "password": PASSWORD, "next": given})
        assert reply.headers["location"] == "/account"
        assert visitor.client.get(target, params={"next": given}).headers["location"] == "/account"
    assert visitor.client.get(target, params={"next": "/search?q=a+b"}).headers["location"] == "/search?q=a+b"
