import json
import logging
import threading
from urllib.parse import quote

import httpx
import pytest

from tests.support.market import ADDRESS, at_once, key
from tests.support.servers import serving, wait_until
from tillwright import create_app
from tillwright.payments.stripe import StripeProvider
from tillwright.web.api.app import ENDPOINTS, MAX_BODY_BYTES


@pytest.mark.parametrize("price", ['"40.00"', "40.00", '"4000"', "true", "-1", "1e3", str(2**63)])
def test_an_amount_is_a_whole_number_or_nothing(admin, price):
    reply = admin.post(
        "/products", content=f'{{"title": "A", "variants": [{{"sku": "A", "prices": {{"GBP": {price}}}}}]}}'
    )
    assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
    assert reply.json()["field"].startswith("variants[0].prices")
    assert admin.get("/skus").json() == {"items": [], "next_cursor": None}


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "body",
    [
        b'{"curency": "GBP"}',
        b"{",
        b"\xff",
        b"[" * 100_000,
        rb'{"lines": [{"sku": "a\u0000"}]}',
        rb'{"currency": "\ud800"}',
        b'{"' + b" - at `$" * 200_000 + rb'\n": 1}',
    ],
    ids=["unknown field", "cut short", "not text", "deeply nested", "NUL", "lone surrogate", "long name"],
)
def test_a_bad_body_is_a_422(http, body):
    reply = http.post("/api/store/carts", content=body)
    assert (reply.status_code, reply.json()["code"]) == (422, "invalid_input")


@pytest.mark.parametrize(
    ("path", "body", "field", "words"),
    [
        ("/returns/r/inspect", {"lines": [{"sku": "A", "outcome": "good"}]}, "lines[0].outcome", "missing, restock"),
        (
            "/store/carts/c/checkout",
            {"expected_total": 1, "payment_method": "card"},
            "payment_method",
            "manual, stripe",
        ),
        ("/store/carts", {"lines": [{"quantity": 1}]}, "lines[0].sku", "missing"),
        ("/store/carts", {"curency": "GBP"}, "curency", "unknown"),
        ("/shipping-methods", {"code": "a", "name": "A", "prices": {"gbp": 1}}, "prices", "three capital letters"),
        ("/tax-rates", {"name": "VAT", "country": "GB", "percent": "20%"}, "percent", "such as 8.875"),
    ],
)
def test_bad_input_is_told_where_and_what_would_do(admin, http, path, body, field, words):
    client, path = (http, f"/api{path}") if path.startswith("/store") else (admin, path)
    problem = client.post(path, json=body, headers={"Idempotency-Key": key()}).json()
    assert (problem["status"], problem["field"]) == (422, field)
    assert words in problem["detail"]


def test_every_list_takes_a_limit_and_a_cursor(market, shop, http):
    market.product("A", 100)
    for code in "abc":
        shop.shipping_methods.create({"code": code, "name": code, "prices": {"GBP": 1}})
    path = f"/api/store/carts/{shop.carts.create(lines=[{'sku': 'A'}]).id}/shipping-methods"
    whole, first = http.get(path).json(), http.get(path, params={"limit": 2}).json()
    rest = http.get(path, params={"cursor": first["next_cursor"]}).json()
    assert (len(first["items"]), first["items"] + rest["items"]) == (2, whole["items"])
    assert whole["next_cursor"] is rest["next_cursor"] is None
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        if "/Page_" in json.dumps(methods.get("get")):
            assert {"limit", "cursor"} <= {parameter["name"] for parameter in methods["get"]["parameters"]}, path


def test_other_refusals_are_problem_details_too(http):
    replies = [
        http.post("/api/store/carts", content=b" " * (MAX_BODY_BYTES + 1)),
        http.get("/api/store/nothing"),
        http.put("/api/store/carts"),
        http.get("/api/store/products?limit=251"),
        http.get("/api/store/carts/a%00b"),
        http.post("/api/store/carts/none/checkout", json={"expected_total": 0}),
    ]
    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [
        (413, "too_large"),
        (404, "not_found"),
        (405, "method_not_allowed"),
        (422, "invalid_input"),
        (422, "invalid_input"),
        (422, "idempotency_key_required"),
    ]


def test_every_admin_endpoint_wants_the_right_key(http, shop):
    keys = {scope: shop.keys.create(scope, scope=scope) for scope in ("admin", "storefront")}
    shop.keys.revoke(keys["admin"].id)
    for endpoint in (endpoint for endpoint in ENDPOINTS if endpoint.is_admin):

        def status(token, endpoint=endpoint):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            return http.request(endpoint.method, endpoint.path, headers=headers).status_code

        assert [status(None), status(keys["admin"].key), status(keys["storefront"].key)] == [401, 401, 403]


def test_keys_and_tokens_are_stored_only_as_hashes(shop, tmp_path):
    shop.staff.add("owner@example.com", "a long password")
    secrets = [
        shop.keys.create("k").key,
        shop.accounts.register("a@example.com", "a long password").token,
        shop.staff.sign_in("owner@example.com", "a long password"),
        "a long password",
    ]
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("shop.db*"))
    assert b"owner@example.com" in stored
    assert [secret for secret in secrets if secret.encode() in stored] == []


