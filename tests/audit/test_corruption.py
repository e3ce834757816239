"""A shop with every kind of record passes. Spoil one row, and the audit names the record."""

import pytest

from tests.audit.spoiling import assert_named, audit, change, edit, spoil, traded
from tests.support.market import units
from tests.support.servers import tillwright


def trade(market):
    shop, names = market.shop, {}
    for sku in ("A", "B", "C", "D", "IDLE"):
        market.product(sku, 1001)
    market.product("LAST", 500, stock=1)
    shop.shipping_methods.update("post", {"prices": {"GBP": 300}})
    names["ten"] = market.promotion(code="TEN", percent="10", max_uses=5, max_uses_per_customer=2).id
    names["batch"] = market.promotion(requires_code=True, percent="5").id
    names["used"], names["used_too"], names["unused"] = shop.promotions.generate_codes(names["batch"], count=3)

    returned = market.buy({"A": 3, "B": 1}, code="TEN")
    names["parcel"] = market.ship(returned).id
    market.take_back(returned, A=1)
    market.refund(returned, lines=units(A=1), shipping=True)
    lost = market.buy({"B": 2}, code="TEN")
    shop.shipments.lose(market.ship(lost).id)
    market.refund(lost, lines=units(B=1))
    packed = market.buy({"C": 3, "LAST": 1}, code=names["used"])
    shop.orders.cancel(packed.id, lines=units(C=1))
    shop.shipments.create(packed.id)
    manual = market.buy({"C": 1}, payment_method="manual", code=names["used_too"])
    shop.jobs.run_due()
    names["abandoned"] = shop.checkout.abandon(market.start(market.cart({"D": 1})).id).id
    names["open"] = market.start(market.cart({"D": 2}, code="TEN", email="other@example.com")).id
    return names | {"returned": returned.id, "lost": lost.id, "packed": packed.id, "manual": manual.id}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def original(request):
    with traded(request, trade) as made:
        yield made


def checkout_of(order):
    return f"(SELECT checkout_id FROM orders WHERE id = '{{{order}}}')"


