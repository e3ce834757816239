"""Second tabs, the Back button, and things that change while the shopper types."""

import re
import secrets

import pytest

from tests.storefront.test_in_a_browser import add, press, reach_review, shows
from tests.storefront.visitor import EMAIL, PASSWORD, Visitor, address_fields, emailed_link
from tests.support.market import ADDRESS
from tillwright.web.storefront.app import ROUTES


@pytest.fixture
def other_tab(visitor):
    return Visitor(visitor.client, visitor.site)


def stands_above_the_button(visitor, text):
    return 0 <= visitor.text.find(text) < max(visitor.text.find("and pay £"), visitor.text.find("Check out"))


def test_a_swap_in_another_tab_is_shown_and_not_ordered(market, visitor, other_tab):
    ink = market.product("INK", 1800, title="Ink mug")
    visitor.add(market.product("SAGE", 1800, title="Sage mug"))
    visitor.reach_review()
    other_tab.add(ink)
    other_tab.submit("/cart", other_tab.button("Remove"))
    other_tab.reach_review(email="other@example.com", **{"shipping.line1": "2 Low Road"})

    visitor.submit("/checkout/review", payment_method="manual")
    assert market.orders() == []
    assert stands_above_the_button(visitor, "a change to the items and your email, address or note")
    assert all(text in visitor.text for text in ("Ink mug", "2 Low Road", "other@example.com", "still £18.00"))
    visitor.submit("/checkout/review")
    assert market.orders()[0].lines[0].sku == "INK"


def test_an_offer_that_shrinks_is_asked_again(market, visitor):
    visitor.add(market.product("TOWEL", 1200, stock=5), 9)
    visitor.add(market.product("CANDLE", 450))
    visitor.reach_review()
    accept = visitor.button("Order what is available and pay £64.50") | {"payment_method": "manual"}
    market.buy({"TOWEL": 5})
    visitor.submit("/checkout/review", accept)
    assert len(market.orders()) == 1 and stands_above_the_button(visitor, "was £64.50, and is now £4.50")
    visitor.submit("/checkout/review", accept)
    assert "Please pay £4.50" in visitor.text


@pytest.mark.parametrize("cause", ["This code has been used up", "was £76.00 when you added it"])
def test_a_total_that_moves_while_the_address_is_typed_is_shown_with_both_figures(market, shop, visitor, cause):
    shop.shipping_methods.update("post", {"prices": {"GBP": 400}})
    market.promotion(code="HALF", percent="50", max_uses=1)
    visitor.add(market.product("LAMP", 7600))
    visitor.submit("/cart", code="HALF", check_out="1")
    assert visitor.path == "/checkout" and "The total was" not in visitor.text
    if "code" in cause:
        market.buy({"LAMP": 1}, code="HALF", email="other@example.com")
    else:
        shop.skus.update("LAMP", {"prices": {"GBP": 15200}})
    visitor.submit("/checkout", address_fields("shipping"), email=EMAIL)
    visitor.submit("/checkout/delivery")
    assert stands_above_the_button(visitor, "The total was £38.00, changed to £76.00, and is now £80.00")
    assert stands_above_the_button(visitor, cause)
    visitor.open("/cart")
    assert stands_above_the_button(visitor, "The total was £38.00")
    assert "The total was" not in visitor.open("/checkout/review").text


def test_the_shoppers_own_choices_are_not_called_changes(market, shop, visitor):
    shop.shipping_methods.update("post", {"prices": {"GBP": 400}})
    shop.tax_rates.create({"name": "TVA", "country": "FR", "percent": "20"})
    mug = market.product("MUG", 1000)
    pages = [visitor.add(mug), visitor.add(mug), visitor.set_quantity(5)]
    pages.append(visitor.reach_review(**{"shipping.country": "FR", "shipping.postal_code": "75001"}))
    assert "Order and pay £64.80" in visitor.text and not any("The total was" in page.text for page in pages)


def test_held_goods_are_shown_as_held_and_go_back_on_sale_when_removed(market, visitor, new_visitor):
    lamp = market.product("LAMP", 4000, stock=1)
    visitor.add(lamp)
    visitor.reach_review()
    visitor.submit("/checkout/review")
    for path in (f"/products/{lamp.slug}", "/products"):
        assert "eld for you" in visitor.open(path).text and "Sold out" not in visitor.text
        assert "Sold out" in new_visitor().open(path).text
    visitor.open("/cart")
    visitor.submit("/cart", visitor.button("Remove"))
    assert market.stock("LAMP") == (1, 0, 0)


@pytest.mark.parametrize("confirmed", [True, False])
def test_ordering_again_from_an_old_tab_leads_to_the_order(market, shop, sandbox, visitor, other_tab, confirmed):
    visitor.add(market.product("MUG", 1000))
    visitor.reach_review()
    other_tab.open("/checkout/review")
    sandbox.pay(str(other_tab.submit("/checkout/review").url))
    if confirmed:
        sandbox.deliver_webhooks()
    visitor.submit("/checkout/review", payment_method="manual")
    (order,) = market.orders()
    assert visitor.path == f"/orders/{order.id}" and "You have already ordered this cart" in visitor.text


