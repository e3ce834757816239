"""The less usual things that staff do with an order."""

import re

import pytest

from tests.support.market import ADDRESS, units
from tillwright.checkout import timing


@pytest.fixture(autouse=True)
def goods(market):
    return market.product("A", 1000)


def page(order):
    return f"/admin/orders/{order.id}"


def test_search_and_filters(market, owner):
    market.ship(market.buy({"A": 1}, email="early@example.com"))
    first_day = f"{market.clock():%Y-%m-%d}"
    market.clock.advance(days=1)
    market.buy({"A": 1}, email="late@example.com")
    owner.sign_in("owner@example.com")
    wanted = {"": 2, "q=EARLY": 1, "q=1001": 1, "state=fulfilled": 1, f"until={first_day}": 1, "needs_review=on": 0}
    for query, count in wanted.items():
        links = owner.open(f"/admin/orders?{query}").page.links
        assert [text for text in links if text.startswith("#")] == ["#1002", "#1001"][2 - count :], query
    assert "is not a date" in owner.open("/admin/orders?until=soon").text


def test_a_refund_is_made_only_as_it_was_previewed(market, owner):
    market.ship(order := market.buy({"A": 3}))
    owner.open(page(order)).follow("Refund").press("Preview", {"lines.A": "1"})
    owner.press("Confirm", {"lines.A": "2"})
    assert "£20.00 goes back" in owner.text
    market.refund(order, amount=2500)
    owner.press("Confirm")
    assert "£5.00 goes back" in owner.text
    assert market.order(order).money.refunded == 2500
    assert "Refunded £5.00" in owner.press("Confirm").text


def test_a_lost_parcel_is_reshipped_to_a_corrected_address(market, owner):
    market.ship(order := market.buy({"A": 2}))
    owner.open(page(order)).press("Yes, mark lost").open("/admin").follow("Reship or refund").press("Reship")
    owner.follow("Correct address").press("Correct address", {"address.postal_code": "nowhere"})
    assert "Postal code: The postal code is not valid" in owner.text
    owner.press("Correct address", {"address.postal_code": ADDRESS["postal_code"], "address.line1": "2 Low Road"})
    owner.press("Pack these").press("Unpack").press("Pack these").follow("Dispatch").press("Dispatch")
    owner.follow("Edit tracking").press("Save", {"tracking_number": "AGAIN"})
    slip = owner.follow("Packing slip").text
    assert ("2 Low Road" in slip, "Product A A 2" in slip, "£" in slip) == (True, True, False)
    done = market.order(order)
    assert (done.state, done.shipments[-1].tracking_number, market.alerts()) == ("fulfilled", "AGAIN", [])


def test_a_pickup_order_is_paid_at_the_counter(market, shop, owner):
    owner.open("/admin/locations/edit?id=main").press("Save", {"pickup": "on"})
    order = market.buy({"A": 1}, payment_method="manual", shipping_method="pickup", pickup_point="main")
    owner.open(page(order)).press("Ready to collect").follow("Hand over").press("Hand over")
    assert "has not been paid" in owner.text
    owner.open(page(order)).follow("Mark as paid").press("Mark as paid", {"note": "Cash"})
    assert "Collected." in owner.follow("Hand over").press("Hand over").text
    shop.jobs.run_due()
    assert "£10.00" in owner.open(page(order)).follow("Invoice INV-000001").text
    assert "pay £10.00 back yourself" in owner.open(f"{page(order)}/refund").press("Preview", {"lines.A": "1"}).text


def test_an_exchange_can_itself_come_back_unannounced(market, shop, goods, owner):
    shop.products.add_variant(
        goods.id, {"sku": "B", "options": {"Size": "Large"}, "prices": {"GBP": 1000}, "stock": {"main": 3}}
    )
    market.ship(order := market.buy({"A": 2}))
    shop.returns.create(order.id, units(A=1))
    owner.open(page(order)).follow("Reject").press("Reject return", {"reply": "Ask for both"})
    owner.follow("Start a return").press("Start return", {"lines.A": "2"}).follow("Approve").press("Approve return")
    owner.follow("Mark in transit").press("Track return").press("Mark received").follow("Inspect").press(
        "Save findings"
    )
    owner.follow("Exchange").press("Exchange", {"lines.A": "1", "for.A": "B"})
    assert "£10.00 goes back" in owner.text
    assert "1 × Product A, Large" in owner.press("Confirm").press("Pack these").text
    assert "Product A, Large" in owner.open(f"/admin/shipments/{market.order(order).shipments[-1].id}/slip").text
    owner.open(page(order)).follow("Dispatch").press("Dispatch")
    assert market.stock("B") == (2, 0, 0)
    owner.follow("Unannounced parcel").press("Preview", {"found.B.restock": "1"})
    assert "£10.00 goes back" in owner.text
    assert (market.order(order).money.refunded, market.stock("B")) == (1000, (2, 0, 0))
    owner.press("Confirm")
    assert (market.order(order).money.refunded, market.stock("A"), market.stock("B")) == (2000, (100, 0, 0), (3, 0, 0))


