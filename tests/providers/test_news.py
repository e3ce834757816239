import pytest

from tests.providers.stall import alerts, buy, send, start, wait


def test_a_signed_webhook_makes_one_order_however_often_it_comes(shop, arcade, http):
    checkout = start(shop)
    event = arcade.pay(checkout.id)
    assert [http.post("/webhooks/tokens", **event).is_success for _ in range(2)] == [True, True]
    assert [order.state for order in shop.orders.list().items] == ["paid"]


@pytest.mark.parametrize("headers", [{}, {"Arcade-Signature": "0" * 64}], ids=["unsigned", "wrongly signed"])
def test_a_webhook_without_the_right_signature_is_refused(shop, arcade, http, headers):
    event = arcade.pay(start(shop).id)
    assert http.post("/webhooks/tokens", content=event["content"], headers=headers).status_code == 422
    assert not shop.orders.list().items


def test_a_webhook_is_not_believed_until_the_session_is_paid(shop, arcade, http):
    assert http.post("/webhooks/tokens", **arcade.announce("paid", start(shop).id)).is_success
    assert not shop.orders.list().items


def test_a_webhook_for_an_unknown_provider_is_not_found(shop, arcade, http):
    assert http.post("/webhooks/coins", **arcade.pay(start(shop).id)).status_code == 404


def test_a_webhook_reports_a_refund_made_outside_the_shop(shop, arcade, http):
    order_id, tab = buy(shop, arcade)
    send(shop, order_id)
    event = arcade.refund_at_the_counter(tab.checkout_id, 700)
    for _ in range(2):
        assert http.post("/webhooks/tokens", **event).is_success
    money = shop.orders.get(order_id).money
    assert (money.total, money.refunded, tab.refunded) == (5300, 700, 700)


def test_the_reconciler_finds_a_payment_whose_webhook_never_came(shop, arcade, clock):
    shop.jobs.run_due()
    arcade.pay(start(shop).id)
    wait(shop, clock, minutes=6)
    assert [order.state for order in shop.orders.list().items] == ["paid"]


def test_the_reconciler_finds_a_refund_made_during_an_outage(shop, arcade, tokens, clock):
    order_id, tab = buy(shop, arcade, "captured")
    shop.jobs.run_due()
    arcade.refund_at_the_counter(tab.checkout_id, 700)
    tokens.down = True
    for _ in range(3):
        wait(shop, clock, hours=1)
    assert shop.orders.get(order_id).money.refunded == 0
    tokens.down = False
    wait(shop, clock, hours=1)
    assert (shop.orders.get(order_id).money.refunded, alerts(shop, order_id)) == (700, ["needs_review"])
