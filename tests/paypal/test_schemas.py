"""The adapter's requests and the stand-in's replies have the shapes that PayPal's OpenAPI files give them."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema_rs
import pytest
import requests

from tillwright.errors import Refusal
from tillwright.sandbox.paypal.fundings import FUNDINGS

FOLDER = Path(__file__).resolve().parents[2].parent / "shared" / "facts" / "paypal"
FILES = [FOLDER / "checkout_orders_v2.json", FOLDER / "payments_payment_v2.json"]

pytestmark = pytest.mark.skipif(
    not all(map(Path.exists, FILES)), reason="PayPal's schemas are not beside this checkout"
)


class Specification:
    def __init__(self, file):
        self.document = json.loads(file.read_text())

    def follow(self, part):
        while "$ref" in part:
            *_, section, name = part["$ref"].split("/")
            part = self.document["components"][section][name]
        return part

    def operation(self, method, path):
        for template, operations in self.document["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path):
                return operations[method.lower()]
        return None

    def check(self, schema, value):
        jsonschema_rs.Draft4Validator({"components": self.document["components"], "allOf": [schema]}).validate(value)
        assert list(self.unknown([schema], value)) == []

    def unknown(self, schemas, value):
        """The schemas allow any field, so that a misspelled one would pass."""
        parts = [part for schema in schemas for part in self.parts(schema)]
        if isinstance(value, list):
            for item in value:
                yield from self.unknown([part["items"] for part in parts if "items" in part], item)
        elif isinstance(value, dict):
            for name, field in value.items():
                known = [part["properties"][name] for part in parts if name in part.get("properties", ())]
                yield from self.unknown(known, field) if known else [name]

    def parts(self, schema):
        yield (schema := self.follow(schema))
        for part in (*schema.get("allOf", ()), *schema.get("anyOf", ())):
            yield from self.parts(part)


@pytest.fixture(scope="module")
def specifications():
    return [Specification(file) for file in FILES]


@pytest.fixture
def traffic(monkeypatch):
    """Every reply that the adapter gets, each with its request."""
    replies, send = [], requests.Session.send
    monkeypatch.setattr(requests.Session, "send", lambda *a, **k: replies.append(reply := send(*a, **k)) or reply)
    return replies


def test_requests_and_replies_match(market, shop, sandbox, paypal, specifications, traffic):
    market.product("B", {"GBP": 333, "JPY": 500}, title="Long " * 40)
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    orders = []
    paypal.approve((refused := market.start(market.cart({"B": 1}), payment_method="paypal")).payment_url)
    sandbox.faults.next("POST */authorize", "reject")
    shop.checkout.confirm(refused.id)
    for funding in FUNDINGS:
        paypal.approve((checkout := market.start(market.cart({"B": 3}), payment_method="paypal")).payment_url, funding)
        orders += filter(None, [shop.checkout.confirm(checkout.id).order_id])
    shop.orders.cancel(orders.pop(0))
    for rejected in ("capture", "refund"):
        sandbox.faults.next(f"POST /v2/payments/*/{rejected}", "reject")
    for action in (shop.orders.capture, lambda id: shop.refunds.create(id, amount=100, idempotency_key=id)):
        for order_id in orders:
            with suppress(Refusal):
                action(order_id)
        market.later(minutes=6)
    market.later(hours=10)

    seen = set()
    for reply in traffic:
        request, path = reply.request, urlsplit(reply.url).path.removeprefix("/paypal")
        if not path.startswith("/v2/"):
            continue
        [(spec, operation)] = [(s, found) for s in specifications if (found := s.operation(request.method, path))]
        for parameter in map(spec.follow, operation["parameters"]):
            if parameter["in"] == "header" and parameter["name"] in request.headers:
                spec.check(parameter["schema"], request.headers[parameter["name"]])
        if "requestBody" in operation:
            spec.check(
                spec.follow(operation["requestBody"])["content"]["application/json"]["schema"], json.loads(request.body)
            )
        else:
            assert request.body in (None, b"{}")
        if "INSTRUMENT_DECLINED" in reply.text:  # PayPal's guide has it here, and its file only for a new order
            operation = spec.operation("POST", "/v2/checkout/orders")
        spec.check(
            operation["responses"][str(reply.status_code)]["content"]["application/json"]["schema"], reply.json()
        )
        seen.add((operation["operationId"], reply.status_code))
    assert seen >= {
        *(("orders.create", 201), ("orders.get", 200), ("orders.get", 404), ("orders.authorize", 201)),
        *(("orders.authorize", 422), ("authorizations.capture", 201), ("authorizations.capture", 422)),
        *(("authorizations.void", 200), ("captures.get", 200), ("captures.refund", 201), ("captures.refund", 422)),
    }

    orders_api, payments_api = specifications
    shapes = {
        "checkout-order": (orders_api, "order"),
        "authorization": (payments_api, "authorization-2"),
        "capture": (payments_api, "capture-2"),
        "refund": (payments_api, "refund"),
    }
    events = [event for reply in traffic if "webhooks-events" in reply.url for event in reply.json().get("events", ())]
    for kind, (spec, name) in shapes.items():
        resources = [event["resource"] for event in events if event["resource_type"] == kind]
        spec.check({"items": {"$ref": f"#/components/schemas/{name}"}, "minItems": 1}, resources)
