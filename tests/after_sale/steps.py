"""Short ways to act on an order and to look at the result."""

from contextlib import contextmanager

import pytest
from sqlalchemy import select

from tests.support.market import units
from tillwright.errors import Refusal
from tillwright.runtime.db.schema import metadata

CAPTURE, VOID, REFUND = "POST /v1/payment_intents/*/capture", "POST /v1/payment_intents/*/cancel", "POST /v1/refunds"
EVERY_ATTEMPT = 3  # the adapter's own tries within one call


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message


@contextmanager
def nothing_written(shop):
    def rows():
        with shop.ctx.read() as tx:
            return {name: [tuple(row) for row in tx.all(select(table))] for name, table in metadata.tables.items()}

    before = rows()
    yield
    assert rows() == before


def intent(order):
    return order.payments[0].reference


def balance(market):
    return market.sandbox.dashboard.balance("gbp")


def operations(market, order):
    return [(operation.kind, operation.amount, operation.state) for operation in market.order(order).operations]


def history(market, order):
    return [event.type for event in market.shop.orders.timeline(order.id)]


def committed_at(market, sku):
    return {code: level.committed for code, level in market.shop.skus.get(sku).locations.items() if level.committed}


def outcomes(outcome, **quantities):
    return [line | {"outcome": outcome} for line in units(**quantities)]


def received(market, order, **quantities):
    returns = market.shop.returns
    return returns.receive(returns.approve(returns.create(order.id, units(**quantities)).id).id)


def inspected(market, order, outcome="restock", **quantities):
    return market.shop.returns.inspect(received(market, order, **quantities).id, outcomes(outcome, **quantities))


def paid_too_late(market):
    """An order under review: its hold was released while Stripe was unreachable, and its unit resold."""
    market.product("LAST", 1000, stock=1)
    late = market.start(market.cart({"LAST": 1}))
    market.sandbox.pay(late.payment_url)
    market.sandbox.faults.next("*", "500", times=1000)
    market.later(hours=12)
    market.sandbox.faults.clear()
    market.buy({"LAST": 1}, payment_method="manual", email="other@example.com")
    return market.shop.orders.get(market.shop.checkout.confirm(late.id).order_id)
