"""Stock across locations, and what staff are told when it falls short."""

from functools import partial

import pytest

from tests.after_sale.steps import refused
from tests.support.market import at_once, units
from tillwright.errors import Refusal

COLLECT = {"shipping_method": "pickup", "pickup_point": "depot", "shipping_address": None}


@pytest.fixture
def order(market, shop):
    """For two of the three jugs at Main."""
    shop.locations.create({"code": "depot", "name": "Depot", "pickup": True})
    market.product("JUG", 1000, stock=3)
    return market.buy({"JUG": 2})


def available(shop):
    return {code: level.available for code, level in shop.skus.get("JUG").locations.items()}


def test_a_transfer_moves_only_what_is_free_and_only_once(shop, admin, order):
    def transfer(quantity, to="depot", **options):
        body = {"from_location": "main", "to_location": to, "quantity": quantity}
        return admin.post("/skus/JUG/transfers", json=body, **options)

    assert (transfer(2).status_code, transfer(2).json()["shortages"][0]["available"]) == (409, 1)
    assert [transfer(1, to).status_code for to in ("main", "nowhere")] == [422, 422]
    assert [transfer(1, headers={"Idempotency-Key": "k"}).status_code for _ in range(2)] == [201, 201]
    assert available(shop) == {"depot": 1, "main": 0}
    assert shop.audit.run().ok


@pytest.mark.both_databases
def test_a_transfer_and_a_buyer_never_both_get_the_last_unit(market, shop, order):
    for sku in "ABCDEF":
        market.product(sku, 1000, stock=1)
        move = partial(shop.skus.transfer_stock, sku, from_location="main", to_location="depot", quantity=1)
        at_once([move, partial(market.start, market.cart({sku: 1}), payment_method="manual")])
        assert {level.available for level in shop.skus.get(sku).locations.values()} == {0}
    assert shop.audit.run().ok


@pytest.mark.both_databases
def test_no_location_sells_what_the_shop_as_a_whole_lacks(market, shop, order):
    shop.skus.adjust_stock("JUG", change=-3)
    shop.skus.adjust_stock("JUG", location="depot", change=3)
    assert [alert.message[:39] for alert in shop.alerts.list().items] == ["Orders at main are now 2 short of JUG. "]
    assert market.cart({"JUG": 3}, **COLLECT).lines[0].available == 1

    carts = [market.cart({"JUG": 1}, **COLLECT) for _ in range(6)]
    results = at_once(partial(market.start, cart, payment_method="manual") for cart in carts)
    assert sum(not isinstance(result, Refusal) for result in results) == 1
    shop.skus.transfer_stock("JUG", from_location="depot", to_location="main", quantity=2)
    assert (available(shop), market.alerts()) == ({"depot": 0, "main": 0}, [])
    assert shop.audit.run().ok


def test_each_count_that_leaves_orders_short_is_reported_until_it_is_mended(market, shop, order):
    for _ in range(2):
        shop.skus.adjust_stock("JUG", on_hand=2)
        assert market.alerts() == []
        shop.imports.stock(b"sku,stock,location\nJUG,1,main\n")
        assert market.alerts() == ["stock_short"]
    shop.orders.cancel(order.id, lines=units(JUG=1))
    assert market.alerts() == []


def test_sending_more_than_was_counted_is_reported(market, shop):
    market.product("LATER", 1000, stock=1, backorder=True)
    order = market.buy({"LATER": 3})
    assert market.alerts() == []
    market.ship(order)
    assert "2 more LATER left main than were counted" in shop.alerts.list().items[0].message


def test_a_reused_sku_does_not_inherit_stock(market, shop):
    shop.products.delete(market.product("ONE", 1000, stock=40, title="Mug").id)
    shop.products.create({"title": "Armchair", "variants": [{"sku": "ONE", "prices": {"GBP": 90000}}]})
    assert shop.store.product("armchair").variants[0].available == 0
    assert shop.audit.run().ok


def test_stock_that_is_not_tracked_cannot_be_counted(market, shop):
    market.product("PDF", 1000, stock={}, track_inventory=False)
    with refused("not_tracked"):
        shop.skus.adjust_stock("PDF", on_hand=5)
    assert shop.skus.movements("PDF").items == []


def test_stock_at_a_location_that_is_off_is_on_hand_but_not_available(shop, order):
    shop.skus.adjust_stock("JUG", location="depot", on_hand=10)
    shop.locations.update("depot", {"active": False})
    stock = shop.skus.get("JUG").stock
    assert (stock.on_hand, stock.available) == (13, 1)


def test_an_order_has_at_most_so_many_of_a_variant(market, shop):
    market.product("RARE", 1000, max_per_order=3)
    cart = market.cart({"RARE": 3})
    for more in (
        partial(shop.carts.add_line, cart.id, "RARE"),
        partial(shop.carts.update_line, cart.id, cart.lines[0].id, 4),
    ):
        with refused("over_max_per_order"):
            more()
    shop.skus.update("RARE", {"max_per_order": 2})
    with refused("out_of_stock") as caught:
        market.start(cart)
    assert caught.value.quote.totals.total == 2000


def test_a_shortage_alert_clears_when_a_checkout_lets_go(market, shop):
    market.product("VASE", 1000, stock=3)
    first, second = (market.start(market.cart({"VASE": 1})) for _ in range(2))
    shop.skus.adjust_stock("VASE", on_hand=0)
    shop.skus.adjust_stock("VASE", on_hand=1)
    assert market.alerts() == ["stock_short"]
    shop.checkout.abandon(first.id)
    assert market.alerts() == [] and shop.checkout.get(second.id).state == "open"


def test_a_count_given_to_an_untracked_variant_is_not_available_until_it_is_tracked(market, shop):
    market.product("PDF", 1000, stock=3, track_inventory=False)
    market.buy({"PDF": 50})
    variant = shop.skus.get("PDF")
    assert (variant.stock.available, variant.locations["main"].available) == (0, 0)
    assert shop.skus.update("PDF", {"track_inventory": True}).stock.available == 3
