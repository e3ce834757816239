from typing import Any

import pytest
import stripe

LABELS = {
    "description": "Checkout 7",
    "metadata": {"checkout": "7", "note": "gift"},
    "shipping": {"name": "Ada", "address": {"line1": "1 High St", "line2": "", "country": "GB"}},
}


@pytest.fixture
def pi(merchant: Any) -> str:
    return str(merchant.sandbox.pay(merchant.session(payment_intent_data=LABELS).id)["payment_intent"])


def test_a_session_labels_its_payment_and_charge(v1: Any, pi: str) -> None:
    intent = v1.payment_intents.retrieve(pi, {"expand": ["latest_charge"]})
    for each in (intent, intent.latest_charge):
        assert (each.description, each.metadata.checkout, each.shipping.name) == ("Checkout 7", "7", "Ada")
        address = each.shipping.address
        assert (address.line1, address.line2, address.city, each.shipping.phone) == ("1 High St", None, None, None)


def test_a_session_needs_the_first_line_of_the_address(merchant: Any) -> None:
    with pytest.raises(stripe.InvalidRequestError, match=r"Missing required param: .*\[line1\]"):
        merchant.session(payment_intent_data={"shipping": {"name": "Ada", "address": {"country": "GB"}}})


def test_an_address_where_checkout_does_not_ship_is_refused(merchant: Any) -> None:
    shipping = {"name": "Ada", "address": {"line1": "1 High St", "country": "NF"}}
    with pytest.raises(stripe.InvalidRequestError) as refusal:
        merchant.session(payment_intent_data={"shipping": shipping})
    assert refusal.value.param == "payment_intent_data[shipping][address][country]"


def test_an_update_changes_only_what_it_names(merchant: Any, v1: Any, pi: str) -> None:
    v1.payment_intents.capture(pi, {"metadata": {"operation": "1"}})
    events = merchant.event_types()
    v1.payment_intents.update(pi, {"description": "Order 1001", "metadata": {"order": "1001", "note": ""}})
    v1.payment_intents.update(pi, {"shipping": {"name": "Bo", "address": {"city": "Leeds"}}})
    intent = v1.payment_intents.retrieve(pi, {"expand": ["latest_charge"]})
    assert (intent.description, intent.latest_charge.description) == ("Order 1001", "Checkout 7")
    assert intent.metadata.to_dict() == {"checkout": "7", "operation": "1", "order": "1001"}
    assert (intent.shipping.name, intent.shipping.address.city, intent.shipping.address.line1) == ("Bo", "Leeds", None)
    assert merchant.event_types() == events


def test_an_empty_value_clears_a_label(v1: Any, pi: str) -> None:
    intent = v1.payment_intents.update(pi, dict.fromkeys(LABELS, ""))
    assert (intent.description, intent.metadata.to_dict(), intent.shipping) == (None, {}, None)


@pytest.mark.parametrize(
    "bad", [{"amount": 1}, {"shipping": {"name": "Bo"}}, {"metadata": {f"k{number}": "v" for number in range(49)}}]
)
def test_a_refused_update_changes_nothing(v1: Any, pi: str, bad: dict[str, Any]) -> None:
    with pytest.raises(stripe.InvalidRequestError):
        v1.payment_intents.update(pi, {"description": "Order 1001", **bad})
    assert v1.payment_intents.retrieve(pi).description == "Checkout 7"
