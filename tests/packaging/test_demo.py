"""`tillwright demo`, as a newcomer meets it."""

import re
import socket
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager
from datetime import timedelta
from typing import get_args

import pytest
from playwright.sync_api import expect

from tests.support.servers import Node, environment, tillwright, wait_until
from tillwright import Settings, Shop
from tillwright.cli import demo
from tillwright.demo import building
from tillwright.orders.records import State
from tillwright.runtime.clock import ManualClock

NOWHERE = "https://shop.example.com"


def test_a_newcomer_buys_signs_in_and_comes_back_later(run_demo, tmp_path, page):
    url = f"sqlite:///{tmp_path}/shop.db"
    with run_demo(url) as first:
        page.goto(first["Storefront"])
        page.get_by_role("link", name="Everyday mug").first.click()
        page.wait_for_function("() => document.querySelector('main img').naturalWidth > 0")
        page.get_by_role("button", name="Add to cart").click()
        page.goto(f"{first['Storefront']}/cart")
        page.locator("input[name=code]").fill(first["Code to try"].split()[0])
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Remove code")).to_be_visible()
        page.get_by_role("button", name="Check out").click()
        page.get_by_label("Email").fill("newcomer@example.com")
        address = page.get_by_role("group", name="Delivery address")
        typed = {"Full name": "Test Shopper", "Street": "1 High Street", "Town": "London", "Postcode": "SW1A 1AA"}
        for label, text in typed.items():
            address.get_by_label(label).fill(text)
        page.get_by_role("button", name="Continue").click()
        page.get_by_label("Standard delivery").check()
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("button", name="Order and pay £20.15").click()
        page.get_by_label("Test card number").fill(first["Test card"])
        page.get_by_role("button", name=re.compile(r"^Pay .*20\.15")).click()
        expect(page.get_by_role("heading", name="Thank you")).to_be_visible()

    with run_demo(url) as second, Shop.open(url, settings=Settings()) as shop:
        (order,) = shop.orders.list(q="newcomer@example.com").items
        assert (order.state, order.money.authorized) == ("paid", 2015)
        assert shop.store.gift_card_balance(second["Gift card"].split()[0]).balance == 4000
        assert (second["Sign in as"], second["Password"]) == (first["Sign in as"], first["Password"])
        page.goto(second["Back office"])
        page.get_by_label("Email").fill(second["Sign in as"])
        page.get_by_label("Password").fill(second["Password"])
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Orders", exact=True).first.click()
        expect(page.get_by_role("link", name=re.compile(str(order.number)))).to_be_visible()

        # The sandbox's records moved into place with the shop, so a sample order can still be charged.
        sample = shop.orders.list(state="paid").items[1]
        assert shop.orders.capture(sample.id).money.captured == sample.totals.total


