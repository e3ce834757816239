"""A shop written by the released version upgrades, reads the same, and goes on with whatever it was doing."""

import re

import pytest

from tests.after_sale.steps import balance
from tests.support.market import ADDRESS
from tests.upgrade.reading import read_everything

pytestmark = pytest.mark.both_databases


def differences(then, now, path=""):
    """Later versions may add fields to a record, and nothing else."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [d for key, value in then.items() for d in differences(value, now.get(key, "gone"), f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [d for n, pair in enumerate(zip(then, now, strict=True)) for d in differences(*pair, f"{path}[{n}]")]
    return [] if then == now else [(path, then, now)]


def faults(shop):
    return [(fault.record, fault.message) for fault in shop.audit.run().faults]


def test_it_reads_the_same_and_passes_the_audit(shop, old):
    now = read_everything(shop, old.known)
    for group, unreadable in (("promotions", "Long"), ("shipping_methods", "Van"), ("tax_rates", "City levy")):
        now[group]["items"] = [item for item in now[group]["items"] if item["name"] != unreadable]
    # The one intended difference: a cart that was ordered has forgotten its address and delivery.
    cart, was = now.pop("account cart"), old.read.pop("account cart")
    assert (cart["shipping_address"], cart["shipping_method"]) == (None, None) != (was["shipping_address"], "post")
    assert differences(was["lines"], cart["lines"]) == []
    assert shop.carts.get(old.known["ordered from"]).email is None
    assert differences(old.read, now) == []
    assert faults(shop) == []


def test_rows_it_could_not_read_are_repaired(market, shop):
    levy, van = shop.tax_rates.list().items[-1], shop.shipping_methods.get("van")
    assert levy.cities == van.zone[0].cities == ("LEEDS", "S" * 255)
    leeds = ADDRESS | {"city": "Leeds", "postal_code": "LS1 1UR"}
    cart = market.cart({"BOWL": 1}, code="ß" * 40, shipping_address=leeds, shipping_method="van")
    assert [(a.label, a.amount) for a in cart.adjustments] == [
        ("Long", -200),
        ("Van", 100),
        ("VAT", 780),
        ("City levy", 39),
    ]
    assert shop.tax_rates.update(levy.id, {"percent": "2"}).percent == "2"


def test_all_that_was_under_way_comes_to_its_end(market, shop, old):
    known, before = old.known, balance(market)
    mail = len(old.read["mail"])
    shop.jobs.run_due()
    reset, *others = sorted(shop.mail.list().items[:-mail], key=lambda message: message.to)
    assert [message.to for message in others] == ["newest@example.com", "shop@example.com"]
    assert shop.accounts.update(shop.accounts.authenticate(known["session"]).id, {"phone": "1"}).phone == "1"
    token = re.search(r"token=(\w+)", reset.text)[1]
    assert shop.accounts.reset_password(token, "another password").cart.lines[0].sku == "INK"

    paid = market.pay(shop.checkout.get(known["checkout"]))
    assert (paid.number, paid.totals.total) == (len(old.read["orders"]) + 1001, 2484)
    assert shop.carts.get(known["cart"]).lines == []

    shop.orders.mark_paid(known["unpaid"])
    for order_id, captured in ((paid.id, 2484), (known["authorized"], 7500), (known["unpaid"], 2700)):
        market.ship(shop.orders.get(order_id))
        order = shop.orders.get(order_id)
        assert (order.state, order.money.captured) == ("fulfilled", captured)

    replacement = market.ship(shop.orders.get(known["exchanged"]))
    assert [(line.sku, line.quantity) for line in replacement.lines] == [("INK", 1)]
    assert shop.orders.get(known["exchanged"]).state == "fulfilled"

    assert shop.refunds.get(known["failed refund"]).state == "failed"
    assert shop.refunds.reissue(known["failed refund"]).state == "succeeded"

    assert shop.refunds.get(known["held refund"]).held
    disputed = market.sandbox.dashboard.close_dispute(known["dispute"], won=True)["amount"]
    shop.orders.resolve_review(known["under review"], "cancel")
    market.later(minutes=10)
    assert shop.refunds.get(known["held refund"]).state == "succeeded"

    assert balance(market) - before == 2484 + 7500 - 4800 + disputed - 2160
    numbers = [d.number for order in market.orders() for d in shop.invoices.for_order(order.id)]
    assert len(set(numbers)) == len(numbers) > sum(map(len, old.read["documents"]))
    assert market.alerts() == []
    assert faults(shop) == []
