"""A shopper's journeys in Chromium, with JavaScript off."""

import re

import pytest
from playwright.sync_api import expect

from tests.storefront.visitor import EMAIL, PASSWORD
from tests.support.market import ADDRESS, key, units


@pytest.fixture
def page(plain_page):
    return plain_page


def press(page, name):
    main = page.locator("main")
    main.get_by_role("button", name=name).or_(main.get_by_role("link", name=name)).first.click()


def shows(page, *texts):
    for text in texts:
        expect(page.locator("main")).to_contain_text(text)


def add(page, product, quantity=1):
    page.goto(f"/products/{product.slug}")
    page.get_by_label("Quantity").fill(str(quantity))
    press(page, "Add to cart")


def reach_review(page):
    press(page, "Check out")
    page.get_by_label("Email").fill(EMAIL)
    delivery = page.get_by_role("group", name="Delivery address")
    for label, part in {"Full name": "name", "Street": "line1", "Town": "city", "Postcode": "postal_code"}.items():
        delivery.get_by_label(label).fill(ADDRESS[part])
    delivery.get_by_label("Postcode").press("Enter")
    page.wait_for_url("**/checkout/delivery")
    press(page, "Continue")
    page.wait_for_url("**/checkout/review")


def pay_on_sandbox(page, total):
    page.get_by_role("button", name=f"Pay {total[1:]} GBP").click()
    page.wait_for_url("**/cart/success?checkout=*")
    shows(page, "Thank you for your order")


def test_a_purchase_from_search_to_the_order_page(market, shop, page):
    sizes = [
        {"sku": f"TEE-{size}", "options": {"Size": size}, "prices": {"GBP": price}, "stock": {"main": 9}}
        for size, price in (("S", 2000), ("L", 2500))
    ]
    shop.products.create({"title": "Linen shirt", "variants": sizes})
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.promotion(code="TEN", applies_to="cart", percent="10")
    hosts = set()
    page.on("request", lambda request: hosts.add(re.split("[/:]", request.url)[3]))

    page.goto("/")
    page.get_by_role("searchbox").fill("lin")
    page.get_by_role("searchbox").press("Enter")
    page.wait_for_url("**/search?q=lin")
    press(page, "Linen shirt")
    page.get_by_role("button", name="L", exact=True).click()
    shows(page, "£25.00")
    page.get_by_label("Quantity").fill("2")
    press(page, "Add to cart")
    page.get_by_label("Discount code").fill("ten")
    press(page, "Apply")
    shows(page, "£50.00", "-£5.00", "VAT (20%)", "£9.00")
    reach_review(page)
    press(page, "Order and pay £54.00")
    pay_on_sandbox(page, "£54.00")
    press(page, "its private link")

    (order,) = market.orders()
    shows(page, f"Order {order.number}", "Confirmed", "1 High Street")
    assert [(line.sku, line.quantity) for line in order.lines] == [("TEE-L", 2)]
    assert (order.state, order.money.authorized) == ("paid", 5400)
    assert hosts == {"127.0.0.1"}
    page.goto("/cart")
    shows(page, "Your cart is empty")


def test_signing_in_shows_the_merged_cart(market, shop, page):
    mug, _ = market.product("MUG", 1000), market.product("JUG", 3000)
    customer = shop.accounts.register(EMAIL, PASSWORD).customer
    shop.carts.create(lines=units(MUG=1, JUG=1), customer_id=customer.id)
    add(page, mug, 3)
    press(page, "Check out")
    press(page, "Sign in")
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")

    shows(page, "We combined this cart", "£60.00")
    expect(page.get_by_label("Quantity of Product MUG")).to_have_value("3")
    expect(page.get_by_label("Quantity of Product JUG")).to_have_value("1")


def test_a_changed_price_is_put_to_the_shopper(market, shop, page):
    add(page, market.product("MUG", 1000))
    reach_review(page)
    shop.skus.update("MUG", {"prices": {"GBP": 1200}})
    press(page, "Order and pay £10.00")

    shows(page, "The total was £10.00, and is now £12.00")
    assert market.stock("MUG") == (100, 0, 0)
    press(page, "Order and pay £12.00")
    pay_on_sandbox(page, "£12.00")
    assert market.orders()[0].totals.total == 1200


