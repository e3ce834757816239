import pytest

from tests.after_sale.steps import balance, intent, nothing_written, operations, refused
from tests.support.market import at_once, units


@pytest.fixture
def owing(market, paid):
    """10.00 more than its authorization of 30.00."""
    market.edit(paid, add=units(A=1))
    return market.order(paid)


@pytest.mark.both_databases
def test_nothing_ships_until_the_link_is_paid_and_then_both_payments_are_captured(market, owing):
    parcel = market.shop.shipments.create(owing.id)
    with nothing_written(market.shop), refused("payment_required"):
        market.shop.shipments.dispatch(parcel.id)
    after = market.pay(market.open_link(owing))
    assert (after.id, after.state, after.payment_url, balance(market)) == (owing.id, "paid", None, 0)
    assert market.shop.shipments.dispatch(parcel.id).state == "dispatched"
    assert operations(market, owing) == [("capture", 3000, "succeeded"), ("capture", 1000, "succeeded")]
    assert market.take_back(owing, A=4).paid_out == 4000
    assert (balance(market), market.alerts(), len(market.orders())) == (0, [], 1)


def test_capturing_by_hand_takes_every_authorization(market, owing):
    market.pay(market.open_link(owing))
    assert market.shop.orders.capture(owing.id).money.captured == 4000


def test_staff_may_send_it_on_trust_or_record_the_rest(market, owing):
    parcel = market.shop.shipments.create(owing.id)
    assert market.shop.shipments.dispatch(parcel.id, allow_unpaid=True).state == "dispatched"
    assert (balance(market), market.order(owing).money.to_pay) == (3000, 1000)
    assert market.shop.orders.mark_paid(owing.id).state == "fulfilled"


def test_marking_it_paid_records_only_what_the_authorization_lacks(market, owing):
    money = market.shop.orders.mark_paid(owing.id).money
    assert (money.captured, money.outstanding, money.to_pay) == (1000, 3000, 0)


def test_an_unpaid_order_is_paid_by_link_and_no_longer_awaited(market):
    market.product("A", 1000)
    order = market.buy({"A": 1}, payment_method="manual")
    assert market.pay(market.open_link(order)).state == "paid"
    shown = market.shop.store.order(order.id)
    assert (shown.pay_by, shown.payment_instructions) == (None, None)
    market.ship(order)
    market.later(days=20)
    assert (market.order(order).state, balance(market)) == ("fulfilled", 1000)


def test_an_order_that_lost_its_authorization_is_paid_by_link(market, paid):
    market.sandbox.dashboard.lapse(intent(paid))
    market.later(minutes=6)
    assert (market.alerts(), market.order(paid).money.to_pay) == (["authorization_lost"], 3000)
    market.pay(market.open_link(paid))
    market.ship(paid)
    assert (market.alerts(), balance(market)) == ([], 3000)


def test_a_link_is_refused_once_paid_for_another_amount_or_with_no_page(market, owing):
    with nothing_written(market.shop):
        with refused("amount_changed"):
            market.open_link(owing, expected_amount=900)
        with refused("no_payment_page"):
            market.open_link(owing, payment_method="manual")
    market.pay(market.open_link(owing))
    with nothing_written(market.shop), refused("already_paid"):
        market.open_link(owing, expected_amount=1000)


@pytest.mark.both_databases
def test_however_often_it_is_opened_there_is_one_page_to_pay(market, owing):
    pages = at_once([lambda: market.open_link(owing)] * 5)
    assert len({page.payment_url for page in pages}) == 1
    market.edit(owing, add=units(A=1))
    assert market.open_link(owing).to_pay == 2000
    assert market.shop.checkout.get(pages[0].id).state == "abandoned"


@pytest.mark.parametrize(("capture", "method"), [("dispatch", "4242424242424242"), ("checkout", "delayed")])
def test_a_page_paid_after_the_money_was_no_longer_owed_costs_the_shopper_nothing(market, capture, method):
    market.shop.profile.update({"capture": capture})
    market.product("A", 1000)
    order = market.buy({"A": 1}, payment_method="manual")
    page = market.open_link(order)
    market.shop.orders.mark_paid(order.id)
    market.pay(page, method)
    market.later(minutes=6)
    market.later(minutes=6)
    after = market.order(order)
    assert (after.state, after.money.owed_back, balance(market), market.alerts()) == ("paid", 0, 0, [])


def test_a_page_opened_in_time_is_waited_for(market, owing):
    market.later(days=2, hours=23, minutes=50)
    page = market.open_link(owing)
    market.later(minutes=15)
    assert market.pay(page).money.total == 4000
    market.later(hours=1)
    assert (market.order(owing).state, market.stock("A")) == ("paid", (10, 0, 4))


def test_a_link_payment_whose_shopper_never_returns_is_found(market, owing):
    market.sandbox.pay(market.open_link(owing).payment_url)
    market.later(minutes=6)
    assert market.order(owing).state == "paid"


def test_a_debit_by_link_that_fails_leaves_the_rest_of_the_order_standing(market):
    market.shop.profile.update({"capture": "checkout"})
    market.product("A", 1000)
    order = market.buy({"A": 1})
    market.edit(order, add=units(A=1))
    assert market.pay(market.open_link(order), "delayed_fail").money.to_pay == 0
    market.later(minutes=6)
    assert (market.order(order).money.to_pay, market.alerts()) == (1000, ["authorization_lost"])
    market.later(days=3)
    assert (market.order(order).state, market.stock("A")[2], market.alerts()) == ("paid", 1, [])


def test_a_link_paid_in_time_during_an_outage_does_not_lapse(market, owing):
    market.later(days=2, hours=20)
    market.sandbox.pay(market.open_link(owing).payment_url)
    market.sandbox.faults.next("*", "500", times=1000)
    market.later(hours=3)
    market.later(hours=2)
    market.sandbox.faults.clear()
    market.later(hours=1)
    assert (market.order(owing).money.total, market.order(owing).state) == (4000, "paid")


@pytest.mark.parametrize("method", ["4242424242424242", "delayed"])
def test_an_unpaid_order_is_not_canceled_while_its_link_is_being_paid(market, method):
    market.product("A", 1000)
    order = market.buy({"A": 1}, payment_method="manual")
    market.later(days=13, hours=23, minutes=50)
    page = market.open_link(order)
    market.later(minutes=15)
    market.pay(page, method)
    market.later(minutes=20)
    assert market.order(order).state == "paid"


def test_the_page_of_an_order_that_is_canceled_is_closed(market, owing):
    page = market.open_link(owing)
    market.shop.store.cancel_order(owing.id, key=market.key_of(owing))
    market.later(seconds=30)
    market.later(seconds=30)
    assert market.shop.checkout.get(page.id).state == "abandoned"


def test_goods_go_on_trust_for_what_is_lacking_now(market):
    market.product("A", 1000)
    order = market.buy({"A": 1}, payment_method="manual")
    page = market.open_link(order)
    market.edit(order, add=units(A=2))
    market.pay(page)
    parcel = market.shop.shipments.dispatch(market.shop.shipments.create(order.id).id, allow_unpaid=True)
    assert (parcel.state, balance(market), market.order(order).money.to_pay) == ("dispatched", 1000, 2000)
