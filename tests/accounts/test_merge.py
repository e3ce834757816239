"""What signing in does to a guest's cart."""

from functools import partial

import pytest

from tests.support.market import at_once, units
from tillwright.errors import Conflict, NotFound

pytestmark = pytest.mark.both_databases
EMAIL, PASSWORD = "pat@example.com", "a long password"


@pytest.fixture
def customer(shop):
    return shop.accounts.register(EMAIL, PASSWORD).customer.id


def held(cart):
    return {line.sku: (line.quantity, line.problem) for line in cart.lines}


def sign_in(shop, guest):
    return shop.accounts.sign_in(EMAIL, PASSWORD, cart_id=guest.id).cart


def test_a_sku_in_both_carts_keeps_the_larger_quantity(market, shop, customer):
    market.product("LAST", 1000, stock=2)
    market.product("LATER", 1000, stock=0, backorder=True)
    own = market.cart({"LAST": 2, "LATER": 1}, customer_id=customer)
    guest = market.cart({"LAST": 1, "LATER": 4})
    merged = sign_in(shop, guest)
    assert (merged.id, held(merged)) == (own.id, {"LAST": (2, None), "LATER": (4, None)})
    with pytest.raises(NotFound):
        shop.carts.get(guest.id)
    assert sign_in(shop, guest) == merged


def test_lines_codes_and_details_are_joined_and_checked_again(market, shop, customer):
    market.product("OLD", 1000)
    market.product("POUNDS", 1000)
    market.product("NEW", {"EUR": 2000}, stock=2)
    market.promotion(code="MINE", percent="10")
    market.promotion(code="THEIRS", percent="50")
    market.cart({"OLD": 1, "POUNDS": 1}, code="MINE", customer_id=customer, note="Ring twice")
    shop.skus.update("OLD", {"active": False})
    merged = sign_in(
        shop, market.cart({"NEW": 3}, code="THEIRS", currency="EUR", shipping_method=None, metadata={"a": "b"})
    )
    assert held(merged) == {"OLD": (1, "discontinued"), "POUNDS": (1, "unpriced"), "NEW": (3, "short")}
    assert (merged.currency, merged.totals.total, merged.note, merged.metadata) == (
        "EUR",
        2700,
        "Ring twice",
        {"a": "b"},
    )


def test_signing_in_while_the_payment_page_is_open_makes_one_order(market, shop, customer):
    market.product("A", 1000, stock=2)
    market.product("SAVED", 500)
    market.promotion(code="ONCE", percent="10", max_uses=1, max_uses_per_customer=1)
    market.cart({"SAVED": 1}, customer_id=customer)
    guest = market.cart({"A": 2}, code="ONCE")
    checkout = market.start(guest)
    merged = sign_in(shop, guest)
    assert (merged.checkout_id, held(merged)["A"], merged.coupons[0].applied) == (checkout.id, (2, None), True)

    order = market.pay(checkout)
    assert (order.totals.total, order.customer_id, order.needs_review) == (1800, customer, False)
    assert (
        [each.id for each in market.orders()]
        == [each.id for each in shop.accounts.orders(customer).items]
        == [order.id]
    )
    assert held(shop.accounts.cart(customer)) == {"SAVED": (1, None)}
    assert market.stock("A") == (2, 0, 2)


def test_signing_in_as_the_payment_arrives_leaves_nothing_paid_for_in_the_cart(market, shop, customer):
    market.product("A", 1000)
    for _ in range(5):
        guest = market.cart({"A": 1})
        checkout = market.start(guest)
        market.sandbox.pay(checkout.payment_url)
        _, confirmed = at_once(
            [
                partial(shop.accounts.mint_session, customer, cart_id=guest.id),
                partial(shop.checkout.confirm, checkout.id),
            ]
        )
        cart = shop.accounts.cart(customer)
        assert (confirmed.state, cart.lines, cart.checkout_id) == ("completed", [], None)
    assert market.stock("A") == (100, 0, 5)


def test_devices_that_sign_in_together_lose_no_line(market, shop):
    customer = shop.customers.create({"email": EMAIL}).id
    for sku in "ABCD":
        market.product(sku, 1000)
    guests = [shop.carts.create(lines=units(**{sku: 1})) for sku in "ABCD"]
    sessions = at_once(partial(shop.accounts.mint_session, customer, cart_id=guest.id) for guest in guests)
    assert len({session.cart.id for session in sessions}) == 1
    assert sorted(held(shop.accounts.cart(customer))) == list("ABCD")


def test_another_customers_cart_is_not_merged(market, shop, customer):
    market.product("A", 1000)
    other = shop.customers.create({"email": "other@example.com"}).id
    theirs = market.cart({"A": 1}, customer_id=other)
    assert sign_in(shop, theirs).lines == []
    assert shop.accounts.cart(other) == theirs


def test_a_cart_emptied_by_its_order_does_not_hand_on_its_buyers_details(market, shop, customer):
    market.product("A", 1000)
    guest = market.cart({"A": 1}, email="earlier@example.com")
    market.pay(market.start(guest))
    merged = sign_in(shop, guest)
    assert (merged.email, merged.shipping_address) == (EMAIL, None)


def test_anothers_open_checkout_moves_without_its_details_entering_the_cart(market, shop, customer):
    market.product("A", 1000)
    guest = market.cart({"A": 1}, email="guest@example.com", note="Side door")
    checkout = market.start(guest)
    merged = sign_in(shop, guest)
    assert (merged.email, merged.shipping_address, merged.note, merged.checkout_id) == (EMAIL, None, None, checkout.id)
    order = market.pay(checkout)
    assert (order.customer_id, order.email) == (customer, "guest@example.com")


@pytest.mark.parametrize("email", ["guest@example.com", EMAIL])
def test_what_another_person_paid_for_before_the_sign_in_is_their_order(market, shop, customer, email):
    market.product("A", 1000)
    guest = market.cart({"A": 1}, email=email)
    checkout = market.start(guest)
    market.sandbox.pay(checkout.payment_url)
    sign_in(shop, guest)
    order = shop.orders.get(shop.checkout.confirm(checkout.id).order_id)
    assert (order.customer_id, shop.accounts.cart(customer).lines) == (customer if email == EMAIL else None, [])


def test_signing_in_does_not_need_stripe(market, shop, customer):
    market.product("A", 1000)
    guest = market.cart({"A": 1}, email="guest@example.com")
    checkout = market.start(guest)
    market.sandbox.faults.next("*", "500", times=1000)
    assert sign_in(shop, guest).checkout_id == checkout.id
    market.sandbox.faults.clear()


def test_a_review_from_before_the_sign_in_is_led_to_the_order(market, shop, customer):
    market.product("A", 1000)
    guest = market.cart({"A": 1}, email=EMAIL)
    merged = sign_in(shop, guest)
    ordered = market.start(merged, payment_method="manual", customer_id=customer)
    with pytest.raises(Conflict) as refusal:
        market.start(merged, expected_fingerprint=guest.fingerprint, customer_id=customer)
    assert (refusal.value.code, refusal.value.fields["order_id"]) == ("already_paid", ordered.order_id)
