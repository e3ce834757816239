import threading
import time
from ipaddress import ip_address

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from tests.support.servers import wait_until
from tillwright import Settings, Shop
from tillwright.errors import InvalidInput, NotFound, WrongState
from tillwright.notifications import posting
from tillwright.runtime.outbox.tasks import MAX_ATTEMPTS

allowing_private = pytest.mark.settings(allow_private_webhooks=True)


def subscribe(shop, url):
    return shop.webhooks.create({"url": url, "events": ["product.created"]})


def happen(market, *skus):
    for sku in skus or ["MUG"]:
        market.product(sku, 1000)
    market.shop.jobs.run_due()


def log(shop, endpoint):
    return shop.webhooks.deliveries(endpoint.id).items


@allowing_private
@pytest.mark.both_databases
def test_matching_events_arrive_signed_and_can_be_replayed(market, shop, admin, receiver):
    created = admin.post("/webhooks", json={"url": receiver.url, "events": ["order.*", "refund.created"]}).json()
    other = shop.webhooks.create({"url": receiver.url, "active": False})
    market.product("MUG", 1000)
    order = market.buy({"MUG": 1}, payment_method="manual")
    shop.orders.cancel(order.id)
    shop.jobs.run_due()

    events = [Webhook(created["secret"]).verify(*request) for request in receiver.received]
    expected = ["order.canceled", "order.placed", "order.units_canceled", "refund.created"]
    assert sorted(event["type"] for event in events) == expected
    placed = next(event for event in events if event["type"] == "order.placed")
    assert placed["data"] == {"subject": order.id, "number": 1001, "total": 1000, "currency": "GBP"}
    with pytest.raises(WebhookVerificationError):
        Webhook(other.secret).verify(*receiver.received[0])
    assert "whsec_" not in admin.get("/webhooks").text + admin.get(f"/webhooks/{created['id']}").text

    first = admin.get(f"/webhooks/{created['id']}/deliveries").json()["items"][-1]
    assert (first["event_type"], first["state"], first["status_code"]) == ("order.placed", "succeeded", 200)
    assert admin.post(f"/webhook-deliveries/{first['id']}/replay").status_code == 201
    shop.jobs.run_due()
    assert Webhook(created["secret"]).verify(*receiver.received[4]) == placed
    assert receiver.received[4][1]["webhook-id"] == placed["id"]


@allowing_private
@pytest.mark.both_databases
def test_a_failure_is_retried_and_the_log_is_kept_for_30_days(market, shop, receiver):
    endpoint, receiver.answer = subscribe(shop, receiver.url), 500
    happen(market)
    assert [(d.state, d.attempts, d.status_code) for d in log(shop, endpoint)] == [("pending", 1, 500)]
    receiver.answer = 204
    market.later(minutes=1)
    market.later(days=29)
    assert [(d.state, d.attempts, d.error) for d in log(shop, endpoint)] == [("succeeded", 2, None)]
    market.later(days=2)
    assert (log(shop, endpoint), len(receiver.received)) == ([], 2)


@allowing_private
def test_a_redirect_is_not_followed_and_retries_end(market, shop, receiver):
    endpoint, receiver.answer = subscribe(shop, receiver.url), 307
    happen(market)
    for _ in range(MAX_ATTEMPTS):
        market.later(hours=7)
    assert [(d.state, d.status_code) for d in log(shop, endpoint)] == [("failed", 307)]
    assert len(receiver.received) == MAX_ATTEMPTS
    assert [task.last_error for task in shop.jobs.dead_tasks().items] == ["The endpoint answered 307."]


@allowing_private
def test_gone_switches_an_endpoint_off(market, shop, receiver):
    endpoint, receiver.answer = subscribe(shop, receiver.url), 410
    happen(market, "A", "B")
    market.later(hours=1)
    assert (shop.webhooks.get(endpoint.id).active, len(receiver.received)) == (False, 1)
    assert [delivery.state for delivery in log(shop, endpoint)] == ["failed", "failed"]
    with pytest.raises(WrongState):
        shop.webhooks.replay(log(shop, endpoint)[0].id)


