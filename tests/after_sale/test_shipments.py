"""Packing, sending, collecting, losing and canceling."""

import pytest

from tests.after_sale.steps import balance, committed_at, history, nothing_written, operations, refused
from tests.support.market import ADDRESS, units


def contents(parcels):
    return [(parcel.location, {line.sku: line.quantity for line in parcel.lines}) for parcel in parcels]


def test_suggestions_follow_the_commitments(market, north):
    market.product("A", 1000, stock={"main": 2, "north": 1})
    market.product("LOOSE", 100, stock={}, track_inventory=False)
    order = market.buy({"A": 3, "LOOSE": 4})
    assert contents(market.shop.shipments.suggest(order.id)) == [("main", {"A": 2, "LOOSE": 4}), ("north", {"A": 1})]
    market.ship(order)
    assert contents(market.shop.shipments.suggest(order.id)) == [("north", {"A": 1})]
    market.ship(order)
    assert (market.order(order).state, market.stock("A"), market.stock("LOOSE")) == ("fulfilled", (0, 0, 0), (0, 0, 0))
    with refused("exceeds_quantity"):
        market.shop.shipments.create(order.id)


@pytest.mark.both_databases
def test_packing_elsewhere_moves_the_commitment_if_the_stock_is_there(market, north):
    market.product("A", 1000, stock={"main": 3, "north": 2})
    order = market.buy({"A": 3})
    with nothing_written(market.shop), refused("out_of_stock"):
        market.shop.shipments.create(order.id, location="north", lines=units(A=3))
    parcel = market.shop.shipments.create(order.id, location="north", lines=units(A=2))
    assert committed_at(market, "A") == {"main": 1, "north": 2}
    market.shop.orders.cancel(order.id, lines=units(A=1))
    assert committed_at(market, "A") == {"north": 2}
    market.shop.shipments.dispatch(parcel.id)
    assert {code: level.on_hand for code, level in market.shop.skus.get("A").locations.items()} == {
        "main": 3,
        "north": 0,
    }


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        ({"lines": units(A=4)}, "exceeds_quantity"),
        ({"lines": units(B=1)}, "unknown_sku"),
        ({"lines": []}, "invalid_input"),
        ({"location": "nowhere"}, "unknown_location"),
    ],
)
def test_a_refused_parcel_changes_nothing(market, paid, asked, code):
    with nothing_written(market.shop), refused(code):
        market.shop.shipments.create(paid.id, **asked)


def test_each_step_of_a_parcel_can_be_repeated(market, paid):
    shipments = market.shop.shipments
    parcel = shipments.create(paid.id, lines=units(A=1), idempotency_key="one")
    steps = (
        lambda: shipments.create(paid.id, lines=units(A=1), idempotency_key="one"),
        lambda: shipments.dispatch(parcel.id, carrier="Post", tracking_number="1"),
        lambda: shipments.update_tracking(parcel.id, {"tracking_number": "2"}),
        lambda: shipments.deliver(parcel.id),
    )
    for step in steps:
        first = step()
        with nothing_written(market.shop):
            assert step() == first
    assert (first.state, first.carrier, first.tracking_number) == ("delivered", "Post", "2")
    with refused("idempotency_key_reused"):
        shipments.create(paid.id, lines=units(A=2), idempotency_key="one")
    with refused("wrong_state"):
        shipments.lose(parcel.id)


def test_a_discarded_parcel_leaves_its_units_on_the_order(market, paid):
    parcel = market.shop.shipments.create(paid.id)
    assert [market.shop.shipments.discard(parcel.id).state for _ in range(2)] == ["canceled"] * 2
    assert (market.order(paid).lines[0].units, market.stock("A")) == ({"open": 3}, (10, 0, 3))
    with refused("wrong_state"):
        market.shop.shipments.dispatch(parcel.id)


@pytest.fixture
def pickup(market):
    market.shop.locations.create({"code": "counter", "name": "Counter", "pickup": True})
    market.product("A", 1000, stock={"main": 9, "counter": 2})
    return market.buy({"A": 2}, shipping_method="pickup", pickup_point="counter")


