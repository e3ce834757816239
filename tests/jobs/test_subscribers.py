"""A subscriber that fails, here because the database refuses its rows."""

import httpx
import pytest

from tests.admin.clerk import PASSWORD, Clerk
from tests.support.market import at_once
from tillwright.errors import NotFound
from tillwright.runtime.outbox import events
from tillwright.values.fields import MAX_PRICE, MAX_TOTAL

pytestmark = pytest.mark.both_databases


@pytest.fixture(autouse=True)
def goods(market):
    market.product("A", 1000)
    market.shop.jobs.run_due()


@pytest.fixture
def owner(shop, site):
    with httpx.Client(base_url=site, timeout=60, trust_env=False, follow_redirects=True) as client:
        yield Clerk(client).sign_in(shop.staff.add("owner@example.com", PASSWORD, role="owner").email)


def refuse(shop, table, condition="1 = 1"):
    """Returns a function that ends the refusal."""

    def run(*statements):
        with shop.ctx.db.engine.connect() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)

    trigger = f"CREATE TRIGGER refuse BEFORE INSERT ON {table} FOR EACH ROW WHEN ({condition})"
    if shop.ctx.db.is_sqlite:
        run(f"{trigger} BEGIN SELECT RAISE(ABORT, 'Out of order'); END")
        return lambda: run("DROP TRIGGER refuse")
    function = "CREATE FUNCTION refuse() RETURNS trigger AS $$ BEGIN RAISE 'Out of order'; END $$ LANGUAGE plpgsql"
    run(function, f"{trigger} EXECUTE FUNCTION refuse()")
    return lambda: run("DROP FUNCTION refuse CASCADE")


def buy(market):
    return market.buy({"A": 1}, payment_method="manual")


def invoices(shop, orders):
    return [document.number for order in orders for document in shop.invoices.for_order(order.id)]


def work_done(shop, orders):
    sold = sum(day.orders for day in shop.reports.sales()["GBP"])
    return {"invoices": len(invoices(shop, orders)), "email": len(shop.mail.list().items), "sales": sold}


def metrics(http, shop):
    return http.get("/metrics", headers={"Authorization": f"Bearer {shop.keys.create('metrics').key}"}).text


@pytest.mark.parametrize(
    ("name", "table"), [("invoices", "documents"), ("email", "sandbox_mail"), ("sales", "daily_sales")]
)
def test_it_stops_only_itself_and_catches_up_in_order(market, shop, name, table):
    mend, orders = refuse(shop, table), []
    for _ in range(3):
        orders.append(buy(market))
        with shop.ctx.write() as tx:  # so that catching up takes more than one batch
            for _ in range(110):
                events.record(tx, "stock.adjusted", "A")
        market.later(minutes=1)
    assert work_done(shop, orders) == {"invoices": 3, "email": 3, "sales": 3} | {name: 0}
    (backlog,) = shop.jobs.status().backlogs
    assert (backlog.subscriber, backlog.event_type, backlog.subject) == (name, "order.placed", orders[0].id)
    assert "Out of order" in backlog.last_error

    mend()
    orders.append(buy(market))
    market.clock.advance(minutes=1)
    assert at_once([shop.jobs.run_due] * 3) == [None] * 3
    assert work_done(shop, orders) == {"invoices": 4, "email": 4, "sales": 4}
    assert invoices(shop, orders) == [f"INV-00000{n}" for n in (1, 2, 3, 4)]
    assert shop.jobs.status().backlogs == []


def test_one_bad_event_is_shown_until_staff_skip_it(market, shop, http, owner, caplog):
    orders = [buy(market) for _ in range(3)]
    refuse(shop, "documents", f"NEW.order_id = '{orders[1].id}'")
    market.later(minutes=2)
    assert invoices(shop, orders) == ["INV-000001"]
    assert "subscriber.failed" in caplog.text
    for line in ("subscribers_failing 1", 'lag_seconds{subscriber="invoices"} 120', "outbox_age_seconds 120"):
        assert line in metrics(http, shop)
    (backlog,) = shop.jobs.status().backlogs
    with pytest.raises(NotFound):
        shop.jobs.skip_event("invoices", backlog.event_id + 1)

    assert "Invoices are not being issued" in owner.open("/admin").text
    assert f"#{orders[1].number}" in owner.text
    owner.press("Yes, skip event")
    shop.jobs.run_due()
    assert invoices(shop, orders[::2]) == ["INV-000001", "INV-000002"]
    assert "Invoices are not being issued" not in owner.open("/admin").text
    assert "Event skipped" in owner.open("/admin/activity").text
    assert "subscribers_failing 0" in metrics(http, shop)


def test_a_job_that_fails_for_one_record_does_the_rest_and_says_so(market, shop):
    stuck, other = buy(market), buy(market)
    mend = refuse(shop, "events", f"NEW.subject = '{stuck.id}'")

    def errors():
        return {job.name: job.last_error for job in shop.jobs.status().jobs if job.last_error}

    market.later(days=30)
    assert [market.order(order).state for order in (stuck, other)] == ["pending_payment", "canceled"]
    assert "failed for 1 of its records" in errors()["unpaid_orders"]
    mend()
    market.later(minutes=5)
    assert (market.order(stuck).state, errors()) == ("canceled", {})


def test_a_day_of_sales_may_pass_64_bits(market, shop, owner):
    market.product("DEAR", MAX_PRICE, stock=1000)
    order = market.buy({"DEAR": MAX_TOTAL // MAX_PRICE}, payment_method="manual")
    with shop.ctx.write() as tx:
        for _ in range(9_300 - 1):
            events.record(tx, "refund.created", order.id, amount=MAX_TOTAL)
        events.record(tx, "refund.created", order.id, amount=1)
    shop.jobs.run_due()
    (today,) = shop.reports.sales(days=1)["GBP"]
    assert (today.ordered, today.credited) == (MAX_TOTAL, 9_299 * MAX_TOTAL + 1)
    assert "£92,990,000,000,000,000.01" in owner.open("/admin").text
