import re

import pytest

from tests.storefront.visitor import EMAIL, PASSWORD, address_fields, emailed_link


def test_guest_orders_appear_once_the_email_is_confirmed(market, shop, new_visitor):
    market.product("MUG", 1000)
    order, first, elsewhere = market.buy({"MUG": 1}), new_visitor(), new_visitor()
    first.register()
    assert "no orders yet" in first.text

    elsewhere.open(emailed_link(shop, "/account/verify"))
    elsewhere.submit("/account/sign-in", email=EMAIL, password=PASSWORD)
    assert not shop.customers.list().items[0].email_verified
    elsewhere.submit("/account/verify")
    assert f"Order {order.number}" in elsewhere.text


def test_signing_out_ends_the_session_and_hides_the_cart(market, visitor):
    visitor.add(market.product("MUG", 1000))
    visitor.register()
    token = visitor.client.cookies["tillwright_customer"]
    visitor.submit("/account/sign-out")
    assert "Cart 1" not in visitor.text
    visitor.client.cookies.set("tillwright_customer", token, domain="127.0.0.1")
    visitor.open("/account/addresses")
    assert visitor.path.startswith("/account/sign-in")


def test_a_wrong_password_or_a_taken_email_keeps_the_email_only(shop, visitor):
    shop.accounts.register(EMAIL, "another password")
    for page in (visitor.sign_in(), visitor.register()):
        assert page.status_code in (401, 409) and f'value="{EMAIL}"' in page.text and PASSWORD not in page.text
    assert 'id="email-error">There is already an account' in visitor.page.text
    assert 'id="password-error"' in visitor.submit("/account/register", password="short").text


def test_a_forgotten_password_is_reset_by_its_link_once(shop, visitor, new_visitor):
    shop.accounts.register(EMAIL, "forgotten password")
    visitor.open("/account/forgot")
    visitor.submit("/account/forgot", email=EMAIL)
    link = emailed_link(shop, "/account/reset")
    late = new_visitor()
    for each in (visitor, late):
        each.open(link)
    visitor.submit("/account/reset", password=PASSWORD)
    late.submit("/account/reset", password="a second try")
    assert "has been used" in late.text
    assert shop.accounts.sign_in(EMAIL, PASSWORD).customer.email == EMAIL


def test_changing_the_password_needs_the_current_one(shop, visitor):
    visitor.register()
    visitor.open("/account/details")
    page = visitor.submit("/account/password", current_password="a guess", password="a new password")
    assert 'id="current_password-error"' in page.text
    visitor.submit("/account/password", current_password=PASSWORD, password="a new password")
    assert visitor.path == "/account/details"
    assert shop.accounts.sign_in(EMAIL, "a new password").customer.email == EMAIL


def test_the_address_book_is_edited_and_used_at_checkout(market, shop, visitor):
    def streets():
        return [address.line1 for address in shop.customers.list().items[0].addresses]

    visitor.register()
    for street in ("1 First Street", "2 Second Street"):
        visitor.open("/account/addresses/edit")
        visitor.submit("/account/addresses/edit", address_fields("address", line1=street))
    first, second = re.findall(r'name="remove" value="(\w+)"', visitor.page.text)
    visitor.open(f"/account/addresses/edit?key={first}")
    visitor.submit("/account/addresses/edit", {"address.line1": "3 Third Street"})
    visitor.submit("/account/addresses", make_default=second)
    assert streets() == ["2 Second Street", "3 Third Street"]

    visitor.add(market.product("MUG", 1000))
    visitor.open("/checkout")
    visitor.submit("/checkout")
    assert "To Test Shopper, 2 Second Street" in visitor.text
    visitor.reach_review(remember="on", **{"shipping.saved": ""})
    visitor.open("/account/addresses")
    for _ in range(2):
        visitor.submit("/account/addresses", remove=second)
    assert streets() == ["3 Third Street", "1 High Street"]


@pytest.mark.settings(client_limits="on")
def test_guessing_codes_is_throttled_by_client(market, visitor):
    visitor.add(market.product("MUG", 1000))
    statuses = [visitor.submit("/cart", code=f"GUESS{n}").status_code for n in range(21)]
    assert statuses == [409] * 20 + [429]


def test_unsubscribing_takes_a_post_from_the_page_or_the_mail_program(market, shop, visitor, http):
    def is_reminded_of_a_new_cart():
        market.later(days=8)  # an address gets one reminder a week
        market.cart({"MUG": 1})
        before = shop.mail.list().items
        for _ in range(2):
            market.later(hours=5)
        return any(mail not in before for mail in shop.mail.list().items)

    shop.profile.update({"abandoned_cart_emails": True})
    market.product("MUG", 1000)
    assert is_reminded_of_a_new_cart()
    link = emailed_link(shop, "/unsubscribe")
    visitor.open(link)
    assert is_reminded_of_a_new_cart()

    assert http.post(link, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    assert not is_reminded_of_a_new_cart()
    visitor.submit("/unsubscribe")
    assert "You are unsubscribed" in visitor.text
