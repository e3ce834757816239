"""Webhooks, disputes and the reconciler."""

import json
from dataclasses import replace

import pytest

from tillwright import Shop
from tillwright.errors import ExceedsRefundable, InvalidInput, ProviderUnavailable
from tillwright.payments.paypal import PayPalProvider
from tillwright.payments.paypal.keys import Keys

EVENTS, DISPUTES = "GET /v1/notifications/webhooks-events", "GET /v1/customer/disputes"


@pytest.fixture
def sent(market, buy):
    market.ship(order := buy())
    return market.order(order)


def reference(order):
    return order.payments[0].reference


def disputes(market, order):
    return [(dispute.state, dispute.stage) for dispute in market.order(order).disputes]


def last_error(shop):
    return next(job.last_error for job in shop.jobs.status().jobs if job.name == "reconciler")


def test_a_webhook_is_verified_byte_for_byte(shop, paypal):
    body = '{ "event_type":"BILLING.PLAN.CREATED",\n "resource": {"id": 1.0, "name": "é\\u00e9"} }'.encode()
    shop.checkout.handle_webhook(body, paypal.sign(body), "paypal")
    with pytest.raises(InvalidInput, match="signature is wrong"):
        shop.checkout.handle_webhook(json.dumps(json.loads(body)).encode(), paypal.sign(body), "paypal")


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b"[" * 10**5, b'{"event_type": "A"}, "webhook_id": "B"'], ids=range(5)
)
def test_what_is_not_one_event_is_refused_without_asking_paypal(shop, paypal, body):
    for headers in ({}, paypal.sign(body)):
        with pytest.raises(InvalidInput):
            shop.checkout.handle_webhook(body, headers, "paypal")
    assert not paypal.calls


def test_a_webhook_that_cannot_be_verified_just_now_is_sent_again(market, sandbox, paypal, start, site):
    paypal.approve(start().payment_url)
    sandbox.faults.next("POST */verify-webhook-signature", "500", times=3)
    assert (sandbox.deliver_webhooks(), market.orders()) == (0, [])
    market.clock.advance(seconds=5)
    sandbox.deliver_webhooks()
    assert [order.state for order in market.orders()] == ["paid"]


@pytest.mark.both_databases
def test_a_dispute_is_followed_from_inquiry_to_appeal(market, sandbox, paypal, site, sent):
    dispute = paypal.dashboard.dispute(reference(sent), inquiry=True)["dispute_id"]
    sandbox.deliver_webhooks()
    assert (disputes(market, sent), market.alerts()) == ([("open", "inquiry")], ["dispute"])
    steps = [
        (lambda: paypal.dashboard.escalate_dispute(dispute), ("open", "chargeback")),
        (lambda: paypal.dashboard.close_dispute(dispute, won=False), ("lost", "chargeback")),
        (lambda: paypal.dashboard.escalate_dispute(dispute), ("open", "appeal")),
    ]
    for step, expected in steps:
        step()
        sandbox.deliver_webhooks()
        assert disputes(market, sent) == [expected]
    with pytest.raises(ExceedsRefundable, match="disputed"):
        market.refund(sent, amount=500)
    paypal.dashboard.close_dispute(dispute, won=True)
    sandbox.deliver_webhooks()
    assert (market.refund(sent, amount=500).state, paypal.dashboard.balance("GBP")) == ("succeeded", 5500)


def test_a_dispute_that_a_refund_settles_is_counted_once(market, shop, paypal, sent):
    dispute = paypal.dashboard.dispute(reference(sent), 2000, inquiry=True)["dispute_id"]
    market.later(minutes=6)
    paypal.dashboard.settle_dispute(dispute)
    market.later(minutes=6)
    money = market.order(sent).money
    assert (money.refunded, money.disputed, disputes(market, sent)) == (2000, 0, [("won", "inquiry")])
    assert (paypal.dashboard.balance("GBP"), shop.audit.run().ok) == (4000, True)


def test_a_dispute_that_is_lost_in_part_costs_only_that_part(market, shop, paypal, sent):
    dispute = paypal.dashboard.dispute(reference(sent))["dispute_id"]
    market.later(minutes=6)
    paypal.dashboard.close_dispute(dispute, won=False, amount=2000)
    market.later(minutes=6)
    assert [(each.state, each.amount) for each in market.order(sent).disputes] == [("lost", 2000)]
    assert (paypal.dashboard.balance("GBP"), shop.audit.run().ok) == (4000, True)


def test_without_the_list_of_events_an_approval_is_still_found(market, paypal, start):
    paypal.approve(start().payment_url)
    market.sandbox.faults.next(EVENTS, "500", times=100)
    market.later(minutes=6)
    assert [order.state for order in market.orders()] == ["paid"]


