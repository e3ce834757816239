"""What the shopper saw is what is ordered: the goods, the address and the delivery, not only the total."""

from functools import partial

import pytest

from tests.after_sale.steps import refused
from tests.support.market import ADDRESS, at_once, key
from tillwright.errors import Refusal

ELSEWHERE = ADDRESS | {"line1": "2 Low Road"}


@pytest.fixture
def cart(market, shop):
    for sku in ("SAGE", "INK"):
        market.product(sku, 1800)
    shop.shipping_methods.create({"code": "van", "name": "Van", "prices": {"GBP": 0}})
    return market.cart({"SAGE": 2})


def swap(shop, cart):
    shop.carts.remove_line(cart.id, cart.lines[0].id)
    shop.carts.add_line(cart.id, "INK", 2)


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        (swap, ["goods"]),
        (lambda shop, cart: shop.skus.update("SAGE", {"prices": {"GBP": 1900}}), ["prices"]),
        (lambda shop, cart: shop.carts.update(cart.id, {"email": "other@example.com"}), ["contact"]),
        (lambda shop, cart: shop.carts.update(cart.id, {"shipping_address": ELSEWHERE}), ["contact"]),
        (lambda shop, cart: shop.carts.update(cart.id, {"billing_address": ELSEWHERE}), ["contact"]),
        (lambda shop, cart: shop.carts.update(cart.id, {"shipping_method": "van"}), ["delivery"]),
    ],
)
def test_a_cart_that_changed_is_refused_with_a_new_offer(market, shop, http, cart, change, changed):
    def check_out(total, fingerprint):
        body = {"expected_total": total, "expected_fingerprint": fingerprint, "payment_method": "manual"}
        return http.post(f"/api/store/carts/{cart.id}/checkout", json=body, headers={"Idempotency-Key": key()})

    change(shop, cart)
    reply = check_out(cart.totals.total, cart.fingerprint)
    problem, offer = reply.json(), reply.json()["quote"]
    assert (reply.status_code, problem["code"], problem["changed"], market.orders()) == (
        409,
        "cart_changed",
        changed,
        [],
    )
    assert offer["fingerprint"] == http.get(f"/api/store/carts/{cart.id}").json()["fingerprint"]
    assert check_out(offer["totals"]["total"], offer["fingerprint"]).status_code == 201
    assert market.orders()[0].email == offer["email"]


def test_what_the_shopper_cannot_see_leaves_the_fingerprint_alone(market, shop, cart):
    shop.carts.update(cart.id, {"metadata": {"source": "newsletter"}, "shipping_address": ADDRESS})
    market.buy({"SAGE": 1})
    assert market.start(cart, expected_fingerprint=cart.fingerprint).state == "open"


@pytest.mark.parametrize("left", [0, 3])
def test_an_offer_of_less_is_accepted_only_as_it_stood(market, shop, left):
    market.product("TOWEL", 1200, stock=5)
    market.product("CANDLE", 900)
    cart = market.cart({"TOWEL": 9, "CANDLE": 1})
    with refused("out_of_stock") as first:
        market.start(cart, expected_fingerprint=cart.fingerprint)
    accept = partial(market.start, cart, if_short="ship_available", expected_total=6900)
    market.buy({"TOWEL": 5 - left})
    with refused("cart_changed") as second:
        accept(expected_fingerprint=first.value.quote.fingerprint)
    assert second.value.quote.fingerprint == shop.checkout.preview(cart.id).fingerprint
    assert accept(expected_fingerprint=second.value.quote.fingerprint).totals.total == 900 + 1200 * left


def test_the_carts_own_fingerprint_with_ship_available_takes_what_there_is(market, cart):
    market.buy({"SAGE": 99})
    assert market.start(cart, expected_fingerprint=cart.fingerprint, if_short="ship_available").totals.total == 1800


def test_a_page_from_before_the_order_is_led_to_it_and_cannot_order_again(market, shop, cart):
    order = market.pay(market.start(cart))
    shop.carts.add_line(cart.id, "SAGE", 2)
    shop.carts.update(cart.id, {"email": cart.email, "shipping_address": ADDRESS, "shipping_method": "post"})
    with refused("already_paid") as caught:
        market.start(cart, expected_fingerprint=cart.fingerprint)
    assert caught.value.order_id == order.id
    with refused("cart_changed"):
        market.start(cart, expected_fingerprint="a guess")


def test_an_ordered_cart_forgets_who_it_was_for(market, shop, cart):
    checkout = market.start(shop.carts.update(cart.id, {"billing_address": ELSEWHERE, "name": "A", "note": "Hi"}))
    shop.carts.add_line(cart.id, "INK")
    market.pay(checkout)
    left = shop.carts.get(cart.id)
    assert [line.sku for line in left.lines] == ["INK"]
    assert {left.email, left.name, left.shipping_address, left.billing_address, left.shipping_method, left.note} == {
        None
    }