def test_the_next_order_starts_from_the_default_address_and_not_from_a_pickup(market, shop, visitor):
    shop.locations.create({"code": "counter", "name": "Counter", "pickup": True})
    mug = market.product("MUG", 1000, stock={"main": 5, "counter": 1})
    visitor.register()
    shop.accounts.update(shop.customers.list().items[0].id, {"addresses": [ADDRESS, ADDRESS | {"line1": "2 Low Road"}]})
    visitor.add(mug)
    visitor.open("/checkout")
    assert visitor.submit("/checkout", receive="collect").status_code == 422
    visitor.submit("/checkout", name="A Collector")
    visitor.submit("/checkout/delivery")
    visitor.submit("/checkout/review", payment_method="manual")
    visitor.open("/account/addresses")
    visitor.submit("/account/addresses", visitor.button("Make default"))

    assert "Sold out" not in visitor.add(mug).text
    visitor.reach_review()
    visitor.submit("/checkout/review", payment_method="manual")
    second, first = market.orders()
    assert (first.name, second.pickup, second.shipping_address.line1) == ("A Collector", None, "2 Low Road")


def test_choosing_delivery_after_collection_leads_to_delivery(market, shop, visitor):
    shop.locations.update("main", {"pickup": True})
    visitor.add(market.product("MUG", 1000))
    visitor.reach_review(receive="collect", name="A Collector")
    visitor.reach_review(receive="deliver")
    assert "1 High Street" in visitor.text and "Collect from" not in visitor.text


def test_only_countries_that_are_served_are_listed_and_pickup_is_not_chosen_unasked(market, shop, visitor):
    shop.locations.update("main", {"pickup": True})
    shop.shipping_methods.update("post", {"zone": [{"country": "FR"}, {"country": "GB", "postcodes": ["E1"]}]})
    visitor.add(market.product("MUG", 1000))
    shipping, billing = re.findall(r'(?s)\.country" autocomplete.*?</select>', visitor.open("/checkout").text)
    assert re.findall(r'value="(\w\w)"', shipping) == ["FR", "GB"] and billing.count("<option") > 200
    visitor.submit("/checkout", address_fields("shipping"), email=EMAIL)
    assert "no way to deliver" in visitor.text and "method" not in visitor.form("/checkout/delivery")[1]


def test_the_limit_on_payment_pages_warns_first_and_is_short(market, visitor):
    visitor.add(market.product("MUG", 1000), 9)
    visitor.reach_review()
    warned = []
    for quantity in (8, 7, 6, 5, 4):
        warned.append("opened the payment page several times" in visitor.open("/checkout/review").text)
        visitor.submit("/checkout/review")
        visitor.open("/cart")
        visitor.set_quantity(quantity)
    visitor.open("/checkout/review")
    assert visitor.submit("/checkout/review").status_code == 429 and "about 2 min" in visitor.text
    market.clock.advance(minutes=2)
    assert "/pay/" in str(visitor.submit("/checkout/review").url)
    assert warned == [False, False, False, False, True]


def test_a_variants_picture_chooses_it(shop, visitor):
    variants = [
        {
            "sku": color,
            "options": {"Color": color},
            "image": f"/media/{color}",
            "prices": {"GBP": 100},
            "stock": {"main": 9},
        }
        for color in ("Sage", "Ink")
    ]
    images = [{"url": f"/media/{name}"} for name in ("Sage", "Ink", "box")]
    shop.products.create({"title": "Mug", "images": images, "variants": variants})
    visitor.open("/products/mug")
    visitor.submit("/products/", image="2", quantity=4)
    visitor.submit("/products/", image="3")
    visitor.submit("/products/")
    (line,) = shop.carts.get(visitor.client.cookies["tillwright_cart"]).lines
    assert (line.sku, line.quantity) == ("Ink", 4)


def test_check_out_keeps_a_typed_quantity_and_leaves_other_lines_as_another_tab_set_them(market, visitor, other_tab):
    jug = market.product("JUG", 300)
    visitor.add(market.product("MUG", 1000))
    visitor.add(jug)
    other_tab.add(jug)
    visitor.set_quantity(3, visitor.button("Check out"))
    assert visitor.path == "/checkout" and "Subtotal £36.00" in visitor.text


@pytest.mark.parametrize("signed_in", [False, True])
def test_every_form_ends_in_a_redirect_whatever_is_wrong_with_it(market, visitor, signed_in):
    if signed_in:
        visitor.register()
    visitor.add(market.product("MUG", 1000))
    token = {"_csrf_token": visitor.form("/cart")[1]["_csrf_token"], "code": "nope", "from_page": "1"}
    paths = [re.sub("{.*?}", "product-mug", route.path) for route in ROUTES if route.method == "POST" and route.csrf]
    for path in sorted(paths, key=lambda path: "sign-out" in path):
        reply = visitor.client.post(visitor.site + path, data=token)
        assert (path, reply.status_code) == (path, 303)
        assert visitor.open(reply.headers["location"]).status_code not in (405, 500), path


