import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.market import key
from tests.support.servers import Node, wait_until

TIMED, REFUSED = "tillwright_request_seconds_count", "tillwright_checkouts_refused_total"
HOST_APP = """
import sys
from pathlib import Path

import httpx
from prometheus_client import Counter, generate_latest

from tests.support.servers import serving
from tillwright import Shop
from tillwright.web.app import create_app

Counter("host_visits", "The host's own").inc()
shops = {name: Shop.open(url) for name, url in zip(("first", "second"), sys.argv[2:])}
for name, visits in (("first", 2), ("second", 1), ("first", 3)):
    shop = shops[name]
    with serving(create_app(shop)) as url, httpx.Client(base_url=url, trust_env=False) as http:
        for _ in range(visits):
            http.get("/api/store/products")
            shop.ctx.tally("checkout_refused", "out_of_stock")
        scraped = http.get("/metrics", headers={"Authorization": f"Bearer {shop.keys.create(name).key}"})
        Path(sys.argv[1], name).write_text(scraped.text)
Path(sys.argv[1], "host").write_text(generate_latest().decode())
"""


def value(text, name, **labels):
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    (found,) = [sample.value for sample in samples if (sample.name, sample.labels) == (name, labels)]
    return found


@pytest.mark.parametrize("multiprocess", [False, True])
def test_shops_and_their_host_app_keep_their_own_figures(shop, database_url, tmp_path, multiprocess):
    shop.back_up(tmp_path / "second.db")
    folder = {"PROMETHEUS_MULTIPROC_DIR": str(tmp_path)} if multiprocess else {}
    command = [sys.executable, "-c", HOST_APP, tmp_path, database_url, f"sqlite:///{tmp_path / 'second.db'}"]
    subprocess.run(command, env=os.environ | folder, cwd=Path(__file__).parents[2], check=True)

    for name, visits in (("first", 5), ("second", 1)):
        text = (tmp_path / name).read_text()
        assert value(text, TIMED, method="GET", route="/api/store/products", status="200") == visits
        assert value(text, REFUSED, code="out_of_stock") == visits
        assert "host_visits" not in text and "_created" not in text
    host = (tmp_path / "host").read_text()
    assert value(host, "host_visits_total") == 1 and "tillwright_" not in host


@pytest.mark.postgresql_only
def test_any_worker_reports_for_all_of_them(market, shop, database_url, tmp_path, monkeypatch):
    market.product("A", 1000, stock=1)
    cart = market.cart({"A": 1})
    market.buy({"A": 1}, payment_method="manual")
    headers = {"Authorization": f"Bearer {shop.keys.create('Prometheus', scope='metrics').key}"}
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    with Node(database_url, "--no-jobs", "--workers", "2") as node:
        # A new connection each time, so that the requests are spread.
        once = {"timeout": 60, "trust_env": False}
        body, refused = {"expected_total": 1000, "payment_method": "manual"}, 0
        while refused < 20 or len(list(tmp_path.glob("tillwright-metrics-*/histogram_*"))) < 2:
            address = f"{node.url}/api/store/carts/{cart.id}/checkout"
            assert httpx.post(address, json=body, headers={"Idempotency-Key": key()}, **once).status_code == 409
            refused += 1
            assert refused < 500, "only one worker answered"
        for _ in range(10):
            text = httpx.get(f"{node.url}/metrics", headers=headers, **once).text
            assert value(text, REFUSED, code="out_of_stock") == refused

        def timed():
            text = httpx.get(f"{node.url}/metrics", headers=headers, **once).text
            return value(text, TIMED, method="POST", route="/api/store/carts/{cart_id}/checkout", status="409")

        wait_until(lambda: timed() == refused)  # a request is timed after its reply has gone
        node.process.send_signal(signal.SIGTERM)
        assert node.process.wait(60) == 0
    assert not list(tmp_path.glob("tillwright-metrics-*"))
