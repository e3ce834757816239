"""PayPal on the storefront, in the back office and on a served sandbox shop."""

import httpx
import pytest

from tests.storefront.visitor import Visitor
from tests.support.accessibility import assert_accessible
from tests.support.market import ADDRESS, key, units
from tests.support.servers import Node, wait_until
from tillwright import Settings, Shop


@pytest.fixture
def visitor(site):
    with httpx.Client(timeout=60, trust_env=False) as client:
        yield Visitor(client, site)


def answer(visitor, **form):
    visitor.page = visitor.client.post(visitor.page.url, data=form, follow_redirects=True)


def test_it_is_offered_after_stripe_once_it_is_switched_on(market, admin, http):
    market.product("A", 2000)
    cart, headers = market.cart({"A": 1}), {"Idempotency-Key": key()}
    asked = {"expected_total": 2000, "payment_method": "paypal"}
    refused = http.post(f"/api/store/carts/{cart.id}/checkout", json=asked, headers=headers)
    assert (refused.status_code, refused.json()["code"]) == (409, "payments_not_configured")
    assert admin.patch("/shop", json={"paypal": True}).json()["paypal"] is True
    assert http.get("/api/store/payment-methods").json()["items"] == ["stripe", "paypal", "manual"]
    assert http.get("/api/store/payment-methods?currency=INR").json()["items"] == ["stripe", "manual"]
    assert market.start(cart).payment_method == "stripe"


def test_a_shopper_cancels_is_declined_and_then_pays(market, paypal, visitor):
    visitor.add(market.product("MUG", 1250, title="Mug <b>"))
    visitor.reach_review()
    assert visitor.text.index("Pay online") < visitor.text.index("Pay with PayPal") < visitor.text.index("Pay later")
    page = visitor.submit("/checkout/review", payment_method="paypal")
    assert "Mug &lt;b&gt;" in page.text and "Approve 12.50 GBP" in visitor.text
    answer(visitor, action="cancel")
    assert visitor.path.startswith("/cart?token=") and "Mug" in visitor.text
    visitor.page = page
    answer(visitor, action="approve", funding="declined")
    assert "Your payment is not finished" in visitor.text and not market.orders()
    visitor.page = page
    answer(visitor, action="approve")
    assert "You chose “Pay with PayPal”" in visitor.text
    assert [order.state for order in market.orders()] == ["paid"]


def test_it_is_not_offered_for_a_currency_that_it_does_not_take(market, shop, paypal, visitor, http):
    product = market.product("MUG", {"GBP": 1250, "INR": 99000})
    shop.shipping_methods.create({"code": "air", "name": "Air", "prices": {"INR": 0}})
    visitor.open("/")
    visitor.submit("/currency", currency="INR")
    visitor.add(product)
    visitor.reach_review()
    assert "₹990" in visitor.text and "Pay online" in visitor.text and "PayPal" not in visitor.text
    visitor.submit("/checkout/review", payment_method="paypal")
    assert "PayPal does not take INR" in visitor.text


def test_the_stand_ins_page_is_accessible(paypal, start, page):
    page.goto(start().payment_url)
    assert_accessible(page)


def test_a_served_sandbox_shop_needs_only_the_switch(database_url):
    with Shop.create(database_url, currency="GBP", country="GB", sandbox=True, settings=Settings()) as shop:
        shop.profile.update({"paypal": True})
        shop.shipping_methods.create({"code": "post", "name": "Post", "prices": {"GBP": 0}})
        shop.products.create({"title": "A", "variants": [{"sku": "A", "prices": {"GBP": 900}, "stock": {"main": 1}}]})
        details = {"email": "a@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
        cart = shop.carts.update(shop.carts.create(lines=units(A=1)).id, details)
    with Node(database_url) as node, httpx.Client(base_url=node.url, timeout=60, trust_env=False) as http:
        asked = {"expected_total": 900, "payment_method": "paypal"}
        checkout = http.post(
            f"/api/store/carts/{cart.id}/checkout", json=asked, headers={"Idempotency-Key": "1"}
        ).json()
        approved = http.post(checkout["payment_url"], data={"action": "approve"})
        assert approved.status_code == 303
        assert approved.headers["location"].startswith(f"{node.url}/cart/success?checkout={checkout['id']}&token=")
        wait_until(lambda: http.get(f"/api/store/checkouts/{checkout['id']}").json()["order_id"])  # by webhook alone