def test_a_pickup_order_is_made_ready_then_captured_on_collection(market, pickup):
    parcel = market.shop.orders.mark_ready(pickup.id)
    with nothing_written(market.shop):
        assert market.shop.orders.mark_ready(pickup.id) == parcel
    assert (parcel.state, parcel.location, balance(market)) == ("ready", "counter", 0)
    assert [market.shop.shipments.collect(parcel.id).state for _ in range(2)] == ["delivered"] * 2
    assert (market.order(pickup).state, balance(market), market.stock("A")) == ("fulfilled", 2000, (9, 0, 0))


def test_a_pickup_order_takes_stock_only_at_its_counter(market, pickup):
    shop = market.shop
    with refused("wrong_state"):
        shop.shipments.create(pickup.id, location="main")
    shop.shipments.collect(shop.orders.mark_ready(pickup.id).id)
    returned = shop.returns.receive(shop.returns.approve(shop.returns.create(pickup.id, units(A=1)).id).id)
    shop.returns.inspect(returned.id, [{"sku": "A", "outcome": "damaged"}])
    with refused("out_of_stock"):
        shop.returns.exchange(returned.id)


def test_a_posted_order_cannot_be_collected(market, paid):
    with refused("wrong_state"):
        market.shop.orders.mark_ready(paid.id)
    with refused("wrong_state"):
        market.shop.shipments.collect(market.shop.shipments.create(paid.id).id)


def test_canceling_everything_voids_and_returns_shipping_and_the_coupon(market, courier):
    market.product("A", 1000, stock=10)
    market.promotion(code="ONCE", percent="10", max_uses=1)
    order = market.buy({"A": 2}, code="ONCE", shipping_method="courier")
    first = market.shop.orders.cancel(order.id, lines=units(A=1), reason="Changed mind", idempotency_key="one")
    with nothing_written(market.shop):
        assert (
            market.shop.orders.cancel(order.id, lines=units(A=1), reason="Changed mind", idempotency_key="one") == first
        )
    rest = market.shop.orders.cancel(order.id)
    assert [(c.amount, c.shipping, c.paid_out) for c in (first, rest)] == [(900, 0, 0), (1400, 500, 0)]
    assert (operations(market, order), market.stock("A")) == ([("void", 0, "succeeded")], (10, 0, 0))
    assert market.sandbox.dashboard.objects("payment_intent")[0]["status"] == "canceled"
    assert market.buy({"A": 1}, code="ONCE").totals.total == 900
    with refused("wrong_state"):
        market.shop.orders.cancel(order.id)


def test_a_cancellation_takes_loose_units_first_then_opens_the_newest_parcel(market, paid):
    shipments = market.shop.shipments
    older, newer = (shipments.create(paid.id, lines=units(A=1)) for _ in range(2))
    market.shop.orders.cancel(paid.id, lines=units(A=2))
    assert [shipments.get(parcel.id).state for parcel in (older, newer)] == ["packing", "canceled"]
    shipments.dispatch(older.id)
    assert (balance(market), market.stock("A")) == (1000, (9, 0, 0))
    with refused("exceeds_quantity"):
        market.shop.orders.cancel(paid.id, lines=units(A=1))


def test_canceling_what_is_left_after_a_dispatch_keeps_the_shipping(market, courier):
    market.product("A", 1000)
    order = market.buy({"A": 2}, shipping_method="courier")
    market.ship(order, lines=units(A=1))
    assert market.shop.orders.cancel(order.id).paid_out == 1000
    assert (market.order(order).state, balance(market)) == ("fulfilled", 1500)


