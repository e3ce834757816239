import json
from typing import Any

import pytest
import stripe

from tillwright.sandbox import Sandbox


@pytest.mark.parametrize("secret_key", ["sk_test_a", "rk_test_a", "sk_live_a", "rk_live_a"])
def test_objects_are_in_the_mode_of_the_key(merchant: Any, v1: Any, sb: Sandbox, secret_key: str) -> None:
    mode = secret_key.split("_")[1]
    pi = merchant.captured()
    refund = v1.refunds.create({"payment_intent": pi, "amount": 100, "expand": ["charge"]})
    sb.dashboard.dispute(pi)
    [session] = v1.checkout.sessions.list().data
    objects = [session, v1.payment_intents.retrieve(pi), refund.charge, *v1.disputes.list(), *v1.events.list()]
    assert {each.livemode for each in objects} == {mode == "live"}
    assert json.loads(sb.thin_event("payment_intent.succeeded", pi).body)["livemode"] == (mode == "live")
    assert session.id.startswith(f"cs_{mode}_")
    assert "livemode" not in refund


@pytest.mark.parametrize("secret_key", ["sk_live_a", "pk_live_a"])
def test_a_publishable_key_is_refused(v1: Any) -> None:
    with pytest.raises(stripe.PermissionError) as refusal:
        v1.checkout.sessions.list(options={"api_key": "pk_live_a"})
    assert (refusal.value.http_status, refusal.value.error.code) == (403, "secret_key_required")
