"""Edits and gift cards in the exports, the dashboard's figures and an order's explanation."""

import re
from decimal import Decimal

import pytest

from tests.support.market import ADDRESS, key, units
from tests.transfer.sheets import exported


@pytest.fixture(autouse=True)
def vat(market, shop):
    market.product("MUG", 1000)
    market.product("JUG", 2000)
    market.product("CARD", 5000, gift_card=True)
    return shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def sales(shop, days=1):
    shop.jobs.run_due()
    return [(day.orders, day.ordered, day.credited) for day in shop.reports.sales(days=days)["GBP"]]


@pytest.mark.both_databases
def test_an_edit_counts_when_it_was_made_at_its_own_place_and_rates(market, shop, clock, vat):
    order = market.buy({"MUG": 3}, payment_method="manual", shipping_address=ADDRESS | {"region": "Kent"})
    clock.advance(days=1)
    closed = exported(shop, "tax", period="day")
    shop.tax_rates.update(vat.id, {"percent": "10"})
    moved = ADDRESS | {"region": "Essex"}
    market.edit(order, add=units(JUG=2), remove=units(MUG=1), shipping_address=moved, reason="=Phoned")
    clock.advance(days=1)
    shop.orders.cancel(order.id, lines=units(JUG=1))

    tax = exported(shop, "tax", period="day")
    assert tax[:1] == closed
    assert [(row["Region"].title(), row["Percent"], row["Net taxable"], row["Net tax"]) for row in tax] == [
        ("Kent", "20", "30.00", "6.00"),
        ("Essex", "10", "40.00", "4.00"),
        ("Kent", "20", "-10.00", "-2.00"),
        ("Essex", "10", "-20.00", "-2.00"),
    ]
    assert sales(shop, 3) == [(1, 3600, 0), (0, 4400, 1200), (0, 0, 2200)]
    assert cells(
        exported(shop, "orders"), "Total", "Added", "Credited", "Total now", "To pay", "Items", "Items now"
    ) == [("36.00", "44.00", "34.00", "46.00", "46.00", "3 x MUG", "2 x MUG; 1 x JUG")]
    assert cells(exported(shop, "edits"), "Tax on added", "Difference", "Items added", "Items removed", "Reason") == [
        ("4.00", "32.00", "2 x JUG", "1 x MUG", "'=Phoned")
    ]
    assert exported(shop, "edits", since=clock().date()) == []


@pytest.mark.both_databases
def test_a_card_that_is_sold_and_spent_counts_once(market, shop):
    sold = market.buy({"CARD": 2})
    shop.jobs.run_due()
    code = re.search(r"\b[A-Z0-9]{4}(-[A-Z0-9]{4})+\b", "".join(each.text for each in shop.mail.list().items))[0]
    market.refund(
        sold, lines=units(CARD=1), gift_cards=[c.id for c in shop.gift_cards.list().items if c.ending != code[-4:]]
    )
    order = market.pay(market.start(shop.carts.apply_gift_card(market.cart({"JUG": 3}).id, code)))
    market.ship(order)
    market.refund(order, lines=units(JUG=1))
    market.refund(order, amount=600, to="store_credit")

    assert sales(shop) == [(2, 7200, 3000)]
    assert cells(exported(shop, "tax"), "Taxable sales", "Net taxable", "Net tax") == [("60.00", "35.00", "7.00")]
    payments = exported(shop, "payments")
    assert sum(Decimal(row["Net"]) for row in payments) == 100 - 50 + 22
    assert sorted((row["Method"], row["Kind"], row["Amount"]) for row in payments if row["Gift card"]) == [
        ("gift_card", "capture", "50.00"),
        ("gift_card", "refund", "24.00"),
        ("store_credit", "refund", "6.00"),
    ]
    assert cells(exported(shop, "orders"), "Gift cards sold", "Paid by gift card", "Refunded to gift cards") == [
        ("100.00", "0.00", "0.00"),
        ("0.00", "50.00", "30.00"),
    ]


def test_paying_a_link_is_no_new_checkout_or_sale(market, shop):
    order = market.buy({"MUG": 1}, payment_method="manual")
    market.pay(shop.checkout.pay_order(order.id, expected_amount=1200, idempotency_key=key()))
    assert sales(shop) == [(1, 1200, 0)]
    assert [event.type for event in shop.events.feed().items].count("checkout.started") == 1


def test_the_explanation_covers_edits_and_every_way_of_paying(market, shop):
    card = shop.gift_cards.create({"amount": 500, "currency": "GBP"})
    order = market.pay(market.start(shop.carts.apply_gift_card(market.cart({"MUG": 2}).id, card.code)))
    market.edit(order, add=units(JUG=1), remove=units(MUG=1), reason="Phoned")
    market.pay(shop.checkout.pay_order(order.id, expected_amount=1200, idempotency_key=key()))
    market.ship(order)
    market.refund(order, amount=700)
    market.refund(order, amount=100, to="store_credit")
    explained = " ".join(shop.orders.explain(order.id).split())
    for part in (
        "edit. Phoned 1 x Product JUG [JUG] at 20.00 20.00 Subtotal 20.00 VAT (tax, 20%) 4.00 on JUG: 4.00 Total 24.00",
        "edit, set against what was added. Phoned -12.00",
        f"paid to gift card ending in {card.code[-4:]}: 5.00 paid to stripe: 2.00",
        "paid to store credit: 1.00",
        "What the order costs now 28.00",
        f"gift card ending in {card.code[-4:]}: captured 5.00",
        "stripe payment by link",
        "refund succeeded, as store credit -1.00",
        "Kept by the shop 28.00",
    ):
        assert part in explained
