"""However a provider's payment ends, its order can go on."""

import pytest

from tests.providers.stall import alerts, buy, fill_cart, open_stall, send, start, wait
from tests.providers.tokens import Slate, Tokens
from tillwright import Shop
from tillwright.errors import Refusal, SetupError
from tillwright.payments import Capabilities, ProviderRefused


def test_a_payment_that_fails_at_capture_leaves_its_order_to_staff(shop_with, arcade):
    class Declining(Tokens):
        def capture(self, reference, amount, currency, operation_id):
            self.find(reference).state = "failed"
            raise ProviderRefused("Declined.")

    shop = shop_with(Declining(arcade))
    order_id, _ = buy(shop, arcade)
    with pytest.raises(Refusal, match="could not be captured"):
        send(shop, order_id)
    assert "authorization_lost" in alerts(shop, order_id)
    shop.orders.mark_paid(order_id)
    assert shop.shipments.dispatch(shop.orders.get(order_id).shipments[0].id).state == "dispatched"


def test_a_capture_that_is_processing_is_waited_for(shop_with, arcade, clock):
    class Slow(Tokens):
        def capture(self, reference, amount, currency, operation_id):
            assert self.find(reference).state == "authorized"
            self.find(reference).state = "pending"
            return self.payment(reference)

    shop = shop_with(Slow(arcade))
    order_id, tab = buy(shop, arcade)
    shipment = send(shop, order_id)
    wait(shop, clock, minutes=2)
    assert (alerts(shop, order_id), shop.shipments.get(shipment.id).state) == ([], "dispatching")
    tab.state, tab.captures["in the end"] = "captured", tab.total
    wait(shop, clock, minutes=10)
    assert shop.shipments.get(shipment.id).state == "dispatched"


def test_a_pending_payment_that_is_called_off_is_put_before_staff(shop, arcade, clock):
    order_id, tab = buy(shop, arcade, "pending")
    tab.state = "voided"
    arcade.announce("changed", tab.checkout_id)
    wait(shop, clock, minutes=6)
    assert alerts(shop, order_id) == ["authorization_lost"]


def test_a_provider_that_is_no_longer_offered_is_still_heard(shop, tokens, arcade):
    order_id, tab = buy(shop, arcade, "captured")
    tokens.obstacle = lambda _: "No new sales."
    event = arcade.refund_at_the_counter(tab.checkout_id, 6000)
    shop.checkout.handle_webhook(event["content"], event["headers"], "tokens")
    assert (shop.checkout.payment_methods(), shop.orders.get(order_id).money.refunded) == ([], 6000)


def test_an_unpaid_order_of_a_removed_provider_can_be_canceled(database_url):
    with open_stall(database_url, Slate()) as shop:
        order_id = start(shop, method="slate").order_id
    with Shop.open(database_url) as shop:
        shop.orders.cancel(order_id)
        assert shop.orders.get(order_id).state == "canceled"


def test_a_cart_paid_on_two_pages_is_put_before_staff(shop_with, arcade):
    shop = shop_with(Tokens(arcade, closes_page=False))
    cart = fill_cart(shop, 1)
    first = start(shop, cart)
    shop.carts.update(cart.id, {"note": "Leave by the door"})
    second = shop.checkout.start(cart.id, expected_total=2000, payment_method="tokens", idempotency_key="2")
    for checkout in (second, first):
        arcade.pay(checkout.id)
        shop.checkout.confirm(checkout.id)
    assert [order.needs_review for order in shop.orders.list().items] == [True, False]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "Two providers"),
        ({"capabilities": Capabilities()}, "`create_session` method"),
        ({"capabilities": {}}, "not a Capabilities"),
    ],
)
def test_a_provider_that_could_not_work_is_refused(database_url, changes, words):
    with pytest.raises(SetupError, match=words):
        open_stall(database_url, Slate(), type("Odd", (Slate,), changes)())
