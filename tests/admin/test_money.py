"""What staff see of an order's money, and what they can do about it."""

from dataclasses import replace

import pytest

from tests.admin.clerk import PASSWORD
from tests.providers.tokens import Slate
from tests.support.market import units
from tests.support.servers import serving
from tillwright import Shop, create_app
from tillwright.payments import ProviderRefused, registry


@pytest.fixture(autouse=True)
def goods(market):
    return market.product("A", 1000)


def page(order):
    return f"/admin/orders/{order.id}"


def test_a_sent_unit_is_refunded_without_canceling_the_unsent_one(market, owner):
    market.ship(order := market.buy({"A": 3}), lines=units(A=2))
    owner.open(page(order)).follow("Refund")
    assert {name for name in owner.page.forms[-1]["names"] if name.endswith(".A")} == {"unsent.A", "with_shopper.A"}
    owner.press("Preview", {"with_shopper.A": "1"})
    assert "1 × Product A (A), with the shopper £10.00" in owner.text and "will not be sent" not in owner.text
    assert owner.press("Confirm").notice == ("Refunded £10.00.", "")
    assert market.order(order).lines[0].units == {"open": 1, "shipped": 2}


def test_lost_units_and_those_on_a_return_are_told_apart(market, shop, owner):
    market.ship(order := market.buy({"A": 3}), lines=units(A=2))
    shop.shipments.lose(market.ship(order).id)
    shop.returns.create(order.id, units(A=1))
    owner.open(f"{page(order)}/refund").press("Preview", {"on_return.A": "2"})
    assert "Fewer units of A" in owner.text
    owner.press("Preview", {"on_return.A": "1"}).press("Confirm").follow("Refund")
    assert {name for name in owner.page.forms[-1]["names"] if name.endswith(".A")} == {"lost.A", "with_shopper.A"}


def test_a_refund_at_the_provider_shows_why_the_order_is_held(market, sandbox, shop, owner):
    shop.orders.capture((order := market.buy({"A": 1})).id)
    sandbox.dashboard.refund(order.payments[0].reference)
    sandbox.deliver_webhooks()
    assert "0 to ship" in owner.open("/admin").text
    owner.follow("Review")
    assert (
        "refunded at the payment provider while goods were still to be sent" in owner.text
        and "Held for review" in owner.text
    )
    assert owner.press("Yes, cancel order").notice == ("Canceled. No money had to go back.", "")


def test_a_short_capture_is_outstanding_until_another_payment_covers_it(market, sandbox, owner):
    order = market.buy({"A": 3})
    sandbox.dashboard.capture(order.payments[0].reference, 100)
    sandbox.deliver_webhooks()
    assert "Received £1.00 Outstanding £29.00" in owner.open(page(order)).text
    owner.follow("Mark as paid").press("Mark as paid", {"amount": "20", "note": "First transfer"})
    assert owner.notice == ("Recorded £20.00. £9.00 is still outstanding.", "caution")
    owner.follow("Mark as paid").press("Mark as paid", {"note": "Second transfer"})
    payments = owner.text.partition("Payments Method")[2].partition("Timeline")[0]
    for shown in ("Stripe", "Captured £1.00", "First transfer", "Captured £20.00", "Second transfer", "Captured £9.00"):
        assert shown in payments
    owner.open(f"{page(order)}/refund").press("Preview", {"lines.A": "3"})
    assert "£30.00 goes back to the shopper, of which you must pay £29.00 yourself" in owner.text
    assert "Pay £29.00 of it back to the shopper yourself" in owner.press("Confirm").text


