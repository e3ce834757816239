"""The real adapter against the sandbox."""

import json
import re
import time
from pathlib import Path

import pytest
import stripe
from stripe._stripe_service import StripeService

from tillwright.errors import InvalidInput
from tillwright.values.fields import MAX_QUANTITY

SCHEMAS = Path(__file__).parents[3] / "shared" / "stripe" / "stripe-schema-subset.json"


@pytest.mark.parametrize(
    ("currency", "price", "at_stripe"),
    [("JPY", 2400, 2400), ("KWD", 12750, 12750), ("ISK", 5, 500), ("MGA", 500000, 5000)],
)
def test_amounts_are_sent_in_stripes_units(market, sandbox, currency, price, at_stripe):
    market.product("A", {currency: price * 100}, requires_shipping=False)
    market.promotion(percent="99")
    order = market.buy({"A": 1}, currency=currency)
    assert sandbox.dashboard.objects("checkout.session")[0]["amount_total"] == at_stripe
    assert (order.money.captured, sandbox.dashboard.balance(currency.lower())) == (price, at_stripe)


def test_discounts_are_folded_in_and_tax_and_shipping_are_lines(market, shop, sandbox):
    market.product("A", 333, title="Pen")
    market.product("B", 1000, title="Ink", options={"Color": "Blue"})
    market.promotion(percent="10", applies_to="line", skus=["A"])
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    shop.shipping_methods.update("post", {"prices": {"GBP": 500}})
    checkout = market.start(market.cart({"A": 25, "B": 2}))
    items = sandbox.calls[0].params["line_items"]
    sent = [
        (i["price_data"]["product_data"]["name"], int(i["price_data"]["unit_amount"]), int(i["quantity"]))
        for i in items
    ]
    assert sent == [("Pen × 25", 7492, 1), ("Ink / Blue", 1000, 2), ("Post", 500, 1), ("Tax", 1998, 1)]
    assert checkout.totals.total == 11990


def signed(sandbox, event, age=0):
    body = json.dumps(event)
    header = stripe.WebhookSignature.generate_signature_header(body, sandbox.webhook_secret, int(time.time()) - age)
    return body.encode(), header


def test_only_fresh_genuine_events_are_taken(market, shop, sandbox, http):
    market.product("A", 4000)
    sandbox.pay(market.start(market.cart({"A": 1})).payment_url)
    (event,) = (e for e in sandbox.dashboard.objects("event") if e["type"] == "checkout.session.completed")
    body, signature = signed(sandbox, event)

    def deliver(body, signature):
        return http.post("/webhooks/stripe", content=body, headers={"Stripe-Signature": signature}).status_code

    for refused in ((body, ""), (body + b" ", signature), signed(sandbox, event, age=600), (b"\xff", signature)):
        assert deliver(*refused) == 422
    assert market.orders() == []
    assert (deliver(body, signature), deliver(body, signature), len(market.orders())) == (200, 200, 1)


def test_an_event_is_believed_only_as_far_as_stripe_confirms_it(market, shop, sandbox):
    market.product("A", 4000)
    market.start(market.cart({"A": 1}))
    (session,) = sandbox.dashboard.objects("checkout.session")
    claim = session | {"status": "complete", "payment_status": "paid"}
    shop.checkout.handle_webhook(*signed(sandbox, {"type": "checkout.session.completed", "data": {"object": claim}}))
    assert market.orders() == []
    with pytest.raises(InvalidInput, match="snapshot"):
        shop.checkout.handle_webhook(*signed(sandbox, ["not", "an", "event"]))


@pytest.mark.skipif(not SCHEMAS.exists(), reason="Stripe's schemas are not beside the checkout")
def test_every_request_fits_stripes_schema(market, shop, monkeypatch):
    import jsonschema_rs

    sent, request = [], StripeService._request

    def recording(service, method, url, params=None, *args, **options):
        sent.append((method.upper(), url, json.loads(json.dumps(params or {}))))
        return request(service, method, url, params, *args, **options)

    monkeypatch.setattr(StripeService, "_request", recording)
    market.product("A", 4000)
    shop.checkout.abandon(market.start(market.cart({"A": 1})).id)
    shop.orders.cancel(market.buy({"A": 1}).id)
    shop.profile.update({"capture": "checkout"})
    market.refund(market.buy({"A": 1}), amount=100)
    market.buy({"A": 1}, card="4000000000000259")
    shop.jobs.reconcile()

    document, seen = json.loads(SCHEMAS.read_text()), set()
    for method, url, params in sent:
        name = re.sub(r"/pi_\w+", "/{intent}", re.sub(r"/cs_\w+", "/{session}", f"{method} {url}"))
        jsonschema_rs.validate({"$defs": document["$defs"], **document["operations"][name]["request"]}, params)
        seen.add(name)
    assert len(seen) == 11, seen


def test_the_largest_quantity_and_longest_name_can_be_paid_for(market):
    market.product("A", 2, stock=MAX_QUANTITY, title="x" * 255)
    assert market.buy({"A": MAX_QUANTITY}).totals.total == 2 * MAX_QUANTITY


def test_an_everyday_price_in_rupiah_has_more_than_eight_digits(market):
    market.product("A", {"IDR": 150_000_000}, requires_shipping=False)
    assert market.buy({"A": 1}, currency="IDR").money.captured == 150_000_000


def test_an_email_that_stripe_refuses_is_left_out(market, sandbox):
    market.product("A", 4000)
    for email in ("shopper@example.com", "zoë@example.com"):
        assert market.buy({"A": 1}, email=email).email == email
    sent = [session["customer_email"] for session in sandbox.dashboard.objects("checkout.session")]
    assert sent == ["shopper@example.com", None]


def test_a_thin_event_is_refused_with_what_to_change(market, sandbox, http, caplog):
    market.product("A", 4000)
    session = sandbox.pay(market.start(market.cart({"A": 1})).payment_url)
    event = sandbox.thin_event("checkout.session.completed", session["id"])
    answer = http.post("/webhooks/stripe", content=event.body, headers={"Stripe-Signature": event.signature})
    assert (answer.status_code, market.orders()) == (422, [])
    assert "thin event" in answer.text
    assert "snapshot events" in caplog.text


def test_long_lists_are_read_to_the_end_through_a_rate_limit(market, shop, sandbox, monkeypatch):
    monkeypatch.setattr("tillwright.payments.stripe.adapter.PAGE_SIZE", 2)
    market.product("A", 4000)
    order = market.buy({"A": 1})
    shop.orders.capture(order.id)
    reference = order.payments[0].reference
    for amount in range(100, 600, 100):
        sandbox.dashboard.refund(reference, amount)
    provider, pauses = shop.ctx.providers["stripe"], []
    monkeypatch.setattr(provider, "pause", lambda: pauses.append(sandbox.faults.next("GET /v1/refunds", "429")))
    assert [refund.amount for refund in provider.payment(reference).refunds] == [100, 200, 300, 400, 500]
    assert len(pauses) == 2