def test_without_the_list_of_events_open_payments_are_still_read_and_the_job_says_so(market, shop, paypal, buy):
    market.later(minutes=6)
    paypal.dashboard.void(reference(order := buy()))
    market.sandbox.faults.next(EVENTS, "500", times=100)
    market.later(hours=1)
    assert (market.order(order).state, "PayPal is not answering" in last_error(shop)) == ("pending_payment", True)


def test_what_is_older_than_paypals_events_is_found_by_a_long_reconciliation(market, shop, paypal, sent):
    since = market.clock()
    paypal.dashboard.refund(reference(sent), 700)
    market.later(days=40)
    assert market.order(sent).money.refunded == 0
    shop.jobs.reconcile(since)
    assert market.order(sent).money.refunded == 700


def test_a_dispute_is_found_once_the_app_may_read_disputes_and_refunds_go_on_meanwhile(market, shop, paypal, sent):
    paypal.dashboard.dispute(reference(sent), inquiry=True)
    market.sandbox.faults.next(DISPUTES, "reject", times=100)
    market.later(hours=1)
    assert (market.refund(sent, amount=500).state, disputes(market, sent)) == ("succeeded", [])
    assert "Disputes feature" in last_error(shop)
    market.later(hours=1)
    market.sandbox.faults.clear()
    market.later(hours=1)
    assert (disputes(market, sent), last_error(shop)) == ([("open", "inquiry")], None)


def test_the_reconciler_pages_through_events(market, shop, paypal, start, monkeypatch):
    monkeypatch.setattr("tillwright.payments.paypal.news._PAGE_SIZE", 2)
    for _ in range(5):
        paypal.approve(start(1).payment_url)
    assert (shop.jobs.reconcile().failed, len(market.orders())) == (0, 5)


@pytest.mark.both_databases
def test_a_provider_that_is_down_neither_holds_up_nor_loses_anothers_reading(market, shop, sandbox, paypal, sent):
    market.ship(by_card := market.buy({"A": 1}))
    market.later(minutes=6)
    sandbox.dashboard.refund(reference(by_card), 300)
    paypal.dashboard.refund(reference(sent), 700)
    sandbox.faults.next("GET /v1/events", "500", times=100)
    market.later(hours=1)
    assert (market.order(by_card).money.refunded, market.order(sent).money.refunded) == (0, 700)
    market.later(hours=1)
    paypal.calls.clear()
    market.later(hours=1)
    assert not [call for call in paypal.calls if "/v2/" in call.path], "PayPal's own place has moved on"
    sandbox.faults.clear()
    market.later(hours=1)
    assert market.order(by_card).money.refunded == 300


def test_paypal_is_not_called_until_it_is_used_and_is_still_heard_once_switched_off(market, shop, paypal, buy):
    shop.profile.update({"paypal": False})
    market.later(minutes=6)
    assert not paypal.calls
    shop.profile.update({"paypal": True})
    market.ship(order := buy())
    shop.profile.update({"paypal": False})
    paypal.dashboard.refund(reference(order), 700)
    market.later(minutes=6)
    assert market.order(order).money.refunded == 700


def with_keys(market, keys):
    url = f"{market.sandbox.public_url}/paypal"
    provider = PayPalProvider(keys, shop="another", address=lambda: url, clock=market.clock)
    return Shop(replace(market.shop.ctx, providers={"paypal": provider}))


def test_another_shops_orders_on_the_same_app_are_left_alone(market, paypal, start):
    paypal.approve(start().payment_url)
    neighbor = with_keys(market, Keys(paypal.client_id, paypal.client_secret, paypal.webhook_id, "local"))
    found = [
        each.ctx.providers["paypal"].prompts_since(market.clock(), with_authorizations=True)
        for each in (market.shop, neighbor)
    ]
    assert [len(list(prompts)) for prompts in found] == [1, 0]


def test_wrong_keys_are_named_and_never_quoted(market, paypal):
    with pytest.raises(ProviderUnavailable, match="client id and secret") as refusal:
        with_keys(market, Keys(paypal.client_id, "mistyped", paypal.webhook_id, "local")).jobs.reconcile()
    assert "mistyped" not in str(refusal.value)


def test_a_payment_made_after_the_backup_that_was_restored_is_flagged(market, shop, buy, tmp_path):
    shop.back_up(tmp_path / "copy.db")
    buy()
    with Shop.open(f"sqlite:///{tmp_path}/copy.db", settings=shop.ctx.settings, clock=market.clock) as restored:
        restored.jobs.reconcile()
        assert [alert.kind for alert in restored.alerts.list().items] == ["payment_without_order"]
