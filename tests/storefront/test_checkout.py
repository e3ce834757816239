from contextlib import closing

import httpx
import pytest

from tests.storefront.visitor import EMAIL, Visitor, address_fields
from tests.support.servers import serving
from tillwright import Settings, Shop, create_app


@pytest.fixture
def mug(market, visitor):
    visitor.add(market.product("MUG", 1000))


def leave_to_pay(visitor):
    """Returns the payment page's address."""
    visitor.reach_review()
    return str(visitor.submit("/checkout/review").url)


def way_back(shop, visitor):
    return f"/cart/success?checkout={shop.carts.get(visitor.client.cookies['tillwright_cart']).checkout_id}"


def test_errors_stand_by_their_fields_and_what_was_typed_stays(mug, visitor):
    visitor.open("/checkout")
    typed = address_fields("shipping", postal_code="12") | {"email": "nobody"}
    page = visitor.submit("/checkout", typed, note="Ring twice")

    assert page.status_code == 422
    assert 'id="email-error"' in page.text
    assert 'id="shipping.postal_code-error">The postal code is not valid for United Kingdom' in page.text
    assert typed.items() <= visitor.form("/checkout")[1].items() and ">Ring twice</textarea>" in page.text


def test_the_address_follows_its_country(market, mug, visitor):
    visitor.open("/checkout")
    american = address_fields("shipping", country="US", city="Fresno", postal_code="93650") | {"email": EMAIL}
    assert visitor.submit("/checkout", american, change_country="1").status_code == 200
    assert "ZIP code" in visitor.text and "California" in visitor.text
    visitor.submit("/checkout")
    assert "State is required" in visitor.text
    visitor.submit("/checkout", {"shipping.region": "CA"} | address_fields("billing"), bill_elsewhere="on", note="Hi")
    visitor.submit("/checkout/delivery")
    visitor.submit("/checkout/review", payment_method="manual")

    (order,) = market.orders()
    assert (order.shipping_address.region, order.billing_address.country, order.note) == ("CA", "GB", "Hi")


def test_only_methods_that_serve_the_address_are_offered(shop, mug, visitor):
    shop.shipping_methods.update("post", {"zone": [{"country": "FR"}]})
    visitor.open("/checkout")
    visitor.submit("/checkout", address_fields("shipping"), email=EMAIL)
    assert "no way to deliver" in visitor.text

    shop.shipping_methods.create({"code": "air", "name": "Air", "prices": {"GBP": 900}})
    shop.shipping_methods.create({"code": "van", "name": "Van", "prices": {"GBP": 450}})
    visitor.open("/checkout/review")
    assert visitor.form("/checkout/delivery")[1]["method"] == "van"
    assert visitor.submit("/checkout/delivery", method="post").status_code == 422
    visitor.submit("/checkout/delivery", method="van")
    assert "Order and pay £14.50" in visitor.text


def test_a_pickup_point_without_the_goods_is_no_dead_end(market, shop, visitor):
    for code in ("bare", "stocked"):
        shop.locations.create({"code": code, "name": code, "pickup": True})
    visitor.add(market.product("MUG", 1000, stock={"main": 5, "stocked": 1}))
    visitor.open("/checkout")
    visitor.submit("/checkout", email=EMAIL, receive="collect", name="A Collector")
    method = visitor.form("/checkout/delivery")[1]["method"]
    for point, answer in (("", "Choose where"), ("bare", "None of your order"), ("stocked", "Review and pay")):
        visitor.submit("/checkout/delivery", {f"point.{method}": point})
        assert answer in visitor.text

    market.buy({"MUG": 1}, shipping_method=method, pickup_point="stocked")
    visitor.open("/cart")
    assert "sold out where you chose to collect" in visitor.text and "Check out" in visitor.text


def test_goods_that_need_no_shipping_are_taxed_by_the_billing_address(market, shop, visitor):
    shop.tax_rates.create({"name": "TVA", "country": "FR", "percent": "20"})
    visitor.add(market.product("PDF", 1000, requires_shipping=False))
    visitor.open("/checkout")
    assert "Delivery" not in visitor.text
    visitor.submit("/checkout", address_fields("billing", country="FR", postal_code="75001"), email=EMAIL)
    assert visitor.path == "/checkout/review" and "Order and pay £12.00" in visitor.text


def test_a_free_order_needs_no_payment(market, visitor):
    visitor.add(market.product("GIFT", 0))
    visitor.reach_review()
    visitor.submit("/checkout/review")
    assert "Thank you" in visitor.text and "Nothing to pay" in visitor.text


def test_a_code_used_up_meanwhile_is_put_to_the_shopper(market, mug, visitor):
    market.promotion(code="ONE", applies_to="cart", percent="50", max_uses=1)
    visitor.submit("/cart", code="ONE")
    visitor.reach_review()
    market.buy({"MUG": 1}, code="ONE", email="other@example.com")
    visitor.submit("/checkout/review", payment_method="manual")
    assert "ONE : This code has been used up" in visitor.text and "was £5.00, and is now £10.00" in visitor.text
    visitor.submit("/checkout/review")
    assert "Please pay £10.00" in visitor.text