@pytest.mark.parametrize(
    ("change", "state"),
    [
        (lambda carts, cart: carts.update(cart.id, {"shipping_address": ELSEWHERE}), "abandoned"),
        (lambda carts, cart: carts.update(cart.id, {"email": "other@example.com"}), "abandoned"),
        (lambda carts, cart: carts.update(cart.id, {"shipping_method": "van"}), "abandoned"),
        (lambda carts, cart: carts.update_line(cart.id, cart.lines[0].id, 1), "abandoned"),
        (lambda carts, cart: carts.remove_line(cart.id, cart.lines[0].id), "abandoned"),
        (lambda carts, cart: carts.update(cart.id, {"shipping_address": ADDRESS, "metadata": {"a": "b"}}), "open"),
        (lambda carts, cart: carts.update_line(cart.id, cart.lines[0].id, 3), "open"),
        (lambda carts, cart: carts.remove_line(cart.id, carts.add_line(cart.id, "INK").lines[1].id), "open"),
    ],
)
def test_changing_who_or_where_or_taking_goods_out_ends_the_open_checkout(market, shop, sandbox, cart, change, state):
    checkout = market.start(cart)
    changed = change(shop.carts, cart)
    is_open = state == "open"
    assert (shop.checkout.get(checkout.id).state, changed.checkout_id is not None) == (state, is_open)
    assert sandbox.dashboard.objects("checkout.session")[0]["status"] == ("open" if is_open else "expired")
    assert market.stock("SAGE") == (100, 2 * is_open, 0)


def test_a_change_is_refused_if_the_page_was_paid_or_cannot_be_closed(market, shop, sandbox, cart):
    checkout = market.start(cart)
    sandbox.faults.next("POST */expire", "unreachable", times=3)
    with refused("provider_unavailable"):
        shop.carts.update(cart.id, {"shipping_address": ELSEWHERE})
    assert shop.carts.get(cart.id).shipping_address.line1 == ADDRESS["line1"]
    sandbox.pay(checkout.payment_url)
    with refused("already_paid") as caught:
        shop.carts.update(cart.id, {"shipping_address": ELSEWHERE})
    assert caught.value.order_id == market.orders()[0].id


@pytest.mark.both_databases
def test_a_correction_that_was_acknowledged_is_never_overtaken_by_the_old_address(market, shop, cart):
    for _ in range(8):
        cart = market.cart({"SAGE": 1})
        correct = partial(shop.carts.update, cart.id, {"shipping_address": ELSEWHERE})
        started, corrected = at_once([partial(market.start, cart, expected_fingerprint=cart.fingerprint), correct])
        assert corrected.shipping_address.line1 == ELSEWHERE["line1"]
        assert isinstance(started, Refusal) or shop.checkout.get(started.id).state == "abandoned"
    assert market.stock("SAGE") == (100, 0, 0)


@pytest.mark.both_databases
class TestSigningIn:
    @pytest.fixture
    def two(self, market, shop):
        market.product("A", 1000)
        customer = shop.customers.create({"email": "shopper@example.com"}).id
        own, guest = market.cart({"A": 1}, customer_id=customer), market.cart({"A": 1})
        sign_in = partial(shop.accounts.mint_session, customer, cart_id=guest.id)
        return sign_in, market.start(own, customer_id=customer), market.start(guest)

    def test_leaves_one_checkout_payable(self, market, shop, two):
        sign_in, own, guests = two
        assert sign_in().cart.checkout_id == guests.id
        assert (shop.checkout.get(own.id).state, market.stock("A")) == ("abandoned", (100, 1, 0))

    def test_leaves_none_if_one_was_just_paid(self, market, shop, sandbox, two):
        sign_in, own, guests = two
        sandbox.pay(own.payment_url)
        assert sign_in().cart.lines == []
        assert (shop.checkout.get(guests.id).state, market.stock("A")) == ("abandoned", (100, 0, 1))

    def test_goes_ahead_while_stripe_is_away_and_the_sweep_closes_the_page(self, market, shop, sandbox, two):
        sign_in, own, _ = two
        sandbox.faults.next("POST */expire", "unreachable", times=3)
        assert sign_in().token
        market.later(minutes=1)
        assert shop.checkout.get(own.id).state == "abandoned"


def test_a_cart_follows_the_address_book_and_the_accounts_email(market, shop, cart):
    customer = shop.customers.create({"email": "shopper@example.com", "addresses": [ADDRESS]}).id
    market.cart({"INK": 1}, customer_id=customer, billing_address=ELSEWHERE)
    shop.customers.update(customer, {"email": "new@example.com", "addresses": [ADDRESS | {"line2": "Flat 2"}]})
    now = shop.accounts.cart(customer)
    assert (now.email, now.shipping_address, now.billing_address.line1) == ("new@example.com", None, ELSEWHERE["line1"])


def test_an_order_without_an_address_has_a_name_on_its_invoice(market, shop):
    market.product("PDF", 1000, requires_shipping=False)
    order = market.buy({"PDF": 1}, shipping_address=None, name=" Zoë  Reader ")
    shop.jobs.run_due()
    assert "Zoë Reader" in shop.invoices.html(order.id, shop.invoices.for_order(order.id)[0].id)
    assert [found.name for found in shop.orders.list(q="zoë").items] == ["Zoë Reader"]
    shop.privacy.erase(order.email)
    assert market.order(order).name is None


def test_repeating_a_start_that_gave_way_to_a_paid_one_points_to_the_order(market, cart):
    seen = {"expected_fingerprint": cart.fingerprint, "idempotency_key": "first tab"}
    market.start(cart, **seen)
    order = market.pay(market.start(cart, payment_method="manual"))
    with pytest.raises(Refusal) as refusal:
        market.start(cart, **seen)
    assert (refusal.value.code, refusal.value.order_id) == ("already_paid", order.id)