def test_a_lost_parcel_is_written_off_once_then_reshipped_for_nothing(market, sent):
    shipments, parcel = market.shop.shipments, sent.shipments[0]
    for _ in range(2):
        shipments.lose(parcel.id)
    assert (market.stock("A"), market.alerts()) == ((7, 0, 0), ["parcel_lost"])
    assert [m.quantity for m in market.shop.skus.movements("A").items if m.kind == "write_off"] == [3]
    assert contents(shipments.reship(parcel.id)) == [("main", {"A": 3})]
    assert (market.order(sent).state, market.alerts()) == ("partially_fulfilled", [])
    market.ship(sent)
    assert (market.stock("A"), balance(market), market.order(sent).lines[0].credited) == ((4, 0, 0), 3000, 0)
    assert "order.paid" not in history(market, sent)


def test_reshipping_twice_does_not_take_another_lost_parcels_units(market, paid):
    shipments = market.shop.shipments
    first, _ = (shipments.lose(market.ship(paid, lines=units(A=1)).id) for _ in range(2))
    shipments.reship(first.id)
    with nothing_written(market.shop):
        shipments.reship(first.id)
    assert market.order(paid).lines[0].units == {"open": 2, "lost": 1}


def test_a_lost_parcel_that_cannot_be_replaced_is_refunded(market):
    market.product("A", 1000, stock=2)
    order = market.buy({"A": 2})
    parcel = market.shop.shipments.lose(market.ship(order).id)
    with refused("out_of_stock"):
        market.shop.shipments.reship(parcel.id)
    assert market.refund(order, lines=units(A=2)).paid_out == 2000
    assert (market.order(order).lines[0].units, market.stock("A"), market.alerts()) == (
        {"written_off": 2},
        (0, 0, 0),
        [],
    )
    with refused("wrong_state"):
        market.shop.shipments.reship(parcel.id)


def test_losing_a_parcel_that_was_already_refunded_leaves_nothing_to_decide(market, sent):
    market.refund(sent, lines=units(A=3))
    market.shop.shipments.lose(sent.shipments[0].id)
    assert (market.order(sent).lines[0].units, market.alerts()) == ({"written_off": 3}, [])


def test_returning_a_refunded_unit_does_not_use_up_a_lost_ones_claim(market):
    shop = market.shop
    market.product("A", 1000)
    order = market.buy({"A": 2})
    _, second = (market.ship(order, lines=units(A=1)) for _ in range(2))
    market.refund(order, lines=units(A=1))
    shop.shipments.lose(second.id)
    assert shop.returns.receive_unannounced(order.id, [{"sku": "A", "outcome": "restock"}]).refund_id is None
    assert contents(shop.shipments.reship(second.id)) == [("main", {"A": 1})]


def test_an_address_is_corrected_by_a_new_record(market, paid):
    moved = ADDRESS | {"name": "Sample Neighbor", "line1": "2 High Street"}
    market.shop.orders.correct_address(paid.id, moved)
    with nothing_written(market.shop):
        market.shop.orders.correct_address(paid.id, moved)
    after = market.order(paid)
    assert (after.shipping_address.line1, after.original_shipping_address.line1) == ("2 High Street", "1 High Street")
    assert [order.id for order in market.shop.orders.list(q="sample n").items] == [paid.id]
    market.ship(paid)
    with refused("wrong_state"):
        market.shop.orders.correct_address(paid.id, ADDRESS)


def test_an_address_that_is_taxed_differently_is_refused(market):
    market.shop.tax_rates.create({"name": "State", "country": "US", "region": "NY", "percent": "4"})
    market.product("A", 1000)
    home = ADDRESS | {"country": "US", "region": "NY", "city": "Albany", "postal_code": "12207"}
    order = market.buy({"A": 1}, shipping_address=home)
    for elsewhere in (ADDRESS, home | {"region": "OR", "city": "Salem", "postal_code": "97301"}):
        with refused("address_changes_tax"):
            market.shop.orders.correct_address(order.id, elsewhere)


def test_one_shipment_of_a_pickup_order_is_made_ready_without_the_rest(market, pickup):
    part = market.shop.shipments.create(pickup.id, lines=units(A=1))
    assert market.shop.shipments.mark_ready(part.id).state == "ready"
    assert market.order(pickup).lines[0].units == {"open": 1, "packed": 1}
    assert market.shop.orders.list(to_ship=True).items == []
