import pytest

from tests.providers.stall import alerts, buy, fill_cart, send, wait
from tillwright.errors import Refusal


def test_checkout_answers_503_during_an_outage_and_works_when_repeated(shop, tokens, http):
    path = f"/api/store/carts/{fill_cart(shop).id}/checkout"
    request = {"json": {"expected_total": 6000, "payment_method": "tokens"}, "headers": {"Idempotency-Key": "1"}}
    tokens.down = True
    reply = http.post(path, **request)
    assert (reply.status_code, reply.json()["code"]) == (503, "provider_unavailable")
    tokens.down = False
    assert http.post(path, **request).json()["payment_url"].startswith("https://arcade.example/")


@pytest.mark.parametrize("fault", ["down", "losing_replies"])
def test_a_capture_with_no_answer_holds_the_goods_and_is_made_once(shop, arcade, tokens, clock, fault):
    order_id, tab = buy(shop, arcade)
    setattr(tokens, fault, True)
    assert send(shop, order_id).state == "dispatching"
    tokens.down = tokens.losing_replies = False
    wait(shop, clock, minutes=10)
    assert (shop.orders.get(order_id).state, list(tab.captures.values())) == ("fulfilled", [6000])


@pytest.mark.parametrize("fault", ["down", "losing_replies"])
def test_a_refund_with_no_answer_is_pending_and_is_made_once(shop, arcade, tokens, clock, fault):
    order_id, tab = buy(shop, arcade, "captured")
    setattr(tokens, fault, True)
    assert shop.refunds.create(order_id, amount=500, idempotency_key="1").state == "pending"
    tokens.down = tokens.losing_replies = False
    wait(shop, clock, minutes=10)
    assert ([refund.state for refund in shop.orders.get(order_id).refunds], tab.refunded) == (["succeeded"], 500)


def test_a_refused_capture_leaves_the_shipment_to_be_tried_again(shop, arcade, tokens):
    order_id, tab = buy(shop, arcade)
    shipment = shop.shipments.create(order_id)
    tokens.refusing = True
    with pytest.raises(Refusal) as refused:
        shop.shipments.dispatch(shipment.id)
    assert (refused.value.code, alerts(shop, order_id)) == ("capture_failed", ["capture_failed"])
    tokens.refusing = False
    assert shop.shipments.dispatch(shipment.id).state == "dispatched"
    assert (tab.captured, alerts(shop, order_id)) == (6000, [])


def test_a_refused_refund_is_owed_back_until_it_is_reissued(shop, arcade, tokens):
    order_id, tab = buy(shop, arcade, "captured")
    tokens.refusing = True
    refund = shop.refunds.create(order_id, amount=500, idempotency_key="1")
    assert (refund.state, shop.orders.get(order_id).money.owed_back) == ("failed", 500)
    tokens.refusing = False
    shop.refunds.reissue(refund.id)
    assert (tab.refunded, shop.orders.get(order_id).money.owed_back) == (500, 0)
