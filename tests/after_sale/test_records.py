"""An order stays as it was placed, can be found, and explains itself."""

import re
from datetime import timedelta

import pytest

from tests.after_sale.steps import history, refused
from tests.support.market import ADDRESS, units
from tests.support.servers import tillwright


@pytest.fixture
def rules(market, courier):
    product = market.product("A", 4000, title="Blue bowl")
    promotion = market.promotion(name="Spring", code="SPRING", percent="10")
    return product, promotion, market.shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})


def test_edits_to_the_shop_change_no_order(market, rules):
    shop, (product, promotion, rate) = market.shop, rules
    customer = shop.customers.create({"email": "shopper@example.com", "addresses": [ADDRESS]})
    order = market.buy({"A": 3}, code="SPRING", shipping_method="courier", customer_id=customer.id)
    explained = shop.orders.explain(order.id)

    shop.products.update(product.id, {"title": "Red bowl"})
    shop.skus.update("A", {"prices": {"GBP": 9900}})
    shop.tax_rates.update(rate.id, {"percent": "5"})
    shop.promotions.update(promotion.id, {"percent": "50"})
    shop.shipping_methods.update("courier", {"name": "Van", "prices": {"GBP": 900}})
    shop.customers.update(customer.id, {"email": "new@example.com", "addresses": [ADDRESS | {"line1": "9 Low Road"}]})
    shop.profile.update({"prices_include_tax": True, "capture": "checkout"})

    assert (market.order(order), shop.orders.explain(order.id)) == (order, explained)
    market.ship(order)
    assert market.take_back(order, A=1).amount == 4320


def test_the_explanation_outlives_the_rules_and_products(market, rules, database_url):
    shop, (product, promotion, rate) = market.shop, rules
    order = market.buy({"A": 3}, code="SPRING", shipping_method="courier")
    shop.products.delete(product.id)
    shop.promotions.delete(promotion.id)
    shop.tax_rates.delete(rate.id)
    shop.shipping_methods.delete("courier")
    shop.orders.cancel(order.id, lines=units(A=1), reason="Chipped")
    market.ship(order)
    market.take_back(order, A=1)

    printed = tillwright(database_url, "explain", order.number).stdout
    for label, figure in (
        ("3 x Blue bowl [A] at 40.00", "120.00"),
        ("Spring (cart discounts, code SPRING", "-12.00"),
        ("Courier (shipping)", "5.00"),
        ("VAT (tax, 20%)", "22.60"),
        ("Total", "135.60"),
        ("cancellation, not charged. Chipped", "-43.20"),
        ("capture succeeded", "92.40"),
        ("refund succeeded", "-43.20"),
        ("Kept by the shop", "49.20"),
    ):
        assert re.search(rf"{re.escape(label)}.* {figure}$", printed, re.MULTILINE), (label, printed)


def test_the_timeline_says_what_happened_and_who_did_it(market, paid):
    staff = market.shop.acting_as("packer@example.com")
    staff.shipments.dispatch(staff.shipments.create(paid.id).id)
    market.refund(paid, amount=100)
    assert [kind for kind in history(market, paid) if not kind.startswith(("invoice", "credit_note"))] == [
        "order.placed",
        "shipment.created",
        "shipment.dispatching",
        "payment.captured",
        "shipment.dispatched",
        "order.fulfilled",
        "refund.created",
        "refund.succeeded",
    ]
    actors = {event.type: event.actor for event in market.shop.orders.timeline(f"#{paid.number}")}
    assert (actors["order.placed"], actors["shipment.dispatched"]) == (None, "packer@example.com")


@pytest.mark.both_databases
def test_orders_are_found_by_number_id_email_name_state_customer_and_date(market, clock):
    shop = market.shop
    market.product("A", 1000)
    customer = shop.customers.create({"email": "member@example.com"})
    for email, name, owner in (
        ("ann@example.com", "Sample Ann", None),
        ("member@example.com", "Éloïse 100%", customer.id),
        ("member@example.com", "Sample Bo", None),
    ):
        address = ADDRESS | {"name": name}
        last = market.buy({"A": 1}, payment_method="manual", email=email, shipping_address=address, customer_id=owner)
        clock.advance(days=1)
    shop.orders.mark_paid("1001")

    def found(**filters):
        return [order.number for order in shop.orders.list(**filters).items]

    assert found() == found(q=" ") == found(needs_review=False) == [1003, 1002, 1001]
    assert found(q="#1002") == found(q="ÉLO") == found(customer_id=customer.id) == [1002]
    assert found(q=last.id) == found(q="sample", state="pending_payment") == [1003]
    assert found(q="ANN@") == found(state="paid") == [1001]
    assert found(q="%") == found(q="9" * 18) == found(q="9" * 30) == found(needs_review=True) == []
    assert found(placed_from=last.placed_at - timedelta(days=1), placed_before=last.placed_at) == [1002]
    assert (found(placed_from=clock.now), len(found(placed_before=clock.now))) == ([], 3)
    shop.customers.update(customer.id, {"email_verified": True})
    assert found(customer_id=customer.id) == [1003, 1002]
    assert found(cursor=shop.orders.list(limit=2).next_cursor) == [1001]
    with refused("not_found"):
        shop.orders.get("9" * 18)


def test_a_shopper_reaches_a_customers_order_only_if_it_is_theirs(market):
    store = market.shop.store
    market.product("A", 1000)
    owner, other = (market.shop.customers.create({"email": f"{name}@example.com"}).id for name in ("owner", "other"))
    order = market.buy({"A": 1}, customer_id=owner)
    assert store.order(order.id, customer_id=owner).id == store.order("1001", customer_id=owner).id == order.id
    for reference, customer_id in (("1001", None), ("1001", other), (order.id, other), (order.id, None)):
        with refused("not_found"):
            store.order(reference, customer_id=customer_id)
