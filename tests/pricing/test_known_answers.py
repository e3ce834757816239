"""Sums that are easy to get wrong, each worked out beforehand."""

from dataclasses import replace

import pytest

from tests.support.market import ADDRESS
from tillwright import Shop
from tillwright.errors import InvalidInput, OutOfStock
from tillwright.pricing import cart_discounts, line_discounts, line_prices, shipping, tax
from tillwright.values.money import split

IN_ESTONIA = ADDRESS | {"city": "Tallinn", "postal_code": "10111", "country": "EE"}


def rate(shop, percent, country="GB", **fields):
    shop.tax_rates.create({"name": f"Tax {percent}", "country": country, "percent": percent, **fields})


def test_line_discounts_come_before_cart_discounts_unless_the_stages_are_swapped(market, shop):
    market.product("A", 12000)
    market.promotion(applies_to="line", amounts={"GBP": 2000})
    market.promotion(code="TEN", percent="10")
    cart = market.cart({"A": 1}, code="TEN")
    assert cart.totals.total == 9000
    swapped = Shop(replace(shop.ctx, stages=(line_prices, cart_discounts, line_discounts, shipping, tax)))
    assert swapped.carts.get(cart.id).totals.total == 8800


def test_a_voucher_larger_than_the_cart_makes_it_free_and_stripe_is_not_asked(market, sandbox):
    market.product("A", 2500)
    market.promotion(code="THIRTY", amounts={"GBP": 3000})
    order = market.buy({"A": 1}, code="THIRTY")
    assert (order.totals.discount, order.totals.total, order.state) == (2500, 0, "paid")
    assert sandbox.dashboard.objects("checkout.session") == []


def test_a_discount_that_would_cost_free_shipping_is_left_off(market, shop):
    market.product("A", 7600)
    market.promotion(percent="5")
    shop.shipping_methods.update("post", {"prices": {"GBP": 500}, "free_over": {"GBP": 7500}})
    totals = market.cart({"A": 1}).totals
    assert (totals.discount, totals.shipping, totals.total) == (0, 0, 7600)


def test_shipping_what_is_available_asks_first_if_that_costs_more(market):
    market.product("BIG", 9800)
    market.product("SMALL", 300, stock=1)
    market.promotion(percent="10", minimum={"GBP": 10000})
    cart = market.cart({"BIG": 1, "SMALL": 1})
    assert cart.totals.total == 9090
    market.buy({"SMALL": 1})
    with pytest.raises(OutOfStock) as refusal:
        market.start(cart, if_short="ship_available")
    assert refusal.value.quote.totals.total == 9800
    assert market.stock("BIG") == (100, 0, 0)


def test_a_price_in_pounds_is_never_read_as_pence(market, shop, admin):
    for written in ('"40.00"', "40.00", '"4000"'):
        body = f'{{"title": "Bowl", "variants": [{{"sku": "A", "prices": {{"GBP": {written}}}}}]}}'
        reply = admin.post("/products", content=body, headers={"Content-Type": "application/json"})
        assert reply.status_code == 422
        assert "prices" in reply.json()["field"]
    for price in ("40.00", 40.0):
        with pytest.raises(InvalidInput):
            market.product("A", price)
    assert shop.products.list().items == []


@pytest.mark.parametrize("scope", ["line", "cart"])
def test_a_percentage_is_rounded_once_and_not_for_each_unit(market, scope):
    market.product("A", 333)
    market.promotion(applies_to=scope, percent="10")
    assert market.cart({"A": 25}).totals.total == 7492


def test_two_vouchers_worth_more_than_the_cart_leave_every_line_at_zero(market):
    market.product("A", 700)
    market.product("B", 3000)
    market.promotion(amounts={"GBP": 1000})
    market.promotion(amounts={"GBP": 4500})
    cart = market.cart({"A": 3, "B": 1})
    assert [line.total for line in cart.lines] == [0, 0]
    assert (cart.totals.discount, cart.totals.total) == (5100, 0)


