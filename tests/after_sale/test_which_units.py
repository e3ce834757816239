"""Each unit is credited once, and the record says which it was."""

from tests.after_sale.steps import balance, inspected, nothing_written, outcomes, received, refused
from tests.support.market import units


def whereabouts(refund):
    return [(each.where, each.quantity) for line in refund.lines for each in line.units]


def became(returned):
    return {each.outcome: each.quantity for each in returned.outcomes}


def test_a_returned_unit_refunded_by_line_is_not_refunded_again_with_its_return(market, sent):
    returned = inspected(market, sent, A=1)
    refund = market.refund(sent, lines=units(A=1))
    assert [(each.where, each.return_id) for each in refund.lines[0].units] == [("on_return", returned.id)]
    assert market.shop.returns.preview_refund(returned.id).amount == 0
    settled = market.shop.returns.refund(returned.id)
    assert (settled.refund_id, became(settled), balance(market)) == (None, {"refunded": 1}, 2000)


def test_a_unit_that_the_shopper_keeps_can_be_refunded_beside_a_return(market, sent):
    returned = inspected(market, sent, A=1)
    market.refund(sent, lines=[{"sku": "A", "quantity": 1, "where": "with_shopper"}])
    assert (market.shop.returns.refund(returned.id).state, balance(market)) == ("refunded", 1000)
    assert [(each.sku, each.quantity) for each in market.shop.store.order(sent.id).returnable] == [("A", 1)]


def test_a_sent_unit_can_be_refunded_without_canceling_an_unsent_one(market, paid):
    market.ship(paid, lines=units(A=2))
    refund = market.refund(paid, lines=[{"sku": "A", "quantity": 1, "where": "with_shopper"}])
    assert (whereabouts(refund), market.order(paid).lines[0].units) == (
        [("with_shopper", 1)],
        {"open": 1, "shipped": 2},
    )
    with nothing_written(market.shop), refused("exceeds_refundable"):
        market.refund(paid, lines=[{"sku": "A", "quantity": 2, "where": "with_shopper"}])
    assert whereabouts(market.refund(paid, lines=units(A=2))) == [("unsent", 1), ("with_shopper", 1)]


def test_a_return_says_what_became_of_each_unit(market, sent):
    returns, returned = market.shop.returns, received(market, sent, A=3)
    returns.inspect(returned.id, outcomes("damaged", A=2) + outcomes("missing", A=1))
    settled = returns.refund(returned.id, lines=units(A=1))
    assert (became(settled), settled.refund_state) == ({"refunded": 1, "not_refunded": 1, "missing": 1}, "succeeded")
    market.sandbox.dashboard.fail_refund(market.order(sent).operations[-1].reference)
    market.shop.jobs.reconcile()
    assert returns.get(returned.id).refund_state == "failed"


def test_a_return_with_nothing_paid_back_is_closed_and_not_refunded(market, sent):
    settled = market.shop.returns.refund(inspected(market, sent, "wrong_item", A=1).id, lines=[])
    assert (settled.state, became(settled), balance(market)) == ("closed", {"not_refunded": 1}, 3000)


def test_units_of_a_reused_sku_do_not_go_into_the_new_products_stock(market, sent):
    market.shop.products.delete(market.shop.skus.get("A").product_id)
    market.later(minutes=1)
    market.product("A", 500, stock=2, title="Something else")
    returned = received(market, sent, A=1)
    with nothing_written(market.shop), refused("sku_reused"):
        market.shop.returns.inspect(returned.id, outcomes("restock", A=1))
    market.shop.returns.inspect(returned.id, outcomes("damaged", A=1))
    with nothing_written(market.shop), refused("sku_reused"):
        market.shop.returns.exchange(returned.id)
    assert (market.shop.returns.refund(returned.id).state, market.stock("A")) == ("refunded", (2, 0, 0))
