import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

from tests.support.market import key
from tillwright.payments.records import operations
from tillwright.runtime.outbox import tasks


@pytest.fixture
def scrape(http, shop):
    headers = {"Authorization": f"Bearer {shop.keys.create('prometheus', scope='read').key}"}

    def samples():
        reply = http.get("/metrics", headers=headers)
        assert reply.headers["content-type"] == "text/plain; version=0.0.4; charset=utf-8"
        return {
            (sample.name.removeprefix("tillwright_"), *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(reply.text)
            for sample in family.samples
        }

    return samples


def test_metrics_need_a_key_that_may_read(http, shop):
    def status(scope):
        return http.get("/metrics", headers={"Authorization": f"Bearer {shop.keys.create(scope, scope=scope).key}"})

    assert http.get("/metrics").status_code == 401
    assert [status(scope).status_code for scope in ("storefront", "read", "admin")] == [403, 200, 200]


def test_requests_are_timed_by_route_and_never_by_path(market, http, scrape):
    cart = market.shop.carts.create()
    for n in range(3):
        http.get(f"/api/store/carts/{cart.id}")
        http.get(f"/api/nowhere/{n}")
    for method in ("PURGE", "REPORT"):
        http.request(method, "/api/nowhere")
    found = scrape()
    counts = {tuple(labels): n for (name, *labels), n in found.items() if name == "request_seconds_count"}
    route = "/api/store/carts/{cart_id}"
    assert counts == {("GET", route, "200"): 3, ("GET", "unknown", "404"): 3, ("other", "unknown", "404"): 2}
    assert found["request_seconds_bucket", "+Inf", "GET", route, "200"] == 3
    assert found["request_seconds_sum", "GET", route, "200"] > 0


def test_a_checkout_refused_for_stock_is_counted(market, http, scrape):
    market.product("A", 1000, stock=1)
    cart = market.cart({"A": 1})
    market.buy({"A": 1})
    assert scrape()["checkouts_refused_total", "out_of_stock"] == 0
    body, headers = {"expected_total": 1000}, {"Idempotency-Key": key()}
    assert http.post(f"/api/store/carts/{cart.id}/checkout", json=body, headers=headers).status_code == 409
    assert scrape()["checkouts_refused_total", "out_of_stock"] == 1


@pytest.mark.both_databases
def test_gauges_follow_orders_parcels_and_money(market, scrape):
    market.product("A", 1000)
    market.buy({"A": 1}, payment_method="manual")
    market.ship(market.buy({"A": 1}))
    market.later(days=2)
    market.buy({"A": 1}, payment_method="manual")
    delivered = market.buy({"A": 3})
    market.shop.shipments.deliver(market.ship(delivered).id)
    market.refund(delivered, amount=250)
    market.sandbox.faults.next("POST /v1/refunds", "500")
    market.refund(delivered, amount=100)
    market.start(market.cart({"A": 1}))
    wrong = market.start(market.cart({"A": 1}))
    market.sandbox.dashboard.tamper(market.sandbox.pay(wrong.payment_url)["payment_intent"], amount=999)
    market.shop.checkout.confirm(wrong.id)

    found = scrape()
    assert [found["orders_unpaid", age] for age in ("0d", "1d", "7d")] == [2, 1, 0]
    assert [found["parcels_undelivered", age] for age in ("0d", "1d", "7d")] == [1, 1, 0]
    assert (found["captured_last_day", "GBP"], found["refunded_last_day", "GBP"]) == (3000, 250)
    assert (found["alerts_open", "payment_without_order"], found["alerts_open", "dispute"]) == (1, 0)
    assert [found[name,] for name in ("paid_without_order", "checkouts_open", "operations_unanswered")] == [1, 1, 1]


@pytest.mark.both_databases
def test_gauges_show_background_work_falling_behind(market, scrape):
    market.later(seconds=1)
    assert scrape()["outbox_age_seconds",] == 0
    with market.shop.ctx.write() as tx:
        tasks.enqueue(tx, "order.unheard_of", {})
    market.clock.advance(seconds=90)
    found = scrape()
    assert (found["outbox_age_seconds",], found["job_age_seconds", "hold_expiry"]) == (90, 90)
    for _ in range(tasks.MAX_ATTEMPTS):
        market.later(hours=6)
    found = scrape()
    assert (found["outbox_age_seconds",], found["outbox_dead_tasks",]) == (0, 1)
    market.product("A", 1000)
    market.clock.advance(seconds=40)
    assert scrape()["outbox_age_seconds",] == 40


@pytest.mark.both_databases
def test_a_day_of_captures_may_pass_64_bits(market, shop, scrape):
    market.product("A", 1000)
    market.ship(market.buy({"A": 1}))
    with shop.ctx.write() as tx:
        capture = tx.one(select(operations))._asdict()
        tx.insert_many(operations, [capture | {"id": f"op_{n}", "amount": 2**62} for n in range(2)])
    assert scrape()["captured_last_day", "GBP"] == pytest.approx(2**63)