def test_a_stale_page_records_what_arrived_and_the_excess_is_given_back(market, shop, owner):
    order = market.buy({"A": 3}, payment_method="manual")
    owner.open(page(order)).follow("Mark as paid")
    shop.orders.cancel(order.id, lines=units(A=1))
    assert owner.press("Mark as paid").notice == ("Recorded £30.00. £10.00 is owed back.", "caution")
    stale = owner.follow("Give back overpayment").second_tab()
    assert "Overpayment £10.00" in owner.press("Preview").text
    assert "Refund of an overpayment of £10.00 issued" in owner.press("Confirm").text
    assert "Nothing is overpaid now" in stale.press("Preview").text
    money = market.order(order).money
    assert (money.total, money.captured, money.refunded, money.owed_back) == (2000, 3000, 1000, 0)


def test_a_payment_that_a_colleague_has_recorded_is_questioned(market, owner):
    order = market.buy({"A": 1}, payment_method="manual")
    colleague = owner.open(page(order)).follow("Mark as paid").second_tab()
    owner.press("Mark as paid")
    assert "Is this another payment?" in colleague.press("Mark as paid").text
    assert market.order(order).money.captured == 1000
    colleague.press("Confirm")
    assert market.order(order).money.owed_back == 1000


def test_a_failed_refund_stays_listed_after_its_alert_is_dismissed(market, owner):
    market.ship(order := market.buy({"A": 1}, card="4000000000005126"))
    market.buy({"A": 1})
    market.refund(order, amount=400)
    market.sandbox.tick()
    market.later(hours=1)
    owner.open("/admin").press("Yes, dismiss")
    assert market.alerts() == [] and "The shopper is owed £4.00" in owner.text
    assert [text for text in owner.open("/admin/orders?owed_back=on").page.links if text.startswith("#")] == ["#1001"]
    owner.open("/admin").follow("Pay back").follow("Paid another way").press("Mark as paid", {"note": "By cheque"})
    assert "By cheque" in owner.text and "The shopper is owed" not in owner.open("/admin").text


def test_a_refund_that_fails_at_once_is_not_shown_as_a_success(market, shop, owner, monkeypatch):
    def refuse(*_):
        raise ProviderRefused("The account is closed.")

    market.ship(order := market.buy({"A": 1}))
    monkeypatch.setattr(shop.ctx.providers["stripe"], "refund", refuse)
    owner.open(f"{page(order)}/refund").press("Preview", {"amount": "4"}).press("Confirm")
    assert owner.notice == ("The refund of £4.00 failed and is still owed.", "fault")


def test_a_dispute_shows_its_stage(market, sandbox, owner):
    market.ship(order := market.buy({"A": 1}))
    dispute = sandbox.dashboard.dispute(order.payments[0].reference, inquiry=True)
    sandbox.deliver_webhooks()
    assert "Amount Inquiry" in owner.open(page(order)).text and "bank asked about £10.00" in owner.text
    sandbox.dashboard.move_dispute(dispute["id"], "needs_response")
    sandbox.deliver_webhooks()
    assert "Amount Chargeback" in owner.open(page(order)).text and "went to chargeback" in owner.text


@pytest.mark.parametrize(
    ("obstacle", "warning", "shown"),
    [
        ("Its key is wrong.", None, "Its key is wrong. To do"),
        (None, "Test keys.", "Test keys. To do"),
        (None, None, "Done"),
    ],
)
def test_going_live_waits_for_each_provider(shop, clerk_at, obstacle, warning, shown):
    class Acme(Slate):
        name, label = "acme", "Acme"

        def obstacle(self, shop):
            return obstacle

        def warning(self):
            return warning

    with serving(create_app(Shop(replace(shop.ctx, providers=registry.assemble(shop.ctx, [Acme()]))))) as url:
        clerk = clerk_at(url).sign_in(shop.staff.add("o@example.com", PASSWORD, role="owner").email, "/admin/go-live")
    assert f"Take real payments with Acme {shown}" in clerk.text


def test_the_api_lists_payment_methods(admin):
    methods = admin.get("/shop/payment-methods").json()
    assert {name: method["has_page"] for name, method in methods.items() if method["in_use"]} == {
        "stripe": True,
        "manual": False,
    }
    assert methods["paypal"]["obstacle"] == "PayPal is switched off."
