from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.market import units
from tillwright.errors import ExceedsRefundable, Refusal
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


def test_shipping_credits_drain_the_oldest_charge_first(market, shop, order):
    shop.shipping_methods.create({"code": "fast", "name": "Fast", "prices": {"GBP": 2000}})
    order = market.buy({"LAMP": 1}, payment_method="manual")
    shop.tax_rates.update(shop.tax_rates.list().items[0].id, {"percent": "10"})
    market.edit(order, shipping_method="fast")
    shop.orders.mark_paid(order.id)
    market.refund(order, shipping=True)
    assert credited(shop, order) == [{"Standard": (1000, 200)}, {"Standard": (2000, 200)}]


def test_an_edit_leaves_earlier_credits_as_they_were(market, shop, order):
    market.refund(order, amount=2310)
    before = credited(shop, order)
    market.edit(order, add=units(LAMP=5))
    assert credited(shop, order) == before


def test_goodwill_never_falls_on_a_gift_card_while_goods_are_left(market, shop, order):
    market.product("CARD", 5000, gift_card=True)
    order = market.buy({"LAMP": 1, "CARD": 1}, payment_method="manual")
    shop.orders.mark_paid(order.id)
    market.refund(order, amount=1200)
    market.refund(order, lines=units(LAMP=1, CARD=1))
    assert credited(shop, order) == [{"Standard": (1000, 200)}, {"Standard": (10000, 2000)}]


@pytest.mark.parametrize("stacked", [False, True])
def test_any_series_of_edits_and_credits_gives_back_exactly_each_rate(market, shop, stacked):
    rates = [("A", "20", "standard"), ("B", "5.5", "reduced"), ("C", "0", "zero")]
    for name, percent, tax_class in rates:
        shop.tax_rates.create({"name": name, "country": "GB", "percent": percent, "tax_class": tax_class})
    if stacked:
        shop.tax_rates.create({"name": "D", "country": "GB", "percent": "9.975", "compound": True})
    for sku, (price, tax_class) in {"Y": (333, "reduced"), "Z": (707, "zero")}.items():
        market.product(sku, price, stock=10**6, tax_class=tax_class)
    sizes = [{"sku": s, "options": {"Size": s}, "prices": {"GBP": 1999}, "stock": {"main": 10**6}} for s in "SM"]
    shop.products.create({"title": "Shirt", "variants": sizes})
    market.product("CARD", 1000, gift_card=True)
    shop.shipping_methods.update("post", {"prices": {"GBP": 499}})
    shop.shipping_methods.create({"code": "fast", "name": "Fast", "prices": {"GBP": 901}})
    market.promotion(applies_to="cart", percent="7")
    skus = st.sampled_from("SMYZ")
    some = skus.map(lambda sku: units(**{sku: 1}))
    step = st.one_of(
        st.fixed_dictionaries({"add": some}, optional={"remove": some}),
        st.just({"add": units(M=1), "remove": units(S=1)}),
        st.fixed_dictionaries({"shipping_method": st.sampled_from(["post", "fast"])}, optional={"add": some}),
        st.fixed_dictionaries({"lines": some | st.just(units(CARD=1))}),
        st.just({"shipping": True}),
        st.fixed_dictionaries({"amount": st.integers(1, 3000)}),
    )

    @settings(max_examples=25)
    @given(st.dictionaries(skus, st.integers(1, 3)), st.lists(step, min_size=2, max_size=7), st.booleans())
    def check(lines, steps, included):
        shop.profile.update({"prices_include_tax": included})
        order = market.buy({"S": 3, "CARD": 1} | lines, payment_method="manual")
        shop.orders.mark_paid(order.id)
        seen = []
        for what in steps:
            with suppress(Refusal):
                if what.keys() & {"add", "shipping_method"}:
                    market.edit(order, **what)
                    shop.orders.mark_paid(order.id)
                else:
                    market.refund(order, **what)
            now = credited(shop, order)
            assert now[: len(seen)] == seen
            seen = now
        with suppress(Refusal):
            market.refund(order, lines=units(CARD=1))
        if rest := market.order(order).money.refundable:
            market.refund(order, amount=rest)

        assert market.order(order).money.total == 0
        taxable, tax = Counter(), Counter()
        for parts in credited(shop, order):
            for label, (net, charged) in parts.items():
                assert min(net, charged) >= 0
                taxable[label] += net
                tax[label] += charged
        charged = figures(tax_by_rate.of_order(book_of(shop, order)))
        assert {label: (taxable[label], tax[label]) for label in charged} == charged

    check()
