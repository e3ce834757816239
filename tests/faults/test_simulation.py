import pytest

from tests.faults.simulation import simulate
from tests.faults.verdict import judge


@pytest.mark.both_databases
def test_a_shop_among_faults_settles_to_agree_with_the_sandbox(database_url):
    _, verdict = simulate(database_url, seed=3, operations=600)  # a seed that meets each of these so soon
    assert verdict.problems == []
    webhooks = [f"webhook attempts: {fate}" for fate in ("drop", "hold", "repeat")]
    money = ("our balance at stripe, GBP", "our balance at stripe, EUR", "payments at paypal", "refunds: overpayment")
    orders = [f"orders {how}" for how in ("with several payments", "edited", "paid by link", "with a custom line")]
    cards = ("gift cards: sold", "orders paid in part by gift card")
    for figure in ("payments with one order", "API calls: lose_reply", *money, *orders, *cards, *webhooks):
        assert verdict.figures[figure] > 0, figure


def test_the_verdict_notices_what_the_shop_has_not_heard_of(market):
    market.product("A", 1000)
    order = market.buy({"A": 1})
    market.ship(order)
    assert judge(market.shop, market.sandbox, {}).problems == []
    market.sandbox.dashboard.refund(order.payments[0].reference, 100)
    market.sandbox.pay(market.start(market.cart({"A": 1})).payment_url)
    problems = " ".join(judge(market.shop, market.sandbox, {}).problems)
    for words in ("still held", "refunded=100", "no order and no alert", "the balances differ"):
        assert words in problems


def test_the_verdict_notices_money_that_moved_at_paypal_or_on_a_card(market):
    market.shop.profile.update({"paypal": True})
    market.product("A", 1000)
    card = market.shop.gift_cards.create({"amount": 400, "currency": "GBP"})
    cart = market.shop.carts.apply_gift_card(market.cart({"A": 1}).id, card.code)
    market.ship(order := market.pay(market.start(cart, payment_method="paypal")))
    market.refund(order, amount=150)
    assert judge(market.shop, market.sandbox, {}, {card.id: 400}).problems == []
    market.sandbox.paypal.dashboard.refund(order.payments[1].reference, 100)
    market.shop.gift_cards.adjust(card.id, amount=1, reason="Unknown to the verdict")
    problems = " ".join(judge(market.shop, market.sandbox, {}, {card.id: 400}).problems)
    for words in ("refunded=100", "the balances differ at paypal", "it has 151 and holds 0, but should have 150"):
        assert words in problems
