from functools import partial

import pytest

from tests.support.market import at_once, units
from tillwright.errors import Conflict, CouponUnavailable, InvalidInput, NotFound
from tillwright.values.fields import MAX_LINES, MAX_QUANTITY


def test_lines_add_up_change_and_go(market, shop):
    market.product("A", 1000)
    cart = shop.carts.create(lines=units(A=1))
    (line,) = shop.carts.add_line(cart.id, "A", 2).lines
    assert (line.quantity, line.total) == (3, 3000)
    assert shop.carts.update_line(cart.id, line.id, 5).totals.total == 5000
    assert shop.carts.remove_line(cart.id, line.id).lines == []
    with pytest.raises(NotFound):
        shop.carts.remove_line(cart.id, line.id)


def test_it_charges_todays_price_and_shows_the_old_one(market, shop):
    market.product("A", 4000)
    cart = shop.carts.create(lines=units(A=1))
    shop.skus.update("A", {"prices": {"GBP": 3200}})
    (line,) = shop.carts.get(cart.id).lines
    assert (line.unit_price, line.price_when_added, line.total) == (3200, 4000, 3200)


def test_a_line_with_a_problem_stays_and_counts_only_if_some_can_be_bought(market, shop):
    products = {sku: market.product(sku, 1000) for sku in ("SHORT", "OUT", "OFF", "GONE", "UNPRICED", "FINE")}
    cart = shop.carts.create(lines=units(**dict.fromkeys(products, 2)))
    shop.skus.adjust_stock("SHORT", on_hand=1)
    shop.skus.adjust_stock("OUT", on_hand=0)
    shop.skus.update("OFF", {"active": False})
    shop.products.delete(products["GONE"].id)
    shop.skus.update("UNPRICED", {"prices": {"EUR": 1000}})
    cart = shop.carts.get(cart.id)
    assert [line.problem for line in cart.lines] == [
        "short",
        "sold_out",
        "discontinued",
        "discontinued",
        "unpriced",
        None,
    ]
    assert (cart.lines[3].title, cart.totals.total) == ("Product GONE", 4000)


def test_bad_lines_change_nothing(market, shop):
    market.product("A", 1000)
    market.product("DRAFT", 1000, active=False)
    cart = shop.carts.create(lines=units(A=1))
    for sku, quantity, error in [
        ("NOPE", 1, InvalidInput),
        ("DRAFT", 1, Conflict),
        ("A", 0, InvalidInput),
        ("A", "2", InvalidInput),
        ("A", 1.0, InvalidInput),
        ("A", MAX_QUANTITY, InvalidInput),
    ]:
        with pytest.raises(error):
            shop.carts.add_line(cart.id, sku, quantity)
    assert shop.carts.get(cart.id) == cart


def test_the_most_lines_a_cart_holds(shop):
    skus = [f"S{n}" for n in range(MAX_LINES + 1)]
    shop.products.create({"title": "Many", "variants": [{"sku": sku, "prices": {"GBP": 1}} for sku in skus]})
    cart = shop.carts.create(lines=units(**dict.fromkeys(skus[:-1], 1)))
    with pytest.raises(InvalidInput, match="2,000 lines"):
        shop.carts.add_line(cart.id, skus[-1])


def test_an_unknown_code_is_refused_and_not_kept(shop):
    cart = shop.carts.create()
    with pytest.raises(CouponUnavailable):
        shop.carts.apply_coupon(cart.id, "NOPE")
    assert shop.carts.get(cart.id).coupons == []


def test_a_code_comes_off_in_any_case(market, shop):
    market.product("A", 1000)
    market.promotion(code="Ten", percent="10")
    cart = market.cart({"A": 1}, code=" tEN ")
    assert (cart.totals.total, shop.carts.remove_coupon(cart.id, "ten").totals.total) == (900, 1000)


@pytest.mark.both_databases
def test_simultaneous_adds_are_all_kept_and_a_repeated_one_counts_once(market, shop):
    market.product("A", 1000)
    cart = shop.carts.create()
    at_once(partial(shop.carts.add_line, cart.id, "A", idempotency_key=f"k{n % 10}") for n in range(20))
    assert shop.carts.get(cart.id).lines[0].quantity == 10


@pytest.mark.both_databases
def test_a_rule_changed_by_another_process_applies_at_once(market, shop, database_url):
    market.product("A", 1000)
    cart = market.cart({"A": 1})
    with type(shop).open(database_url, settings=shop.ctx.settings) as other:
        other.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    assert shop.carts.get(cart.id).totals.total == 1200
