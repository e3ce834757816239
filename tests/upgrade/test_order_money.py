"""What format 0001 left unsaid about an order's money is worked out from its records."""

from contextlib import closing

import pytest
from sqlalchemy import text

from tillwright.runtime.clock import system_clock
from tillwright.runtime.db import Database

pytestmark = pytest.mark.both_databases


def change(old, *statements):
    with closing(Database(old.url)) as db, db.transaction(system_clock, None, write=True) as tx:
        for statement in statements:
            tx.run(text(statement.format(refund=old.known["failed refund"], exchanged=old.known["exchanged"])))


def test_credited_units_and_replacements_are_named(shop, old):
    refund, canceled = shop.refunds.get(old.known["failed refund"]), shop.orders.get(old.known["authorized"]).refunds[0]
    (returned,) = shop.orders.get(refund.order_id).returns
    assert [(u.sku, u.where, u.return_id) for u in refund.lines[0].units] == [("BOWL", "on_return", returned.id)]
    assert [(u.sku, u.where) for u in canceled.lines[0].units] == [("BOWL", "unsent")]
    (replacement,) = shop.orders.get(old.known["exchanged"]).lines[0].exchanged_for
    assert (replacement.sku, replacement.options) == ("INK", shop.skus.get("INK").options)


def test_orders_to_ship_and_money_owed_back_are_listed(shop, old):
    def listed(**which):
        return {order.id for order in shop.orders.list(**which).items}

    assert listed(to_ship=True) == {old.known[name] for name in ("exchanged", "authorized", "unannounced")}
    assert listed(owed_back=True) == {shop.refunds.get(old.known[n]).order_id for n in ("failed refund", "held refund")}


def test_a_return_whose_unit_was_refunded_by_line_pays_nothing_more(old, request):
    change(
        old,
        "UPDATE credits SET kind = 'refund' WHERE id = '{refund}'",
        "UPDATE returns SET state = 'inspected', refund_id = NULL WHERE refund_id = '{refund}'",
    )
    shop = request.getfixturevalue("shop")
    (returned,) = shop.returns.list(state="inspected").items
    assert shop.returns.refund(returned.id).refund_id is None


def test_an_order_that_was_captured_in_part_is_owed_the_rest(old, request):
    change(old, "UPDATE payment_operations SET amount = 100 WHERE order_id = '{exchanged}' AND kind = 'capture'")
    shop = request.getfixturevalue("shop")
    order = shop.orders.get(old.known["exchanged"])
    assert order.money.outstanding == order.totals.total - 100
    assert order.id in {each.id for each in shop.orders.list(state="pending_payment", to_ship=False).items}


def test_an_overpayment_that_was_given_back_with_a_credit_note_is_not_owed_again(old, request):
    of_order = "order_id = (SELECT order_id FROM credits WHERE id = '{refund}')"
    change(
        old,
        "UPDATE credits SET goodwill = 100, amount = amount + 100, paid_out = paid_out + 100 WHERE id = '{refund}'",
        f"UPDATE payment_operations SET amount = amount + 100, state = 'succeeded' WHERE {of_order}",
    )
    shop = request.getfixturevalue("shop")
    refund = shop.refunds.get(old.known["failed refund"])
    order = shop.orders.get(refund.order_id)
    assert (order.money.owed_back, order.money.total) == (0, order.totals.total - refund.lines[0].amount)
    assert order.id not in {each.id for each in shop.orders.list(owed_back=True).items}
    alerts = shop.alerts.for_order(order.id)
    assert ["too little sold" in a.message for a in alerts if a.kind == "payment_mismatch"] == [True]
    assert any("less its credit notes" in fault.message for fault in shop.audit.run().faults)


def test_a_credit_note_that_was_capped_at_a_part_capture_is_made_whole(old, request):
    of_order = "order_id = (SELECT order_id FROM credits WHERE id = '{refund}')"
    change(
        old,
        "UPDATE credits SET amount = 100, paid_out = 100 WHERE id = '{refund}'",
        f"UPDATE payment_operations SET amount = 100, state = 'succeeded' WHERE {of_order}",
    )
    shop = request.getfixturevalue("shop")
    shop.jobs.run_due()
    order = shop.orders.get(shop.refunds.get(old.known["failed refund"]).order_id)
    worth = order.refunds[0].lines[0].amount
    assert order.money.outstanding == order.totals.total - worth
    assert [each.total for each in shop.invoices.for_order(order.id)] == [order.totals.total, 100, worth - 100]


def test_an_unsent_order_that_was_refunded_at_the_provider_is_held(old, request):
    change(old, f"UPDATE credits SET kind = 'external' WHERE order_id = '{old.known['authorized']}'")
    shop = request.getfixturevalue("shop")
    order = shop.orders.get(old.known["authorized"])
    assert (order.needs_review, [alert.kind for alert in shop.alerts.for_order(order.id)]) == (True, ["needs_review"])
    assert order.id in {each.id for each in shop.orders.list(needs_review=True, to_ship=False).items}
