"""A message says what really happened, in the tone that suits it."""

import httpx
import pytest

from tests.storefront.visitor import EMAIL, PASSWORD, Visitor, address_fields, emailed_link
from tests.support.market import ADDRESS, units
from tests.support.servers import serving
from tillwright import Settings, Shop, create_app


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_another_accounts_link_confirms_nothing(shop, visitor, is_confirmed):
    visitor.register()
    visitor.open(emailed_link(shop, "/account/verify"))
    target, values = visitor.form("/account/verify")
    if is_confirmed:
        visitor.submit("/account/verify")
        assert visitor.notice == ("good", "Your email address is confirmed.")
    other = shop.accounts.register("other@example.com", PASSWORD).customer
    link = emailed_link(shop, "/account/verify")
    visitor.open(link)
    assert visitor.notice == ("bad", "That link is for another account. Sign in to that one.")
    visitor.page = visitor.client.post(target, data=values | {"token": link.partition("=")[2]}, follow_redirects=True)
    assert visitor.notice == ("bad", "That link is for another account. Sign in to that one.")
    assert not shop.accounts.get(other.id).email_verified


def test_a_used_or_expired_link_shows_no_form(market, shop, visitor, new_visitor):
    visitor.register()
    confirming = emailed_link(shop, "/account/verify")
    visitor.open(confirming)
    visitor.submit("/account/verify")
    visitor.open(confirming)
    assert visitor.path == "/account" and "is already confirmed" in visitor.notice[1]

    for spoil in (lambda token: shop.accounts.reset_password(token, PASSWORD), lambda _: market.later(hours=2)):
        shop.accounts.request_password_reset(EMAIL)
        link, reader = emailed_link(shop, "/account/reset"), new_visitor()
        assert "Save password" in reader.open(link).text
        spoil(link.partition("=")[2])
        assert "Save password" not in reader.open(link).text
        assert reader.notice[0] == "bad" and "has been used or has expired" in reader.notice[1]


def test_a_wrong_current_password_changes_nothing_even_if_the_new_one_is_the_real_one(visitor):
    visitor.register()
    visitor.open("/account/details")
    page = visitor.submit("/account/password", current_password="a guess", password=PASSWORD)
    assert 'id="current_password-error"' in page.text and "password is changed" not in visitor.text


def test_a_password_form_whose_session_has_ended_changes_nothing(shop, visitor):
    visitor.register()
    visitor.open("/account/details")
    shop.accounts.sign_out(visitor.client.cookies["tillwright_customer"])
    visitor.submit("/account/password", current_password="a guess", password=PASSWORD)
    assert visitor.path.startswith("/account/sign-in") and visitor.notice[0] == "bad"


def test_no_link_is_said_to_have_been_sent_before_one_is(shop, visitor):
    customer = shop.customers.create({"email": EMAIL})
    visitor.client.cookies.set("tillwright_customer", shop.accounts.mint_session(customer.id).token, "127.0.0.1")
    visitor.open("/account")
    assert "emailed" not in visitor.text and "Email me a link" in visitor.text
    visitor.submit("/account/verify/again")
    assert "on its way" in visitor.notice[1] and emailed_link(shop, "/account/verify")
    shop.customers.update(customer.id, {"email_verified": True})
    visitor.submit("/account/verify/again")
    assert visitor.notice == ("caution", f"{EMAIL} is already confirmed.")


def test_a_shop_with_no_mail_server_promises_no_link(database_url):
    with (
        Shop.create(database_url, currency="GBP", country="GB", settings=Settings()) as shop,
        serving(create_app(shop)) as url,
        httpx.Client(timeout=60, trust_env=False) as client,
    ):
        visitor = Visitor(client, url)
        visitor.register()
        for page, action in (("/account", "/account/verify/again"), ("/account/forgot", "/account/forgot")):
            visitor.open(page)
            visitor.submit(action, email=EMAIL)
            assert visitor.notice[0] == "bad" and "cannot send email" in visitor.notice[1]


def test_saved_items_are_back_only_as_far_as_they_are_still_sold(market, shop, visitor, new_visitor):
    for sku in "AB":
        market.product(sku, 1000)
    link, late = f"/cart/resume?cart={shop.carts.create(lines=units(A=1, B=1)).id}", new_visitor()
    for each in (visitor, late):
        each.open(link)
    shop.skus.update("A", {"active": False})
    visitor.submit("/cart/resume")
    assert visitor.notice == ("caution", "Only the saved items that we still sell are in your cart.")
    shop.skus.update("B", {"active": False})
    late.submit("/cart/resume")
    assert late.notice is None and "None of it can be bought now" in late.text and "Put these" not in late.text


def test_the_shortage_page_gives_each_lines_own_reason(market, shop, visitor):
    shop.locations.create({"code": "bath", "name": "Bath", "pickup": True, "address": ADDRESS})
    shop.shipping_methods.create({"code": "collect", "name": "Collect", "prices": {"GBP": 0}, "pickup": True})
    for sku in ("FINE", "UNPRICED", "GONE"):
        visitor.add(market.product(sku, 1000, stock={"main": 5, "bath": 5}))
    visitor.add(market.product("ELSEWHERE", 1000, stock={"main": 5}))
    visitor.reach_review()
    visitor.open("/checkout/delivery")
    visitor.submit("/checkout/delivery", {"method": "collect", "point.collect": "bath"})
    shop.skus.update("UNPRICED", {"prices": {"EUR": 1000}})
    shop.skus.update("GONE", {"active": False})
    visitor.open("/checkout/review")
    for reason in ("UNPRICED Not sold in GBP", "GONE No longer sold", "ELSEWHERE Sold out at your pickup point"):
        assert reason in visitor.text
    assert "Another way to get your order may have more" in visitor.text


def test_an_overlong_address_is_refused_in_plain_words(market, visitor):
    visitor.add(market.product("MUG", 1000))
    visitor.open("/checkout")
    visitor.submit("/checkout", address_fields("shipping", line1="x" * 256), email=EMAIL)
    assert "It has more than 255 characters." in visitor.text and "Expected" not in visitor.text
