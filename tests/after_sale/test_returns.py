"""Returns and exchanges."""

import pytest

from tests.after_sale.steps import balance, history, inspected, nothing_written, outcomes, received, refused
from tests.support.market import units


def returnable(market, order):
    return {line.sku: line.quantity for line in market.shop.store.order(order.id).returnable}


def test_a_return_goes_through_every_state_and_each_step_can_be_repeated(market, sent):
    returns = market.shop.returns
    returned = returns.create(sent.id, units(A=3), idempotency_key="one")
    findings = outcomes("restock", A=1) + outcomes("damaged", A=1) + outcomes("wrong_item", A=1)
    steps = (
        ("requested", 7, lambda: returns.create(sent.id, units(A=3), idempotency_key="one")),
        ("approved", 7, lambda: returns.approve(returned.id, label_url="https://example.com/label.pdf")),
        ("in_transit", 7, lambda: returns.ship(returned.id, tracking_number="R1")),
        ("received", 7, lambda: returns.receive(returned.id)),
        ("inspected", 8, lambda: returns.inspect(returned.id, findings)),
        ("refunded", 8, lambda: returns.refund(returned.id)),
    )
    for state, on_hand, step in steps:
        done = step()
        assert (done.state, market.stock("A")[0]) == (state, on_hand)
        assert returns.list(state=state).items == [done]
        with nothing_written(market.shop):
            assert step() == done
    assert (done.label_url, done.tracking_number) == ("https://example.com/label.pdf", "R1")
    assert (market.order(sent).state, balance(market)) == ("returned", 0)


def test_steps_cannot_be_skipped(market, sent):
    returns = market.shop.returns
    returned = returns.create(sent.id, units(A=1))
    for step in (returns.ship, returns.receive, returns.refund, returns.exchange):
        with refused("wrong_state"):
            step(returned.id)


def test_only_dispatched_units_that_are_in_no_other_return_can_come_back(market, paid):
    returns = market.shop.returns
    parcel = market.ship(paid, lines=units(A=2))
    with refused("exceeds_quantity"):
        returns.create(paid.id, units(A=3))
    first = returns.create(paid.id, units(A=2))
    with refused("exceeds_quantity"):
        returns.create(paid.id, units(A=1))
    with refused("wrong_state"):
        market.shop.shipments.lose(parcel.id)
    assert returns.reject(first.id, reply="Worn").reply == "Worn"
    assert (returnable(market, paid), balance(market)) == ({"A": 2}, 3000)


def test_inspection_covers_each_unit_once_and_missing_units_are_not_refunded(market, sent, north):
    returns, returned = market.shop.returns, received(market, sent, A=2)
    for wrong in (outcomes("restock", A=1), outcomes("restock", A=3), outcomes("restock", A=2, B=1)):
        with refused("invalid_input"):
            returns.inspect(returned.id, wrong)
    returns.inspect(returned.id, outcomes("restock", A=1) + outcomes("missing", A=1), location="north")
    with refused("wrong_state"):
        returns.inspect(returned.id, outcomes("restock", A=2))
    with refused("exceeds_quantity"):
        returns.refund(returned.id, lines=units(A=2))
    returns.refund(returned.id)
    assert (balance(market), market.order(sent).lines[0].units) == (2000, {"shipped": 2, "returned": 1})
    assert market.shop.skus.get("A").locations["north"].on_hand == 1


def test_staff_can_refund_only_part_of_a_return(market, sent):
    market.shop.returns.refund(inspected(market, sent, "wrong_item", A=2).id, lines=units(A=1))
    assert balance(market) == 2000


def test_the_shoppers_window_runs_from_delivery_and_does_not_bind_staff(market, paid):
    store = market.shop.store
    with refused("not_returnable"):
        store.request_return(paid.id, units(A=1))
    parcel = market.ship(paid)
    market.clock.advance(days=10)
    market.shop.shipments.deliver(parcel.id)
    market.clock.advance(days=29)
    assert store.request_return(paid.id, units(A=1), reason="Too big").requested_by == "shopper"
    assert returnable(market, paid) == {"A": 2}
    market.clock.advance(days=1)
    with refused("not_returnable"):
        store.request_return(paid.id, units(A=1))
    assert market.take_back(paid, A=1).amount == 1000


def test_a_late_parcel_opens_the_window_only_for_its_own_units(market, paid):
    market.ship(paid, lines=units(A=2))
    market.clock.advance(days=40)
    market.ship(paid)
    assert returnable(market, paid) == {"A": 1}
    market.shop.store.request_return(paid.id, units(A=1))
    assert returnable(market, paid) == {}


