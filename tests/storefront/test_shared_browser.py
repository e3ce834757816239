"""One person's details and orders never reach the next person at the same browser."""

import re

import pytest

from tests.storefront.visitor import EMAIL, PASSWORD, emailed_link
from tests.support.market import ADDRESS

GUEST = {"email": "guest@example.com", "shipping.line1": "9 Guest Row"}


@pytest.fixture
def customer(shop):
    return shop.customers.update(
        shop.accounts.register(EMAIL, PASSWORD).customer.id, {"addresses": [ADDRESS], "email_verified": True}
    )


@pytest.mark.parametrize("ordered", [True, False])
def test_a_customer_who_signs_in_after_a_guest_gets_their_own_details(market, visitor, customer, ordered):
    mug = market.product("MUG", 1000)
    visitor.add(mug)
    visitor.reach_review(**GUEST)
    if ordered:
        visitor.submit("/checkout/review", payment_method="manual")
    visitor.add(mug)
    visitor.sign_in()
    assert "guest" not in visitor.open("/checkout").text.lower()
    for step in ("/checkout", "/checkout/delivery"):
        visitor.submit(step)
    visitor.submit("/checkout/review", payment_method="manual")
    assert (market.orders()[0].email, market.orders()[0].shipping_address.line1) == (EMAIL, ADDRESS["line1"])


def test_after_signing_out_no_address_in_the_history_opens_an_order(market, shop, visitor, customer):
    mug = market.product("MUG", 1000)
    market.ship(market.buy({"MUG": 1}, email=EMAIL))  # as a guest
    visitor.sign_in()
    visitor.add(mug)
    visitor.reach_review()
    visitor.submit("/checkout/review", payment_method="manual")
    history = [visitor.path]
    shop.orders.mark_paid(market.orders()[0].id)
    market.ship(market.orders()[0])
    shop.jobs.run_due()
    for path in [visitor.path, *re.findall(r'href="(/orders/[^"]*)', visitor.open("/account").text)]:
        history += [path, *re.findall(r'href="(/orders/[^"]*)', visitor.open(path).text)]
    returning = next(path for path in history if path.endswith("/return"))
    visitor.open(returning)
    target, values = visitor.form("/return")
    assert sum("documents" in path for path in history) == 3

    visitor.open("/account")
    visitor.submit("/account/sign-out")
    for path in history:
        assert "High Street" not in visitor.open(path).text and visitor.form("/account/sign-in")[1]["next"] == path
    visitor.client.post(target, data=values | {"quantity.MUG": "1"})
    assert shop.returns.list().items == []


def test_the_key_in_a_customers_email_opens_their_order_and_no_other(market, shop, visitor, http, customer):
    market.product("MUG", 1000)
    other, order = (market.buy({"MUG": 1}, customer_id=customer.id) for _ in range(2))
    market.ship(order)
    link = emailed_link(shop, f"/orders/{order.id}")
    invoice = re.search(r'href="(/orders/[^"]*documents[^"]*)', visitor.open(link).text)[1]
    assert "High Street" in visitor.open(invoice).text
    visitor.open(link.replace("?", "/return?"))
    assert "We have your return request" in visitor.submit("/return", {"quantity.MUG": "1"}).text

    key = link.partition("key=")[2]
    tries = ((order.id, {"key": key}), (order.id, {}), (other.id, {"key": key}), (order.number, {"key": key}))
    statuses = [http.get(f"/api/store/orders/{reference}", params=query).status_code for reference, query in tries]
    assert statuses == [200, 404, 404, 404]
    assert key not in str(shop.mail.list_redacted())


def test_a_checkout_gives_the_key_to_its_customer_and_briefly_to_whoever_returns_from_paying(market, shop, customer):
    market.product("MUG", 1000)
    started = market.start(market.cart({"MUG": 1}, customer_id=customer.id), customer_id=customer.id)
    order = market.pay(started)
    key = shop.checkout.get(started.id).key
    assert shop.store.order(order.id, key=key).id == order.id
    market.clock.advance(hours=1)
    assert (shop.checkout.get(started.id).key, shop.checkout.get(started.id, customer_id=customer.id).key) == (
        None,
        market.key_of(order),
    )
