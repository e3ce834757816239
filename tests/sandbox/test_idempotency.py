import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
import requests
import stripe

from tillwright.sandbox import Sandbox, loopback


def test_a_key_replays_for_a_day(merchant: Any, sandbox_clock: Any) -> None:
    first = merchant.session("key")
    sandbox_clock.now += 86399
    replay = merchant.session("key")
    assert (replay.id, replay.last_response.headers["Idempotent-Replayed"]) == (first.id, "true")
    with pytest.raises(stripe.IdempotencyError):
        merchant.session("key", client_reference_id="other")
    sandbox_clock.now += 1
    assert merchant.session("key").id != first.id


def test_a_validation_failure_is_not_saved(merchant: Any) -> None:
    with pytest.raises(stripe.InvalidRequestError):
        merchant.session("key", expires_at=1)
    assert merchant.session("key").status == "open"


def test_a_refusal_is_saved(merchant: Any, v1: Any, sb: Sandbox) -> None:
    pi = merchant.paid()
    with pytest.raises(stripe.InvalidRequestError):
        v1.refunds.create({"payment_intent": pi}, {"idempotency_key": "key"})
    sb.dashboard.capture(pi)
    with pytest.raises(stripe.InvalidRequestError, match="no captured charge"):
        v1.refunds.create({"payment_intent": pi}, {"idempotency_key": "key"})


def test_a_key_in_flight_is_a_conflict(merchant: Any, sb: Sandbox) -> None:
    sb.faults.delay = 1
    with ThreadPoolExecutor(2) as pool:
        attempts = [pool.submit(merchant.session, "key") for _ in range(2)]
    [clash] = [error for attempt in attempts if (error := attempt.exception())]
    assert isinstance(clash, stripe.APIError)
    assert clash.http_status == 409
    sb.faults.clear()
    assert [each["id"] for each in sb.dashboard.objects("checkout.session")] == [merchant.session("key").id]


@pytest.mark.parametrize(
    ("fault", "error", "took_effect", "saved"),
    [
        ("lose_reply", stripe.APIConnectionError, True, False),
        ("unreachable", stripe.APIConnectionError, False, False),
        ("429", stripe.RateLimitError, False, False),
        ("500", stripe.APIError, False, True),
        ("500_after", stripe.APIError, True, True),
        ("reject", stripe.InvalidRequestError, False, True),
    ],
)
def test_faults(merchant: Any, sb: Sandbox, fault: Any, error: type[Exception], took_effect: bool, saved: bool) -> None:
    request = ({"payment_intent": merchant.captured(), "amount": 100}, {"idempotency_key": "key"})
    sb.faults.next("POST /v1/refunds", fault)
    merchant.v1.refunds.list()
    with pytest.raises(error):
        merchant.v1.refunds.create(*request)
    assert len(sb.dashboard.objects("refund")) == took_effect
    if saved:
        with pytest.raises(error):
            merchant.v1.refunds.create(*request)
    else:
        merchant.v1.refunds.create(*request)
    assert len(sb.dashboard.objects("refund")) == (took_effect or not saved)
    assert (sb.calls[-1].params, sb.calls[-1].idempotency_key) == (request[0], "key")


@pytest.mark.parametrize(("fault", "status"), [("500", "requires_capture"), ("500_after", "succeeded")])
def test_a_new_key_after_a_saved_500_captures_at_most_once(
    merchant: Any, v1: Any, sb: Sandbox, fault: Any, status: str
) -> None:
    pi, amount = merchant.paid(), {"amount_to_capture": 900}
    sb.faults.next("POST */capture", fault)
    for replayed in (None, "true"):
        with pytest.raises(stripe.APIError) as failure:
            v1.payment_intents.capture(pi, amount, {"idempotency_key": "first"})
        assert (failure.value.http_status, failure.value.headers.get("Idempotent-Replayed")) == (500, replayed)
    assert v1.payment_intents.retrieve(pi).status == status
    if status == "succeeded":
        with pytest.raises(stripe.InvalidRequestError) as refusal:
            v1.payment_intents.capture(pi, amount, {"idempotency_key": "second"})
        assert refusal.value.code == "payment_intent_unexpected_state"
        assert refusal.value.error.payment_intent.amount_received == 900
    else:
        assert v1.payment_intents.capture(pi, amount, {"idempotency_key": "second"}).amount_received == 900
    with pytest.raises(stripe.APIError):
        v1.payment_intents.capture(pi, amount, {"idempotency_key": "first"})
    assert (sb.dashboard.balance("gbp"), merchant.event_types().count("charge.captured")) == (900, 1)


def test_random_faults_repeat_with_their_seed(v1: Any, sb: Sandbox) -> None:
    def outcomes() -> list[str]:
        sb.faults.randomize(7, 0.5)
        with ThreadPoolExecutor(1) as pool:
            return [type(pool.submit(v1.refunds.list).exception()).__name__ for _ in range(20)]

    first = outcomes()
    assert len(set(first)) > 2
    assert outcomes() == first


def test_the_rate_limit_counts_per_second(v1: Any, sb: Sandbox, sandbox_clock: Any) -> None:
    sb.faults.rate_limit = 1
    v1.refunds.list()
    with pytest.raises(stripe.RateLimitError):
        v1.refunds.list()
    sandbox_clock.now += 1
    assert v1.refunds.list().data == []


DOOMED_SERVER = """
import sys, time
from tillwright.sandbox import Sandbox
sandbox = Sandbox(sys.argv[1], clock=lambda: int(sys.argv[2]))
with sandbox.serve() as url:
    print(url, flush=True)
    sys.stdin.readline()
    sandbox.faults.delay = 60
    sandbox.calls.clear()
    print("slow", flush=True)
    while not sandbox.calls:
        time.sleep(0.005)
    print("in flight", flush=True)
    time.sleep(60)
"""


def test_a_killed_server_keeps_its_replies_and_frees_its_keys(
    merchant: Any, sb: Sandbox, sandbox_database: str, sandbox_clock: Any
) -> None:
    params = {"payment_intent": merchant.captured(), "amount": 100}
    command = [sys.executable, "-c", DOOMED_SERVER, sandbox_database, str(sandbox_clock.now)]

    def refund(url: str, key: str) -> str:
        headers = {"Authorization": f"Bearer {sb.secret_key}", "Idempotency-Key": key}
        return str(requests.post(f"{url}/v1/refunds", params, headers=headers, timeout=30).json()["id"])

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        with ThreadPoolExecutor(1) as pool:
            try:
                url = server.stdout.readline().strip()
                finished = refund(url, "finished")
                print(file=server.stdin, flush=True)
                assert server.stdout.readline() == "slow\n"
                pool.submit(refund, url, "interrupted")
                assert server.stdout.readline() == "in flight\n"
            finally:
                server.kill()
    assert refund(str(sb.public_url), "finished") == finished
    assert refund(str(sb.public_url), "interrupted") != finished
    assert sb.dashboard.balance("gbp") == 1800


def test_a_reply_is_lost_behind_middleware_too(merchant: Any, sb: Sandbox) -> None:
    async def wrapped(scope: Any, receive: Any, send: Any) -> None:
        await sb.app(scope, receive, lambda message: send(message))

    pi = merchant.paid()
    sb.faults.next("POST */capture", "lose_reply")
    with loopback.serve(wrapped, 0) as url, pytest.raises(stripe.APIConnectionError):
        stripe.StripeClient(sb.secret_key, base_addresses={"api": url}).v1.payment_intents.capture(pi)
    assert sb.dashboard.balance("gbp") == 2000
