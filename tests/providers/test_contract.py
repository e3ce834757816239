"""What the shop can count on, whoever the provider is. Each test ends by comparing both sides' money."""

from contextlib import ExitStack
from datetime import timedelta

import httpx
import pytest

from tests.providers.services import PayPal, Stripe, Toy
from tests.support.market import at_once, open_market, units
from tests.support.servers import serving
from tillwright import create_app
from tillwright.errors import ProviderUnavailable
from tillwright.payments import SessionRequest
from tillwright.pricing import Quote, Totals

pytestmark = pytest.mark.both_databases


@pytest.fixture(params=[Stripe, PayPal, Toy], ids=lambda service: service.name)
def market(request, database_url, clock):
    with ExitStack() as stack:
        market = open_market(stack, database_url, clock)
        market.service = service = request.param(market)
        market.product("A", 2000, stock=3)
        yield market
        kept = sum(order.money.captured - order.money.refunded for order in map(market.order, market.orders()))
        assert (kept, market.shop.audit.run().faults) == (service.balance(), [])


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("tillwright.payments.paypal.connection.RETRY_WAITS", (0,))
    monkeypatch.setattr("tillwright.payments.stripe.adapter.RETRY_WAITS", (0,))


@pytest.fixture
def service(market):
    return market.service


@pytest.fixture
def http(market):
    with serving(create_app(market.shop)) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        market.sandbox.webhook_url = f"{url}/webhooks/stripe"
        yield client


def start(market):
    return market.start(market.cart({"A": 3}), payment_method=market.service.name)


def buy(market):
    market.service.pay(checkout := start(market))
    return market.shop.orders.get(market.shop.checkout.confirm(checkout.id).order_id)


def test_a_sale_is_held_then_captured_for_what_is_sent_and_refunded_once(market, service):
    order = buy(market)
    assert (order.state, order.payment_method, service.balance(), service.holds_money()) == (
        "paid",
        service.name,
        0,
        True,
    )
    market.shop.orders.cancel(order.id, lines=units(A=1))
    assert market.ship(order).state == "dispatched"
    assert (service.balance(), service.holds_money()) == (4000, False)
    for _ in range(2):
        assert market.refund(order, lines=units(A=1), idempotency_key="1").state == "succeeded"
    assert (service.balance(), market.alerts()) == (2000, [])


def test_canceling_frees_the_shoppers_money(market, service):
    market.shop.orders.cancel(buy(market).id)
    assert (service.holds_money(), service.balance(), market.stock("A"), market.alerts()) == (False, 0, (3, 0, 0), [])


def test_each_call_can_come_twice(market, service, clock):
    provider = market.shop.ctx.providers[service.name]
    order = buy(market)
    quote = Quote("GBP", totals=Totals(2000, total=2000))
    request = SessionRequest("https://shop.example/paid", "https://shop.example/cart", clock() + timedelta(hours=1))
    first, second = (provider.create_session("chk_twice", request, quote, "a@example.com", None) for _ in range(2))
    assert (first.id, first.state, first.currency, first.total) == (second.id, "open", "GBP", 2000)

    reference = order.payments[0].reference
    assert [provider.capture(reference, 5000, "GBP", "op_1").captured for _ in range(2)] == [5000, 5000]
    assert len({provider.refund(reference, 700, "GBP", "op_2") for _ in range(2)}) == 1
    [refund] = provider.payment(reference, with_refunds=True).refunds
    assert (refund.operation_id, refund.amount, service.balance()) == ("op_2", 700, 4300)
    service.refund_outside(reference, 300)  # which has the shop read the payment
    market.shop.jobs.reconcile()


def test_an_unpaid_checkout_gives_its_stock_back(market, service):
    checkout = start(market)
    assert market.shop.checkout.confirm(checkout.id).state == "open"
    market.later(hours=1)
    assert (market.shop.checkout.get(checkout.id).state, market.stock("A")) == ("expired", (3, 0, 0))


def test_the_shopper_the_webhooks_and_the_reconciler_together_make_one_order(market, service, http):
    service.pay(checkout := start(market))
    confirm = lambda: market.shop.checkout.confirm(checkout.id)  # noqa: E731
    at_once([confirm, confirm, lambda: service.send_webhooks(http), market.shop.jobs.reconcile])
    assert ([order.state for order in market.orders()], market.stock("A"), market.alerts()) == (["paid"], (3, 0, 3), [])


@pytest.mark.parametrize("webhooks", [True, False], ids=["by webhook", "by the reconciler"])
def test_a_payment_and_a_refund_made_elsewhere_are_heard_of(market, service, request, webhooks):
    http = webhooks and request.getfixturevalue("http")

    def hear():
        return service.send_webhooks(http) if webhooks else market.later(minutes=6)

    service.pay(start(market))
    if webhooks:
        assert (
            http.post(f"/webhooks/{service.name}", json={"event_type": "A"}, headers=service.forged).status_code == 422
        )
    assert not market.orders()
    hear()
    [order] = market.orders()
    market.ship(order)
    service.refund_outside(market.order(order).payments[0].reference, 700)
    hear()
    assert market.order(order).money.refunded == 700


@pytest.mark.parametrize("trouble", ["go_down", "lose_replies"])
def test_money_moves_once_when_no_answer_comes(market, service, trouble):
    order = buy(market)
    getattr(service, trouble)()
    assert market.ship(order).state == "dispatching"
    service.recover()
    market.later(minutes=10)
    assert (market.order(order).state, service.balance()) == ("fulfilled", 6000)
    getattr(service, trouble)()
    assert market.refund(order, amount=500).state == "pending"
    service.recover()
    market.later(minutes=10)
    assert ([refund.state for refund in market.order(order).refunds], service.balance()) == (["succeeded"], 5500)


def test_an_outage_at_checkout_holds_nothing(market, service):
    service.go_down()
    with pytest.raises(ProviderUnavailable):
        start(market)
    assert market.stock("A") == (3, 0, 0)
    service.recover()
    assert buy(market).state == "paid"
