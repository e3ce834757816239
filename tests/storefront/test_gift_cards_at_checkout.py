"""Buying gift cards, and paying with them and with store credit."""

import logging
import zlib
from base64 import urlsafe_b64decode
from contextlib import suppress

import pytest

from tests.storefront.visitor import EMAIL, address_fields

FRIEND = {"gift.email": "friend@example.com", "gift.name": "A <Friend>", "gift.message": "Many\r\nhappy returns"}


@pytest.fixture
def voucher(shop):
    variants = [
        {"sku": f"GIFT{n}", "options": {"Value": f"£{n}"}, "prices": {"GBP": n * 100}, "gift_card": True}
        for n in (25, 50)
    ]
    return shop.products.create({"title": "Voucher", "variants": variants})


@pytest.fixture
def card(shop):
    return lambda amount, **more: shop.gift_cards.create({"amount": amount, "currency": "GBP"} | more)


@pytest.fixture
def shopping(market, visitor):
    visitor.add(market.product("MUG", 3000))
    return visitor


def in_cookies(response):
    """With what the shop packs into them unpacked."""
    found = response.headers.get_list("set-cookie")
    for cookie in list(found):
        with suppress(ValueError, zlib.error):
            found.append(zlib.decompress(urlsafe_b64decode(cookie.split(";")[0].partition(".")[2] + "==")).decode())
    return " ".join(found)


def test_a_card_is_bought_for_someone_with_no_delivery(market, shop, visitor, voucher):
    visitor.open("/products/voucher")
    assert "stock" not in visitor.text.lower() and "Returns within" not in visitor.text
    assert visitor.submit("/products/", FRIEND | {"gift.email": "nobody"}).status_code == 422
    assert "Enter an email address" in visitor.text and "happy returns" in visitor.text
    visitor.submit("/products/", FRIEND | {"gift.message": "x" * 501})
    assert 'id="gift.message-error"' in visitor.page.text
    visitor.submit("/products/", FRIEND, choose="GIFT50")
    assert "friend" not in visitor.path and visitor.form("/products/")[1]["gift.email"] == "friend@example.com"
    visitor.submit("/products/", FRIEND, quantity=2)
    visitor.open("/products/voucher?variant=GIFT50")
    visitor.submit("/products/")
    recipients = ("2 for A <Friend> (friend@example.com): Many happy returns", "1 for you, by email")
    assert all(words in visitor.text for words in recipients) and "Delivery" not in visitor.text

    visitor.open("/checkout")
    assert "Delivery" not in visitor.text
    visitor.submit("/checkout", address_fields("billing"), email=EMAIL)
    assert visitor.path == "/checkout/review" and all(words in visitor.text for words in recipients)
    visitor.submit("/checkout/review", payment_method="manual")
    assert "For A <Friend> (friend@example.com) Not issued yet" in visitor.text
    (order,) = market.orders()
    shop.orders.mark_paid(order.id)
    visitor.open(f"/orders/{order.id}")
    assert "For A <Friend> (friend@example.com) Issued" in visitor.text and "2 × £50.00" in visitor.text
    assert f"For {EMAIL} Issued" in visitor.text and "Cancel order" not in visitor.text


def test_a_shop_without_cards_does_not_speak_of_them(shopping):
    assert "gift card" not in shopping.text.lower()
    shopping.reach_review()
    assert "gift card" not in shopping.text.lower() and "Left to pay" not in shopping.text


def test_cards_pay_their_shares_and_a_provider_the_rest(market, shopping, card):
    first, second = card(1000), card(500)
    market.promotion(code="TEN", applies_to="cart", percent="10")
    shopping.submit("/cart", code=first.code.lower())
    assert f"Gift card ending in {first.ending} Pays £10.00" in shopping.text
    shopping.reach_review()
    for code in (second.code, "ten"):
        shopping.submit("/checkout/codes", code=code)
    assert "Total £27.00" in shopping.text and "Left to pay £12.00" in shopping.text
    shopping.submit("/checkout/codes", remove_card=second.id)
    assert "Order and pay £17.00" in shopping.text and "has changed" not in shopping.text
    market.sandbox.pay(str(shopping.submit("/checkout/review").url), "4242424242424242")
    shopping.open(
        f"/cart/success?checkout={market.shop.carts.get(shopping.client.cookies['tillwright_cart']).checkout_id}"
    )
    assert f"£10.00 paid by gift card ending in {first.ending}" in shopping.text
    assert "£17.00 reserved, not yet charged" in shopping.text