def test_a_return_from_an_early_parcel_does_not_use_up_a_later_ones_window(market, paid):
    market.ship(paid, lines=units(A=2))
    market.clock.advance(days=20)
    market.ship(paid)
    market.shop.store.request_return(paid.id, units(A=1))
    market.clock.advance(days=20)
    assert returnable(market, paid) == {"A": 1}


def test_an_unannounced_parcel_is_received_inspected_and_refunded_in_one_step(market, sent):
    returns, found = market.shop.returns, outcomes("restock", A=1) + outcomes("damaged", A=1)
    first = returns.receive_unannounced(sent.id, found, idempotency_key="one")
    assert (first.state, balance(market), market.stock("A")) == ("refunded", 1000, (8, 0, 0))
    with nothing_written(market.shop):
        assert returns.receive_unannounced(sent.id, found, idempotency_key="one") == first
        with refused("exceeds_quantity"):
            returns.receive_unannounced(sent.id, found)


def swap(sku, for_sku, quantity=1):
    return {"sku": sku, "for_sku": for_sku, "quantity": quantity}


def test_an_exchange_for_the_same_sku_sends_fresh_stock_and_no_money(market, sent):
    returned = inspected(market, sent, "damaged", A=2)
    done = market.shop.returns.exchange(returned.id)
    with nothing_written(market.shop):
        assert market.shop.returns.exchange(returned.id) == done
    assert (done.state, done.refund_id, market.stock("A")) == ("exchanged", None, (7, 0, 2))
    market.ship(sent)
    assert (market.order(sent).state, market.stock("A"), balance(market)) == ("fulfilled", (5, 0, 0), 3000)
    assert (market.take_back(sent, A=3).amount, history(market, sent).count("payment.captured")) == (3000, 1)


def test_another_size_is_sent_and_the_rest_of_the_return_refunded(market, shirts):
    order = market.buy({"S": 3})
    market.ship(order)
    market.shop.returns.exchange(inspected(market, order, S=3).id, lines=[swap("S", "M"), swap("S", "L")])
    assert [(line.line, line.sku) for line in market.ship(order).lines] == [("S", "M"), ("S", "L")]
    assert ([market.stock(sku)[0] for sku in "SML"], balance(market)) == ([3, 2, 2], 4000)
    assert returnable(market, order) == {"M": 1, "L": 1}
    assert (market.take_back(order, M=1).amount, market.stock("M")) == (2000, (3, 0, 0))


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        (swap("S", "NONE"), "unknown_sku"),
        (swap("S", "M", 2), "exceeds_quantity"),
        (swap("S", "L"), "out_of_stock"),
    ],
)
def test_an_exchange_must_be_for_goods_in_stock(market, shirts, asked, code):
    order = market.buy({"S": 2, "L": 3})
    market.ship(order)
    returned = inspected(market, order, S=1)
    with nothing_written(market.shop), refused(code):
        market.shop.returns.exchange(returned.id, lines=[asked])


@pytest.fixture
def two_mediums(market, shirts):
    """One was bought as M for 20.00. The other replaced an S that cost 10.00."""
    market.promotion(applies_to="line", percent="50", skus=["S"])
    order = market.buy({"S": 1, "M": 1})
    market.ship(order)
    market.shop.returns.exchange(inspected(market, order, S=1).id, lines=[swap("S", "M")])
    market.ship(order)
    return order


def test_a_replacement_that_is_also_a_line_keeps_the_worth_of_what_it_replaced(market, two_mediums):
    assert sorted(market.take_back(two_mediums, M=1).amount for _ in range(2)) == [1000, 2000]
    assert (balance(market), market.stock("M"), market.stock("S")) == (0, (3, 0, 0), (3, 0, 0))


def test_of_two_units_of_one_sku_the_unrefunded_one_is_returned_first(market, two_mediums):
    market.refund(two_mediums, lines=units(M=1))
    market.take_back(two_mediums, M=1)
    assert balance(market) == 0


def test_units_of_two_lines_under_one_sku_can_be_exchanged_apart(market, two_mediums):
    returned = inspected(market, two_mediums, M=2)
    market.shop.returns.exchange(returned.id, lines=[swap("M", "L"), swap("M", "S")])
    assert sorted(line.sku for line in market.ship(two_mediums).lines) == ["L", "S"]
    market.take_back(two_mediums, L=1, S=1)
    assert balance(market) == 0


def test_canceling_a_replacement_refunds_the_goods_but_not_the_delivery_that_was_made(market, courier):
    market.product("A", 1000)
    order = market.buy({"A": 1}, shipping_method="courier")
    market.ship(order)
    market.shop.returns.exchange(inspected(market, order, A=1).id)
    assert (market.shop.orders.cancel(order.id).paid_out, balance(market)) == (1000, 500)
