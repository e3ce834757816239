"""Whole jobs done in Chromium, with JavaScript off."""

import io
from contextlib import closing

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.admin.clerk import PASSWORD
from tests.support.market import ADDRESS, key, units
from tests.support.servers import serving
from tillwright import Settings, Shop, create_app


class Staff:
    def __init__(self, page):
        self.page, self.clicks = page, 0

    def sign_in(self, url):
        self.page.goto(url)
        self.fill({"Email": "owner@example.com", "Password": PASSWORD})
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("button", name="Sign out")).to_be_visible()

    def click(self, *names):
        for name in names:
            self.page.locator(f':is(a, button, summary, summary h2):text-is("{name}"):visible').first.click()
            self.clicks += 1

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(label=option)
        self.clicks += 2  # one opens the list

    def fill(self, values):
        for label, text in values.items():
            self.page.get_by_label(label, exact=True).first.fill(text)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)


@pytest.fixture
def staff(browser):
    with closing(browser.new_context(java_script_enabled=False)) as context:
        context.set_default_timeout(15_000)
        yield Staff(context.new_page())


def test_a_staff_day(market, shop, site, staff):
    shop.staff.add("owner@example.com", PASSWORD, role="owner")
    shop.locations.create({"code": "north", "name": "North"})
    market.product("A", 1000, title="Mug")
    market.product("B", 2500, stock={"north": 10}, title="Jug")
    order = market.buy({"A": 3, "B": 1})
    staff.sign_in(f"{site}/admin")
    staff.click("1 to ship", "#1001", "Cancel items")

    staff.fill({"Mug": "1", "Jug": "0", "Reason": "Ordered too many"})
    staff.click("Preview")
    staff.sees("The shopper will be charged £10.00 less")
    assert market.order(order).refunds == []
    staff.click("Confirm")

    for tracking in ("FIRST1", "SECOND2"):
        staff.click("Pack these", "Dispatch")
        staff.fill({"Carrier": "Post", "Tracking number": tracking})
        staff.click("Dispatch")
        staff.sees(f"Post {tracking}")
    staff.click("Mark delivered", "Mark delivered", "Start a return")
    staff.fill({"Mug": "2", "Reason": "One is chipped"})
    staff.click("Start return", "Dashboard", "Decide", "Approve", "Approve return", "Mark received", "Inspect")
    staff.fill({"Back in stock": "1", "Damaged": "1"})
    staff.click("Save findings", "Refund return", "Preview")
    staff.sees("£20.00 goes back to the shopper")
    staff.click("Confirm", "Refund")

    staff.fill({"Goodwill (GBP)": "£2,50"})
    staff.click("Preview")
    staff.page.get_by_role("button", name="Confirm").dblclick()
    staff.sees("Refunded £2.50")

    done = market.order(order)
    assert [(s.location, s.state) for s in done.shipments] == [("main", "delivered"), ("north", "dispatched")]
    assert (done.money.captured, done.money.refunded, market.sandbox.dashboard.balance("gbp")) == (4500, 2250, 2250)
    assert (market.stock("A"), market.stock("B")) == ((99, 0, 0), (9, 0, 0))
    assert shop.audit.run().ok
    staff.click("Activity")
    expect(staff.page.get_by_role("row", name="Return approved")).to_contain_text("owner@example.com")


def test_a_size_is_swapped_in_five_clicks(market, shop, site, staff):
    shop.staff.add("owner@example.com", PASSWORD, role="owner")
    shirt = market.product("M", 2000, title="Shirt", options={"Size": "Medium"})
    large = {"sku": "L", "options": {"Size": "Large"}, "prices": {"GBP": 2000}, "stock": {"main": 1}}
    shop.products.add_variant(shirt.id, large)
    order = market.buy({"M": 1})
    staff.sign_in(f"{site}/admin/orders/{order.id}")

    staff.click("Edit order")
    staff.choose("Swap for", "Large · £20.00")
    staff.click("Preview")
    staff.sees("The order costs the same")
    staff.click("Confirm")

    staff.sees("The order is changed. It costs the same.")
    assert staff.clicks <= 5
    assert {line.sku: line.units for line in market.order(order).lines} == {"M": {"canceled": 1}, "L": {"open": 1}}
    assert (market.stock("M"), market.stock("L")) == ((100, 0, 0), (1, 0, 1))


def test_an_empty_shop_is_set_up_on_a_phone(database_url, staff):
    photo = io.BytesIO()
    Image.new("RGB", (40, 40), "teal").save(photo, "PNG")
    upload = {"name": "mug.png", "mimeType": "image/png", "buffer": photo.getvalue()}
    settings = Settings(client_limits="off")
    with Shop.create(database_url, currency="GBP", country="GB", settings=settings) as shop:
        shop.staff.add("owner@example.com", PASSWORD, role="owner")
        with serving(create_app(shop)) as url:
            staff.page.set_viewport_size({"width": 375, "height": 700})
            staff.sign_in(f"{url}/admin")
            staff.click("Add a product")
            staff.fill({"Title": "Mug", "SKU": "MUG/1", "Price (GBP)": "£12", "Stock on hand": "5"})
            staff.fill({"Description": "Holds < 1 pint.\n\nStoneware."})
            staff.page.get_by_label("Add images").set_input_files([upload])
            staff.click("Add product", "My shop", "Add a way to ship")
            staff.fill({"Name": "Standard post", "Price (GBP)": "3,60"})
            staff.page.keyboard.press("Enter")
            staff.sees("Added the shipping method")
            staff.click("My shop", "Take payments")
            staff.fill({"Shop name": "Mug Shop", "How to pay": "Pay by transfer."})
            staff.page.get_by_label("Accept bank transfer").check()
            staff.page.get_by_label("Or upload a logo").set_input_files([upload])
            staff.click("Save")
            staff.page.get_by_text("Menu").click()
            staff.click("Go live", "Set up")
            staff.fill({"Name": "VAT", "Percent": "20%"})
            staff.click("Add tax rate", "Mug Shop")
            expect(staff.page.locator("main")).not_to_contain_text("Before you can sell")

        cart = shop.carts.create(lines=units(**{"MUG/1": 2}))
        details = {"email": "shopper@example.com", "shipping_address": ADDRESS, "shipping_method": "standard-post"}
        shop.carts.update(cart.id, details)
        order = shop.orders.get(shop.checkout.start(cart.id, expected_total=2760, idempotency_key=key()).order_id)
        assert (order.state, order.totals.tax_included) == ("pending_payment", 460)
        (product,) = shop.products.list().items
        assert product.description == "<p>Holds &lt; 1 pint.</p><p>Stoneware.</p>"
        assert product.images[0].url == shop.profile.get().logo_url


def test_a_drafts_item_names_have_room_at_every_width(market, shop, site, staff):
    shop.staff.add("owner@example.com", PASSWORD, role="owner")
    market.product("LAMP", 12500, title="Pleated table lamp")
    draft = shop.drafts.create({"lines": units(LAMP=1)})
    staff.sign_in(f"{site}/admin/drafts/edit?id={draft.id}")
    for width in (360, 780, 1000, 1100, 1280):
        staff.page.set_viewport_size({"width": width, "height": 800})
        assert staff.page.locator("tbody .named > div").bounding_box()["width"] > 90, width
