"""Writes `shop_0001/`: a small shop in the middle of its work, on both databases, and what it read as.

It runs on the released code, not today's:

    git archive --prefix=released/ 32fbc05 | tar -x
    PYTHONPATH=released/src:released python tests/upgrade/write_shop_0001.py
"""

import io
import json
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from PIL import Image
from reading import read_everything
from tillwright.clock import ManualClock
from tillwright.db.migrate import FORMAT

from benchmarks.postgres import postgres_program, postgres_server
from tests.after_sale.steps import inspected, intent, paid_too_late
from tests.support.market import ADDRESS, open_market, units

FOLDER = Path(__file__).with_name("shop_0001")
PASSWORD = "a long password"


def set_up(market):
    shop, picture = market.shop, io.BytesIO()
    Image.new("RGB", (8, 8), "teal").save(picture, "PNG")
    url = shop.products.upload_image(picture.getvalue()).url
    variants = [
        {"sku": color.upper(), "options": {"Color": color}, "prices": {"GBP": 1800}, "stock": {"main": 20}}
        for color in ("Sage", "Ink")
    ]
    shop.products.create({"title": "Mug", "images": [{"url": url}], "collections": ["table"], "variants": variants})
    market.product("BOWL", 4000, title="Bowl “Zoë”")
    shop.profile.update({"name": "Old Shop", "email": "shop@example.com", "address": ADDRESS})
    shop.shipping_methods.update("post", {"prices": {"GBP": 450}})
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.promotion(code="TEN", percent="10", max_uses=50, max_uses_per_customer=1)
    shop.staff.add("owner@example.com", PASSWORD, role="owner")
    return {"picture": url.rpartition("/")[2], "key": shop.keys.create("Warehouse").key}


def trade(market):
    shop, dashboard, known = market.shop, market.sandbox.dashboard, {}
    known["under review"] = paid_too_late(market).id

    exchanged = market.buy({"SAGE": 2, "BOWL": 1}, code="TEN", email="exchange@example.com")
    market.ship(exchanged)
    swap = [{"sku": "SAGE", "quantity": 1, "for_sku": "INK"}]
    shop.returns.exchange(inspected(market, exchanged, SAGE=1).id, lines=swap)

    refunded = market.buy({"BOWL": 3}, email="refund@example.com")
    market.ship(refunded)
    known["failed refund"] = market.take_back(refunded, BOWL=1).id
    dashboard.fail_refund(dashboard.objects("refund")[-1]["id"])

    disputed = market.buy({"INK": 2}, email="dispute@example.com")
    market.ship(disputed)
    known["dispute"] = dashboard.dispute(intent(disputed))["id"]
    market.later(minutes=10)
    known["held refund"] = market.take_back(disputed, INK=1).id

    session = shop.accounts.register("customer@example.com", PASSWORD, name="A Customer")
    shop.accounts.update(session.customer.id, {"addresses": [ADDRESS]})
    authorized = market.buy({"SAGE": 1, "BOWL": 2}, customer_id=session.customer.id, email="customer@example.com")
    shop.orders.cancel(authorized.id, lines=units(BOWL=1), reason="Ordered twice")
    shop.carts.add_line(session.cart.id, "INK", customer_id=session.customer.id)

    ordered_from = market.cart({"INK": 1}, email="guest@example.com")
    known["unpaid"] = market.start(ordered_from, payment_method="manual").order_id
    market.later(minutes=1)

    cart = market.cart({"SAGE": 1}, code="TEN", email="paying@example.com")
    checkout = market.start(cart)
    known["staff session"] = shop.staff.sign_in("owner@example.com", PASSWORD)
    # One email is queued, and another's event is not yet published.
    shop.accounts.request_password_reset("customer@example.com")
    shop.jobs._runner._publish()
    known["unannounced"] = market.buy({"BOWL": 1}, email="newest@example.com").id
    return known | {
        "exchanged": exchanged.id,
        "authorized": authorized.id,
        "session": session.token,
        "ordered from": ordered_from.id,
        "cart": cart.id,
        "checkout": checkout.id,
    }


def store_what_cannot_be_read(shop):
    place = {"country": "GB", "cities": ["Leeds", " ", "ß" * 200]}
    shop.promotions.create({"name": "Long", "code": "ß" * 40, "percent": "5"})
    shop.shipping_methods.create({"code": "van", "name": "Van", "prices": {"GBP": 100}, "zone": [place]})
    shop.tax_rates.create({"name": "City levy", "percent": "1", **place})


def write(name, url):
    with ExitStack() as stack:
        market = open_market(stack, url, ManualClock())
        known = set_up(market) | trade(market)
        assert market.shop.audit.run().ok
        said = {"now": market.clock().isoformat(), "known": known, "read": read_everything(market.shop, known)}
        store_what_cannot_be_read(market.shop)
    (FOLDER / f"{name}.json").write_text(json.dumps(said, ensure_ascii=False) + "\n", "utf-8")


def main():
    assert FORMAT == "0001", "Run this on the released code."
    with tempfile.TemporaryDirectory() as folder:
        write("sqlite", f"sqlite:///{folder}/shop.db")
        for file, name in (("shop.db", "sqlite.sql"), ("shop.db.sandbox", "sqlite-sandbox.sql")):
            with closing(sqlite3.connect(f"{folder}/{file}")) as connection:
                (FOLDER / name).write_text("\n".join(connection.iterdump()) + "\n", "utf-8")
    with postgres_server() as url:
        write("postgresql", url)
        dump = subprocess.check_output([postgres_program("pg_dump"), "--inserts", "--no-owner", url], encoding="utf-8")
    lines = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
    (FOLDER / "postgresql.sql").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
