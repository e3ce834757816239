import re

import pytest

# What read-only staff are refused, though it changes nothing.
CLOSED_TO_READERS = re.compile(r"/api/admin/(shop$|keys|webhooks|exports|promotions/.*/codes)")


@pytest.fixture
def calls(http):
    paths = http.get("/openapi.json").json()["paths"]
    return {(method.upper(), path) for path in paths if path.startswith("/api/admin/") for method in paths[path]}


def open_to(http, key, calls):
    headers = {"Authorization": f"Bearer {key.key}"}
    return {call for call in calls if http.request(*call, headers=headers).status_code != 403}


def test_a_read_key_sees_what_read_only_staff_see(http, shop, calls):
    reads = {(method, path) for method, path in calls if method == "GET" or path.endswith(("/preview", "/find"))}
    closed = {(method, path) for method, path in reads if CLOSED_TO_READERS.match(path)}
    assert {("GET", "/api/admin/exports/{kind}"), ("GET", "/api/admin/promotions/{promotion_id}/codes")} < closed
    assert open_to(http, shop.keys.create("Reports", scope="read"), calls) == reads - closed


def test_an_admin_key_is_refused_nothing(http, shop, calls):
    assert open_to(http, shop.keys.create("Warehouse"), calls) == calls


def test_a_metrics_key_opens_only_the_metrics(http, shop, calls):
    key, metrics = shop.keys.create("Prometheus", scope="metrics"), ("GET", "/metrics")
    assert open_to(http, key, {*calls, metrics}) == {metrics}
    assert "tillwright_checkouts_open" in http.get("/metrics", headers={"Authorization": f"Bearer {key.key}"}).text


@pytest.mark.parametrize(("scope", "status"), [("storefront", 201), ("admin", 201), ("read", 403), ("metrics", 403)])
def test_which_keys_may_pass_on_a_shoppers_address(http, shop, scope, status):
    key = shop.keys.create("Front end", scope=scope).key
    headers = {"Tillwright-Storefront-Key": key, "Tillwright-Client-IP": "198.51.100.1"}
    assert http.post("/api/store/carts", headers=headers).status_code == status
