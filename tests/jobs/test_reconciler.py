"""With no webhook arriving at all."""

from dataclasses import replace
from itertools import pairwise

import pytest

from tillwright import Shop
from tillwright.payments.stripe import StripeProvider


@pytest.fixture(autouse=True)
def goods(market):
    market.product("A", 4000, stock=500)


def intent(order):
    return order.payments[0].reference


@pytest.mark.both_databases
def test_it_records_what_was_done_in_stripes_dashboard(market, sandbox):
    captured, voided, refunded, disputed = (market.buy({"A": 1}) for _ in range(4))
    market.later(minutes=5)
    sandbox.dashboard.void(intent(voided))
    for order in (captured, refunded, disputed):
        sandbox.dashboard.capture(intent(order))
    sandbox.dashboard.refund(intent(refunded), 1500)
    sandbox.dashboard.dispute(intent(disputed))
    for _ in range(2):
        market.later(minutes=5)
        assert market.order(captured).money.captured == 4000
        assert market.order(voided).state == "pending_payment"
        assert (market.order(refunded).money.refunded, market.order(disputed).money.disputed) == (1500, 4000)
        assert sorted(market.alerts()) == ["authorization_lost", "dispute", "needs_review"]


def test_it_pages_through_more_payments_than_one_list_holds(market, shop, sandbox):
    for _ in range(105):
        sandbox.pay(market.start(market.cart({"A": 1})).payment_url)
    assert shop.jobs.reconcile().failed == 0
    assert (len(market.orders()), market.stock("A")) == (105, (500, 0, 105))
    sandbox.calls.clear()
    shop.jobs.reconcile()
    assert len(sandbox.calls) == 3, "two pages of sessions and one of events; nothing is read twice"


@pytest.mark.parametrize("failing", ["GET /v1/payment_intents/*", "GET /v1/events"])
def test_an_outage_loses_nothing(market, shop, sandbox, failing):
    order = market.buy({"A": 1})
    market.later(minutes=5)
    sandbox.dashboard.capture(intent(order))
    sandbox.faults.next(failing, "500", times=100)
    for _ in range(3):
        market.later(hours=1)
    assert market.order(order).money.captured == 0
    job = next(job for job in shop.jobs.status().jobs if job.name == "reconciler")
    assert (job.last_success_at == market.clock()) == ("events" not in failing), "one record does not hold it back"
    sandbox.faults.clear()
    market.later(hours=1)
    assert market.order(order).money.captured == 4000


def test_it_pauses_between_reads(market, shop, sandbox, monkeypatch):
    for _ in range(5):
        sandbox.pay(market.start(market.cart({"A": 1})).payment_url)
    reads_at_pause = []
    monkeypatch.setattr(StripeProvider, "pause", lambda _: reads_at_pause.append(len(sandbox.calls)))
    shop.jobs.reconcile()
    assert [later - earlier for earlier, later in pairwise(reads_at_pause)] == [1] * 4


def test_a_payment_made_after_the_backup_that_was_restored_is_flagged(market, shop, sandbox, tmp_path):
    shop.back_up(tmp_path / "copy.db")
    market.buy({"A": 1})
    with Shop.open(f"sqlite:///{tmp_path}/copy.db", settings=shop.ctx.settings, clock=market.clock) as restored:
        restored.jobs.reconcile()
        assert [alert.kind for alert in restored.alerts.list().items] == ["payment_without_order"]


def test_another_shops_payments_on_the_same_account_are_left_alone(market, shop, sandbox):
    sandbox.pay(market.start(market.cart({"A": 1})).payment_url)
    url = shop.ctx.settings.sandbox_url
    neighbor = StripeProvider(sandbox.secret_key, sandbox.webhook_secret, shop="another", sandbox_url=lambda: url)
    assert Shop(replace(shop.ctx, providers={"stripe": neighbor})).jobs.reconcile().examined == 0