@pytest.mark.parametrize(("button", "state"), [("Accept order", "paid"), ("Yes, cancel order", "canceled")])
def test_an_order_under_review_is_decided(market, shop, hire, button, state):
    shop.skus.adjust_stock("A", on_hand=1)
    late = market.start(market.cart({"A": 1}))
    market.sandbox.pay(late.payment_url)
    market.sandbox.faults.next("*", "500", times=1000)
    market.later(hours=1, seconds=timing.UNREACHABLE_GRACE.total_seconds())
    market.sandbox.faults.clear()
    market.buy({"A": 1})
    order_id = shop.checkout.confirm(late.id).order_id
    hire("staff").follow("Review").press(button)
    assert (shop.orders.get(order_id).state, market.alerts()) == (state, [])


def test_a_failed_refund_is_reissued_from_the_dashboard(market, owner):
    order = market.buy({"A": 1}, card="4000000000005126")
    assert "Payment captured" in owner.open(page(order)).press("Capture now").text
    market.refund(order, amount=400)
    market.sandbox.tick()
    market.later(hours=1)
    assert market.alerts() == ["refund_failed"]
    owner.open("/admin").follow("Reissue").press("Reissue")
    assert "Refund of £4.00 issued again" in owner.text
    assert [operation.kind for operation in market.order(order).operations] == ["capture", "refund", "refund"]


def test_a_failed_refund_can_be_marked_as_paid_another_way(market, owner):
    market.ship(order := market.buy({"A": 1}, card="4000000000005126"))
    market.refund(order, amount=400)
    market.sandbox.tick()
    market.later(hours=1)
    owner.open(page(order)).follow("Paid another way").press("Mark as paid", {"note": "Bank transfer"})
    assert "Refund of £4.00 paid another way" in owner.text and "Reissue" not in owner.text
    assert (market.order(order).money.refunded, market.alerts()) == (400, [])


def test_stripes_reasons_are_put_in_words(market, shop, sandbox, goods, owner):
    market.ship(order := market.buy({"A": 2}))
    market.refund(order, amount=100)
    sandbox.dashboard.fail_refund(sandbox.dashboard.objects("refund")[0]["id"])
    sandbox.dashboard.dispute(market.order(order).payments[0].reference)
    sandbox.deliver_webhooks()
    for path in ("/admin", page(order)):
        text = owner.open(path).text
        assert "card has expired or was canceled" in text and "did not make this payment" in text
        assert "expired_or" not in text and "fraudulent" not in text


def test_an_unannounced_parcel_is_previewed_as_it_is_then_refunded(market, shop, admin, goods):
    market.promotion(applies_to="cart", amounts={"GBP": 100})
    market.ship(order := market.buy({"A": 3}))
    path, refunded = f"/orders/{order.id}/unannounced-returns", []
    found = {"lines": [{"sku": "A", "outcome": "damaged"}]}
    for _ in range(3):
        before = market.order(order)
        preview = admin.post(f"{path}/preview", json=found).json()
        assert market.order(order) == before
        refunded.append(shop.refunds.get(admin.post(path, json=found).json()["refund_id"]).paid_out)
        assert preview["paid_out"] == refunded[-1]
    assert refunded == [967, 966, 967]
    assert admin.post(f"{path}/preview", json=found).json()["code"] == "exceeds_quantity"


def test_a_pickup_order_is_not_listed_as_one_to_ship(market, shop, goods, owner):
    shop.locations.update("main", {"pickup": True})
    collected = {"shipping_method": "pickup", "pickup_point": "main", "shipping_address": None}
    market.buy({"A": 1}, billing_address=ADDRESS, **collected)
    assert re.search(rf"{ADDRESS['name']} .* For pickup", owner.open("/admin/orders").text)