def test_selling_out_entirely_offers_only_the_way_back(market, mug, visitor):
    visitor.reach_review()
    market.buy({"MUG": 100})
    visitor.submit("/checkout/review")
    assert "nothing has been ordered" in visitor.text and "Sold out" in visitor.text and "and pay" not in visitor.text


def test_a_total_accepted_in_one_currency_is_not_charged_in_another(market, shop, visitor):
    shop.shipping_methods.update("post", {"prices": {"GBP": 0, "EUR": 0}})
    visitor.add(market.product("MUG", {"GBP": 1000, "EUR": 1000}))
    visitor.reach_review()
    shop.carts.update(visitor.client.cookies["tillwright_cart"], {"currency": "EUR"})
    visitor.submit("/checkout/review", payment_method="manual")
    assert "a change to the prices" in visitor.text and "pay €10.00" in visitor.text and market.orders() == []


def test_the_success_page_tells_the_truth_before_and_during_payment(market, shop, mug, visitor):
    shop.profile.update({"capture": "checkout"})  # bank debits are offered only then
    payment_url, back = leave_to_pay(visitor), way_back(shop, visitor)
    visitor.open(back)
    assert "Your payment is not finished" in visitor.text
    market.sandbox.pay(payment_url, "delayed")
    visitor.open(back)
    assert "Your payment is processing" in visitor.text


def test_the_success_page_after_the_checkout_expired(market, shop, mug, visitor):
    leave_to_pay(visitor)
    back = way_back(shop, visitor)
    market.later(hours=1)
    visitor.open(back)
    assert "No order was placed" in visitor.text and "Cart 1" in visitor.text


def test_the_success_page_waits_when_stripe_is_unreachable(market, shop, mug, visitor):
    payment_url, back = leave_to_pay(visitor), way_back(shop, visitor)
    market.sandbox.pay(payment_url, "4242424242424242")
    market.sandbox.faults.next("GET *", "unreachable", times=100)
    assert visitor.open(back).status_code == 200 and "do not pay again" in visitor.text
    market.sandbox.faults.clear()
    visitor.open(back)
    assert "Thank you" in visitor.text


def test_a_payment_page_that_cannot_be_opened_can_be_tried_again(market, mug, visitor):
    visitor.reach_review()
    market.sandbox.faults.next("POST *", "unreachable", times=100)
    assert visitor.submit("/checkout/review").status_code == 503 and "Your cart is kept" in visitor.text
    assert market.stock("MUG") == (100, 0, 0)
    market.sandbox.faults.clear()
    visitor.submit("/checkout/review")
    assert "Pay 10.00 GBP" in visitor.text


def test_a_live_shop_with_no_payment_method_says_so(database_url):
    with Shop.create(database_url, currency="GBP", country="GB", settings=Settings()) as live:
        variants = [{"sku": "MUG", "prices": {"GBP": 100}, "stock": {"main": 1}}]
        product = live.products.create({"title": "Mug", "variants": variants})
        live.shipping_methods.create({"code": "post", "name": "Post", "prices": {"GBP": 0}})
        with serving(create_app(live)) as url, closing(httpx.Client(trust_env=False, timeout=60)) as client:
            visitor = Visitor(client, url)
            visitor.add(product)
            visitor.open("/checkout")
            assert "no payment method" in visitor.text and "Sandbox" not in visitor.text
            visitor.reach_review()
            assert "no payment method" in visitor.text and "and pay £" not in visitor.text


def test_an_order_shows_its_refunds_and_documents(market, shop, visitor):
    market.product("MUG", 1000)
    order, other = market.buy({"MUG": 2}), market.buy({"MUG": 1})
    market.ship(order)
    market.take_back(order, MUG=1)
    shop.jobs.run_due()
    invoice, credit_note = shop.invoices.for_order(order.id)

    visitor.open(f"/orders/{order.id}")
    for text in ("Refunded £10.00", f"Invoice {invoice.number}", f"Credit note {credit_note.number}"):
        assert text in visitor.text
    visitor.open(f"/orders/{order.id}/documents/{invoice.id}")
    assert "£20.00" in visitor.text
    assert visitor.open(f"/orders/{other.id}/documents/{invoice.id}").status_code == 404
    assert visitor.open(f"/orders/{order.number}/documents/{invoice.id}").status_code == 404


def test_an_order_canceled_before_any_charge_shows_no_refund(market, shop, visitor):
    market.product("MUG", 1000)
    unsent, sent = market.buy({"MUG": 1}), market.buy({"MUG": 1})
    shop.orders.capture(sent.id)
    for order, charged in ((unsent, False), (sent, True)):
        shop.orders.cancel(order.id)
        visitor.open(f"/orders/{order.id}")
        assert ("Refunds" in visitor.text, "You have not been charged" in visitor.text) == (charged, not charged)
