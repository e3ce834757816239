import threading
from collections import Counter
from datetime import timedelta

import pytest

from tests.support.market import at_once
from tests.support.servers import wait_until
from tillwright.errors import NotFound
from tillwright.jobs.runner import Runner
from tillwright.jobs.schedule import Job
from tillwright.runtime.outbox import tasks

pytestmark = pytest.mark.both_databases


def exists(read, *arguments, **more):
    try:
        return bool(read(*arguments, **more))
    except NotFound:
        return False


def test_several_workers_do_each_piece_of_work_once(market, shop):
    with shop.ctx.write() as tx:
        for n in range(60):
            tasks.enqueue(tx, "count", {"n": n})
    done, seen, runs = [], [], []
    runner = Runner(
        shop.ctx,
        [Job("tick", timedelta(hours=1), lambda *_: runs.append(1))],
        {"count": lambda _, task: done.append(task.payload["n"])},
        {"watcher": lambda _, events: seen.extend(event.id for event in events)},
    )
    at_once([runner.run_due] * 4)
    assert (sorted(done), runs) == (list(range(60)), [1])
    assert sorted(seen) == [event.id for event in shop.events.feed().items]


def test_a_failing_task_backs_off_dies_visibly_and_can_be_retried(market, shop):
    attempts = []

    def flaky(ctx, task):
        attempts.append(ctx.clock())
        if len(attempts) <= tasks.MAX_ATTEMPTS:
            raise OSError("no route")

    with shop.ctx.write() as tx:
        tasks.enqueue(tx, "flaky", {})
    runner = Runner(shop.ctx, [], {"flaky": flaky}, {})
    runner.run_due()
    runner.run_due()
    assert len(attempts) == 1
    for _ in range(tasks.MAX_ATTEMPTS + 2):
        market.clock.advance(hours=6)
        runner.run_due()
    (dead,) = shop.jobs.dead_tasks().items
    assert (len(attempts), dead.last_error) == (tasks.MAX_ATTEMPTS, "no route")
    shop.jobs.retry_task(str(dead.id))
    runner.run_due()
    assert (len(attempts), shop.jobs.dead_tasks().items) == (tasks.MAX_ATTEMPTS + 1, [])


def test_a_reader_of_the_feed_misses_nothing_while_orders_pour_in(market, shop):
    market.product("A", 1000)
    carts, read = [market.cart({"A": 1}) for _ in range(30)], []

    def follow():
        read.extend(shop.events.feed(limit=7, cursor=str(read[-1].position) if read else None).items)
        return Counter(event.type for event in read)["order.placed"] == 30

    with shop.jobs.running():
        buying = [lambda cart=cart: market.start(cart, payment_method="manual") for cart in carts]
        at_once([lambda: wait_until(follow), *buying])
    assert [event.position for event in read] == list(range(1, len(read) + 1))


def test_what_cleanup_keeps_and_for_how_long(market, shop):
    market.product("A", 1000)
    customer = shop.customers.create({"email": "kept@example.com"})
    guest_cart, own_cart = shop.carts.create(), shop.carts.create(customer_id=customer.id)
    unpaid, paid = market.start(market.cart({"A": 1})), market.start(market.cart({"A": 1}))
    order = market.pay(paid)
    market.ship(order)

    def remaining():
        found = {
            "unpaid": exists(shop.checkout.get, unpaid.id),
            "paid": exists(shop.checkout.get, paid.id),
            "guest cart": exists(shop.carts.get, guest_cart.id),
            "own cart": exists(shop.carts.get, own_cart.id, customer_id=customer.id),
        }
        return [name for name, there in found.items() if there]

    market.later(hours=1)
    assert remaining() == ["unpaid", "paid", "guest cart", "own cart"]
    market.later(days=8)
    assert remaining() == ["paid", "guest cart", "own cart"]
    market.later(days=30)
    assert remaining() == ["paid", "own cart"]
    market.later(days=400)
    assert (remaining(), market.order(order).state, market.alerts()) == ([], "fulfilled", [])


def test_an_unpaid_checkout_stays_until_stripe_confirms_it(market, shop, sandbox):
    market.product("A", 1000)
    checkout = market.start(market.cart({"A": 1}))
    sandbox.faults.next("*", "500", times=1000)
    market.later(days=8)
    assert shop.checkout.get(checkout.id).state == "expired"
    sandbox.faults.clear()
    market.later(days=8)
    assert not exists(shop.checkout.get, checkout.id)


def test_health_says_when_no_job_has_run_lately(market, http):
    assert http.get("/health").json() == {"status": "ok", "jobs_running": False}
    market.later(seconds=1)
    assert http.get("/health").json()["jobs_running"]
    market.clock.advance(hours=1)
    assert not http.get("/health").json()["jobs_running"]


def test_a_stuck_lane_holds_up_no_other(shop):
    refunded = threading.Event()
    with shop.ctx.write() as tx:
        tasks.enqueue_many(tx, "webhook.deliver", [{}] * 40)
        tasks.enqueue(tx, "order.settle", {})
    handlers = {"webhook.deliver": lambda *_: refunded.wait(120), "order.settle": lambda *_: refunded.set()}
    with Runner(shop.ctx, [], handlers, {}).running():
        assert refunded.wait(60)
