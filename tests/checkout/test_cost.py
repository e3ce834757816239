"""What a purchase asks of the database."""

import pytest

from tests.support.market import ADDRESS, key
from tillwright.runtime.db import Tx


@pytest.fixture
def statements(monkeypatch):
    """Every statement run, one entry for each row it is run with."""
    run, read, write = [], Tx.all, Tx.many
    monkeypatch.setattr(
        Tx, "all", lambda tx, statement, /, **values: run.append(statement) or read(tx, statement, **values)
    )
    monkeypatch.setattr(
        Tx, "many", lambda tx, statement, rows: run.extend([statement] * len(rows)) or write(tx, statement, rows)
    )
    return run


@pytest.fixture(autouse=True)
def goods(market, shop):
    variants = [{"sku": f"S{n}", "prices": {"GBP": 1000}, "stock": {"main": 9}} for n in range(60)]
    shop.products.create({"title": "Goods", "variants": variants})
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.promotion(code="TEN", percent="10")
    market.buy({"S0": 1}, code="TEN", payment_method="manual")  # fills the rules cache


@pytest.mark.both_databases
def test_a_purchase_takes_at_most_60_statements(shop, statements):
    cart = shop.carts.create()
    for sku in ("S1", "S2", "S3"):
        shop.carts.add_line(cart.id, sku)
    shop.carts.apply_coupon(cart.id, "TEN")
    cart = shop.carts.update(
        cart.id, {"email": "a@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
    )
    bought = shop.checkout.start(cart.id, expected_total=3240, idempotency_key=key(), payment_method="manual")
    assert bought.order_id
    print(f"{len(statements)} statements")
    assert len(statements) + 2 * 7 <= 60  # with each request's BEGIN and COMMIT


def test_only_the_claims_grow_with_the_lines(market, statements):
    def count(lines):
        statements.clear()
        market.buy(dict.fromkeys((f"S{n}" for n in range(lines)), 1), code="TEN")
        return sum(
            getattr(getattr(s, "table", None), "name", "") not in ("stock", "stock_movements") for s in statements
        )

    assert count(3) == count(60)
