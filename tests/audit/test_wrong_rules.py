"""Records that agree with each other, as a wrong rule would leave them. The audit judges them by its own."""

from unittest import mock

import pytest

from tests.support.market import units
from tillwright.after_sale.edits import swaps
from tillwright.inventory.tables import movements, stock
from tillwright.invoices import register
from tillwright.orders import status
from tillwright.orders import units as order_units
from tillwright.orders.balance import Balance
from tillwright.orders.history import History
from tillwright.runtime.outbox import subscribers


def faults(market):
    return [fault.message for fault in market.shop.audit.run().faults]


@pytest.fixture
def jugs(market):
    """Three at Main, two of them in an open order."""
    market.shop.locations.create({"code": "depot", "name": "Depot"})
    market.product("JUG", 1000, stock=3)
    market.buy({"JUG": 2})


def enter(market, **changes):
    for location, change in changes.items():
        market.shop.skus.adjust_stock("JUG", location=location, change=change)


@pytest.mark.both_databases
@pytest.mark.usefixtures("jugs")
@pytest.mark.parametrize("method", ["stripe", "manual"])
@pytest.mark.parametrize("minutes", [0, 60])
def test_selling_one_locations_stock_while_another_is_short_is_overselling(market, method, minutes):
    enter(market, main=-3, depot=5)
    market.clock.advance(minutes=minutes)
    checkout = market.start(market.cart({"JUG": 3}), payment_method=method)
    with market.shop.ctx.write() as tx:  # as if the depot had been given only Main's three
        tx.run(movements.update().where(movements.c.on_hand == 5), on_hand=3, quantity=3)
        tx.run(stock.update().where(stock.c.on_hand == 5), on_hand=3)
    market.clock.advance(minutes=minutes / 6)
    market.pay(checkout)
    assert faults(market) == ["Across the shop, 2 more were sold than were there."]
    enter(market, depot=-1)
    assert faults(market) == ["Across the shop, 2 more were sold than were there."]
    enter(market, main=2, depot=1)
    assert faults(market) == []


@pytest.mark.usefixtures("jugs")
def test_a_count_after_the_sales_leaves_the_shop_short_and_not_oversold(market):
    enter(market, main=-3, depot=3)
    order = market.buy({"JUG": 1}, payment_method="manual")
    enter(market, main=3, depot=-3)
    market.shop.shipments.create(order.id, location="main")
    enter(market, main=-2)
    assert faults(market) == []


def test_a_return_credited_beyond_its_units(market):
    market.product("A", 4000)
    market.ship(order := market.buy({"A": 3}))
    returns = market.shop.returns
    back = returns.create(order.id, units(A=1))
    for step in (returns.approve, returns.ship, returns.receive):
        step(back.id)
    returns.inspect(back.id, [{"sku": "A", "quantity": 1, "outcome": "restock"}])
    market.refund(order, lines=units(A=1))
    assert faults(market) == []
    with mock.patch.object(order_units, "credited_on", return_value=[]):
        returns.refund(back.id)
    assert market.order(order).money.refunded == 8000
    assert faults(market) == [f"Return {back.id} has 1 of A to refund, but 2 are credited."]


@pytest.mark.parametrize("at_provider", [False, True])
@pytest.mark.parametrize("as_credit", [False, True])
def test_an_overpayment_goes_back_without_a_credit_note(market, at_provider, as_credit):
    market.product("A", 1800)
    market.product("B", 2300)
    order, dashboard = market.buy({"A": 1, "B": 1}), market.sandbox.dashboard
    market.shop.orders.cancel(order.id, lines=units(A=1))
    dashboard.capture(order.payments[0].reference)
    market.clock.advance(minutes=5)
    market.shop.jobs.reconcile()
    figure = "owed_back" if at_provider else "overpaid"
    with mock.patch.object(Balance, figure, 0 if as_credit else getattr(Balance, figure)):
        if at_provider:
            dashboard.refund(order.payments[0].reference, 1800)
            market.clock.advance(minutes=5)
            market.shop.jobs.reconcile()
        else:
            market.refund(order, amount=1800)
    money, note = market.order(order).money, market.order(order).refunds[-1]
    assert (money.total, money.refunded) == (500 if as_credit else 2300, 1800)
    expected = [f"Credit note {note.id} lowers the price by 1800, though 1800 was overpaid."] * as_credit
    assert faults(market)[-1:] == expected


