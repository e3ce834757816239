"""Someone registers an email that is not theirs, and never verifies it."""

import re

import pytest

from tests.after_sale.steps import refused
from tests.support.market import ADDRESS

pytestmark = pytest.mark.both_databases
EMAIL, PASSWORD = "owner@example.com", "a long password"
THEIRS = ADDRESS | {"name": "A Stranger", "line1": "13 Other Lane"}


@pytest.fixture
def stranger(market, shop):
    market.product("MUG", 1000, group_prices={"trade": {"GBP": 700}})
    session = shop.accounts.register(EMAIL, PASSWORD, name="A Stranger")
    shop.accounts.update(session.customer.id, {"addresses": [THEIRS], "phone": "666"})
    return session


def emailed_token(shop, path):
    shop.jobs.run_due()
    return next(found[1] for mail in shop.mail.list().items if (found := re.search(rf"{path}\?token=(\w+)", mail.text)))


def owner_resets(shop):
    shop.accounts.request_password_reset(EMAIL)
    return shop.accounts.reset_password(emailed_token(shop, "reset"), "the owner's password")


def price(shop, customer_id):
    return shop.store.product("product-mug", customer_id=customer_id).variants[0].price


def test_an_import_goes_to_the_owner_and_not_to_whoever_registered(shop, stranger):
    file = f"email,name,group,line1,city,postal code,country\n{EMAIL},The Owner,trade,1 High Street,London,N1 9GU,GB\n"
    assert "never verified" in shop.imports.customers(file.encode(), dry_run=True).findings[0].message
    assert shop.accounts.authenticate(stranger.token).name == "A Stranger"
    shop.imports.customers(file.encode())
    with refused("unauthorized"):
        shop.accounts.authenticate(stranger.token)
    with refused("invalid_credentials"):
        shop.accounts.sign_in(EMAIL, PASSWORD)
    owner = owner_resets(shop).customer
    assert (owner.name, owner.phone, [a.line1 for a in owner.addresses]) == ("The Owner", "", ["1 High Street"])
    assert price(shop, owner.id) == 700


@pytest.mark.parametrize("proof", ["link", "staff"])
def test_a_group_and_an_exemption_wait_for_the_email_to_be_verified(market, shop, stranger, proof):
    customer = stranger.customer.id
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    shop.customers.update(customer, {"group": "trade", "tax_exempt": True})
    assert (price(shop, customer), market.cart({"MUG": 1}, customer_id=customer).totals.total) == (1000, 1200)
    if proof == "link":
        shop.accounts.verify_email(customer, emailed_token(shop, "verify"))
    else:
        shop.customers.update(customer, {"email_verified": True})
    assert (price(shop, customer), shop.accounts.cart(customer).totals.total) == (700, 700)
    assert owner_resets(shop).customer.name == "A Stranger"


def test_the_owners_reset_keeps_nothing_of_theirs(market, shop, stranger):
    details = {"customer_id": stranger.customer.id, "email": "stranger@example.com", "shipping_address": THEIRS}
    market.promotion(code="FIRST", percent="10", first_order_only=True)
    market.buy({"MUG": 1}, code="FIRST", **details)
    own = market.buy({"MUG": 1}, customer_id=stranger.customer.id, email=EMAIL)
    waiting = market.start(market.cart({"MUG": 1}, note="Leave it", **details), customer_id=stranger.customer.id)

    owner = owner_resets(shop)
    assert (owner.customer.name, owner.customer.phone, owner.customer.addresses) == ("", "", ())
    assert (owner.cart.email, owner.cart.shipping_address, owner.cart.note) == (EMAIL, None, None)
    assert shop.checkout.get(waiting.id).state == "abandoned"
    assert [order.id for order in shop.accounts.orders(owner.customer.id).items] == [own.id]
    assert shop.audit.run().ok


@pytest.mark.parametrize("changes", [{"name": "The Owner"}, {"phone": "0123"}, {"addresses": [ADDRESS]}])
def test_what_staff_enter_for_the_owner_is_not_read_by_whoever_registered(shop, stranger, changes):
    shop.customers.update(stranger.customer.id, changes)
    with refused("unauthorized"):
        shop.accounts.authenticate(stranger.token)
    owner = owner_resets(shop).customer
    assert (owner.name, owner.phone) == (changes.get("name", ""), changes.get("phone", ""))
    assert [a.line1 for a in owner.addresses] == [a["line1"] for a in changes.get("addresses", [])]


@pytest.mark.parametrize("changes", [{"name": "Known", "email_verified": True}, {"phone": "666", "note": "Rang"}])
def test_staff_who_verify_it_or_enter_nothing_personal_leave_it_signed_in(shop, stranger, changes):
    shop.customers.update(stranger.customer.id, changes)
    assert shop.accounts.authenticate(stranger.token).phone == "666"


def test_a_minted_session_is_not_shared_with_whoever_registered(shop, stranger):
    owner = shop.accounts.mint_session(stranger.customer.id)
    assert (owner.customer.addresses, shop.accounts.authenticate(owner.token).name) == ((), "")
    with refused("unauthorized"):
        shop.accounts.authenticate(stranger.token)


def test_orders_of_an_emptied_account_still_need_their_key(market, shop, stranger):
    whose = {"customer_id": stranger.customer.id}
    started = [
        market.start(market.cart({"MUG": 1}, email=email, **whose), payment_method="manual", **whose)
        for email in (EMAIL, "stranger@example.com")
    ]
    owner = shop.accounts.mint_session(stranger.customer.id).customer.id
    assert [order.id for order in shop.accounts.orders(owner).items] == [started[0].order_id]
    for checkout in started:
        assert shop.store.order(checkout.order_id, key=checkout.key)
        with refused("not_found"):
            shop.store.order(checkout.order_id)
    with refused("not_found"):
        shop.store.order(started[1].order_id, customer_id=owner)
    assert shop.audit.run().ok
