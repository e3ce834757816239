"""What staff see of an order in Stripe's dashboard."""

from tests.support.market import ADDRESS

NORFOLK_ISLAND = {"name": "Test Shopper", "line1": "1 Taylors Road", "city": "Kingston", "country": "NF"}


def payment(sandbox):
    (intent,) = sandbox.dashboard.objects("payment_intent")
    return intent


def test_a_payment_names_its_goods_and_address_and_then_its_order(market, sandbox):
    market.product("A", 4000, title="Mug")
    market.product("B", 100, title="Spoon")
    order = market.buy({"A": 2, "B": 1}, shipping_address=ADDRESS | {"line2": "Flat 2"})
    before = payment(sandbox)
    assert (before["description"], before["shipping"]["name"]) == ("2 × Mug, 1 × Spoon", "Test Shopper")
    assert before["shipping"]["address"] == {
        "line1": "1 High Street",
        "line2": "Flat 2",
        "city": "London",
        "state": None,
        "postal_code": "SW1A 1AA",
        "country": "GB",
    }
    market.later(seconds=1)
    after = payment(sandbox)
    assert after["description"] == f"Order {order.number}"
    assert after["metadata"] == before["metadata"] | {"tillwright_order": str(order.number)}


def test_the_order_number_gets_through_after_a_server_error(market, sandbox):
    market.product("A", 4000)
    order = market.buy({"A": 1})
    sandbox.faults.next("POST /v1/payment_intents/pi_*", "500")
    market.later(seconds=1)
    assert "tillwright_order" not in payment(sandbox)["metadata"]
    market.later(minutes=10)
    assert payment(sandbox)["description"] == f"Order {order.number}"


def test_a_long_list_of_goods_does_not_stop_the_checkout(market, sandbox):
    for sku in "ABCDE":
        market.product(sku, 100, title=sku * 250)
    assert market.buy(dict.fromkeys("ABCDE", 1)).state == "paid"
    assert payment(sandbox)["description"].endswith("A…")


def test_a_download_is_sent_with_no_address(market, sandbox):
    market.product("A", 4000, requires_shipping=False)
    market.buy({"A": 1})
    assert payment(sandbox)["shipping"] is None


def test_an_address_that_stripe_refuses_is_left_out_and_the_order_keeps_it(market, sandbox):
    market.product("A", 4000)
    for email in ("shopper@example.com", "zoë@example.com"):
        order = market.buy({"A": 1}, email=email, shipping_address=NORFOLK_ISLAND)
        assert (order.state, order.shipping_address.country) == ("paid", "NF")
    assert [intent["shipping"] for intent in sandbox.dashboard.objects("payment_intent")] == [None, None]
    sent = [session["customer_email"] for session in sandbox.dashboard.objects("checkout.session")]
    assert sent == ["shopper@example.com", None]
