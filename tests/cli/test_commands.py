import signal
import sqlite3
import threading

import httpx
import pytest

from tests.support.market import ADDRESS, key
from tests.support.servers import Node, tillwright, wait_until
from tillwright import Settings, Shop

PRODUCT = {"title": "Mug", "variants": [{"sku": "MUG", "prices": {"GBP": 1200}, "stock": {"main": 9}}]}
OWN_PRICING = """
from types import SimpleNamespace
from tillwright.pricing import STAGES, Rate

def pound_off(quote, basket, rules):
    return quote.take_off(100, stage="own", rule="own", label="A pound off")

stages = [STAGES[0], pound_off, *STAGES[1:]]
tax_provider = SimpleNamespace(rates=lambda place, tax_class: [Rate(id="own", name="Tax", percent="10")])
"""


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path}/new.db"


def ready_cart(client, total=1200):
    client.post("/api/admin/products", json=PRODUCT)
    client.post("/api/admin/shipping-methods", json={"code": "post", "name": "Post", "prices": {"GBP": 0}})
    cart = client.post("/api/store/carts", json={"lines": [{"sku": "MUG", "quantity": 1}]})
    path = f"/api/store/carts/{cart.json()['id']}"
    details = {"email": "a@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
    assert client.patch(path, json=details).status_code == 200
    return lambda: client.post(f"{path}/checkout", json={"expected_total": total}, headers={"Idempotency-Key": key()})


def client_for(node, url):
    printed = tillwright(url, "keys", "create", "tests").stdout
    assert printed.count("\n") == 1
    return httpx.Client(
        base_url=node.url, headers={"Authorization": f"Bearer {printed.strip()}"}, trust_env=False, timeout=60
    )


def test_a_live_shop_without_keys_serves_everything_but_checkout(url):
    assert "Prices include tax" in tillwright(url, "init", "--currency", "GBP", "--country", "GB").stdout
    with Node(url) as node, client_for(node, url) as client:
        refused = ready_cart(client)()
        assert (refused.status_code, refused.json()["code"]) == (409, "payments_not_configured")
        assert refused.json()["detail"] == "That way of paying is not available."
        assert client.get("/api/store/products").json()["items"]
        assert [client.get(path, follow_redirects=True).status_code for path in ("/", "/admin")] == [200, 200]
        assert client.get("/sandbox/v1/events").status_code == 404
        assert client.patch("/api/admin/shop", json={"sandbox": True}).status_code == 422


def test_a_payment_page_survives_a_restart(url):
    tillwright(url, "init", "--currency", "GBP", "--country", "GB", "--sandbox")
    with Node(url) as node, client_for(node, url) as client:
        checkout = ready_cart(client)().json()
    with Node(url, port=node.port), httpx.Client(trust_env=False, timeout=60) as client:
        assert client.post(checkout["payment_url"], data={"card": "4242424242424242"}).status_code == 303
        assert client.get(f"{node.url}/api/store/checkouts/{checkout['id']}").json()["state"] == "completed"
        assert "Mug" in tillwright(url, "explain", "1001").stdout
        assert "Examined 1 " in tillwright(url, "reconcile").stdout


def test_a_shop_is_served_with_pricing_of_its_own(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.py").touch()
    (tmp_path / "my_pricing.py").write_text(OWN_PRICING)
    tillwright(url, "init", "--currency", "GBP", "--country", "GB", "--sandbox")
    with Node(url, "--pricing", "my_pricing") as node, client_for(node, url) as client:
        checkout = ready_cart(client, total=1100)().json()
        client.post(checkout["payment_url"], data={"card": "4242424242424242"})
        (order,) = client.get("/api/admin/orders").json()["items"]
    assert (order["money"]["authorized"], order["totals"]["tax_included"]) == (1100, 100)
    for name, words in (("absent", "No module named"), ("empty", "defines none of"), ("empty.py", "module's name")):
        assert words in tillwright(url, "worker", "--pricing", name, check=False).stderr


def test_mistakes_are_named_without_a_traceback(url, tmp_path):
    def complaint(database_url, *arguments, **settings):
        done = tillwright(database_url, *arguments, check=False, **settings)
        assert done.returncode == 1
        assert "Traceback" not in done.stderr
        return done.stderr

    assert "tillwright init" in complaint(url, "serve", "--port", "0")
    assert "ISO 4217" in complaint(url, "init", "--currency", "ZZZ", "--country", "GB")
    assert list(tmp_path.iterdir()) == []
    assert "sqlite:///FILE" in complaint("mysql://x", "migrate")
    assert "exclude tax" in tillwright(url, "init", "--currency", "usd", "--country", "us").stdout
    assert "already holds a shop" in complaint(url, "init", "--currency", "GBP", "--country", "GB")
    assert "PostgreSQL" in complaint(url, "serve", "--port", "0", "--workers", "2")
    assert "TILLWRIGHT_CLIENT_LIMITS" in complaint(url, "explain", "1", client_limits="maybe")
    with sqlite3.connect(tmp_path / "new.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "Upgrade Tillwright" in complaint(url, "explain", "1")


def test_the_first_member_of_staff_owns_the_shop(shop, database_url):
    tillwright(database_url, "staff", "add", "Owner@example.com", input="a long password\n" * 2)
    assert shop.staff.authenticate(shop.staff.sign_in("owner@example.com", "a long password")).role == "owner"


@pytest.mark.postgresql_only
def test_several_workers_serve_and_stop_cleanly(shop, database_url):
    with Node(database_url, "--workers", "2") as node:
        wait_until(lambda: httpx.get(f"{node.url}/health", trust_env=False).json()["jobs_running"])
        node.process.send_signal(signal.SIGTERM)
        assert node.process.wait(60) == 0


def test_a_backup_taken_while_selling_restores_whole(market, database_url, tmp_path):
    market.product("A", 1000, stock=10**6)
    bought, stop = [], threading.Event()

    def sell():
        while not stop.wait(0.005) and len(bought) < 5000:
            bought.append(market.buy({"A": 1}, payment_method="manual").id)

    seller = threading.Thread(target=sell)
    seller.start()
    try:
        before = wait_until(lambda: len(bought) > 5 and list(bought))
        tillwright(database_url, "backup", tmp_path / "copy.db")
    finally:
        stop.set()
        seller.join()
    copy = f"sqlite:///{tmp_path}/copy.db"
    assert tillwright(copy, "audit").returncode == 0
    with Shop.open(copy, settings=Settings()) as restored:
        assert all(restored.orders.get(order_id).totals.total == 1000 for order_id in before)
    assert "already exists" in tillwright(database_url, "backup", tmp_path / "copy.db", check=False).stderr
