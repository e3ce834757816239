import pytest

from tests.faults.simulation import simulate
from tests.faults.verdict import judge


@pytest.mark.both_databases
def test_a_shop_among_faults_settles_to_agree_with_the_sandbox(database_url):
    _, verdict = simulate(database_url, seed=2, operations=600)  # a seed that meets each of these so soon
    assert verdict.problems == []
    webhooks = [f"webhook attempts: {fate}" for fate in ("drop", "hold", "repeat")]
    money = ("our balance, GBP", "our balance, EUR", "orders with several payments", "refunds: overpayment")
    for figure in ("payments with one order", "API calls: lose_reply", *money, *webhooks):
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