def test_a_shortage_offers_what_is_left(market, page):
    add(page, market.product("MUG", 1000, stock=3), 3)
    reach_review(page)
    market.buy({"MUG": 1})
    press(page, "Order and pay £30.00")

    shows(page, "Only 2 available", "The total was £30.00, and is now £20.00")
    press(page, "Order what is available and pay £20.00")
    pay_on_sandbox(page, "£20.00")
    assert market.stock("MUG") == (3, 0, 3)


def test_coming_back_unpaid_loses_nothing(market, page):
    add(page, market.product("MUG", 1000, stock=1))
    reach_review(page)
    press(page, "Order and pay")
    press(page, "Back to the shop")

    shows(page, "everything is as you left it", "Product MUG")
    expect(page.locator("main")).not_to_contain_text("Sold out")
    press(page, "Continue to payment")
    shows(page, EMAIL, "1 High Street")
    press(page, "Order and pay")
    pay_on_sandbox(page, "£10.00")
    assert market.stock("MUG") == (1, 0, 1)


def test_a_return_is_requested_from_the_order_page(market, page):
    market.product("MUG 1/2", 1000)
    order = market.buy({"MUG 1/2": 2})
    market.ship(order, carrier="Parcel Co", tracking_number="PC123")
    page.goto(f"/orders/{order.id}")
    shows(page, "On its way", "PC123")
    press(page, "Return items")
    page.get_by_label("Why are you").fill("Too small")
    press(page, "Request return")
    shows(page, "Choose at least one item")
    page.get_by_label("Product MUG").fill("1")
    press(page, "Request return")

    shows(page, "Requested", "You wrote: Too small")
    (returned,) = market.order(order).returns
    assert [(line.sku, line.quantity) for line in returned.lines] == [("MUG 1/2", 1)]


def test_collecting_needs_no_address(market, shop, page):
    shop.locations.create({"code": "counter", "name": "The counter", "pickup": True})
    add(page, market.product("MUG", 1000, stock={"counter": 5}))
    press(page, "Check out")
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("I will collect it").check()
    expect(page.get_by_role("group", name="Delivery address")).to_be_hidden()
    page.get_by_label("Name of whoever collects it").fill("A Collector")
    press(page, "Continue")
    page.wait_for_url("**/checkout/delivery")
    press(page, "Continue")
    page.get_by_label("Pay later").check()
    press(page, "Order and pay")

    shows(page, "How to pay", "The counter")
    (order,) = market.orders()
    assert (order.state, order.pickup.code, order.shipping_address) == ("pending_payment", "counter", None)
    assert order.name == "A Collector"


def test_an_order_paid_by_gift_card_is_edited_corrected_and_canceled(market, shop, page):
    card = shop.gift_cards.create({"amount": 5000, "currency": "GBP"})
    market.product("JUG", 700)
    add(page, market.product("MUG", 1000))
    reach_review(page)
    page.get_by_label("Discount code or gift card").fill(card.code)
    page.get_by_label("Discount code or gift card").press("Enter")
    shows(page, "Pays £10.00, which leaves £40.00")
    press(page, "Place order")
    shows(page, "Thank you for your order", f"£10.00 paid by gift card ending in {card.ending}")

    (order,) = market.orders()
    shop.orders.edit(order.id, add=units(JUG=1), idempotency_key=key())
    press(page, "Correct the address")
    page.get_by_label("Street").fill("2 Low Street")
    page.get_by_label("Street").press("Enter")
    shows(page, "Your order will go to the address below", "2 Low Street", "Added 1 × Product JUG", "Pay £7.00 online")
    press(page, "Cancel order")
    shows(page, "£10.00 goes back to the gift card", "no longer have £7.00 to pay")
    press(page, "Cancel this order")
    shows(page, "Your order is canceled", f"£10.00 to the gift card ending in {card.ending}")
    assert shop.gift_cards.get(card.id).balance == 5000
