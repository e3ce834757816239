"""Pages and notices say what was really done, also on a page that has gone stale."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.market import ADDRESS, units

NOTHING = ("Nothing was changed. That was already done.", "caution")
PICKUP = {"shipping_method": "pickup", "pickup_point": "main"}


@pytest.fixture(autouse=True)
def mugs(market, shop):
    product = market.product("A", 1000, title="Mug", options={"Color": "Sage"})
    for sku, color, price, stock in (("B", "Ink", 1000, 5), ("C", "Gold", 2000, 5), ("D", "Rose", 1000, 0)):
        variant = {"sku": sku, "options": {"Color": color}, "prices": {"GBP": price}, "stock": {"main": stock}}
        shop.products.add_variant(product.id, variant)


def page(order):
    return f"/admin/orders/{order.id}"


def inspected(market, quantity=1, **details):
    returns = market.shop.returns
    market.ship(order := market.buy({"A": quantity}, **details))
    returned = returns.receive(returns.approve(returns.create(order.id, units(A=quantity)).id).id)
    returns.inspect(returned.id, [{"sku": "A", "quantity": quantity, "outcome": "restock"}])
    return order


def test_a_return_shows_what_became_of_each_unit(market, owner):
    owner.open(page(inspected(market, 3))).follow("Refund return").press("Preview", {"lines.A": "1"}).press("Confirm")
    assert "1 × Mug, Sage: refunded 2 × Mug, Sage: not refunded Status Partly refunded" in owner.text
    assert "Partly refunded" in owner.open("/admin/returns").text


def test_a_return_that_was_refunded_by_line_is_closed(market, owner):
    market.refund(order := inspected(market), lines=units(A=1))
    assert "Exchange" not in owner.open(page(order)).page.links
    owner.follow("Close return").press("Preview").press("Confirm")
    assert owner.notice == ("The return is closed. No money had to go back.", "")
    assert "refunded separately Status Closed" in owner.text and "Return closed" in owner.text
    assert market.order(order).money.refunded == 1000


def test_a_return_whose_refund_failed_does_not_read_refunded(market, owner):
    order = inspected(market, card="4000000000005126")
    owner.open(page(order)).follow("Refund return").press("Preview").press("Confirm")
    market.sandbox.tick()
    market.later(hours=1)
    assert "refund failed and still owed Status Refund failed" in owner.open(page(order)).text
    assert "Refund failed" in owner.open("/admin/returns").text


def test_a_refund_that_a_dispute_holds_is_previewed_and_shown_as_held(market, sandbox, owner):
    order = inspected(market)
    sandbox.dashboard.dispute(order.payments[0].reference)
    sandbox.deliver_webhooks()
    owner.open(page(order)).follow("Refund return").press("Preview")
    assert "£10.00 is held until the dispute is decided" in owner.text
    assert owner.press("Confirm").notice == ("The refund of £10.00 is held until the dispute is decided.", "caution")
    assert "Status Refund held" in owner.text
    assert "Refund held" in owner.open("/admin/returns").text


def test_refunding_a_return_again_changes_nothing(market, shop, owner):
    shop.shipping_methods.update("post", {"prices": {"GBP": 300}})
    owner.open(page(inspected(market, 2))).follow("Refund return")
    same, other = owner.second_tab(), owner.second_tab()
    assert owner.press("Preview", {"shipping": "on"}).press("Confirm").notice == ("Refunded £23.00.", "")
    assert same.press("Preview", {"shipping": "on"}).notice == NOTHING
    assert "already refunded, with other details" in other.press("Preview", {"lines.A": "1"}).text


def test_an_exchange_is_made_once_and_its_variant_is_named(market, shop, owner):
    owner.open(page(order := inspected(market))).follow("Exchange")
    assert [color for color in ("Ink", "Gold", "Rose") if color in owner.page.reply.text] == ["Ink", "Gold"]
    same, other = owner.second_tab(), owner.second_tab()
    assert "1 exchanged for Ink · B" in owner.press("Exchange", {"for.A": "B"}).text
    assert same.press("Exchange", {"for.A": "B"}).notice == NOTHING
    assert "already exchanged, with other details" in other.press("Exchange").text
    market.ship(order)
    shop.skus.update("B", {"options": {"Color": "Renamed"}})
    for step in ("Refund", "Start a return"):
        owner.open(page(order)).follow(step)
        assert "Mug, Ink" in owner.text and "Sage" not in owner.text


def test_a_second_approval_keeps_the_first(market, shop, owner):
    market.ship(order := market.buy({"A": 1}))
    shop.returns.create(order.id, units(A=1))
    other = owner.open(page(order)).follow("Approve").second_tab()
    owner.press("Approve return")
    assert "with other details" in other.press("Approve return", {"label_url": "https://example.com/label"}).text


def test_a_second_dispatch_changes_nothing(market, owner):
    owner.open(page(market.buy({"A": 1}))).press("Pack these").follow("Dispatch")
    same, other = owner.second_tab(), owner.second_tab()
    owner.press("Dispatch", {"tracking_number": "ONE"})
    assert same.press("Dispatch", {"tracking_number": "ONE"}).notice == NOTHING
    assert "already left, with other tracking" in other.press("Dispatch", {"tracking_number": "TWO"}).text


def test_a_lost_shipment_is_replaced_once(market, shop, owner):
    order = market.buy({"A": 2})
    first, second = (market.ship(order, lines=units(A=1)) for _ in range(2))
    shop.shipments.lose(first.id)
    same, late = owner.open(page(order)).second_tab(), owner.second_tab()
    owner.press("Reship")
    assert same.press("Reship").notice == NOTHING
    market.ship(order)
    assert "already been replaced" in late.press("Reship").text
    shop.shipments.lose(second.id)
    offered = [form["action"] for form in owner.open(page(order)).page.forms if "Reship" in form["buttons"]]
    assert offered == [f"/admin/shipments/{second.id}/reship"]


def test_goods_that_came_back_cannot_be_marked_lost(market, owner):
    assert "Mark lost" not in owner.open(page(inspected(market))).text


def test_ready_to_collect_sets_aside_only_its_own_shipment(market, shop, admin, owner):
    shop.locations.update("main", {"pickup": True})
    order = market.buy({"A": 4}, **PICKUP)
    _, second, _ = (shop.shipments.create(order.id, lines=units(A=1)) for _ in range(3))
    owner.open(page(order)).press("Ready to collect")
    assert [s.state for s in market.order(order).shipments] == ["packing", "packing", "packing", "ready"]
    owner.press("Ready to collect")
    assert admin.post(f"/shipments/{second.id}/ready").json()["state"] == "ready"
    assert [s.state for s in market.order(order).shipments] == ["ready", "ready", "packing", "ready"]


@pytest.mark.parametrize("days_ago", [0, 1, 3])
def test_delivery_is_recorded_on_its_day_in_the_shops_time_zone(market, shop, hire, days_ago):
    zone = ZoneInfo("Pacific/Kiritimati")
    shop.profile.update({"time_zone": zone.key})
    sent = market.ship(order := market.buy({"A": 1}))
    market.clock.advance(days=3)
    today = market.clock().astimezone(zone).date()
    clerk, day = hire("staff").open(page(order)).follow("Mark delivered"), today - timedelta(days=days_ago)
    same, other = clerk.second_tab(), clerk.second_tab()
    assert clerk.value("delivered_at") == str(today)
    for impossible in (today + timedelta(days=1), today - timedelta(days=4)):
        assert "It cannot have arrived" in clerk.press("Mark delivered", {"delivered_at": str(impossible)}).text
    clerk.press("Mark delivered", {"delivered_at": str(day)})
    assert shop.shipments.get(sent.id).delivered_at.astimezone(zone).date() == day
    assert same.press("Mark delivered", {"delivered_at": str(day)}).notice == NOTHING
    assert "at another time" in other.press("Mark delivered", {"delivered_at": str(today - timedelta(days=2))}).text


def test_to_ship_counts_second_shipments_and_no_pickups(market, shop, owner):
    shop.locations.update("main", {"pickup": True})
    market.ship(market.buy({"A": 2}), lines=units(A=1))
    market.buy({"A": 1}, **PICKUP)
    market.buy({"A": 1})
    listed = owner.open("/admin").follow("2 to ship").page.links
    assert [text for text in listed if text.startswith("#")] == ["#1003", "#1001"]


def test_a_promotion_with_no_use_left_says_so(market, shop, owner):
    market.promotion(code="ONCE", percent="10", max_uses=1)
    batch = market.promotion(name="Batch", percent="10", requires_code=True)
    codes = ["ONCE", *shop.promotions.generate_codes(batch.id, count=2)]
    for code, used_up in zip(codes, (1, 1, 2), strict=True):
        market.buy({"A": 1}, code=code)
        assert owner.open("/admin/promotions").text.count("Used up") == used_up
    assert "Status Used up" in owner.follow("Batch").text


def test_an_order_taken_from_an_account_links_to_no_customer(market, shop, owner):
    customer = shop.accounts.register("owner-of-address@example.com", "a long password").customer
    order = market.buy({"A": 1}, customer_id=customer.id, email="other@example.com", billing_address=ADDRESS)
    shop.customers.update(customer.id, {"name": "Its Owner"})
    assert market.order(order).customer_id.startswith("former_")
    assert owner.open(page(order)).follow("other@example.com").page.status == 200
