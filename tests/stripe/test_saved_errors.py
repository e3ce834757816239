"""Stripe saves a 500 under its idempotency key, and repeats it for a day."""

import pytest

from tests.after_sale.steps import CAPTURE, REFUND, VOID, balance, operations


@pytest.fixture
def order(market):
    market.product("A", 4000)
    return market.buy({"A": 1})


@pytest.mark.parametrize("fault", ["500", "500_after"])
@pytest.mark.parametrize("retried_by", ["staff", "jobs"])
def test_a_capture_gets_past_it_and_takes_the_money_once(market, shop, sandbox, order, fault, retried_by):
    sandbox.faults.next(CAPTURE, fault)
    parcel = market.ship(order)
    assert parcel.state == "dispatching"
    if retried_by == "staff":
        shop.shipments.dispatch(parcel.id)
    else:
        market.later(minutes=1)
    assert (shop.shipments.get(parcel.id).state, balance(market), market.alerts()) == ("dispatched", 4000, [])
    assert operations(market, order) == [("capture", 4000, "succeeded")]


def test_a_void_gets_past_it(market, shop, sandbox, order):
    sandbox.faults.next(VOID, "500")
    shop.orders.cancel(order.id)
    market.later(minutes=1)
    assert sandbox.dashboard.objects("payment_intent")[0]["status"] == "canceled"


def test_a_refund_is_never_sent_under_a_new_key(market, sandbox, order):
    market.ship(order)
    sandbox.faults.next(REFUND, "500")
    for _ in range(2):
        assert market.refund(order, amount=1000, idempotency_key="click").state == "pending"
        market.later(hours=1)
    keys = [call.idempotency_key for call in sandbox.calls if f"{call.method} {call.path}" == REFUND]
    assert (len(keys) > 2, len(set(keys)), balance(market)) == (True, 1, 4000)
