"""A repeat is the same request and changes nothing. Another request in its place is refused."""

from datetime import timedelta

import pytest

from tests.after_sale.steps import balance, inspected, nothing_written, outcomes, received, refused
from tests.support.market import ADDRESS, units


@pytest.fixture
def mugs(market):
    colors = [{"sku": c.upper(), "options": {"Color": c}, "stock": {"main": 5}} for c in ("Sage", "Ink", "Rust")]
    market.shop.products.create({"title": "Mug", "variants": [each | {"prices": {"GBP": 1800}} for each in colors]})
    order = market.buy({"SAGE": 2})
    market.ship(order)
    return order


def only_the_same_is_accepted(shop, same, different):
    first = same()
    with nothing_written(shop):
        assert same() == first
        with refused("wrong_state"):
            different()


def test_an_exchange(market, mugs):
    returned = inspected(market, mugs, SAGE=1)

    def exchange(sku):
        return lambda: market.shop.returns.exchange(returned.id, lines=[{"sku": "SAGE", "quantity": 1, "for_sku": sku}])

    only_the_same_is_accepted(market.shop, exchange("INK"), exchange("RUST"))
    (replacement,) = market.order(mugs).lines[0].exchanged_for
    assert (replacement.sku, replacement.options, replacement.quantity) == ("INK", {"Color": "Ink"}, 1)


def test_a_returns_refund(market, mugs):
    refund, returned = market.shop.returns.refund, inspected(market, mugs, SAGE=2)
    only_the_same_is_accepted(
        market.shop, lambda: refund(returned.id, lines=units(SAGE=1)), lambda: refund(returned.id)
    )
    assert balance(market) == 1800


def test_an_approval(market, mugs):
    approve, returned = market.shop.returns.approve, market.shop.returns.create(mugs.id, units(SAGE=1))
    label = "https://labels.example/1"
    only_the_same_is_accepted(market.shop, lambda: approve(returned.id), lambda: approve(returned.id, label_url=label))


def test_an_inspection(market, mugs):
    returned = received(market, mugs, SAGE=1)

    def inspect(outcome):
        return lambda: market.shop.returns.inspect(returned.id, outcomes(outcome, SAGE=1))

    only_the_same_is_accepted(market.shop, inspect("damaged"), inspect("restock"))


def test_a_dispatch(market, paid):
    shipment = market.shop.shipments.create(paid.id)

    def dispatch(number):
        return lambda: market.shop.shipments.dispatch(shipment.id, tracking_number=number)

    only_the_same_is_accepted(market.shop, dispatch("AB1"), dispatch("AB2"))


def test_a_delivery_keeps_the_day_it_happened(market, sent):
    shipment, arrived = sent.shipments[0], market.clock() + timedelta(days=2)
    market.later(days=5)

    def deliver(at):
        return lambda: market.shop.shipments.deliver(shipment.id, delivered_at=at)

    for impossible in (arrived - timedelta(days=3), arrived + timedelta(days=4)):
        with refused("invalid_input"):
            deliver(impossible)()
    only_the_same_is_accepted(market.shop, deliver(arrived), deliver(arrived + timedelta(days=1)))
    assert market.shop.shipments.get(shipment.id).delivered_at == arrived


def test_a_shipment_that_has_been_replaced_is_not_reshipped(market, sent):
    shipments, lost = market.shop.shipments, sent.shipments[0]
    shipments.lose(lost.id)
    assert shipments.reship(lost.id) == shipments.reship(lost.id) != []
    market.ship(sent)
    with nothing_written(market.shop), refused("wrong_state"):
        shipments.reship(lost.id)


def test_a_shipment_whose_goods_came_back_cannot_be_lost(market, paid):
    first = market.ship(paid, lines=units(A=2))
    market.take_back(paid, A=1)
    second = market.ship(paid)
    with nothing_written(market.shop), refused("wrong_state"):
        market.shop.shipments.lose(first.id)
    assert market.shop.shipments.lose(second.id).state == "lost"


def test_an_early_capture_is_no_longer_news_once_the_goods_have_left(market, paid):
    market.later(days=6, hours=1)
    assert market.alerts() == ["captured_early"]
    market.ship(paid)
    assert market.alerts() == []


def test_an_order_is_to_ship_while_any_of_its_goods_are(market, paid):
    def to_ship():
        return [order.id for order in market.shop.orders.list(to_ship=True).items]

    market.buy({"A": 1}, payment_method="manual")
    market.ship(paid, lines=units(A=2))
    assert to_ship() == [paid.id]
    market.ship(paid)
    assert to_ship() == []
    market.shop.returns.exchange(inspected(market, paid, A=1).id)
    assert to_ship() == [paid.id]


def test_an_address_is_not_corrected_to_where_its_shipping_method_does_not_go(market):
    zone = {"zone": [{"country": "GB", "postcodes": ["SW1"]}]}
    market.shop.shipping_methods.create({"code": "bike", "name": "Bike", "prices": {"GBP": 0}} | zone)
    market.product("A", 1000)
    order = market.buy({"A": 1}, shipping_method="bike")
    with nothing_written(market.shop), refused("address_not_served"):
        market.shop.orders.correct_address(order.id, ADDRESS | {"city": "Leeds", "postal_code": "LS1 4AP"})
    nearby = ADDRESS | {"postal_code": "SW1E 5JL"}
    assert market.shop.orders.correct_address(order.id, nearby).shipping_address.postal_code == "SW1E 5JL"
