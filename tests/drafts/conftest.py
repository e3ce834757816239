import pytest

from tests.admin.conftest import clerk_at, hire, owner  # noqa: F401
from tests.storefront.conftest import new_visitor, visitor  # noqa: F401
from tests.support.market import ADDRESS


@pytest.fixture(autouse=True)
def mug(market):
    return market.product("MUG", 1000, stock=10, title="Mug")


@pytest.fixture
def customer(shop):
    return shop.customers.create({"email": "regular@example.com", "name": "A Regular", "addresses": [ADDRESS]})
