"""How much one client can take, or store, without paying."""

from functools import partial

import pytest
from sqlalchemy import select

from tests.after_sale.steps import refused
from tests.support.market import at_once
from tillwright.checkout import unpaid
from tillwright.checkout.records import checkouts

pytestmark = pytest.mark.settings(client_limits="on")
CLIENT = "198.51.100.7"


def stock_up(shop, count, each):
    variants = [
        {"sku": f"S{n}", "options": {"No": str(n)}, "prices": {"GBP": 100}, "stock": {"main": each}}
        for n in range(count)
    ]
    shop.products.create({"title": "Thing", "variants": variants})


def take(market, numbers, each, method="manual", client=CLIENT, **owner):
    cart = market.cart({f"S{n}": each for n in numbers}, **owner)
    return market.start(cart, payment_method=method, client=client, **owner)


@pytest.mark.both_databases
def test_most_of_the_stock_of_twenty_items_is_the_limit_and_staff_are_told(market, shop):
    stock_up(shop, 200, 25)
    with refused("unpaid_limit"):
        take(market, range(200), 25)
    assert (market.stock("S0"), market.alerts()) == ((25, 0, 0), ["unpaid_limit"])

    first = take(market, range(10), 25)
    take(market, range(10, 20), 13, "stripe")
    take(market, range(20, 200), 12)
    for method in ("manual", "stripe"):
        with refused("unpaid_limit"):
            take(market, [20], 1, method)
    assert market.alerts() == ["unpaid_limit"]
    assert take(market, [20], 13, client="198.51.100.8").order_id

    shop.orders.mark_paid(first.order_id)
    assert take(market, [21], 1).order_id


def test_a_long_basket_from_ample_stock_goes_through(market, shop):
    stock_up(shop, 600, 1000)
    assert take(market, range(600), 12).order_id


@pytest.mark.both_databases
def test_starting_together_does_not_pass_the_limit(market, shop):
    stock_up(shop, 8, 1)
    shop.profile.update({"unpaid_sku_limit": 3})
    at_once(partial(take, market, [n], 1) for n in range(8))
    assert len(market.orders()) == 3


def test_trusted_groups_have_no_limit(market, shop):
    stock_up(shop, 30, 1)
    buyer = shop.customers.create({"email": "buyer@example.com", "group": "trade"}).id
    with refused("unpaid_limit"):
        take(market, range(30), 1, customer_id=buyer)
    shop.profile.update({"trusted_groups": ["Trade"]})
    assert take(market, [], 1, customer_id=buyer).order_id


def test_unpaid_orders_are_limited_in_number_and_the_alert_names_them(market, shop, monkeypatch):
    monkeypatch.setattr(unpaid, "MAX_UNPAID_ORDERS", 2)
    stock_up(shop, 1, 100)
    for _ in range(2):
        take(market, [0], 1)
    with refused("unpaid_limit"):
        take(market, [0], 1)
    assert "#1002, #1001" in shop.alerts.list().items[0].message
    assert take(market, [0], 1, "stripe").payment_url


@pytest.mark.both_databases
def test_a_clients_address_is_forgotten_once_its_order_is_paid(market, shop):
    stock_up(shop, 1, 100)
    paid, waiting = take(market, [0], 1), take(market, [0], 1)
    shop.orders.mark_paid(paid.order_id)
    market.later(days=1)
    with shop.ctx.read() as tx:
        assert dict(tx.all(select(checkouts.c.id, checkouts.c.client))) == {paid.id: None, waiting.id: CLIENT}


def test_metadata_is_limited_in_all(shop, http):
    cart = shop.carts.create()
    for keys, status in ((3, 200), (4, 422)):
        reply = http.patch(f"/api/store/carts/{cart.id}", json={"metadata": {str(n): "x" * 5000 for n in range(keys)}})
        assert reply.status_code == status
    assert "16,384 bytes" in reply.json()["detail"]
    assert len(shop.carts.get(cart.id).metadata) == 3
