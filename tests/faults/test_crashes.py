"""Real servers under load, killed. KILLS=50 runs the long version; add `-s` for its figures."""

import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice

import httpx
import pytest
import redis

from benchmarks.ports import free_port
from benchmarks.postgres import restartable_postgres
from tests.faults.buyers import Buyers, ChangingBuyers
from tests.faults.providers import dashboards
from tests.faults.verdict import every, judge, settle
from tests.support.market import key, open_market
from tests.support.servers import Node, redis_server, wait_until
from tillwright import Settings, Shop
from tillwright.cli.local_stripe import sandbox_for
from tillwright.runtime.clock import ManualClock

KILLS = int(os.environ.get("KILLS", "2"))
BASKET = {"A": 1, "B": 2}


def stock_up(url, stock=1_000_000, **profile):
    """Returns an admin key. No connection stays open, so that a restarted server recovers the database alone."""
    with ExitStack() as stack:
        market = open_market(stack, url, ManualClock())
        for sku in BASKET:
            market.product(sku, 1001, stock=stock)
        market.promotion(percent="10", max_uses=10**6)
        market.shop.profile.update(profile)
        return market.shop.keys.create("staff").key


@contextmanager
def afterward(url, buyers):
    """Checks that every buyer was told the truth, and that the shop settles to agree with the sandbox."""
    clock = ManualClock()
    with ExitStack() as stack:
        sandbox = sandbox_for(stack.enter_context(Shop.open(url, settings=Settings(), clock=clock)))
        settings = Settings(sandbox_url=stack.enter_context(stack.enter_context(closing(sandbox)).serve()))
        shop = stack.enter_context(Shop.open(url, settings=settings, clock=clock))
        assert shop.audit.run().faults == []
        assert {order_id: shop.orders.get(order_id).totals.total for order_id in buyers.orders} == buyers.orders
        settle(shop, sandbox, clock)
        verdict = judge(shop, sandbox, buyers.accepted, buyers.given)
        print(f"\nacknowledged {len(buyers.orders)}; retried {dict(buyers.interrupted)}; {dict(verdict.figures)}")
        assert verdict.problems == []
        assert verdict.figures["orders"] == len(buyers.orders)
        assert shop.alerts.list().items == []
        assert all(shop.refunds.get(refund_id).state == "succeeded" for refund_id in buyers.refunds)
        assert sum(len(each.objects("refund")) for each in dashboards(sandbox).values()) == len(buyers.refunds)
        assert buyers.interrupted, "nothing was interrupted"
        yield shop


@pytest.mark.both_databases
def test_every_acknowledged_order_survives_kill_9(database_url):
    port, dice = free_port(), random.Random(1)
    buyers = Buyers([f"http://127.0.0.1:{port}"], stock_up(database_url))
    with ExitStack() as nodes:
        node = nodes.enter_context(Node(database_url, port=port))
        with buyers.buying(BASKET) as wait_for:
            for _ in range(KILLS):
                wait_for(8)
                time.sleep(dice.uniform(0, 0.2))
                node.stop(signal.SIGKILL)
                node = nodes.enter_context(Node(database_url, port=port))
    with afterward(database_url, buyers) as shop:
        assert shop.skus.get("A").stock.available == 1_000_000 - len(buyers.orders)


@pytest.mark.both_databases
def test_split_payments_edits_and_link_payments_survive_kill_9(database_url):
    port, dice = free_port(), random.Random(1)
    buyers = ChangingBuyers([f"http://127.0.0.1:{port}"], stock_up(database_url, paypal=True))
    steps = ("split payment", "addition", "link payment", *islice(cycle(buyers.STEPS), max(0, KILLS - 3)))
    with ExitStack() as nodes:
        node = nodes.enter_context(Node(database_url, port=port))
        with buyers.buying(BASKET, threads=4):
            for step in steps:
                buyers.wait_for_start_of(step)
                time.sleep(dice.uniform(0, 0.05))
                node.stop(signal.SIGKILL)
                node = nodes.enter_context(Node(database_url, port=port))
    with afterward(database_url, buyers) as shop:
        for order in map(shop.orders.get, buyers.orders):
            assert [edit.id for edit in order.edits] == buyers.edits[order.id]
            assert [payment.amount for payment in order.payments] == [700, 300, 1703, 1001]
            assert (order.money.total, order.money.captured, order.money.refunded) == (1902, 3704, 1802)
        assert {card.id: card.balance for card in every(shop.gift_cards.list)} == buyers.given
        assert [shop.skus.get(sku).stock.committed for sku in "AB"] == [2 * len(buyers.orders), 0]


@pytest.mark.usefixtures("postgres")  # which skips the test where there is none
def test_a_server_sells_on_through_postgresql_restarts_and_crashes():
    with restartable_postgres() as (url, restart):
        admin_key = stock_up(url)
        with Node(url) as node:
            buyers = Buyers([node.url], admin_key)
            with buyers.buying(BASKET) as wait_for:
                for mode in ("fast", "immediate"):
                    wait_for(8)
                    restart(mode)
                wait_for(8)
        with afterward(url, buyers):
            assert buyers.interrupted[503]


@pytest.mark.postgresql_only
def test_three_nodes_sell_exactly_the_stock_though_one_is_killed(database_url):
    stock_up(database_url, stock=40)
    with ExitStack() as stack:
        redis_url, _ = stack.enter_context(redis_server())
        shared = {"redis_url": redis_url, "client_limits": "on", "trusted_proxies": "127.0.0.1"}
        nodes = [stack.enter_context(Node(database_url, **shared)) for _ in range(3)]
        buyers = Buyers([node.url for node in nodes])
        with buyers.buying({"A": 1}, threads=12, purchases=100) as wait_for:
            wait_for(12)
            nodes[0].stop(signal.SIGKILL)
            sold_by_then = len(buyers.orders)
        assert len(stack.enter_context(redis.from_url(redis_url)).keys("*checkout*")) == 100
    with afterward(database_url, buyers) as shop:
        assert (len(buyers.orders), len(buyers.sold_out)) == (40, 60)
        assert sold_by_then < 40
        assert shop.skus.get("A").stock.available == 0


def test_sigterm_finishes_the_requests_in_flight(market, database_url):
    market.product("A", 1000)
    cart = market.cart({"A": 1})
    with Node(database_url, sandbox_delay=1.5) as node, ThreadPoolExecutor(1) as pool:
        request = {"json": {"expected_total": 1000}, "headers": {"Idempotency-Key": key()}, "timeout": 60}
        reply = pool.submit(httpx.post, f"{node.url}/api/store/carts/{cart.id}/checkout", trust_env=False, **request)
        wait_until(lambda: market.stock("A") == (100, 1, 0))
        assert not reply.done()
        node.stop(signal.SIGTERM)
        assert reply.result().status_code == 201
        assert reply.result().json()["payment_url"]
