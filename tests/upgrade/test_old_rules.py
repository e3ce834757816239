"""Names and rules that format 0001 took, and that are now spelled one way or refused."""

import json
from contextlib import closing

import pytest
from sqlalchemy import text

from tillwright.errors import Conflict, InvalidInput
from tillwright.runtime.db import Database

pytestmark = pytest.mark.both_databases
RATES = {
    "tax_z1": {},
    "tax_z2": {"name": "UK VAT", "tax_class": "Standard"},
    "tax_z3": {"percent": "5", "tax_class": "Reduced rate"},
    "tax_z4": {"name": "Levy", "region": "SCOTLAND", "postcodes": ["G2", "G1"]},
}
NEVER = {"sale": {"prices": {"GBP": 9000}}, "options": {"Color": "Sage"}}
CHANGES = [
    ("variants", "sku", "SAGE", {"tax_class": "STANDARD"}),
    ("variants", "sku", "INK", {"tax_class": "Untaxed", **NEVER}),
    (
        "variants",
        "sku",
        "BOWL",
        {"tax_class": "reduced-rate", "group_prices": {"trade": {"GBP": 3000}, "TRADE": {"GBP": 3500}}},
    ),
    ("shipping_methods", "code", "post", {"prices": {"GBP": 0}, "tax_class": "STANDARD", "free_over": {"EUR": 1}}),
]


@pytest.fixture
def old(old):
    with closing(Database(old.url)) as db, db.engine.connect() as connection:

        def run(sql, **values):
            return connection.execute(text(sql), values)

        def change(table, key, value, fields):
            spec = json.loads(run(f"SELECT spec FROM {table} WHERE {key} = :key", key=value).scalar())
            run(f"UPDATE {table} SET spec = :spec WHERE {key} = :key", key=value, spec=json.dumps(spec | fields))

        vat = json.loads(run("SELECT spec FROM tax_rates ORDER BY id").scalar())
        for rate, fields in RATES.items():
            run("INSERT INTO tax_rates VALUES (:id, :spec)", id=rate, spec=json.dumps(vat | fields | {"id": rate}))
        for row in CHANGES:
            change(*row)
        old.promotion = run("SELECT min(id) FROM promotions").scalar()
        change("promotions", "id", old.promotion, {"skus": ["bowl", "GONE"], "customer_groups": ["tRADE"]})
        run("""UPDATE customers SET "group" = 'Trade'""")
        run("""INSERT INTO customers SELECT 'cus_z', 'z@example.com', name, phone, 'trade', tax_exempt,
            email_verified, addresses, note, password_hash, created_at FROM customers LIMIT 1""")
    return old


def test_names_have_one_spelling_and_no_rate_is_charged_twice(old, market, shop):
    assert [market.cart({sku: 1}).totals.tax_added for sku in ("SAGE", "BOWL", "INK")] == [360, 200, 0]
    assert market.cart({"BOWL": 1}, customer_id="cus_z").totals.subtotal == 3000
    assert [each.name for each in shop.tax_rates.classes()] == [
        "standard",
        "none",
        "Reduced rate",
        "Standard (2)",
        "Untaxed",
    ]
    promotion = shop.promotions.get(old.promotion)
    assert (promotion.skus, promotion.customer_groups) == ({"BOWL", "GONE"}, {"Trade"})
    assert shop.shipping_methods.get("post").tax_class == "standard"
    with pytest.raises(InvalidInput, match="no tax class 'food'"):
        shop.skus.update("BOWL", {"tax_class": "food"})
    with pytest.raises(Conflict, match="charged twice"):
        shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})


def test_rules_that_never_applied_do_not_stop_other_edits(old, shop):
    ink = shop.skus.update("INK", {"barcode": "1", "prices": {"GBP": 1900}})
    assert (ink.barcode, ink.sale.prices, ink.active) == ("1", {"GBP": 9000}, True)
    assert shop.products.update(ink.product_id, {"title": "Beaker"}).title == "Beaker"
    assert shop.tax_rates.update("tax_z4", {"percent": "2"}).region == "SCOTLAND"
    assert shop.shipping_methods.update("post", {"name": "Mail"}).free_over == {"EUR": 1}
    assert shop.promotions.update(old.promotion, {"percent": "15"}).percent == "15"
    summary = shop.imports.products(b"".join(shop.exports.csv("products")))
    assert (summary.updated, summary.findings) == (0, [])
