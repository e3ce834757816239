"""Sales figures, and the list of what needs attention."""

from typing import get_args

import pytest
from sqlalchemy import Select
from sqlalchemy.dialects import sqlite

from tests.support.market import units
from tillwright import alerts
from tillwright.reports import attention, codes, sales
from tillwright.runtime.outbox import tasks


@pytest.mark.both_databases
def test_sales_are_rolled_up_by_day_and_currency(market, shop, hire):
    shop.shipping_methods.update("post", {"prices": {"GBP": 0, "EUR": 0}})
    market.product("A", {"GBP": 1000, "EUR": 1200})
    first = market.buy({"A": 2})
    shop.jobs.run_due()
    market.buy({"A": 1})
    market.later(days=1)
    shop.orders.cancel(first.id, lines=units(A=1))
    market.buy({"A": 3}, currency="EUR")
    shop.jobs.run_due()
    shop.jobs.run_due()

    found = {c: [(d.orders, d.ordered, d.credited) for d in days] for c, days in shop.reports.sales(days=2).items()}
    assert found == {"GBP": [(2, 3000, 0), (0, 0, 1000)], "EUR": [(0, 0, 0), (1, 3600, 0)]}
    clerk = hire("read_only")
    assert "Sales £30.00 Orders 2 Average order £15.00 Canceled and refunded £10.00" in clerk.text
    assert "€36.00 from 1 order" in clerk.follow("EUR").text


@pytest.mark.both_databases
def test_work_needs_attention_once_it_has_waited(market, shop):
    def waiting():
        return [(concern.source, concern.kind) for concern in shop.reports.attention().concerns]

    market.product("A", 1000)
    market.buy({"A": 1})
    market.buy({"A": 1}, payment_method="manual")
    market.ship(sent := market.buy({"A": 1}))
    assert waiting() == []
    returned = shop.returns.create(sent.id, units(A=1))
    market.clock.advance(days=4)
    assert waiting() == [("return", "requested"), ("order", "paid")]
    shop.returns.reject(returned.id)
    market.clock.advance(days=11)
    assert waiting() == [("order", "paid"), ("order", "pending_payment")]


def test_an_order_set_aside_waits_for_its_shopper_and_not_for_shipping(market, shop, hire):
    shop.locations.update("main", {"pickup": True})
    market.product("A", 1000)
    shop.orders.mark_ready(market.buy({"A": 1}, shipping_method="pickup", pickup_point="main").id)
    market.clock.advance(days=4)
    shown = hire("staff").text
    assert "Not collected yet" in shown and "Not shipped yet" not in shown


def test_every_alert_dead_task_and_stopped_worker_is_listed(shop, owner):
    kinds = get_args(alerts.Kind)
    with shop.ctx.write() as tx:
        for kind in kinds:
            alerts.raise_alert(tx, kind, "subject", f"About {kind}.")
        dead = {"kind": "mail.send", "lane": "mail", "payload": {}, "attempts": 20, "created_at": tx.now}
        tx.insert_many(tasks.tasks, [dead, dead])
    assert "Background jobs are not running" in owner.open("/admin").text
    owner.follow("See all")
    assert [kind for kind in kinds if f"About {kind}." not in owner.text] == []
    assert "mail.send" in owner.text
    owner.press("Retry").press("Yes, discard").press("Yes, dismiss")
    assert (shop.jobs.dead_tasks().items, len(shop.alerts.list().items)) == ([], len(kinds) - 1)
    shop.jobs.run_due()
    assert "Background jobs are not running" not in owner.open("/admin").text


def test_no_report_scans_or_sorts_a_table(shop):
    statements = [
        value for module in (attention, codes, sales) for value in vars(module).values() if isinstance(value, Select)
    ]
    assert len(statements) >= 9
    with shop.ctx.db.engine.connect() as connection:
        for statement in statements:
            sql = str(statement.compile(dialect=sqlite.dialect()))
            plan = [row[3] for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", (1,) * sql.count("?"))]
            scans = [
                step for step in plan if step.startswith("SCAN") and step.split()[1] not in ("anon_1", "json_each")
            ]
            assert not scans, sql
            assert statement is attention._ORDERS or not any("TEMP B-TREE" in step for step in plan), sql
