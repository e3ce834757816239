from typing import Any

import pytest
import stripe

from tillwright.sandbox import RefusalError, Sandbox

AUTHORIZED = [
    "payment_intent.created",
    "charge.succeeded",
    "payment_intent.amount_capturable_updated",
    "checkout.session.completed",
]


@pytest.mark.parametrize(
    ("mode", "at_once", "afterwards"),
    [
        ("deliver", AUTHORIZED, []),
        ("hold", [], AUTHORIZED),
        ("drop", [], []),
        ("reverse", AUTHORIZED[::-1], []),
        ("repeat", [name for name in AUTHORIZED for _ in range(2)], []),
    ],
)
def test_delivery_modes(
    merchant: Any, sb: Sandbox, endpoint: Any, mode: Any, at_once: list[str], afterwards: list[str]
) -> None:
    sb.faults.webhooks = mode
    merchant.paid()
    assert endpoint.types() == []
    sb.deliver_webhooks()
    assert endpoint.types() == at_once
    sb.faults.clear()
    sb.deliver_webhooks()
    assert endpoint.types() == at_once + afterwards


def test_failures_back_off_and_end_after_three_days(
    merchant: Any, sb: Sandbox, endpoint: Any, sandbox_clock: Any
) -> None:
    endpoint.status = 500
    merchant.v1.checkout.sessions.expire(merchant.session().id)
    attempts = []
    for wait in (0, 1, 1, 3, 1, 3 * 86400, 3600):
        sandbox_clock.now += wait
        sb.deliver_webhooks()
        attempts.append(len(endpoint.received))
    assert attempts == [1, 1, 2, 2, 3, 4, 4]


def test_another_sandbox_sends_what_was_queued_if_subscribed(
    merchant: Any, sb: Sandbox, endpoint: Any, sandbox_database: str, sandbox_clock: Any
) -> None:
    other = Sandbox(sandbox_database, webhook_url=sb.webhook_url, clock=sandbox_clock, webhook_events=["checkout.*"])
    other.pay(merchant.session().id)
    other.close()
    assert sb.deliver_webhooks() == 1
    assert endpoint.types() == ["checkout.session.completed"]


def test_the_background_thread_expires_and_delivers(
    merchant: Any, sb: Sandbox, endpoint: Any, sandbox_clock: Any, wait_until: Any
) -> None:
    session = merchant.session()
    with sb.running():
        sandbox_clock.now = session.expires_at
        wait_until(endpoint.types)
    assert [event.data.object.id for event in endpoint.received] == [session.id]


def test_a_thin_event_is_signed_and_only_names_its_object(merchant: Any, sb: Sandbox, endpoint: Any) -> None:
    session = merchant.session()
    client = stripe.StripeClient(sb.secret_key, base_addresses={"api": str(sb.public_url)})
    endpoint.parse, endpoint.status = client.parse_event_notification, 400
    assert sb.send_thin_event("checkout.session.completed", session.id) == 400
    [event] = endpoint.received
    assert (event.object, event.type, event.livemode) == ("v2.core.event", "v1.checkout.session.completed", False)
    assert event.fetch_related_object().id == session.id
    with pytest.raises(ValueError, match="thin event"):
        stripe.Webhook.construct_event(*sb.thin_event("checkout.session.completed", session.id), sb.webhook_secret)


def test_a_thin_event_needs_an_object_and_somewhere_to_go(merchant: Any, sb: Sandbox) -> None:
    with pytest.raises(RefusalError, match="No such object"):
        sb.thin_event("payment_intent.succeeded", "pi_missing")
    with pytest.raises(ValueError, match="webhook_url"):
        sb.send_thin_event("payment_intent.succeeded", merchant.paid())