RETURNED, LOST, PACKED, MANUAL = (f"order {{{name}}}" for name in ("returned", "lost", "packed", "manual"))
OPEN, TEN, BATCH = "checkout {open}", "promotion {ten}", "promotion {batch}"
THE_ORDER, THE_CHECKOUT = "id = '{returned}'", "id = '{open}'"
MOVEMENTS, OPERATIONS, REFUNDS = "stock_movements", "payment_operations", "kind = 'refund'"
CASES = {
    "on hand": ("UPDATE stock SET on_hand = on_hand + 1 WHERE sku = 'A'", "stock A", "on_hand is 99"),
    "held": ("UPDATE stock SET held = 0 WHERE sku = 'D'", "stock D", "held is 0"),
    "committed": ("UPDATE stock SET committed = 9 WHERE sku = 'C'", "stock C", "committed is 9"),
    "stock row gone": ("DELETE FROM stock WHERE sku = 'IDLE'", "stock IDLE", "sum to 100"),
    "movements gone": (f"DELETE FROM {MOVEMENTS} WHERE sku = 'IDLE'", "stock IDLE", "sum to 0"),
    "movement kind": (f"UPDATE {MOVEMENTS} SET kind = 'hold' WHERE sku = 'IDLE'", "stock IDLE", "what a 'hold' does"),
    "movement quantity": (f"UPDATE {MOVEMENTS} SET quantity = 7 WHERE sku = 'IDLE'", "stock IDLE", "does not do"),
    "movement of no order": (f"UPDATE {MOVEMENTS} SET reference = 'x' WHERE kind = 'restock'", "stock A", "no order"),
    "oversold": (
        f"DELETE FROM {MOVEMENTS} WHERE sku = 'LAST' AND on_hand = 1; UPDATE stock SET on_hand = 0 WHERE sku = 'LAST'",
        "stock LAST",
        "1 more were sold",
    ),
    "hold gone": (f"DELETE FROM {MOVEMENTS} WHERE reference = '{{open}}'", OPEN, "Units held of D"),
    "hold kept": (
        f"DELETE FROM {MOVEMENTS} WHERE reference = '{{abandoned}}' AND kind = 'release'",
        "checkout {abandoned}",
        "Units held of D",
    ),
    "open checkout gone": (f"DELETE FROM checkouts WHERE {THE_CHECKOUT}", "stock D", "held by"),
    "use of nobody": (f"DELETE FROM checkouts WHERE {THE_CHECKOUT}", TEN, "no checkout or order"),
    "never swept": (f"UPDATE checkouts SET check_at = NULL WHERE {THE_CHECKOUT}", OPEN, "never due"),
    "paid without an order": (f"UPDATE checkouts SET state = 'completed' WHERE {THE_CHECKOUT}", OPEN, "no order"),
    "checkout totals": (f"UPDATE checkouts SET tax_included = 1 WHERE {THE_CHECKOUT}", OPEN, "totals differ"),
    "shares": (edit("checkouts", "terms", '"D":-200', '"D":-199', THE_CHECKOUT), OPEN, "shares do not sum"),
    "unit price": (edit("checkouts", "terms", ":1001", ":1000", THE_CHECKOUT), OPEN, "subtotal"),
    "checkout reopened": (change("checkouts", "state = 'expired'", "lost"), LOST, "not completed"),
    "checkout terms": (edit("checkouts", "terms", "Product", "Thing", "order_id = '{lost}'"), LOST, "accepted"),
    "order terms": (edit("orders", "terms", "Product", "Thing", THE_ORDER), RETURNED, "digest"),
    "order spacing": (edit("orders", "terms", '"currency":', '"currency": ', THE_ORDER), RETURNED, "digest"),
    "order contact": (edit("orders", "contact", "High", "Low", THE_ORDER), RETURNED, "contact details"),
    "order totals": (f"UPDATE orders SET total = total + 1, shipping = 301 WHERE {THE_ORDER}", RETURNED, "totals"),
    "order date": (f"UPDATE orders SET placed_at = '2001-01-01T00:00:00+00:00' WHERE {THE_ORDER}", RETURNED, "time"),
    "hidden review": (f"UPDATE orders SET review_reasons = '[\"Short\"]' WHERE {THE_ORDER}", RETURNED, "no alert"),
    "status": ("UPDATE order_status SET state = 'paid' WHERE number = 1001", RETURNED, "on: state"),
    "status gone": ("DELETE FROM order_status WHERE number = 1001", RETURNED, "no status row"),
    "counter": ("UPDATE promotions SET slots_taken = 1 WHERE id = '{ten}'", TEN, "says 1 uses, but 3"),
    "use gone": (f"DELETE FROM promotion_uses WHERE checkout_id = {checkout_of('lost')}", LOST, "not recorded"),
    "use kept": (
        "UPDATE promotion_uses SET checkout_id = '{abandoned}' WHERE checkout_id = '{open}'",
        "checkout {abandoned}",
        "no claim",
    ),
    "over the limit": (edit("promotions", "spec", 'uses":5', 'uses":2', "id = '{ten}'"), TEN, "3 times in all"),
    "over one shopper's": ("UPDATE promotion_uses SET email = 'one@example.com'", TEN, "one email"),
    "code freed": ("UPDATE promotion_codes SET taken = FALSE WHERE code = '{used}'", BATCH, "still free"),
    "code taken": ("UPDATE promotion_codes SET taken = TRUE WHERE code = '{unused}'", BATCH, "nothing uses"),
    "code twice": ("UPDATE promotion_uses SET code = '{used}' WHERE code = '{used_too}'", BATCH, "single-use"),
    "units from nowhere": (change("unit_moves", "quantity = 9", "packed", "target = 'canceled'"), PACKED, "cannot be"),
    "ledger gone": ("DELETE FROM unit_moves WHERE target = 'canceled'", PACKED, "Units committed of C"),
    "commitment gone": (f"DELETE FROM {MOVEMENTS} WHERE reference = '{{manual}}'", MANUAL, "ever committed"),
    "restock gone": (f"DELETE FROM {MOVEMENTS} WHERE kind = 'restock'", RETURNED, "Units restocked"),
    "write-off gone": (f"DELETE FROM {MOVEMENTS} WHERE kind = 'write_off'", LOST, "Units written off"),
    "shipment state": (change("shipments", "state = 'dispatched'", "packed"), PACKED, "Units sent"),
    "shipment lines": (edit("shipments", "lines", ":3", ":2", "id = '{parcel}'"), RETURNED, "{parcel}"),
    "shipment place": (change("shipments", "location = 'north'", "packed"), PACKED, "committed at north"),
    "shipment gone": ("DELETE FROM shipments WHERE id = '{parcel}'", RETURNED, "not among its records"),
    "return state": ("UPDATE returns SET state = 'approved'", RETURNED, "on their way"),
    "return findings": (edit("returns", "findings", "restock", "missing", "TRUE"), RETURNED, "taken back"),
    "return's refund": ("UPDATE returns SET refund_id = 'x'", RETURNED, "names the refund"),
    "credited twice": (edit("credits", "lines", 'before":1', 'before":0', "TRUE"), RETURNED, "not there to credit"),
    "credit's worth": (edit("credits", "lines", 'amount":', 'amount":1', "order_id = '{lost}'"), LOST, "were worth"),
    "credit too large": (change("credits", "amount = amount + 1", "packed"), PACKED, "is worth"),
    "credit too small": (change("credits", "amount = amount - 1", "packed"), PACKED, "is worth"),
    "credit gone": ("DELETE FROM credits WHERE order_id = '{packed}'", PACKED, "only 0 are credited"),
    "shipping twice": (change("credits", "shipping = 300", "returned"), RETURNED, "More shipping"),
    "authorization": (change("payments", "amount = amount + 1", "packed"), PACKED, "its payment is for"),
    "payment gone": ("DELETE FROM payments WHERE order_id = '{manual}'", MANUAL, "its payment is for 0"),
    "payment state": (change("payments", "state = 'captured'", "packed"), PACKED, "with 0 captures"),
    "sent unpaid": (f"DELETE FROM {OPERATIONS} WHERE order_id = '{{lost}}'", LOST, "never captured"),
    "capture too large": (change(OPERATIONS, "amount = 9999", "lost", "kind = 'capture'"), LOST, "9999 was captured."),
    "capture too small": (change(OPERATIONS, "amount = 2000", "lost", "kind = 'capture'"), LOST, "no alert says"),
    "refund too large": (change(OPERATIONS, "amount = 9999", "lost", REFUNDS), LOST, "9999 refunded"),
    "refund gone": (f"DELETE FROM {OPERATIONS} WHERE {REFUNDS}", LOST, "should pay out"),
    "refund twice": (
        change(OPERATIONS, "refund_id = (SELECT refund_id FROM returns)", "returned", REFUNDS),
        RETURNED,
        "more than once",
    ),
    "refund's record gone": ("DELETE FROM refunds WHERE order_id = '{lost}'", LOST, "does not have"),
    "refund below its credit": (change("refunds", "amount = amount - 1", "lost"), LOST, "calls for 1 more"),
    "refund above its credit": (change("refunds", "amount = amount + 1", "lost"), LOST, "neither credited"),
    "credited elsewhere": (edit("credits", "lines", "unsent", "with_shopper", "TRUE"), PACKED, "unsent units of C"),
    "listed to ship": ("UPDATE order_status SET to_ship = TRUE WHERE number = 1004", MANUAL, "on: to_ship"),
    "not listed to ship": ("UPDATE order_status SET to_ship = FALSE WHERE number = 1003", PACKED, "on: to_ship"),
    "listed as owed": ("UPDATE order_status SET owed_back = TRUE WHERE number = 1001", RETURNED, "on: owed_back"),
    "invoice gone": ("DELETE FROM documents WHERE kind = 'invoice'", MANUAL, "less its credit notes is 0"),
    "credit note unissued": ("DELETE FROM documents WHERE kind = 'credit_note'", LOST, "the shop kept or is owed"),
    "document for nothing": (change("documents", "credit_id = 'x'", "lost", "kind <> 'invoice'"), LOST, "for x"),
    "unreadable order": (f"UPDATE orders SET terms = '[' WHERE {THE_ORDER}", RETURNED, "cannot be read"),
    "unreadable credit": (change("credits", "lines = '[1]'", "lost"), LOST, "cannot be read"),
    "unreadable checkout": (f"UPDATE checkouts SET claims = 'null' WHERE {THE_CHECKOUT}", OPEN, "cannot be read"),
    "unreadable promotion": ("UPDATE promotions SET spec = '' WHERE id = '{ten}'", TEN, "cannot be read"),
}


