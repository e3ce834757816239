import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import pytest

from tests.support.accessibility import assert_accessible
from tests.support.market import ADDRESS, at_once, units
from tillwright import Shop
from tillwright.errors import NotFound
from tillwright.invoices import register
from tillwright.runtime.outbox import events
from tillwright.runtime.outbox.subscribers import publish


@pytest.fixture(autouse=True)
def goods(market, shop):
    shop.profile.update({"name": "First Name Ltd", "tax_number": "GB123", "address": ADDRESS | {"name": "Depot"}})
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.product("MUG", 999, stock=1000, title="Mug <b>&</b>")


def buy(market, quantity=3):
    return market.buy({"MUG": quantity}, payment_method="manual")


def text_of(shop, order, index=0):
    html = shop.invoices.html(order.id, shop.invoices.for_order(order.id)[index].id)
    return " ".join(re.sub(r"<[^>]+>", " ", html.partition("<body>")[2]).split())


def numbers(shop, orders):
    return sorted(document.number for order in orders for document in shop.invoices.for_order(order.id))


@pytest.mark.both_databases
def test_an_order_gets_an_invoice_and_each_credit_a_note(market, shop):
    shop.profile.update({"manual_payment_instructions": "Account 0000"})
    order = buy(market)
    assert shop.invoices.for_order(order.id) == []
    shop.orders.cancel(order.id, lines=units(MUG=1))
    shop.orders.mark_paid(order.id)
    market.refund(order, amount=600)
    shop.jobs.run_due()

    assert [(d.kind, d.number, d.total, d.currency) for d in shop.invoices.for_order(order.id)] == [
        ("invoice", "INV-000001", 3596, "GBP"),
        ("credit_note", "CN-000001", 1199, "GBP"),
        ("credit_note", "CN-000002", 600, "GBP"),
    ]
    invoice, canceled, goodwill = (text_of(shop, order, n) for n in range(3))
    assert "Total before tax £29.97 VAT at 20% on £29.97 £5.99 Total £35.96" in invoice
    assert all(part in invoice for part in ("Mug &lt;b&gt;&amp;&lt;/b&gt;", "GB123", "Test Shopper", "Account 0000"))
    assert "Credits invoice INV-000001" in canceled
    assert "VAT at 20% on £9.99 £2.00 Total credited £11.99" in canceled
    assert "Price reduction £6.00 Total before tax £5.00 VAT at 20% on £5.00 £1.00" in goodwill


def test_a_capped_credit_note_shows_what_was_taken_off(market, shop):
    order = buy(market, 1)
    shop.orders.mark_paid(order.id)
    market.refund(order, amount=600)
    market.refund(order, lines=units(MUG=1))
    shop.jobs.run_due()
    assert "£11.99 Adjustment for earlier credits or rounding -£6.00" in text_of(shop, order, 2)
    assert "Total credited £5.99" in text_of(shop, order, 2)


def test_a_document_stays_as_it_was_issued(market, shop):
    order = buy(market)
    shop.jobs.run_due()
    issued = text_of(shop, order)
    shop.profile.update({"name": "Second Name Ltd", "tax_number": "GB999", "locale": "de_DE"})
    shop.orders.correct_address(order.id, ADDRESS | {"name": "Someone Else"})
    shop.tax_rates.update(shop.tax_rates.list().items[0].id, {"percent": "25"})
    shop.orders.cancel(order.id)
    market.later(days=2)
    assert text_of(shop, order) == issued
    assert "Second Name Ltd" in text_of(shop, order, 1)


def test_a_document_opens_only_with_its_own_orders_id(market, shop):
    mine, theirs = buy(market), buy(market)
    shop.jobs.run_due()
    for order_id in (mine.id, str(theirs.number)):
        with pytest.raises(NotFound):
            shop.invoices.html(order_id, shop.invoices.for_order(theirs.id)[0].id)


@pytest.mark.both_databases
def test_erasure_removes_the_buyer_and_keeps_the_figures(market, shop):
    erased = buy(market)
    kept = market.buy({"MUG": 3}, payment_method="manual", email="other@example.com")
    shop.jobs.run_due()
    shop.orders.cancel(erased.id)
    shop.privacy.erase("shopper@example.com")
    shop.jobs.run_due()
    for issued_before_or_after in (text_of(shop, erased), text_of(shop, erased, 1)):
        assert not re.search("Test Shopper|@|Erased", issued_before_or_after)
        assert "were erased on request" in issued_before_or_after
    assert "Total £35.96" in text_of(shop, erased)
    assert "Test Shopper" in text_of(shop, kept)


@pytest.mark.both_databases
def test_numbers_have_no_gaps_with_racing_and_failing_publishers(market, shop, database_url):
    sold_out, failures = Event(), []

    def issue_and_fail(tx, published):
        register.issue(tx, published)
        if len(published) > 1:
            failures.append(len(published))
            raise InterruptedError

    def publisher(node):
        while not sold_out.wait(0.01):
            publish(node.ctx, {"invoices": issue_and_fail}, size=7)
        while publish(node.ctx, {"invoices": issue_and_fail}, size=7):
            pass

    def sell():
        orders = [buy(market) for _ in range(6)]
        for order in orders[::2]:
            shop.orders.cancel(order.id)
        return orders

    with ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        nodes = [stack.enter_context(Shop.open(database_url, settings=shop.ctx.settings)) for _ in range(3)]
        publishers = [pool.submit(publisher, node) for node in nodes]
        try:
            orders = [order for some in at_once([sell] * 3) for order in some]
        finally:
            sold_out.set()
        for finished in publishers:
            finished.result()
    assert failures
    assert numbers(shop, orders) == [f"CN-{n:06}" for n in range(1, 10)] + [f"INV-{n:06}" for n in range(1, 19)]


@pytest.mark.both_databases
def test_bad_events_use_no_number_and_block_nothing(market, shop):
    first = buy(market)
    shop.jobs.run_due()
    with shop.ctx.write() as tx:
        events.record(tx, "order.placed", "ord_unknown")
        events.record(tx, "order.placed", first.id)
        events.record(tx, "refund.created", first.id)
        events.record(tx, "shipment.dispatched", first.id, shipment_id=None)
    second = buy(market)
    shop.jobs.run_due()
    assert numbers(shop, [first, second]) == ["INV-000001", "INV-000002"]


def test_documents_in_the_admin_api_and_a_browser(market, shop, admin, http, page):
    order = buy(market)
    shop.jobs.run_due()
    (listed,) = admin.get(f"/orders/{order.id}/documents").json()["items"]
    path = f"/orders/{order.id}/documents/{listed['id']}"
    assert http.get(f"/api/admin{path}").status_code == 401
    assert admin.get(f"{path}0").status_code == 404
    page.set_content(admin.get(path).text)
    assert page.get_by_role("rowheader", name="Mug <b>&</b>").is_visible()
    assert_accessible(page)