@allowing_private
def test_a_deleted_endpoint_gets_no_retries(market, shop, receiver):
    endpoint, receiver.answer = subscribe(shop, receiver.url), 500
    happen(market)
    shop.webhooks.delete(endpoint.id)
    market.later(hours=1)
    assert len(receiver.received) == 1
    with pytest.raises(NotFound):
        shop.webhooks.get(endpoint.id)


@allowing_private
def test_a_trickling_reply_times_out_and_rests_the_endpoint(market, shop, receiver, monkeypatch):
    def trickle(reply):
        reply.write(b"HTTP/1.1 200 OK\r\nslow: ")
        for _ in range(3000):
            reply.write(b"x")
            time.sleep(0.02)

    endpoint, receiver.answer = subscribe(shop, receiver.url), trickle
    with monkeypatch.context() as patch:
        patch.setattr(posting, "TIMEOUT_SECONDS", 0.5)
        happen(market, "A", "B", "C")
    assert sorted(delivery.error[:7] for delivery in log(shop, endpoint)) == ["No repl", "Put off", "Put off"]
    receiver.answer = 200
    market.later(minutes=2)
    assert {delivery.state for delivery in log(shop, endpoint)} == {"succeeded"}


@allowing_private
def test_an_endless_body_is_not_read(market, shop, receiver):
    finished = []

    def flood(reply):
        reply.write(b"HTTP/1.1 200 OK\r\n\r\n")
        for _ in range(2000):
            reply.write(bytes(65536))
        finished.append(True)

    endpoint, receiver.answer = subscribe(shop, receiver.url), flood
    happen(market)
    assert (log(shop, endpoint)[0].state, finished) == ("succeeded", [])


@allowing_private
def test_email_goes_out_while_an_endpoint_hangs(market, shop, receiver):
    release = threading.Event()
    endpoint, receiver.answer = subscribe(shop, receiver.url), lambda reply: release.wait(60)
    for n in range(20):
        market.product(f"SKU{n}", 1000)
    with shop.jobs.running():
        try:
            wait_until(lambda: receiver.received)
            shop.accounts.register("member@example.com", "a long password")
            wait_until(lambda: shop.mail.list().items)
            assert {delivery.attempts for delivery in log(shop, endpoint)} == {0}
        finally:
            release.set()


@allowing_private
def test_https_is_verified(market, shop, web_server, certificate, trust):
    receiver = web_server(certificate[1])
    endpoint = subscribe(shop, receiver.url)
    happen(market)
    assert "certificate verify failed" in log(shop, endpoint)[0].error
    trust()
    market.later(minutes=1)
    assert (log(shop, endpoint)[0].state, len(receiver.received)) == ("succeeded", 1)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_is_refused_when_saved_and_when_connecting(market, shop, database_url, clock, receiver, host):
    url = receiver.url.replace("127.0.0.1", host)
    with pytest.raises(InvalidInput) as refusal:
        subscribe(shop, url)
    assert refusal.value.code == "private_address"
    with Shop.open(database_url, settings=Settings(allow_private_webhooks=True), clock=clock) as lenient:
        endpoint = subscribe(lenient, url)
    happen(market)
    assert "private address" in log(shop, endpoint)[0].error
    assert receiver.received == []


def test_which_addresses_are_public():
    private = """0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.0.0.8 192.168.0.1 224.0.0.1
        255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2002:a00:1:: fc00::1
        fe80::1 fec0::1 ff0e::1"""
    public = "11.0.0.1 172.32.0.1 ::ffff:11.0.0.1 64:ff9b::b00:1 2a00::1"
    assert [text for text in f"{private} {public}".split() if posting.is_public(ip_address(text))] == public.split()


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "http://example.com/hook"},
        {"url": "ftp://example.com/hook"},
        {"url": "https://user:password@example.com/"},
        {"url": "https://example.com:99999/"},
        {"url": "https://a..example.com/"},
        {"url": "https://[example/"},
        {"events": []},
        {"events": ["order"]},
    ],
)
def test_bad_endpoints_are_refused(shop, wrong):
    endpoint = shop.webhooks.create({"url": "https://example.com/hook", "active": False})
    with pytest.raises(InvalidInput):
        shop.webhooks.create({"url": endpoint.url} | wrong)
    with pytest.raises(InvalidInput):
        shop.webhooks.update(endpoint.id, wrong)
    assert [(e.url, e.events) for e in shop.webhooks.list().items] == [(endpoint.url, ("*",))]
