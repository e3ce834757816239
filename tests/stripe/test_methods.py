"""Cards, wallets, pay-later and bank methods, from the payment page to dispatch."""

from datetime import timedelta

import pytest
from stripe.params.checkout import _session_create_params as typed

from tests.support.market import units

CARD = "4242424242424242"
CURRENCIES = ("CHF", "EUR", "GBP", "PLN", "USD")


@pytest.fixture(autouse=True)
def goods(market, shop):
    shop.shipping_methods.update("post", {"prices": dict.fromkeys(CURRENCIES, 0)})
    for sku, price in (("A", 2300), ("B", 1800), ("PIN", 20)):
        market.product(sku, dict.fromkeys(CURRENCIES, price))
    yield
    assert shop.audit.run().faults == []


def test_a_hold_is_asked_of_every_method_that_the_sdk_says_can_have_one(market, sandbox):
    market.start(market.cart({"A": 1}))
    options = typed.SessionCreateParamsPaymentMethodOptions.__annotations__
    shapes = {method: getattr(typed, shape.__args__[0].__forward_arg__) for method, shape in options.items()}
    can_be_held = [method for method, shape in shapes.items() if "capture_method" in shape.__annotations__]
    asked = sandbox.calls[0].params["payment_method_options"]
    assert asked == {method: {"capture_method": "manual"} for method in can_be_held}


@pytest.mark.parametrize(
    ("method", "currency"), [("ideal", "EUR"), ("bancontact", "EUR"), ("blik", "PLN"), ("twint", "CHF")]
)
def test_a_method_that_cannot_be_held_is_offered_and_charged_at_once(market, sandbox, method, currency):
    order = market.buy({"A": 1}, card=method, currency=currency)
    assert (order.state, order.money.captured, sandbox.dashboard.balance(currency)) == ("paid", 2300, 2300)
    assert (market.ship(order).state, market.alerts()) == ("dispatched", [])


def test_a_bank_debit_is_offered_and_waited_for(market):
    order = market.buy({"A": 1}, card="delayed", currency="EUR")
    assert order.state == "pending_payment"
    market.later(hours=1)
    assert (market.order(order).money.captured, market.ship(order).state) == (2300, "dispatched")


@pytest.mark.parametrize(
    ("method", "lasts"),
    [
        (CARD, timedelta(days=7)),
        ("affirm", timedelta(days=30)),
        ("afterpay_clearpay", timedelta(days=13)),
        ("cashapp", timedelta(days=7)),
        ("klarna", timedelta(days=28)),
        ("paypal", timedelta(days=10)),
        ("mobilepay", timedelta(days=4, hours=18)),
    ],
)
def test_a_hold_is_kept_for_its_own_length_and_captured_before_it_lapses(market, clock, method, lasts):
    began = clock().replace(microsecond=0)
    order = market.buy({"A": 1}, card=method, currency="EUR" if method == "mobilepay" else "USD")
    ends = (began.replace(hour=0, minute=0, second=0) if method == "klarna" else began) + lasts
    assert (order.money.captured, order.payments[0].due_at) == (0, ends)
    market.later(seconds=(ends - clock() - timedelta(hours=26)).total_seconds())
    assert market.order(order).money.captured == 0
    market.later(hours=4)
    assert market.order(order).money.captured == 2300


@pytest.mark.parametrize(
    ("method", "kept", "owed", "captured"),
    [
        pytest.param(CARD, "A", 2300, 2300, id="a card gives only what is owed"),
        pytest.param("mobilepay", "A", 2300, 4100, id="a method that is captured only in full"),
        pytest.param("klarna", "A", 2300, 4100, id="a method not known to be captured in part"),
        pytest.param(CARD, "PIN", 20, 1820, id="a remainder under the minimum charge"),
    ],
)
def test_an_order_with_a_canceled_unit_is_dispatched_and_credited_once(market, shop, method, kept, owed, captured):
    order = market.buy({kept: 1, "B": 1}, card=method, currency="EUR")
    market.later(minutes=1)
    shop.orders.cancel(order.id, lines=units(B=1))
    assert market.ship(order).state == "dispatched"
    market.later(hours=1)
    order = market.order(order)
    assert (order.money.captured, order.money.refunded) == (captured, captured - owed)
    assert (order.money.outstanding, order.money.owed_back, market.sandbox.dashboard.balance("eur")) == (0, 0, owed)
    assert [refund.credited for refund in order.refunds if refund.credited] == [1800]
    documents = [(document.kind, document.total) for document in shop.invoices.for_order(order.id)]
    assert (documents, market.alerts()) == ([("invoice", owed + 1800), ("credit_note", 1800)], [])
