import pytest


@pytest.fixture(autouse=True)
def audited(request):
    """Whatever a test did to its shop, the promises still hold."""
    shop = request.getfixturevalue("shop") if "market" in request.fixturenames else None
    yield
    if shop:
        assert shop.audit.run().faults == []


@pytest.fixture
def north(shop):
    shop.locations.create({"code": "north", "name": "North"})


@pytest.fixture
def courier(shop):
    """A shipping method at 5.00."""
    shop.shipping_methods.create({"code": "courier", "name": "Courier", "prices": {"GBP": 500}})


@pytest.fixture
def paid(market):
    """Three of A at 10.00, authorized. Ten were in stock."""
    market.product("A", 1000, stock=10)
    return market.buy({"A": 3})


@pytest.fixture
def sent(market, paid):
    """The same order, captured and dispatched."""
    market.ship(paid)
    return market.order(paid)


@pytest.fixture
def shirts(market):
    prices = {"S": 2000, "M": 2000, "L": 2000, "XL": 2400}
    variants = [{"sku": sku, "prices": {"GBP": price}, "stock": {"main": 3}} for sku, price in prices.items()]
    market.shop.products.create({"title": "Shirt", "variants": variants})
