"""The large shop and the wide table, at a size that only shows they work."""

import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from benchmarks.commands import run_command
from benchmarks.errors import BenchmarkError
from benchmarks.wide import commands, endpoints, pages
from benchmarks.wide.__main__ import wide
from benchmarks.wide.arguments import ARGUMENTS
from benchmarks.wide.plans import LARGE_ROWS, Statements
from tillwright import Settings, Shop
from tillwright.runtime.outbox.events import events


@pytest.mark.both_databases
def test_copied_orders_are_as_sound_as_real_ones(database_url, tmp_path):
    size = ("--skus", "1050", "--orders", "80")
    run_command(sys.executable, "-m", "benchmarks.large_shop", database_url, *size, cwd=Path(__file__).parents[2])
    with Shop.open(database_url, settings=Settings()) as shop:
        report = shop.audit.run()
        assert (report.faults, report.checked["orders"], report.checked["skus"]) == ([], 80, 1_050)
        orders = shop.orders.list(limit=250).items[::-1]
        assert [order.number for order in orders] == list(range(1001, 1081))
        assert [order.placed_at for order in orders] == sorted({order.placed_at for order in orders})
        assert sum(day.ordered for day in shop.reports.sales()["GBP"]) == sum(order.totals.total for order in orders)
        invoices = [d.number for order in orders for d in shop.invoices.for_order(order.id) if d.kind == "invoice"]
        assert [int(number.rpartition("-")[2]) for number in sorted(invoices)] == list(range(1, len(invoices) + 1))
        if shop.ctx.db.is_sqlite:
            shop.back_up(tmp_path / "other.db")
            done = CliRunner().invoke(wide, [database_url, f"sqlite:///{tmp_path}/other.db", "--only", "/timeline"])
            assert done.exit_code == 0, done.output
            assert "| API | `GET /api/admin/orders/{order_id}/timeline` |" in done.output


def test_every_endpoint_page_and_command_has_a_case(monkeypatch):
    assert list(endpoints.cases()) and list(pages.cases()) and list(commands.cases(sqlite=True))
    monkeypatch.delitem(ARGUMENTS, "Carts.get")
    with pytest.raises(BenchmarkError, match=r"Carts\.get"):
        list(endpoints.cases())


@pytest.mark.both_databases
def test_scans_and_long_walks_are_found_and_look_ups_are_not(shop):
    with shop.ctx.write() as tx:
        row = {"type": "filler", "subject": "filler", "data": {}, "actor": None, "at": tx.now}
        tx.insert_many(events, [row] * LARGE_ROWS * 4)
    found = select(events.c.id)
    queries = {
        "scan": found.where(events.c.type == "absent"),
        "walk": found.where(events.c.subject == "filler", events.c.type != "absent"),
        "look-up": found.where(events.c.id == 7),
    }
    statements = Statements()
    with shop.ctx.read() as tx:
        for name, query in queries.items():
            statements.watch(name, lambda query=query: tx.all(query))
    assert sorted(suspect.callers for suspect in statements.suspects(shop.ctx.db)) == [["scan"], ["walk"]]