def test_a_card_that_pays_everything_needs_one_button(market, shopping, card):
    shopping.submit("/cart", code=card(5000).code)
    assert "Pays £30.00, which leaves £20.00" in shopping.text
    shopping.reach_review()
    assert "Place order" in shopping.text and "payment_method" not in shopping.page.text
    shopping.submit("/checkout/review")
    assert "Thank you" in shopping.text and "You chose" not in shopping.text and "left to pay" not in shopping.text
    assert market.orders()[0].money.captured == 3000


@pytest.mark.parametrize(("mishap", "told", "left"), [("drained", "Pays £10.00", 20), ("disabled", "disabled", 30)])
def test_a_card_that_pays_less_than_the_page_showed_orders_nothing(market, shop, shopping, card, mishap, told, left):
    used = card(5000)
    shopping.submit("/cart", code=used.code)
    shopping.reach_review()
    if mishap == "drained":
        shop.gift_cards.adjust(used.id, amount=-4000, reason="Spent elsewhere")
    else:
        shop.gift_cards.disable(used.id)
    assert shopping.submit("/checkout/review").status_code == 409 and not market.orders()
    for words in (told, f"You now have £{left}.00 left to pay", "Nothing has been ordered or charged"):
        assert words in shopping.text
    shopping.submit("/checkout/review", payment_method="manual")
    assert f"Please pay £{left}.00" in shopping.text


def test_a_card_says_why_it_cannot_pay(shopping, card, voucher):
    shopping.submit("/cart", code=card(1000, currency="EUR").code)
    assert "This gift card is in another currency" in shopping.text
    shopping.add(voucher)
    shopping.submit("/cart", code=card(9000).code)
    assert "Pays £30.00" in shopping.text and "must be paid for another way" in shopping.text
    shopping.set_quantity(0)
    assert "A gift card cannot pay for another gift card" in shopping.text


def test_a_code_is_never_shown_again(shop, shopping, card, caplog):
    caplog.set_level(logging.DEBUG, "tillwright")
    good, stopped = card(100), card(100)
    shop.gift_cards.disable(stopped.id)
    shopping.reach_review()
    for page, action in (("/cart", "/cart"), ("/checkout/review", "/checkout/codes")):
        for typed in (good.code, stopped.code, good.code[:-1], f"{good.code}/", good.code * 20):
            shopping.open(page)
            shown = shopping.submit(action, code=typed)
            assert shopping.path == page
            said = caplog.text + "".join(r.text + str(r.url) + in_cookies(r) for r in (*shown.history, shown))
            assert typed[:14] not in said


@pytest.mark.settings(client_limits="on")
def test_each_miss_is_one_guess_even_where_it_could_not_be_a_discount_code(shopping, card):
    misses = ["A" + " " * 70 * (n % 2) + f"GUESS{n}" for n in range(20)]
    assert [shopping.submit("/cart", code=code).status_code for code in misses] == [409, 422] * 10
    assert shopping.submit("/cart", code=card(100).code).status_code == 429


def test_store_credit_is_offered_to_its_customer_and_to_nobody_after(market, shop, shopping, card):
    shopping.register()
    shop.gift_cards.give_credit(shop.customers.list().items[0].id, amount=1200, currency="GBP", reason="Sorry")
    shopping.open("/cart")
    assert "You have £12.00 of store credit" in shopping.text
    stale = shopping.form("/cart")
    shopping.submit("/cart", shopping.button("Use store credit"))
    assert "Store credit Pays £12.00" in shopping.text
    shopping.submit("/cart", store_credit="keep")
    assert "Left to pay" not in shopping.text
    shopping.submit("/cart", store_credit="use", code=card(500).code)
    assert "Left to pay so far £13.00" in shopping.text

    shopping.open("/account")
    shopping.submit("/account/sign-out")
    shopping.add(market.product("JUG", 2000))
    shopping.client.post(stale[0], data=stale[1] | {"store_credit": "use"})
    shopping.open("/cart")
    assert "Total so far £20.00" in shopping.text
    assert not any(words in shopping.text for words in ("£12.00", "ending in", "Left to pay"))