@pytest.mark.parametrize("sku", ["Tee / Large", "50% off #1?", "größe"])
def test_any_sku_has_an_address(market, admin, sku):
    market.product(sku, 100)
    assert admin.get(f"/skus/{quote(sku, safe='')}").json()["sku"] == sku
    assert len(admin.get(f"/skus/{quote(sku, safe='')}/movements").json()["items"]) == 1


def test_the_log_has_a_request_id_and_no_secrets(http, shop, caplog):
    cart = shop.carts.create()
    with caplog.at_level(logging.INFO, "tillwright"):
        reply = http.get(f"/api/store/carts/{cart.id}")
        (line,) = wait_until(lambda: [r.getMessage() for r in caplog.records if r.name == "tillwright"])
    assert json.loads(line)["request_id"] == reply.headers["x-request-id"]
    assert cart.id not in line


def test_times_in_replies_are_described_as_times(http):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    fields = [(name, *field) for name, schema in schemas.items() for field in schema.get("properties", {}).items()]
    times = [field for field in fields if field[1].endswith(("ed_at", "s_at", "due_at"))]
    assert times
    assert [(name, field) for name, field, schema in times if "date-time" not in json.dumps(schema)] == []


def test_it_mounts_under_a_prefix(market, shop):
    market.product("A/1", 100)
    app = create_app(shop)

    async def host(scope, receive, send):
        await app(scope | {"root_path": "/shop"}, receive, send)

    with serving(host) as url, httpx.Client(base_url=f"{url}/shop", trust_env=False) as client:
        assert client.get("/api/store/products").json()["items"][0]["variants"][0]["sku"] == "A/1"
        assert client.get("/openapi.json").json()["servers"] == [{"url": "/shop"}]


def test_the_document_lets_a_generated_client_sign_in_for_a_cart(http):
    paths = http.get("/openapi.json").json()["paths"]
    assert paths["/api/store/carts/{cart_id}"]["get"]["security"] == [{}, {"customer": []}]


def test_carts_are_served_while_100_checkouts_wait_on_stripe(market, http, monkeypatch):
    market.product("A", 4000, stock=200)
    carts, waiting, stripe_answers = [market.cart({"A": 1}) for _ in range(100)], [], threading.Event()
    create_session = StripeProvider.create_session

    def slowly(*arguments):
        waiting.append(1)
        assert stripe_answers.wait(120)
        return create_session(*arguments)

    def check_out(cart):
        path = f"/api/store/carts/{cart.id}/checkout"
        return http.post(path, json={"expected_total": 4000}, headers={"Idempotency-Key": key()}).status_code

    def browse():
        try:
            wait_until(lambda: len(waiting) == 100)
            body = {"lines": [{"sku": "A", "quantity": 1}]}
            return httpx.post(http.base_url.join("/api/store/carts"), json=body, trust_env=False).status_code
        finally:
            stripe_answers.set()

    monkeypatch.setattr(StripeProvider, "create_session", slowly)
    assert at_once([browse, *(lambda cart=cart: check_out(cart) for cart in carts)]) == [201] * 101


FRONT_END = """
async ([api, address]) => {
  const call = async (method, path, body, headers) => (await fetch(api + path, {
    method, body: body && JSON.stringify(body), headers: {"Content-Type": "application/json", ...headers}})).json();
  const {items} = await call("GET", "/products");
  let cart = await call("POST", "/carts", {lines: [{sku: items[0].variants[0].sku, quantity: 2}]});
  cart = await call("PATCH", `/carts/${cart.id}`,
    {email: "a@example.com", shipping_address: address, shipping_method: "post"});
  const checkout = await call("POST", `/carts/${cart.id}/checkout`,
    {expected_total: cart.totals.total}, {"Idempotency-Key": crypto.randomUUID()});
  return checkout.payment_url;
}
"""
RETURN_PAGE = """
async api => {
  const id = new URLSearchParams(location.search).get("checkout");
  const checkout = await (await fetch(`${api}/checkouts/${id}/confirm`, {method: "POST"})).json();
  return (await fetch(`${api}/orders/${checkout.order_id}`)).json();
}
"""


def test_a_page_on_another_origin_buys_through_the_store_api(market, shop, site, page):
    from playwright.sync_api import Error

    async def blank_pages(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/html")]})
        await send({"type": "http.response.body", "body": b"<title>Front end</title>"})

    market.product("A", 4000)
    api = f"{site}/api/store"
    with serving(blank_pages) as origin:
        page.goto(origin)
        with pytest.raises(Error, match="Failed to fetch"):
            page.evaluate(FRONT_END, [api, ADDRESS])
        shop.profile.update({"storefront_url": origin, "allowed_origins": [origin]})
        page.goto(page.evaluate(FRONT_END, [api, ADDRESS]))
        page.get_by_role("button", name="Pay").first.click()
        page.wait_for_url(f"{origin}/cart/success?checkout=*")
        order = page.evaluate(RETURN_PAGE, api)
    assert (order["state"], order["totals"]["total"]) == ("paid", 8000)


@pytest.mark.both_databases
def test_two_customers_given_one_email_at_once_is_a_conflict(admin, shop):
    customers = [shop.customers.create({"email": f"c{n}@example.com"}) for n in range(8)]
    change = {"email": "same@example.com"}
    replies = at_once(lambda c=c: admin.patch(f"/customers/{c.id}", json=change) for c in customers)
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7
