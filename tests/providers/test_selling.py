import pytest

from tests.providers.stall import alerts, buy, fill_cart, kites, send, start, wait
from tests.providers.tokens import Slate, Tokens
from tillwright.errors import OutOfStock
from tillwright.payments import ProviderRefused


def test_a_sale_is_captured_at_dispatch_and_refunded_once(shop, arcade):
    order_id, tab = buy(shop, arcade)
    assert (shop.orders.get(order_id).state, tab.captured) == ("paid", 0)
    send(shop, order_id)
    for _ in range(2):
        shop.refunds.create(order_id, lines=kites(1), idempotency_key="1")
    money = shop.orders.get(order_id).money
    assert (money.captured, money.refunded) == (tab.captured, tab.refunded) == (6000, 2000)


def test_canceling_everything_voids_the_authorization(shop, arcade):
    order_id, tab = buy(shop, arcade)
    shop.orders.cancel(order_id)
    assert (shop.orders.get(order_id).state, tab.state) == ("canceled", "voided")


@pytest.mark.parametrize(("in_part", "moved"), [(True, (4000, 0)), (False, (6000, 2000))])
def test_a_cheaper_order_is_captured_in_part_or_else_in_full_and_refunded(shop_with, arcade, in_part, moved):
    shop = shop_with(Tokens(arcade, captures_in_part=in_part))
    order_id, tab = buy(shop, arcade)
    shop.orders.cancel(order_id, lines=kites(1))
    send(shop, order_id)
    money = shop.orders.get(order_id).money
    assert (money.captured, money.refunded) == (tab.captured, tab.refunded) == moved
    assert (money.outstanding, money.owed_back) == (0, 0)


def test_a_provider_that_captures_again_has_the_rest_taken_at_dispatch(shop_with, arcade):
    shop = shop_with(Tokens(arcade, captures_again=True))
    order_id, tab = buy(shop, arcade)
    tab.captures["at the counter"] = 1000
    shop.checkout.handle_webhook(*webhook(arcade.announce("changed", tab.checkout_id)), "tokens")
    send(shop, order_id)
    assert list(tab.captures.values()) == [1000, 5000]
    assert shop.orders.get(order_id).money.captured == 6000


def test_a_provider_that_captures_again_has_what_is_not_needed_voided(shop_with, arcade):
    shop = shop_with(Tokens(arcade, captures_again=True))
    order_id, tab = buy(shop, arcade)
    shop.orders.cancel(order_id, lines=kites(1))
    send(shop, order_id)
    assert (tab.state, tab.captured) == ("captured", 4000)


def webhook(request):
    return request["content"], request["headers"]["Arcade-Signature"]


def test_a_provider_that_charges_at_once_refunds_a_cancellation(shop_with, arcade):
    shop = shop_with(Tokens(arcade, authorizes=False, captures_in_part=False))
    order_id, tab = buy(shop, arcade, "captured")
    assert shop.orders.get(order_id).money.captured == 6000
    shop.orders.cancel(order_id, lines=kites(1))
    assert send(shop, order_id).state == "dispatched"
    assert (tab.captured, tab.refunded) == (6000, 2000)


def test_a_provider_with_no_page_waits_for_staff_and_is_told_of_refunds(shop_with):
    shop = shop_with(slate := Slate())
    checkout = start(shop, method="slate")
    assert (checkout.payment_url, shop.orders.get(checkout.order_id).state) == (None, "pending_payment")
    shop.orders.mark_paid(checkout.order_id)
    shop.refunds.create(checkout.order_id, amount=500, idempotency_key="1")
    (payment,) = shop.orders.get(checkout.order_id).payments
    assert list(slate.given_back.values()) == [(payment.id, 500, "GBP")]


def test_ending_a_checkout_closes_its_page(shop, arcade):
    checkout = start(shop)
    shop.checkout.abandon(checkout.id)
    assert arcade.tabs[checkout.id].closed


@pytest.mark.parametrize(("sold_meanwhile", "raised"), [(False, []), (True, ["needs_review"])])
def test_a_page_that_cannot_be_closed_makes_an_order_when_paid_late(shop_with, arcade, clock, sold_meanwhile, raised):
    shop = shop_with(Tokens(arcade, closes_page=False))
    late, rival = fill_cart(shop), fill_cart(shop)
    checkout = start(shop, late)
    with pytest.raises(OutOfStock):
        start(shop, rival)
    shop.checkout.abandon(checkout.id)
    if sold_meanwhile:
        start(shop, rival)
    arcade.pay(checkout.id)
    arcade.changes.clear()
    for _ in range(4):
        wait(shop, clock, minutes=15)
    (order,) = shop.orders.list().items
    assert [kind for kind in alerts(shop, order.id) if kind != "stock_short"] == raised


def test_a_part_that_the_provider_finds_too_small_is_captured_in_full_and_refunded(shop_with, arcade):
    class Converting(Tokens):
        def capture(self, reference, amount, currency, operation_id):
            if amount < 3000:
                raise ProviderRefused("That is under the minimum once converted.", code="amount_too_small")
            return super().capture(reference, amount, currency, operation_id)

    shop = shop_with(Converting(arcade))
    order_id, tab = buy(shop, arcade)
    shop.orders.cancel(order_id, lines=kites(2))
    assert send(shop, order_id).state == "dispatched"
    assert (tab.captured, tab.refunded, alerts(shop, order_id)) == (6000, 4000, [])