@pytest.mark.both_databases
def test_the_sample_shop_has_every_state_and_stays_sound(database_url):
    building.build(database_url, NOWHERE, demo.sandbox_payments)
    clock = ManualClock()
    with Shop.open(database_url, settings=Settings(), clock=clock) as shop, demo.sandbox_payments(shop):
        orders = shop.orders.list().items
        assert {order.state for order in orders} == set(get_args(State))
        assert timedelta(days=25) < clock.now - orders[-1].placed_at < timedelta(days=30)
        assert {alert.kind for alert in shop.alerts.list().items} == {"dispute", "refund_failed", "parcel_lost"}
        assert {each.state for each in shop.returns.list().items} == {"requested", "refunded"}
        shipments = [shop.orders.get(order.id).shipments for order in orders]
        assert {"main", "bath"} in [{shipment.location for shipment in each} for each in shipments]
        assert {"packing", "ready", "dispatched", "delivered", "lost"} <= {p.state for each in shipments for p in each}
        invoiced = [(order.id, each.id) for order in orders for each in shop.invoices.for_order(order.id)]
        assert invoiced and all("Fern &amp; Kiln" in shop.invoices.html(*each) for each in invoiced)
        assert not any(building.UNFINISHED in shop.invoices.html(*each) for each in invoiced)
        assert not any(building.UNFINISHED in message.html for message in shop.mail.list(limit=250).items)
        assert shop.profile.get().tagline.startswith("Useful")
        goods = (p for p in shop.products.list().items if not p.variants[0].gift_card)
        (unshipped,) = (p for p in goods if not p.variants[0].requires_shipping)
        assert "give your order number at the door" in unshipped.description  # the shop can send no files
        assert len(shop.customers.list().items) > 1
        edited = [full for order in orders if (full := shop.orders.get(order.id)).edits]
        assert [(each.money.to_pay > 0, len(each.notes)) for each in edited] == [(True, 0), (False, 1)]
        assert {card.source for card in shop.gift_cards.list().items} == {"sold", "staff", "imported", "credit"}
        assert len(shop.drafts.list().items) == 1
        assert shop.skus.get("LAMP-PLEAT").stock.available == 0
        assert shop.audit.run().faults == []

        clock.advance(days=1)
        shop.jobs.run_due()
        assert Counter(order.state for order in shop.orders.list().items) == Counter(order.state for order in orders)
        assert len(shop.alerts.list().items) == 3
        assert [job.last_error for job in shop.jobs.status().jobs if job.last_error] == []
        assert shop.audit.run().faults == []


def test_a_live_shop_is_refused_by_name(database_url):
    with Shop.create(database_url, currency="GBP", country="GB", name="Real Goods") as shop:
        done = tillwright(database_url, "demo", "--port", 0, check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert '"Real Goods" is a live shop' in done.stderr
        assert (shop.staff.list(), shop.products.list().items) == ([], [])


def test_someone_elses_sandbox_shop_gets_no_goods_and_no_password(run_demo, database_url):
    with Shop.create(database_url, currency="GBP", country="GB", sandbox=True) as shop:
        with run_demo(database_url) as printed:
            assert "tillwright staff add" in printed["Sign in"]
        assert (shop.staff.list(), shop.products.list().items) == ([], [])
        shop.staff.add(building.OWNER, "a password of my own", role="owner")
        with run_demo(database_url) as printed:
            assert f"tillwright staff password {building.OWNER}" in printed["Password"]
        assert shop.staff.sign_in(building.OWNER, "a password of my own")


def test_a_first_run_that_is_killed_leaves_no_shop(tmp_path):
    url = f"sqlite:///{tmp_path}/shop.db"
    command = [sys.executable, "-m", "tillwright", "demo", "--port", "0"]
    with subprocess.Popen(command, env=environment(url)) as process:
        try:
            wait_until(lambda: list(tmp_path.glob("*/shop.db.sandbox")))  # goods are in, and orders are under way
        finally:
            process.kill()
    assert not (tmp_path / "shop.db").exists()
    with Node(url, command="demo"), Shop.open(url) as shop:
        assert shop.profile.get().name == building.NAME


def test_a_shop_left_unfinished_in_an_existing_database_is_refused(database_url):
    @contextmanager
    def interrupted(shop):
        raise KeyboardInterrupt
        yield

    with pytest.raises(KeyboardInterrupt):
        building.build(database_url, NOWHERE, interrupted)
    done = tillwright(database_url, "demo", "--port", 0, check=False)
    assert done.returncode == 1
    assert "never finished" in done.stderr


def test_only_the_usual_port_gives_way_when_it_is_taken(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = tillwright(f"sqlite:///{tmp_path}/shop.db", "demo", "--port", port, check=False)
        assert f"Cannot listen on 127.0.0.1:{port}" in done.stderr
        assert list(tmp_path.iterdir()) == []
        monkeypatch.setattr(demo, "USUAL_PORT", port)
        with closing(demo.listen(None)) as other:
            assert other.getsockname()[0] == "127.0.0.1"
            assert other.getsockname()[1] != port
