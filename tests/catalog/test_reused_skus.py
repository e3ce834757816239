"""A deleted variant's SKU is given to a new one."""

import pytest

from tests.after_sale.steps import refused
from tillwright.errors import InvalidInput
from tillwright.inventory.reuse import reused_since

pytestmark = pytest.mark.both_databases


@pytest.fixture
def mug(market):
    return market.product("ONE", 1000, stock=40, title="Mug")


def armchair(market):
    return market.product("ONE", 50000, stock=5, title="Armchair")


def lines(cart):
    return [(line.title, line.quantity, line.problem) for line in cart.lines]


def test_it_is_refused_until_checkouts_and_orders_let_go(market, shop, mug):
    order, checkout = market.buy({"ONE": 2}), market.start(market.cart({"ONE": 1}))
    shop.products.delete(mug.id)
    for let_go in (lambda: market.ship(order), lambda: shop.checkout.abandon(checkout.id)):
        with refused("sku_in_use"):
            armchair(market)
        let_go()
    armchair(market)
    assert market.stock("ONE") == (5, 0, 0) and shop.audit.run().ok


def test_an_import_is_refused_before_it_writes_anything(market, shop, mug):
    market.buy({"ONE": 2})
    shop.products.delete(mug.id)
    with pytest.raises(InvalidInput) as refusal:
        shop.imports.products(b"sku,title,price\nTWO,Lamp,5\nONE,Armchair,500\n")
    (finding,) = refusal.value.findings
    assert finding.row == 3 and "still claim 2" in finding.message and shop.products.list().items == []


def test_the_same_product_made_again_carries_on(market, shop, mug):
    market.buy({"ONE": 2})
    market.promotion(percent="50", skus=["ONE"])
    cart = market.cart({"ONE": 1})
    shop.products.delete(mug.id)
    market.product("ONE", 1000, stock={}, title="mug")
    assert (market.stock("ONE"), shop.carts.get(cart.id).totals.total) == ((40, 0, 2), 500)


def test_another_variant_of_the_same_product_is_a_different_thing(market, shop, mug):
    variant = {"sku": "TWO", "prices": {"GBP": 1000}}
    shop.products.add_variant(mug.id, variant | {"options": {"Color": "Sage"}, "stock": {"main": 3}})
    shop.skus.delete("TWO")
    shop.products.add_variant(mug.id, variant | {"options": {"Color": "Ink"}})
    assert market.stock("TWO") == (0, 0, 0)


def test_a_carts_line_does_not_turn_into_the_new_product(market, shop, mug):
    cart = market.cart({"ONE": 4})
    shop.products.delete(mug.id)
    armchair(market)
    assert lines(shop.carts.get(cart.id)) == [("Mug", 4, "discontinued")]
    assert lines(shop.carts.add_line(cart.id, "ONE")) == [("Armchair", 1, None)]


def test_signing_in_does_not_give_the_new_product_the_old_quantity(market, shop, mug):
    customer = shop.customers.create({"email": "pat@example.com"}).id
    market.cart({"ONE": 4}, customer_id=customer)
    shop.products.delete(mug.id)
    armchair(market)
    merged = shop.accounts.mint_session(customer, cart_id=market.cart({"ONE": 1}).id).cart
    assert lines(merged) == [("Armchair", 1, None)]


def test_a_promotion_covers_the_new_product_only_once_staff_name_it(market, shop, mug):
    market.product("TEA", 400)
    promotion = market.promotion(percent="50", skus=["ONE"])
    market.promotion(buy=1, get=1, skus=["TEA"], get_skus=["ONE"])
    shop.products.delete(mug.id)
    armchair(market)
    assert market.cart({"ONE": 1, "TEA": 2}).totals.discount == 0
    shop.promotions.update(promotion.id, {"skus": [*shop.promotions.get(promotion.id).skus, "ONE"]})
    assert market.cart({"ONE": 1}).totals.discount == 25000


def test_it_is_known_whether_a_sku_was_reused_since_a_time(market, shop, mug):
    before = market.clock()
    market.clock.advance(hours=1)
    shop.products.delete(mug.id)
    armchair(market)
    market.clock.advance(hours=1)
    with shop.ctx.read() as tx:
        assert [reused_since(tx, *asked) for asked in (("ONE", before), ("ONE", tx.now), ("TWO", before))] == [
            True,
            False,
            False,
        ]
