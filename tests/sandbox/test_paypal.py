"""PayPal's stand-in, as a client of its own sees it."""

import httpx
import pytest

ORDERS = "/v2/checkout/orders"


def money(value, currency="GBP"):
    return {"currency_code": currency, "value": value}


def new_order(**unit):
    context = {"return_url": "http://127.0.0.1/paid?a=é", "cancel_url": "http://127.0.0.1/cart"}
    source = {"paypal": {"experience_context": context}}
    return {"intent": "AUTHORIZE", "purchase_units": [{"amount": money("20.00"), **unit}], "payment_source": source}


def issue(reply):
    return reply.status_code, reply.json()["details"][0]["issue"]


@pytest.fixture
def api(sb):
    with httpx.Client(base_url=f"{sb.public_url}/paypal", timeout=60, trust_env=False) as client:

        def sign_in():
            keys = (sb.paypal.client_id, sb.paypal.client_secret)
            token = client.post("/v1/oauth2/token", data={"grant_type": "client_credentials"}, auth=keys).json()
            client.headers["Authorization"] = f"Bearer {token['access_token']}"

        client.sign_in = sign_in
        sign_in()
        yield client


@pytest.fixture
def authorization(sb, api):
    order = sb.paypal.approve(api.post(ORDERS, json=new_order()).json()["id"])
    api.post(f"{ORDERS}/{order['id']}/authorize").raise_for_status()
    assert issue(api.post(f"{ORDERS}/{order['id']}/authorize")) == (422, "ORDER_ALREADY_AUTHORIZED")
    return f"/v2/payments/authorizations/{sb.paypal.dashboard.objects('authorization')[0]['id']}"


ITEM = {"name": "Mug", "unit_amount": money("9.00"), "quantity": "2"}


@pytest.mark.parametrize(
    ("unit", "refusal"),
    [
        ({"amount": money("20.00", "INR")}, (422, "INVALID_CURRENCY_CODE")),
        ({"amount": money("20.00", "HUF")}, (422, "DECIMAL_PRECISION")),
        ({"amount": money("0")}, (422, "CANNOT_BE_ZERO_OR_NEGATIVE")),
        ({"amount": money("20") | {"breakdown": {"item_total": money("18")}}}, (422, "AMOUNT_MISMATCH")),
        (
            {"amount": money("20") | {"breakdown": {"item_total": money("20")}}, "items": [ITEM]},
            (422, "ITEM_TOTAL_MISMATCH"),
        ),
        ({"custom_id": "x" * 128}, (400, "INVALID_PARAMETER_SYNTAX")),
        ({"soft_descriptor": "not simulated"}, (400, "INVALID_PARAMETER_SYNTAX")),
    ],
)
def test_an_order_that_does_not_add_up_is_refused(sb, api, unit, refusal):
    assert issue(api.post(ORDERS, json=new_order(**unit))) == refusal
    assert sb.paypal.dashboard.objects("order") == []


def test_a_request_id_gives_the_order_as_it_is_now(sb, api):
    first = api.post(ORDERS, json=new_order(), headers={"PayPal-Request-Id": "1"}).json()
    assert first.keys() == {"id", "status", "links"}
    assert issue(api.post(f"{ORDERS}/{first['id']}/authorize")) == (422, "ORDER_NOT_APPROVED")
    sb.paypal.approve(first["id"])
    again = api.post(ORDERS, json=new_order(), headers={"PayPal-Request-Id": "1"}).json()
    assert (again["id"], again["status"]) == (first["id"], "APPROVED")


def test_an_order_lapses_and_then_its_request_id_and_the_token_do(sb, api, sandbox_clock):
    order = api.post(ORDERS, json=new_order(), headers={"PayPal-Request-Id": "1"}).json()
    page = order["links"][-1]["href"]
    assert api.post(page, data={"action": "pay"}).status_code == 422
    assert api.post(page, data={"action": "approve", "funding": "gold"}).status_code == 422
    back = api.post(page, data={"action": "approve"}).headers["location"]
    assert back.startswith(f"http://127.0.0.1/paid?a=%C3%A9&token={order['id']}&PayerID=")
    sandbox_clock.now += 3 * 3600
    assert (
        api.get(f"{ORDERS}/{order['id']}").status_code == api.post(page, data={"action": "approve"}).status_code == 404
    )
    sandbox_clock.now += 3 * 3600
    assert api.post(ORDERS, json=new_order(), headers={"PayPal-Request-Id": "1"}).json()["id"] != order["id"]
    sandbox_clock.now += 3 * 3600
    assert api.post(ORDERS, json=new_order()).status_code == 401


def test_captures_go_on_until_one_is_final_and_may_exceed_the_authorization(sb, api, authorization):
    assert api.post(f"{authorization}/capture", json={"amount": money("5.00")}).status_code == 201
    assert api.get(authorization).json()["status"] == "PARTIALLY_CAPTURED"
    too_much = api.post(f"{authorization}/capture", json={"amount": money("18.01")})
    assert issue(too_much) == (422, "MAX_CAPTURE_AMOUNT_EXCEEDED")
    capture = api.post(f"{authorization}/capture", json={"amount": money("18.00"), "final_capture": True}).json()
    assert issue(api.post(f"{authorization}/void")) == (422, "PREVIOUSLY_CAPTURED")
    refund = f"/v2/payments/captures/{capture['id']}/refund"
    assert issue(api.post(refund, json={"amount": money("18.01")})) == (422, "REFUND_AMOUNT_EXCEEDED")
    assert (api.post(refund).status_code, sb.paypal.dashboard.balance("GBP")) == (201, 500)


def test_an_authorization_lasts_29_days(api, authorization, sandbox_clock):
    sandbox_clock.now += 29 * 86400
    api.sign_in()
    assert issue(api.post(f"{authorization}/capture")) == (422, "AUTHORIZATION_EXPIRED")


@pytest.mark.parametrize(
    ("fault", "status", "taken"), [("429", 429, 0), ("500", 500, 0), ("500_after", 500, 2000), ("reject", 422, 0)]
)
def test_a_fault_spoils_one_call(sb, api, authorization, fault, status, taken):
    sb.faults.next("POST /v2/payments/*/capture", fault)
    capture = {"url": f"{authorization}/capture", "headers": {"PayPal-Request-Id": "1"}}
    assert (api.post(**capture).status_code, sb.paypal.dashboard.balance("GBP")) == (status, taken)
    assert (api.post(**capture).status_code, sb.paypal.dashboard.balance("GBP")) == (201, 2000)
