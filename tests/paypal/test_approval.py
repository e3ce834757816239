"""An approval moves no money, and the shop authorizes it only while the stock is held."""

from threading import Event

import pytest

from tests.support.market import at_once
from tillwright.errors import ProviderUnavailable

pytestmark = pytest.mark.both_databases
AUTHORIZE = "POST /v2/checkout/orders/*/authorize"


def held(paypal):
    return [each["status"] for each in paypal.dashboard.objects("authorization")]


@pytest.mark.parametrize("ending", ["swept", "not yet swept", "abandoned"])
def test_an_approval_after_the_hold_ended_takes_no_money(market, shop, paypal, start, site, ending):
    checkout = start()
    if ending == "abandoned":
        shop.checkout.abandon(checkout.id)
    else:
        (market.later if ending == "swept" else market.clock.advance)(minutes=40)
    paypal.approve(checkout.payment_url)
    assert shop.checkout.confirm(checkout.id).state == ("abandoned" if ending == "abandoned" else "expired")
    assert market.sandbox.deliver_webhooks() == 1
    shop.jobs.reconcile()
    market.later(minutes=10)
    assert not [call for call in paypal.calls if call.path.endswith("/authorize")]
    assert (held(paypal), market.orders(), market.stock("A"), market.alerts()) == ([], [], (5, 0, 0), [])


def test_release_and_authorization_race_to_one_outcome(market, shop, paypal, start):
    market.product("B", 500, stock=20)
    checkouts = [market.start(market.cart({"B": 1}), payment_method="paypal") for _ in range(20)]
    told = []
    for number, checkout in enumerate(checkouts):
        paypal.approve(checkout.payment_url)
        calls = [lambda c=checkout: shop.checkout.confirm(c.id), lambda c=checkout: shop.checkout.abandon(c.id)] * 2
        answers = at_once(calls[::-1] if number % 2 else calls)
        told.append({answer.state for answer in answers if not isinstance(answer, ProviderUnavailable)} - {"open"})
    market.later(minutes=45)
    states = [shop.checkout.get(checkout.id).state for checkout in checkouts]
    authorized = {each["invoice_id"] for each in paypal.dashboard.objects("authorization")}
    assert states == ["completed" if checkout.id in authorized else "abandoned" for checkout in checkouts]
    assert told == [{state} for state in states]
    assert (market.stock("B"), len(held(paypal))) == ((20, 0, len(authorized)), len(authorized))
    assert not any(order.needs_review for order in market.orders())
    assert shop.audit.run().ok


def test_a_release_that_read_before_the_authorization_began_gives_way(market, shop, paypal, start, monkeypatch):
    provider, has_read, accepting, released = shop.ctx.providers["paypal"], Event(), Event(), Event()
    capabilities, accept = provider.capabilities, provider.accept

    def stall_after_reading_the_checkout(_):
        if not has_read.is_set():
            has_read.set()
            assert accepting.wait(60)
        return capabilities

    def stall_and_accept(*ids):
        if not accepting.is_set():
            accepting.set()
            assert released.wait(60)
        return accept(*ids)

    def release():
        try:
            return shop.checkout.abandon(checkout.id)
        finally:
            released.set()

    paypal.approve((checkout := start()).payment_url)
    monkeypatch.setattr(type(provider), "capabilities", property(stall_after_reading_the_checkout))
    monkeypatch.setattr(provider, "accept", stall_and_accept)
    answers = at_once([release, lambda: has_read.wait(60) and shop.checkout.confirm(checkout.id)])
    assert [answer.state for answer in answers] == ["completed", "completed"]
    assert (held(paypal), len(market.orders()), market.stock("A")) == (["CREATED"], 1, (5, 0, 3))


@pytest.mark.parametrize("ending", ["abandoned", "expired"])
def test_an_authorization_whose_reply_was_lost_is_settled_before_stock_is_released(market, shop, paypal, start, ending):
    paypal.approve((checkout := start(5)).payment_url)
    market.sandbox.faults.next(AUTHORIZE, "lose_reply", times=3)
    with pytest.raises(ProviderUnavailable):
        shop.checkout.confirm(checkout.id)
    assert (held(paypal), market.orders()) == (["CREATED"], [])
    market.sandbox.faults.next("*", "unreachable", times=1000)
    if ending == "abandoned":
        with pytest.raises(ProviderUnavailable):
            shop.checkout.abandon(checkout.id)
    else:
        market.later(hours=2, minutes=50)
    assert market.stock("A") == (5, 5, 0)
    market.sandbox.faults.clear()
    shop.checkout.abandon(checkout.id) if ending == "abandoned" else market.later(minutes=2)
    [order] = market.orders()
    assert (order.state, order.needs_review, held(paypal), market.stock("A")) == ("paid", False, ["CREATED"], (5, 0, 5))


def test_after_a_decline_the_shopper_can_choose_other_funding(market, shop, paypal, start):
    paypal.approve((checkout := start()).payment_url, "declined")
    seen = shop.checkout.confirm(checkout.id)
    assert (seen.state, seen.payment_url, held(paypal)) == ("open", checkout.payment_url, [])
    assert market.pay(seen).state == "paid"


@pytest.mark.parametrize("funding", ["declined", "denied"])
def test_funding_that_never_works_frees_the_stock_and_is_then_left_alone(market, shop, paypal, start, funding):
    paypal.approve((checkout := start()).payment_url, funding)
    shop.checkout.confirm(checkout.id)
    market.later(minutes=45)
    assert (market.orders(), market.stock("A"), market.alerts()) == ([], (5, 0, 0), [])
    market.later(hours=3)
    paypal.calls.clear()
    market.later(minutes=2)
    assert not paypal.calls
