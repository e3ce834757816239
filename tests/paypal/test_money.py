import pytest

from tests.support.market import units
from tillwright.errors import Refusal
from tillwright.payments import ProviderRefused


def reference(order):
    return order.payments[0].reference


def test_a_capture_is_final_and_never_more_than_was_approved(shop, paypal, buy):
    provider, order = shop.ctx.providers["paypal"], buy()
    with pytest.raises(ProviderRefused, match="Only £60"):
        provider.capture(reference(order), 6001, "GBP", "op_1")
    assert provider.capture(reference(order), 1000, "GBP", "op_2").state == "captured"
    assert provider.capture(reference(order), 1000, "GBP", "op_3").captured == 1000
    assert [each["final_capture"] for each in paypal.dashboard.objects("capture")] == [True]


def test_an_unsent_order_is_captured_while_its_money_is_still_honored(market, paypal, buy):
    order = buy("spent")
    market.later(hours=47)
    assert paypal.dashboard.balance("GBP") == 0
    market.later(hours=2)
    assert (market.order(order).money.captured, market.alerts()) == (6000, ["captured_early"])


@pytest.mark.parametrize(("funding", "captured"), [("balance", 6000), ("spent", 0)])
def test_a_capture_is_still_tried_after_the_honor_period(market, paypal, buy, funding, captured):
    order = buy(funding)
    market.clock.advance(days=10)
    if captured:
        market.ship(order)
    else:
        with pytest.raises(Refusal, match="PayPal refused: Payer cannot pay"):
            market.ship(order)
    assert market.order(order).money.captured == paypal.dashboard.balance("GBP") == captured


def test_an_authorization_that_ran_out_is_put_before_staff(market, buy):
    order = buy()
    market.later(days=30)
    assert (market.order(order).state, market.alerts()) == ("pending_payment", ["authorization_lost"])


@pytest.mark.parametrize(("funding", "state"), [("review", "paid"), ("review_fail", "canceled")])
def test_a_payment_under_review_is_read_again_although_no_event_comes(market, buy, funding, state):
    order = buy(funding)
    assert order.state == "pending_payment"
    market.later(minutes=6)
    assert market.order(order).state == state


@pytest.mark.parametrize(
    ("funding", "state", "captured"), [("slow_capture", "dispatched", 6000), ("capture_fail", "packing", 0)]
)
def test_nothing_is_sent_while_a_capture_is_pending(market, shop, paypal, buy, funding, state, captured):
    shipment = market.ship(order := buy(funding))
    market.later(minutes=2)
    assert (shop.shipments.get(shipment.id).state, market.order(order).money.captured) == ("dispatching", 0)
    market.later(minutes=6)
    assert (shop.shipments.get(shipment.id).state, market.order(order).money.captured) == (state, captured)
    assert ("authorization_lost" in market.alerts(), len(paypal.dashboard.objects("capture"))) == (not captured, 1)


@pytest.mark.parametrize(
    ("funding", "state", "kept"), [("slow_refund", "succeeded", 5500), ("refund_fail", "failed", 6000)]
)
def test_a_pending_refund_is_followed_to_its_end(market, paypal, buy, funding, state, kept):
    market.ship(order := buy(funding))
    assert market.refund(order, amount=500).state == "pending"
    market.later(minutes=6)
    assert ([refund.state for refund in market.order(order).refunds], paypal.dashboard.balance("GBP")) == (
        [state],
        kept,
    )


def test_a_refund_is_not_made_again_once_paypal_has_forgotten_its_request_id(market, shop, paypal, buy):
    market.ship(order := buy())
    first = shop.ctx.providers["paypal"].refund(reference(order), 500, "GBP", "op_1")
    market.clock.advance(days=46)
    assert shop.ctx.providers["paypal"].refund(reference(order), 500, "GBP", "op_1") == first
    assert paypal.dashboard.balance("GBP") == 5500


def test_a_refund_that_is_too_late_is_still_owed(market, buy):
    market.ship(order := buy())
    market.clock.advance(days=181)
    assert (market.refund(order, amount=500).state, market.order(order).money.owed_back) == ("failed", 500)


def test_a_payment_captured_in_parts_at_paypal_is_refunded_capture_by_capture(market, shop, paypal, buy):
    paypal.dashboard.capture(reference(order := buy()), 2500, final=False)
    shop.jobs.reconcile()
    market.ship(order)
    assert [each["amount"]["value"] for each in paypal.dashboard.objects("capture")] == ["25.00", "35.00"]
    states = [market.refund(order, amount=amount).state for amount in (2000, 3000, 1000)]
    assert (states, paypal.dashboard.balance("GBP")) == (["succeeded", "succeeded", "failed"], 1000)


@pytest.mark.parametrize(
    ("currency", "price", "sent"),
    [("JPY", 1500, "3000"), ("HUF", 150000, "3000"), ("TWD", 1500, "30"), ("EUR", 5, "0.10")],
)
def test_amounts_are_sent_as_paypal_counts_them(market, paypal, currency, price, sent):
    market.product("B", {currency: price}, requires_shipping=False)
    order = market.buy({"B": 2}, payment_method="paypal", currency=currency)
    market.refund(order, lines=units(B=1))
    assert paypal.dashboard.objects("capture")[0]["amount"] == {"currency_code": currency, "value": sent}
    assert (market.order(order).money.captured, market.order(order).money.refunded) == (2 * price, price)


@pytest.mark.parametrize(
    ("prices", "code", "words"),
    [
        ({"HUF": 150050}, "amount_off_step", "multiple"),
        ({"INR": 9900}, "currency_not_taken", "PayPal does not take INR"),
    ],
)
def test_an_amount_paypal_cannot_take_is_refused_before_anything_is_held(market, paypal, prices, code, words):
    market.product("B", prices, requires_shipping=False)
    with pytest.raises(Refusal, match=words) as refusal:
        market.start(market.cart({"B": 1}, currency=next(iter(prices))), payment_method="paypal")
    assert (refusal.value.code, market.stock("B"), len(paypal.calls)) == (code, (100, 0, 0), 0)


def test_it_pays_what_a_gift_card_leaves_and_what_an_edit_adds(market, shop, paypal):
    cart = market.cart({"A": 1})
    shop.carts.apply_gift_card(cart.id, shop.gift_cards.create({"amount": 500, "currency": "GBP"}).code)
    order = market.pay(market.start(cart, payment_method="paypal"))
    shop.orders.edit(order.id, add=units(A=1), idempotency_key="1")
    market.pay(shop.checkout.pay_order(order.id, expected_amount=2000, payment_method="paypal", idempotency_key="2"))
    assert market.ship(order).state == "dispatched"
    assert sorted(each["amount"]["value"] for each in paypal.dashboard.objects("capture")) == ["15.00", "20.00"]
    market.refund(order, lines=units(A=2))
    assert (paypal.dashboard.balance("GBP"), market.order(order).money.refunded) == (0, 4000)