def test_an_untouched_shop_passes(original):
    with original[1]() as url:
        report = audit(url)
    assert (report.ok, report.faults) == (True, [])
    assert report.checked == {"orders": 4, "checkouts": 6, "skus": 6, "promotions": 2}


@pytest.mark.parametrize("case", CASES)
def test_a_spoiled_row_is_named(original, case):
    assert_named(original, CASES[case])


@pytest.mark.parametrize("original", ["sqlite"], indirect=True)
@pytest.mark.parametrize("damage", ["contact = CAST(x'ff' AS TEXT)", "placed_at = 'soon'", "terms = 7"])
def test_an_unreadable_row_hides_no_other_fault(original, damage):
    names, copy = original
    with copy() as url:
        spoil(url, f"UPDATE orders SET {damage} WHERE number = 1002; DELETE FROM order_status WHERE number = 1003")
        found = [(fault.record, fault.promise) for fault in audit(url).faults]
    assert found == [(LOST.format(**names), "records_are_readable"), (PACKED.format(**names), "order_never_changes")]


@pytest.mark.parametrize("original", ["sqlite"], indirect=True)
@pytest.mark.parametrize("sku", ["x'41'", "CAST(x'ff' AS TEXT)"])
def test_an_unreadable_id_is_a_fault_too(original, sku):
    with original[1]() as url:
        spoil(url, f"UPDATE stock SET sku = {sku} WHERE sku = 'IDLE'")
        report = audit(url)
    assert [(fault.promise, fault.record) for fault in report.faults] == [("records_are_readable", "stock after ''")]
    assert report.checked["promotions"] == 2


@pytest.mark.parametrize("original", ["sqlite"], indirect=True)
def test_the_command_fails_only_on_a_fault(original):
    with original[1]() as url:
        assert "Every promise holds." in tillwright(url, "audit").stdout
        spoil(url, CASES["on hand"][0])
        failed = tillwright(url, "audit", check=False)
    assert failed.returncode == 1
    assert "stock A: At main, on_hand is 99, but its movements sum to 98." in failed.stdout