def test_a_code_takes_its_percentage_of_what_a_line_discount_left(market):
    market.product("A", 2500)
    market.promotion(applies_to="line", percent="30")
    market.promotion(code="EIGHTY", percent="80")
    assert market.cart({"A": 4}, code="EIGHTY").totals.total == 1400


def test_a_voucher_lowers_the_tax_inside_the_price(market, shop):
    shop.profile.update({"prices_include_tax": True})
    rate(shop, "21")
    market.product("A", 24200)
    market.promotion(amounts={"GBP": 2420})
    totals = market.cart({"A": 1}).totals
    assert (totals.total, totals.tax_included, totals.tax_added) == (21780, 3780, 0)


def test_a_free_export_leaves_no_stray_penny(market, shop):
    shop.profile.update({"prices_include_tax": True, "constant_net": True})
    rate(shop, "20")
    market.product("A", 1203)
    market.promotion(code="FREE", percent="100")
    totals = market.cart({"A": 1}, code="FREE", shipping_address=IN_ESTONIA).totals
    assert (totals.subtotal, totals.tax_included, totals.total) == (1003, 0, 0)


def test_shipping_is_not_taxed_at_the_rate_of_a_free_item(market, shop):
    shop.profile.update({"prices_include_tax": True})
    rate(shop, "7", tax_class="reduced")
    rate(shop, "19")
    market.product("BOOK", 2140, tax_class="reduced")
    market.product("MUG", 2380)
    market.promotion(applies_to="line", percent="100", skus=["MUG"])
    shop.shipping_methods.update("post", {"prices": {"GBP": 535}})
    totals = market.cart({"BOOK": 1, "MUG": 1}).totals
    assert (totals.total, totals.tax_included) == (2675, 175)


def test_constant_net_exchanges_our_tax_for_theirs(market, shop):
    shop.profile.update({"prices_include_tax": True, "constant_net": True})
    rate(shop, "19")
    rate(shop, "24", "EE")
    market.product("A", 1000)
    totals = market.cart({"A": 1}, shipping_address=IN_ESTONIA).totals
    assert (totals.total, totals.tax_included) == (1042, 202)


def test_two_simple_rates_do_not_tax_each_other(market, shop):
    rate(shop, "5")
    rate(shop, "10")
    market.product("A", 2000)
    assert market.cart({"A": 1}).totals.total == 2300


def test_half_a_penny_of_tax_rounds_up(market, shop):
    rate(shop, "25")
    market.product("A", 146050)
    assert market.cart({"A": 1}).totals.tax_added == 36513


@pytest.mark.parametrize(("weights", "shares"), [((4300, 1400, 2300), (161, 52, 86)), ((500,) * 3, (100, 100, 99))])
def test_spare_pennies_go_to_the_largest_remainders_then_the_lower_sku(market, weights, shares):
    prices, expected = dict(zip("ABC", weights, strict=True)), dict(zip("ABC", shares, strict=True))
    assert split(299, prices) == expected
    for sku, price in prices.items():
        market.product(sku, price)
    market.promotion(amounts={"GBP": 299})
    assert {line.sku: line.discount for line in market.cart(dict.fromkeys("CBA", 1)).lines} == expected


@pytest.mark.parametrize(
    ("currency", "price", "at_stripe"), [("JPY", 2400, 2400), ("KWD", 12750, 12750), ("ISK", 5, 500)]
)
def test_stripe_is_sent_each_currency_in_its_own_units(market, sandbox, currency, price, at_stripe):
    market.product("A", {currency: price}, requires_shipping=False)
    order = market.buy({"A": 1}, currency=currency)
    (session,) = sandbox.dashboard.objects("checkout.session")
    assert (session["amount_total"], session["currency"]) == (at_stripe, currency.lower())
    assert (order.totals.total, order.money.authorized) == (price, price)
