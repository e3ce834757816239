"""Replies that the sandbox never gives, from a server that says what it is told to."""

import json
import threading
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tillwright import Shop
from tillwright.errors import ProviderUnavailable
from tillwright.payments.provider import ProviderRefused
from tillwright.payments.stripe import StripeProvider

CAPTURED = {
    "id": "pi_1",
    "object": "payment_intent",
    "status": "succeeded",
    "currency": "gbp",
    "amount": 900,
    "amount_received": 900,
    "latest_charge": None,
    "livemode": False,
}
IN_TEST_MODE = "No such payment_intent; a similar object exists in test mode, but a live mode key was used."


def error(status, retry=None, **fields):
    headers = {"Stripe-Should-Retry": retry} if retry else {}
    return status, {"error": {"type": "invalid_request_error", "message": "No.", **fields}}, headers


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        replies = self.server.replies
        self.server.received.append(self.headers)
        status, body, headers = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("tillwright.payments.stripe.adapter.RETRY_WAITS", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


def provider(server, *replies, key="sk_test_made_up"):
    """The last reply repeats."""
    server.replies = list(replies)
    return StripeProvider(key, "whsec_made_up", shop="s", sandbox_url=lambda: f"http://127.0.0.1:{server.server_port}")


@pytest.mark.parametrize(
    "first",
    [(502, b"<h1>Bad gateway</h1>", {}), error(429), *(error(status, "true") for status in (400, 409, 500))],
)
def test_a_passing_error_is_retried_under_the_same_key(server, first):
    assert provider(server, first, (200, CAPTURED, {})).capture("pi_1", 900, "GBP", "op_1").captured == 900
    assert [headers["Idempotency-Key"] for headers in server.received] == ["op_1", "op_1"]


@pytest.mark.parametrize(
    ("reply", "attempts", "told"),
    [
        (error(500, "false"), 1, "HTTP 500"),
        (error(429, "false"), 1, "HTTP 429"),
        (error(400, "true"), 3, "HTTP 400"),
        (error(400, type="idempotency_error"), 1, "different request"),
    ],
)
def test_an_error_that_is_not_a_no_leaves_the_outcome_unknown(server, reply, attempts, told):
    with pytest.raises(ProviderUnavailable, match=told):
        provider(server, reply).refund("pi_1", 900, "GBP", "op_1")
    assert len(server.received) == attempts


@pytest.mark.parametrize("status", [401, 403])
def test_a_bad_key_is_named_and_its_details_are_only_logged(server, caplog, status):
    with pytest.raises(ProviderUnavailable, match="API key") as refusal:
        provider(server, error(status, message="acct_1 lacks rak_charge_write")).void("pi_1", "op_1")
    assert "acct_1" not in refusal.value.message
    assert "rak_charge_write" in caplog.text


def test_a_key_read_from_a_file_may_end_in_a_newline(server):
    provider(server, (200, CAPTURED, {}), key="sk_test_made_up\n").payment("pi_1")
    assert server.received[0]["Authorization"] == "Bearer sk_test_made_up"


def test_what_is_not_a_key_is_neither_sent_nor_logged(server, caplog):
    with pytest.raises(ProviderUnavailable, match="API key"):
        provider(server, (200, CAPTURED, {}), key="hunter2").capture("pi_1", 900, "GBP", "op_1")
    assert (server.received, "hunter2" in caplog.text, "not a Stripe key" in caplog.text) == ([], False, True)


@pytest.mark.parametrize(
    ("details", "in_part"),
    [({"type": "card", "card": {}}, True), ({"type": "link", "link": {}}, False), (None, False)],
)
def test_a_hold_of_unknown_length_is_taken_to_be_the_shortest(server, details, in_part):
    charge = {"disputed": False, "amount_refunded": 0, "payment_method_details": details}
    intent = CAPTURED | {"status": "requires_capture", "amount_received": 0, "created": 0, "latest_charge": charge}
    held = provider(server, (200, intent, {})).payment("pi_1")
    assert held.capture_before.timestamp() == timedelta(days=4, hours=18).total_seconds()
    assert held.full_capture_only is not in_part


@pytest.mark.parametrize(("withdrawn", "state"), [([], "won"), ([{"amount": -900}], "lost")])
def test_a_prevented_dispute_is_lost_if_the_money_went(server, withdrawn, state):
    dispute = {"id": "du_1", "amount": 900, "currency": "gbp", "reason": "general", "status": "prevented"}
    disputes = [dispute | {"is_charge_refundable": False, "balance_transactions": withdrawn}]
    charge = {"disputed": True, "amount_refunded": 0}
    replies = CAPTURED | {"latest_charge": charge}, {"object": "list", "data": disputes, "has_more": False}
    assert provider(server, *((200, body, {}) for body in replies)).payment("pi_1").disputes[0].state == state


def test_going_live_leaves_no_test_checkout_or_order_stuck(market, shop, server):
    market.product("A", 4000, stock=2)
    order, checkout = market.buy({"A": 1}), market.start(market.cart({"A": 1}))
    missing = error(404, code="resource_missing", message=IN_TEST_MODE)
    live = Shop(replace(shop.ctx, providers={"stripe": provider(server, missing, key="sk_live_made_up")}))
    assert live.checkout.abandon(checkout.id).state == "abandoned"
    live.orders.cancel(order.id)
    assert [payment.state for payment in market.order(order).payments] == ["voided"]
    assert market.stock("A") == (2, 0, 0)


@pytest.mark.parametrize("key", ["sk_test_made_up", "sk_live_made_up"])
def test_a_live_record_that_is_missing_is_not_given_up(server, key):
    stripe = provider(server, error(404, code="resource_missing"), key=key)
    for ask, reference in ((stripe.close_session, "cs_live_1"), (stripe.payment, "pi_1")):
        with pytest.raises(ProviderUnavailable, match="same Stripe account and mode"):
            ask(reference)


def test_a_total_that_converts_to_too_little_has_the_shops_own_code(market, shop, server, caplog):
    market.product("A", 40)
    cart, refusing = market.cart({"A": 1}), provider(server, error(400, code="amount_too_small"))
    with pytest.raises(ProviderRefused) as refusal:
        Shop(replace(shop.ctx, providers={"stripe": refusing})).checkout.start(
            cart.id, expected_total=40, idempotency_key="k"
        )
    assert (refusal.value.code, market.stock("A")) == ("amount_too_small", (100, 0, 0))
    assert "stripe.session_refused" in caplog.text


def test_a_capture_that_is_still_processing_sends_nothing_until_it_succeeds(market, shop, sandbox, server):
    market.product("A", 900)
    order = market.buy({"A": 1})
    (intent,) = sandbox.dashboard.objects("payment_intent")
    slow = Shop(replace(shop.ctx, providers={"stripe": provider(server, (200, intent | {"status": "processing"}, {}))}))
    assert slow.shipments.dispatch(shop.shipments.create(order.id).id).state == "dispatching"
    sandbox.dashboard.capture(intent["id"])
    shop.jobs.reconcile()
    assert (market.order(order).state, market.alerts()) == ("fulfilled", [])
