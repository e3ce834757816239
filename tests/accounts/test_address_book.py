"""Changing the address book while a payment page is open."""

import pytest

from tests.support.market import ADDRESS

pytestmark = pytest.mark.both_databases
OTHER = ADDRESS | {"line1": "2 Low Road"}


@pytest.fixture
def customer(shop):
    return shop.customers.create({"email": "shopper@example.com", "addresses": [ADDRESS, OTHER]}).id


@pytest.fixture
def checkout(market, customer):
    market.product("MUG", 1000)
    return market.start(market.cart({"MUG": 1}, customer_id=customer), customer_id=customer)


@pytest.mark.parametrize("group", ["accounts", "customers"])
@pytest.mark.parametrize("book", [[OTHER], [ADDRESS | {"line1": "3 Corrected Road"}, OTHER]])
def test_changing_or_removing_the_address_in_use_ends_the_checkout(market, shop, customer, checkout, group, book):
    getattr(shop, group).update(customer, {"addresses": book})
    assert (shop.checkout.get(checkout.id).state, market.stock("MUG")) == ("abandoned", (100, 0, 0))


def test_changing_another_address_leaves_it_open(shop, customer, checkout):
    shop.accounts.update(customer, {"addresses": [OTHER | {"line1": "4 New Road"}, ADDRESS]})
    assert shop.checkout.get(checkout.id).state == "open"


def test_one_that_was_already_paid_becomes_its_order(market, shop, customer, checkout):
    market.sandbox.pay(checkout.payment_url)
    assert len(shop.accounts.update(customer, {"addresses": [OTHER]}).addresses) == 1
    assert shop.checkout.get(checkout.id).state == "completed"
