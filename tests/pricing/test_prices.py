from dataclasses import replace
from datetime import timedelta

import pytest
from msgspec.structs import replace as changed

from tillwright import Shop
from tillwright.errors import Conflict, OutOfStock
from tillwright.pricing import STAGES
from tillwright.values.money import format_money


@pytest.mark.parametrize(
    ("currency", "total", "shown"), [("JPY", 1079, "¥1,079"), ("GBP", 1079, "£10.79"), ("KWD", 1079, "KWD1.079")]
)
def test_each_currency_rounds_at_its_own_minor_unit(market, shop, currency, total, shown):
    market.product("A", {"EUR": 1, currency: 333}, requires_shipping=False)
    market.promotion(percent="10")
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    assert market.cart({"A": 3}, currency=currency).totals.total == total
    assert format_money(total, currency) == shown


def test_a_line_with_no_price_in_the_currency_is_shown_but_not_charged(market, shop):
    market.product("BOTH", {"GBP": 1000, "JPY": 1900})
    market.product("POUNDS", 500)
    cart = shop.carts.update(market.cart({"BOTH": 1, "POUNDS": 1}).id, {"currency": "JPY"})
    assert ([line.problem for line in cart.lines], cart.totals.total) == ([None, "unpriced"], 1900)
    with pytest.raises(Conflict):
        shop.carts.add_line(cart.id, "POUNDS")


def test_a_sale_starts_and_ends_by_the_clock(market, shop, clock):
    day = timedelta(days=1)
    market.product(
        "A", 1000, sale={"prices": {"GBP": 800}, "starts_at": clock.now + day, "ends_at": clock.now + 2 * day}
    )
    cart, seen = market.cart({"A": 1}), []
    for _ in range(3):
        (line,) = shop.carts.get(cart.id).lines
        seen.append((line.unit_price, line.price_when_added))
        clock.advance(days=1)
    assert seen == [(1000, 1000), (800, 1000), (1000, 1000)]


def test_the_lowest_of_sale_tier_and_group_price_wins(market, shop):
    tiers = [{"min_quantity": 20, "prices": {"GBP": 600}}, {"min_quantity": 10, "prices": {"GBP": 800}}]
    market.product("A", 1000, sale={"prices": {"GBP": 900}}, tiers=tiers, group_prices={"trade": {"GBP": 700}})
    assert [market.cart({"A": n}).lines[0].unit_price for n in (9, 10, 19, 20)] == [900, 800, 800, 600]
    trade = shop.customers.create({"email": "trade@example.com", "group": "trade"}).id
    assert [market.cart({"A": 10}, customer_id=trade).lines[0].unit_price for _ in range(2)] == [700, 600]


def test_only_a_sku_that_allows_backorders_sells_past_its_stock(market):
    market.product("LATER", 1000, stock=1, backorder=True)
    market.product("NOW", 1000, stock=1)
    cart = market.cart({"LATER": 3, "NOW": 3})
    assert [line.problem for line in cart.lines] == [None, "short"]
    with pytest.raises(OutOfStock):
        market.start(cart)
    assert not market.buy({"LATER": 3}).needs_review
    assert market.stock("LATER") == (1, 0, 3)


def with_stage(shop, stage):
    return Shop(replace(shop.ctx, stages=(*STAGES[:3], stage, *STAGES[3:])))


def test_a_custom_stage_cannot_take_a_line_below_zero_and_its_quote_is_the_charge(market, shop):
    def evenly(quote, basket, rules):
        return quote.take_off(1000, stage="evenly", rule="evenly", label="Gift", weights={"A": 1, "B": 1, "GONE": 1})

    market.product("A", 100)
    market.product("B", 5000)
    market.shop = with_stage(shop, evenly)
    order = market.buy({"A": 1, "B": 1})
    assert ([line.total for line in order.lines], order.money.authorized) == ([0, 4100], 4100)


def test_a_stage_whose_sums_are_wrong_is_stopped(market, shop):
    def careless(quote, basket, rules):
        return changed(quote, totals=changed(quote.totals, total=1))

    market.product("A", 100)
    with pytest.raises(ValueError, match="does not add up"):
        with_stage(shop, careless).carts.get(market.cart({"A": 1}).id)
