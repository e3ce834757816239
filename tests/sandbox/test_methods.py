from datetime import UTC, datetime
from typing import Any

import pytest
import requests
import stripe

from tillwright.sandbox import Sandbox, UnusableCardError

CARD = "4242424242424242"
MANUAL = {"capture_method": "manual"}


def pay(merchant: Any, name: str, currency: str = "eur", **overrides: Any) -> Any:
    session = merchant.session(line_items=[merchant.line(currency=currency)], **overrides)
    pi = merchant.sandbox.pay(session.url, card=name)["payment_intent"]
    return merchant.v1.payment_intents.retrieve(pi, {"expand": ["latest_charge"]})


@pytest.mark.parametrize(
    ("name", "method", "status"),
    [
        (CARD, "card", "requires_capture"),
        ("klarna", "klarna", "requires_capture"),
        ("paypal", "paypal", "succeeded"),
        ("ideal", "ideal", "succeeded"),
        ("delayed", "sepa_debit", "processing"),
    ],
)
def test_only_the_types_asked_for_are_held(merchant: Any, sb: Sandbox, name: str, method: str, status: str) -> None:
    intent = pay(merchant, name, payment_method_options={"card": MANUAL, "klarna": MANUAL})
    assert (intent.status, intent.capture_method) == (status, "automatic_async")
    assert intent.payment_method_options.klarna.capture_method == "manual"
    assert intent.latest_charge.payment_method_details.to_dict().keys() == {"type", method}
    assert intent.latest_charge.payment_method_details.type == method
    assert sb.dashboard.balance("eur") == (2000 if status == "succeeded" else 0)


def test_holding_the_whole_session_offers_only_what_can_be_held(merchant: Any, sb: Sandbox) -> None:
    session = merchant.session(line_items=[merchant.line(currency="eur")], payment_intent_data=MANUAL)
    assert session.payment_method_types == ["card", "klarna", "mobilepay", "paypal"]
    with pytest.raises(UnusableCardError):
        sb.pay(session.id, "ideal")
    assert (
        merchant.v1.payment_intents.retrieve(sb.pay(session.id, "paypal")["payment_intent"]).amount_capturable == 2000
    )


@pytest.mark.parametrize(("name", "currency"), [("ideal", "eur"), ("blik", "pln"), ("twint", "chf")])
def test_a_local_method_takes_one_currency_and_no_hold(merchant: Any, name: str, currency: str) -> None:
    assert pay(merchant, name, currency).status == "succeeded"
    with pytest.raises(UnusableCardError):
        pay(merchant, name, "gbp")
    with pytest.raises(stripe.InvalidRequestError, match="unknown parameter"):
        pay(merchant, name, currency, payment_method_options={name: MANUAL})


def test_every_hold_option_in_the_sdk_is_taken(merchant: Any) -> None:
    from stripe.params.checkout import _session_create_params as params

    options = params.SessionCreateParamsPaymentMethodOptions.__annotations__
    classes = {name: f"SessionCreateParamsPaymentMethodOptions{name.title().replace('_', '')}" for name in options}
    held = [name for name in options if "capture_method" in getattr(params, classes[name]).__annotations__]
    session = merchant.session(payment_method_options=dict.fromkeys(held, MANUAL))
    assert session.payment_method_options.to_dict().keys() == {"card", "afterpay_clearpay", "klarna", "paypal"}


@pytest.mark.parametrize(
    ("name", "currency", "ends"),
    [
        ("mobilepay", "dkk", "10-08T14"),
        ("cashapp", "usd", "10-08T14"),
        ("paypal", "eur", "10-11T14"),
        ("afterpay_clearpay", "gbp", "10-14T14"),
        ("klarna", "eur", "10-29T00"),
        ("affirm", "usd", "10-31T14"),
    ],
)
def test_a_hold_lapses_at_its_own_time_without_saying_when(
    merchant: Any, v1: Any, sandbox_clock: Any, name: str, currency: str, ends: str
) -> None:
    sandbox_clock.now = int(datetime(2027, 10, 1, 14, tzinfo=UTC).timestamp())
    intent = pay(merchant, name, currency, payment_method_options={name: MANUAL})
    assert "capture_before" not in intent.last_response.body
    sandbox_clock.now = int(datetime.fromisoformat(f"2027-{ends}:00Z").timestamp()) - 1
    assert v1.payment_intents.retrieve(intent.id).status == "requires_capture"
    sandbox_clock.now += 1
    assert v1.payment_intents.retrieve(intent.id).cancellation_reason == "expired"


def test_mobilepay_is_captured_in_full_and_refunded_in_part(merchant: Any, v1: Any, sb: Sandbox) -> None:
    pi = pay(merchant, "mobilepay", payment_intent_data=MANUAL).id
    with pytest.raises(stripe.InvalidRequestError, match="only be captured in full"):
        v1.payment_intents.capture(pi, {"amount_to_capture": 1999})
    assert v1.payment_intents.capture(pi, {"amount_to_capture": 2000}).status == "succeeded"
    assert v1.refunds.create({"payment_intent": pi, "amount": 500}).status == "succeeded"
    assert sb.dashboard.balance("eur") == 1500


def test_klarna_is_captured_in_part(merchant: Any, v1: Any) -> None:
    pi = pay(merchant, "klarna", payment_intent_data=MANUAL).id
    assert v1.payment_intents.capture(pi, {"amount_to_capture": 700}).amount_received == 700


def test_the_page_lists_and_takes_the_methods_on_offer(merchant: Any, sb: Sandbox) -> None:
    url = merchant.session(line_items=[merchant.line(currency="eur")], excluded_payment_method_types=["klarna"]).url
    page = requests.get(url, timeout=30).text
    assert [name for name in ("ideal", "klarna", "twint") if f"<code>{name}</code>" in page] == ["ideal"]
    replies = [requests.post(url, {"card": name}, allow_redirects=False, timeout=30) for name in ("klarna", "ideal")]
    assert [reply.status_code for reply in replies] == [422, 303]
    assert sb.dashboard.balance("eur") == 2000