def test_a_form_comes_back_once_without_its_password_and_within_a_proxys_header_limit(market, visitor):
    visitor.sign_in(password="not the password")
    assert visitor.form("/account/sign-in")[1] | {"_csrf_token": "", "_once": ""} == {
        "_csrf_token": "",
        "_once": "",
        "next": "/account",
        "email": EMAIL,
        "password": "",
    }
    assert EMAIL not in visitor.open(visitor.path).text

    visitor.add(market.product("MUG", 1000))
    visitor.open("/checkout")
    page = visitor.submit("/checkout", address_fields("shipping"), email="nobody", note=secrets.token_urlsafe(3700))
    assert sum(len(name) + len(value) + 4 for name, value in page.history[0].headers.raw) < 4096
    assert "too long to keep" in visitor.text and visitor.form("/checkout")[1]["shipping.city"] == "London"


def test_back_and_reload_never_ask_to_resend_a_form(market, shop, plain_page):
    page = plain_page

    def back_and_forth(text):
        shows(page, text)
        assert page.reload().request.method == "GET"
        page.goto("/")
        assert page.go_back().request.method == "GET"

    add(page, market.product("MUG", 1000))
    page.get_by_label("Discount code").fill("nope")
    page.get_by_label("Discount code").press("Enter")
    back_and_forth("We do not know this code")
    press(page, "Check out")
    press(page, "Update fields")
    back_and_forth("Your details")
    press(page, "Continue")
    back_and_forth("Enter an email address")
    page.goto("/cart")
    reach_review(page)
    shop.skus.update("MUG", {"prices": {"GBP": 1200}})
    press(page, "Order and pay")
    back_and_forth("The total was £10.00")


def test_saving_an_address_again_from_its_old_page_makes_no_duplicate(shop, visitor):
    customer = shop.accounts.register(EMAIL, PASSWORD).customer.id
    shop.accounts.update(customer, {"addresses": [ADDRESS]})
    visitor.sign_in()
    edit = re.search(r"/account/addresses/edit\?key=\w+", visitor.open("/account/addresses").text)[0]
    visitor.open(edit)
    target, values = visitor.form("/account/addresses/edit")
    for line in ("2 Low Road", "2 Low Road", "3 Low Road"):
        visitor.client.post(target, data=values | {"address.line1": line})
    assert [address.line1 for address in shop.accounts.get(customer).addresses] == ["2 Low Road"]
    assert "has since been changed" in visitor.open(edit).text


def test_a_code_lost_by_the_email_typed_is_shown_with_both_totals(market, visitor):
    lamp = market.product("LAMP", 7600)
    market.promotion(code="HALF", percent="50", max_uses_per_customer=1)
    market.buy({"LAMP": 1}, code="HALF")
    visitor.add(lamp)
    visitor.submit("/cart", code="HALF", check_out="1")
    visitor.reach_review()
    assert stands_above_the_button(visitor, "was £38.00, and is now £76.00")


@pytest.mark.parametrize("price", [500, 2500])
def test_a_delivery_price_is_the_shoppers_choice_only_as_their_page_showed_it(market, shop, visitor, price):
    shop.shipping_methods.update("post", {"prices": {"GBP": 500}})
    visitor.add(market.product("LAMP", 3800))
    visitor.open("/checkout")
    visitor.submit("/checkout", address_fields("shipping") | {"email": EMAIL})
    shop.shipping_methods.update("post", {"prices": {"GBP": price}})
    visitor.submit("/checkout/delivery")
    if price == 500:
        assert "The total was" not in visitor.text
    else:
        assert stands_above_the_button(visitor, "was £43.00, and is now £63.00")


def test_a_customers_form_does_not_save_into_the_next_account(shop, visitor, other_tab):
    visitor.register()
    other_tab.open("/account/details")
    visitor.submit("sign-out")
    visitor.register("next@example.com")
    other_tab.submit("/account/details", name="First Person")
    assert "opened for another account" in other_tab.text
    assert [customer.name for customer in shop.customers.list().items] == ["", ""]


@pytest.mark.parametrize("signs_in", [False, True])
def test_a_reminder_does_not_offer_goods_that_have_been_ordered(market, shop, visitor, new_visitor, signs_in):
    shop.profile.update({"abandoned_cart_emails": True, "email": "shop@example.com"})
    visitor.add(market.product("MUG", 1000))
    visitor.reach_review()
    market.later(hours=5)
    link, reader = emailed_link(shop, "/cart/resume"), new_visitor()
    assert "Put these in my cart" in reader.open(link).text
    if signs_in:
        visitor.register()
    visitor.open("/checkout/review")
    visitor.submit("/checkout/review", payment_method="manual")
    assert "Put these in my cart" not in reader.open(link).text and "has been ordered" in reader.text
