from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.market import units
from tillwright.errors import ExceedsRefundable
from tillwright.invoices import tax_by_rate
from tillwright.orders import loading


def book_of(shop, order):
    with shop.ctx.read() as tx:
        return loading.load(tx, order.id)


def figures(rates):
    return {rate.label: (rate.taxable, rate.tax) for rate in rates}


def credited(shop, order):
    history = book_of(shop, order)
    return [figures(tax_by_rate.of_credit(history, credit)) for credit in history.credit_notes]


@pytest.fixture
def order(market, shop):
    """A lamp at 100.00 + 20%, a history at 100.00 + 0%, and shipping at 10.00, half at each rate: 231.00."""
    shop.tax_rates.create({"name": "Standard", "country": "GB", "percent": "20"})
    shop.tax_rates.create({"name": "Zero", "country": "GB", "percent": "0", "tax_class": "zero"})
    shop.shipping_methods.update("post", {"prices": {"GBP": 1000}})
    market.product("LAMP", 10000)
    market.product("BOOK", 10000, tax_class="zero")
    order = market.buy({"LAMP": 1, "BOOK": 1}, payment_method="manual")
    shop.orders.mark_paid(order.id)
    market.ship(order)
    return order


def test_units_and_shipping_give_back_their_own_rates(market, shop, order):
    assert figures(tax_by_rate.of_order(book_of(shop, order))) == {"Standard": (10500, 2100), "Zero": (10500, 0)}
    market.refund(order, lines=units(BOOK=1))
    market.refund(order, shipping=True)
    market.refund(order, lines=units(LAMP=1))
    assert credited(shop, order) == [
        {"Zero": (10000, 0)},
        {"Standard": (500, 100), "Zero": (500, 0)},
        {"Standard": (10000, 2000)},
    ]


def test_goodwill_is_spread_and_a_capped_credit_takes_the_rest(market, shop, order):
    market.refund(order, amount=2310)
    assert market.refund(order, lines=units(LAMP=1, BOOK=1), shipping=True).amount == 20790
    assert credited(shop, order) == [
        {"Standard": (1050, 210), "Zero": (1050, 0)},
        {"Standard": (9450, 1890), "Zero": (9450, 0)},
    ]


def test_goodwill_carries_no_tax_of_goods_already_refunded(market, shop, order):
    market.refund(order, lines=units(LAMP=1), shipping=True)
    market.refund(order, amount=500)
    assert credited(shop, order)[1] == {"Zero": (500, 0)}


@pytest.mark.parametrize("stacked", [False, True])
def test_any_series_of_credits_gives_back_exactly_each_rate(market, shop, stacked):
    rates = [("A", "20", "standard"), ("B", "5.5", "reduced"), ("C", "0", "zero")]
    for name, percent, tax_class in rates:
        shop.tax_rates.create({"name": name, "country": "GB", "percent": percent, "tax_class": tax_class})
    if stacked:
        shop.tax_rates.create({"name": "D", "country": "GB", "percent": "9.975", "compound": True})
    goods = {"W": (3, "standard"), "X": (1999, "standard"), "Y": (333, "reduced"), "Z": (707, "zero")}
    for sku, (price, tax_class) in goods.items():
        market.product(sku, price, stock=10**6, tax_class=tax_class)
    shop.shipping_methods.update("post", {"prices": {"GBP": 499}})
    market.promotion(applies_to="cart", percent="7")
    skus = st.sampled_from(list(goods))
    step = st.one_of(
        skus.map(lambda sku: {"lines": units(**{sku: 1})}),
        st.just({"shipping": True}),
        st.integers(1, 3000).map(lambda amount: {"amount": amount}),
    )

    @settings(max_examples=30)
    @given(st.dictionaries(skus, st.integers(1, 4), min_size=1), st.lists(step, max_size=8), st.booleans())
    def check(lines, steps, included):
        shop.profile.update({"prices_include_tax": included})
        order = market.buy(lines, payment_method="manual")
        shop.orders.mark_paid(order.id)
        for what in steps:
            if all(line["sku"] in lines for line in what.get("lines", ())):
                try:
                    market.refund(order, **what)
                except ExceedsRefundable:
                    continue
        if rest := market.order(order).money.refundable:
            market.refund(order, amount=rest)

        history, taxable, tax = book_of(shop, order), Counter(), Counter()
        # A quote rounds each rate's part of shipping on its own, so its taxable amounts can miss the net by one.
        rounding = abs(sum(part.taxable + part.tax for part in tax_by_rate.of_order(history)) - order.totals.total)
        for credit in history.credit_notes:
            parts = tax_by_rate.of_credit(history, credit)
            assert all(part.tax >= 0 and part.taxable >= 0 for part in parts)
            assert sum(part.tax for part in parts) <= credit.amount
            if not stacked:
                assert abs(sum(part.taxable + part.tax for part in parts) - credit.amount) <= rounding
            for part in parts:
                taxable[part.label] += part.taxable
                tax[part.label] += part.tax
        charged = figures(tax_by_rate.of_order(history))
        assert {label: (taxable[label], tax[label]) for label in charged} == charged

    check()