def test_goodwill_given_before_an_overpayment_stands(market):
    market.product("A", 1000)
    order = market.buy({"A": 1}, payment_method="manual")
    market.shop.orders.mark_paid(order.id)
    market.refund(order, amount=300)
    market.shop.orders.mark_paid(order.id, amount=500)
    assert (market.order(order).money.owed_back, faults(market)) == (500, [])


@pytest.mark.parametrize(
    ("owner", "name", "wrong", "words"),
    [
        (Balance, "outstanding", 0, "shows outstanding as 0, but its records come to 600"),
        (Balance, "owed_back", 1, "shows owed_back as 1"),
        (Balance, "refundable", 1000, "shows refundable as 1000, but its records come to 400"),
        (History, "state", "paid", "by its records that is pending_payment"),
    ],
)
def test_a_mistake_in_the_shops_arithmetic_is_not_shared(market, owner, name, wrong, words):
    market.product("A", 1000)
    market.shop.orders.mark_paid(market.buy({"A": 1}, payment_method="manual").id, amount=400)
    assert faults(market) == []
    with mock.patch.object(owner, name, wrong):
        assert words in " ".join(faults(market))


def test_a_status_row_from_a_wrong_rule_is_found(market):
    market.product("A", 1000)
    with mock.patch.object(status, "derive", lambda history, right=status.derive: right(history) | {"to_ship": False}):
        market.buy({"A": 1})
        assert faults(market) == ["Its status row disagrees with its records on: to_ship."]


@pytest.mark.both_databases
def test_documents_may_wait_for_their_subscriber_but_not_be_skipped(market):
    market.product("A", 1000)
    order = market.buy({"A": 2})
    market.shop.orders.cancel(order.id, lines=units(A=1))
    assert faults(market) == []
    with mock.patch.object(register, "_enter", side_effect=RuntimeError):
        market.later(seconds=1)
    assert (market.shop.invoices.for_order(order.id), faults(market)) == ([], [])
    with market.shop.ctx.read() as tx:
        (stuck,) = subscribers.behind(tx)
    subscribers.skip(market.shop.ctx, stuck.subscriber, stuck.event_id)
    market.later(minutes=1)
    assert faults(market) == ["Its invoice less its credit notes is -1000, but the shop kept or is owed 1000."]


@pytest.fixture
def shirts(market):
    """Three small ones for 29.93 and 5.99 of tax, so that the second is worth a penny more than its price."""
    sizes = [{"sku": s, "options": {"Size": s}, "prices": {"GBP": 998}, "stock": {"main": 9}} for s in "SM"]
    market.shop.products.create({"title": "Shirt", "variants": sizes})
    market.shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.promotion(code="PENNY", amounts={"GBP": 1})
    order = market.buy({"S": 3}, code="PENNY")
    market.shop.orders.cancel(order.id, lines=units(S=1))
    return order


def test_rounding_may_leave_a_swap_with_a_discount_below_nothing(market, shirts):
    edit = market.edit(shirts, remove=units(S=1), add=units(M=1))
    assert (edit.difference, edit.added[0].discount, faults(market)) == (0, -1, [])


def test_a_swap_that_keeps_another_units_worth_is_found(market, shirts):
    with mock.patch.object(swaps, "worth", lambda cost, whole, _, part, right=swaps.worth: right(cost, whole, 0, part)):
        edit = market.edit(shirts, remove=units(S=1), add=units(M=1))
    assert faults(market) == [f"Edit {edit.id}: Its M does not keep the worth of the S that it was swapped for."]


def test_a_refund_may_fail_after_an_edit_that_counted_on_it(market):
    market.product("A", 1000)
    market.ship(order := market.buy({"A": 3}))
    market.refund(order, amount=2500)
    market.edit(order, add=units(A=2))
    market.shop.orders.cancel(order.id, lines=units(A=1))
    market.sandbox.dashboard.fail_refund(market.order(order).operations[-1].reference)
    market.later(minutes=10)
    assert (market.order(order).money.owed_back, faults(market)) == (1500, [])
