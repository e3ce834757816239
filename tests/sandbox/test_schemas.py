"""Every reply, and every object inside an event, has the shape that Stripe's schemas give it."""

import json
from pathlib import Path
from typing import Any

import jsonschema_rs
import pytest

from tillwright.sandbox import CardDeclinedError, Sandbox
from tillwright.sandbox.stripe.cards import CHOICES
from tillwright.sandbox.stripe.methods import METHODS

SCHEMAS = Path(__file__).resolve().parents[2].parent / "shared" / "stripe" / "stripe-schema-subset.json"


@pytest.mark.skipif(not SCHEMAS.exists(), reason="Stripe's schemas are not beside this checkout")
def test_replies_match_stripes_schemas(merchant: Any, v1: Any, sb: Sandbox, sandbox_clock: Any) -> None:
    document = json.loads(SCHEMAS.read_text())

    def check(operation: str, reply: Any) -> Any:
        schema = {"$defs": document["$defs"], **document["operations"][operation]["response"]}
        jsonschema_rs.validate(schema, json.loads(reply.last_response.body))
        return reply

    sessions, intents = v1.checkout.sessions, v1.payment_intents
    session = check("POST /v1/checkout/sessions", merchant.session(expand=["line_items"]))
    with pytest.raises(CardDeclinedError):
        sb.pay(session.id, "4000000000000002")
    check("GET /v1/checkout/sessions/{session}", sessions.retrieve(session.id, {"expand": ["payment_intent"]}))
    check("GET /v1/checkout/sessions/{session}/line_items", sessions.line_items.list(session.id))
    check("POST /v1/checkout/sessions/{session}/expire", sessions.expire(session.id))
    check("POST /v1/payment_intents/{intent}/cancel", intents.cancel(merchant.paid()))
    check("POST /v1/payment_intents/{intent}/capture", intents.capture(merchant.paid("4000000000000259")))
    for card in ("4000000000005126", "4000000000007726"):
        refund = check("POST /v1/refunds", v1.refunds.create({"payment_intent": merchant.captured(card)}))
    for card in ("delayed", "delayed_fail", "4242424242424242"):
        check("GET /v1/payment_intents/{intent}", intents.retrieve(merchant.paid(card)))
    for name in CHOICES.keys() & METHODS.keys():
        line = merchant.line(currency=str(METHODS[name].currencies).split()[0])
        options = {name: {"capture_method": "manual"}} if METHODS[name].hold_days else {}
        pi = sb.pay(merchant.session(line_items=[line], payment_method_options=options).id, name)["payment_intent"]
        labels = {"shipping": {"name": "Ada", "address": {"city": "Leeds"}}, "expand": ["latest_charge"]}
        check("GET /v1/payment_intents/{intent}", intents.update(pi, labels))
    sandbox_clock.now += 7 * 86400
    check("GET /v1/refunds/{refund}", v1.refunds.retrieve(refund.id, {"expand": ["charge"]}))
    check("GET /v1/charges/{charge}", v1.charges.retrieve(refund.charge, {"expand": ["refunds"]}))
    check("GET /v1/refunds", v1.refunds.list())
    check("GET /v1/payment_intents", intents.list())
    check("GET /v1/checkout/sessions", sessions.list({"expand": ["data.payment_intent.latest_charge"]}))
    [dispute] = check("GET /v1/disputes", v1.disputes.list()).data
    sb.dashboard.close_dispute(dispute.id, won=True)
    check("GET /v1/disputes/{dispute}", v1.disputes.retrieve(dispute.id))
    for name in ("4242424242424242", "klarna", "paypal", "afterpay_clearpay"):
        pi = sb.pay(merchant.session(payment_method_options={}).id, name)["payment_intent"]
        inquiry = sb.dashboard.dispute(pi, inquiry=True)
        for status in ("needs_response", "under_review", "appeal_needs_response", "appeal_under_review", "won"):
            sb.dashboard.move_dispute(inquiry["id"], status)
    events = check("GET /v1/events", v1.events.list({"limit": 100})).data
    check("GET /v1/events/{id}", v1.events.retrieve(events[0].id))

    embedded = [event["data"]["object"] for event in sb.dashboard.objects("event")]
    for kind in ("checkout.session", "payment_intent", "charge", "refund", "dispute"):
        schema = {"$defs": document["$defs"], "items": {"$ref": f"#/$defs/{kind}"}, "minItems": 1}
        jsonschema_rs.validate(schema, [each for each in embedded if each["object"] == kind])
