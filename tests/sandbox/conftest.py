"""A sandbox on loopback, the real SDK pointed at it, and a webhook endpoint."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest
import stripe

from tillwright.sandbox import Sandbox


@dataclass
class SandboxClock:
    now: int = 1_800_000_000

    def __call__(self) -> float:
        return self.now


@dataclass
class Merchant:
    """The usual first steps of a test."""

    sandbox: Sandbox
    v1: Any

    def line(self, amount: int = 2000, currency: str = "gbp", name: str = "Mug", quantity: int = 1) -> Any:
        price = {"currency": currency, "unit_amount": amount, "product_data": {"name": name}}
        return {"price_data": price, "quantity": quantity}

    def session(self, key: str | None = None, **overrides: Any) -> Any:
        params = {
            "mode": "payment",
            "managed_payments": {"enabled": False},
            "line_items": [self.line()],
            "success_url": "http://127.0.0.1/done?session={CHECKOUT_SESSION_ID}",
            "cancel_url": "http://127.0.0.1/cart",
            "payment_method_options": {"card": {"capture_method": "manual"}},
        }
        options = {"idempotency_key": key} if key else {}
        return self.v1.checkout.sessions.create({**params, **overrides}, options)

    def paid(self, card: str = "4242424242424242") -> str:
        return str(self.sandbox.pay(self.session().id, card)["payment_intent"])

    def captured(self, card: str = "4242424242424242") -> str:
        return str(self.v1.payment_intents.capture(self.paid(card)).id)

    def event_types(self) -> list[str]:
        return [event["type"] for event in self.sandbox.dashboard.objects("event")]


@dataclass
class Endpoint:
    status: int = 200
    received: list[Any] = field(default_factory=list)
    parse: Callable[[bytes, str, str], Any] = stripe.Webhook.construct_event
    on_event: Callable[[Any], object] = lambda event: None

    def types(self) -> list[str]:
        return [event.type for event in self.received]


@pytest.fixture
def sandbox_clock() -> SandboxClock:
    return SandboxClock()


@pytest.fixture
def sandbox_database(tmp_path: Path) -> str:
    return f"sqlite:///{tmp_path}/sandbox.db"


@pytest.fixture
def secret_key() -> str:
    return "sk_test_sandbox"


@pytest.fixture
def sb(sandbox_database: str, secret_key: str, sandbox_clock: SandboxClock) -> Iterator[Sandbox]:
    sandbox = Sandbox(sandbox_database, secret_key, clock=sandbox_clock)
    with sandbox.serve():
        yield sandbox
    sandbox.close()


@pytest.fixture
def v1(sb: Sandbox, monkeypatch: pytest.MonkeyPatch) -> Any:
    monkeypatch.setattr(stripe, "enable_telemetry", False)
    return stripe.StripeClient(sb.secret_key, base_addresses={"api": str(sb.public_url)}).v1


@pytest.fixture
def merchant(sb: Sandbox, v1: Any) -> Merchant:
    return Merchant(sb, v1)


@pytest.fixture
def endpoint(sb: Sandbox) -> Iterator[Endpoint]:
    endpoint = Endpoint()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            payload = self.rfile.read(int(self.headers["Content-Length"]))
            event = endpoint.parse(payload, self.headers["Stripe-Signature"], sb.webhook_secret)
            endpoint.on_event(event)
            endpoint.received.append(event)
            self.send_response(endpoint.status)
            self.end_headers()

        def log_message(self, format: str, *args: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        sb.webhook_url = f"http://127.0.0.1:{server.server_port}/webhooks"
        yield endpoint
        server.shutdown()


@pytest.fixture
def wait_until() -> Callable[[Callable[[], object]], None]:
    def wait(condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.005)

    return wait
