import pytest


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("tillwright.payments.paypal.connection.RETRY_WAITS", (0, 0))


@pytest.fixture
def paypal(market):
    """The stand-in, in a shop that has switched PayPal on and has five of A."""
    market.shop.profile.update({"paypal": True})
    market.product("A", 2000, stock=5)
    return market.sandbox.paypal


@pytest.fixture
def start(market, paypal):
    return lambda quantity=3, **cart: market.start(market.cart({"A": quantity}, **cart), payment_method="paypal")


@pytest.fixture
def buy(market, start):
    return lambda funding="balance", quantity=3: market.pay(start(quantity), funding)
