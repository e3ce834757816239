import pytest

from tests.admin.conftest import clerk_at, hire, owner  # noqa: F401
from tests.storefront.conftest import new_visitor, visitor  # noqa: F401


@pytest.fixture
def issue(shop):
    return lambda amount=5000, **fields: shop.gift_cards.create({"amount": amount, "currency": "GBP", **fields})
