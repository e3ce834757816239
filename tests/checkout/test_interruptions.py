"""A checkout stopped at an awkward moment: by a crash, a silent provider or another transaction."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest

from tests.checkout.test_ending import PAST_HOLD, release_without_stripe
from tillwright import Shop
from tillwright.checkout import timing
from tillwright.errors import CouponUnavailable
from tillwright.promotions.tables import codes
from tillwright.runtime.db import Tx


@pytest.fixture
def cart(market):
    market.product("A", 4000, stock=1)
    return market.cart({"A": 1})


@pytest.mark.both_databases
@pytest.mark.parametrize("next_key", ["first", "second"])
@pytest.mark.parametrize("minutes", [1, 10, 60])
def test_a_start_that_died_before_it_had_a_page_can_be_repeated(market, shop, cart, monkeypatch, next_key, minutes):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(type(shop.ctx.providers["stripe"]), "create_session", die)
        market.start(cart, idempotency_key="first")
    market.later(minutes=minutes)
    checkout = market.start(cart, idempotency_key=next_key)
    assert market.start(cart, idempotency_key=next_key) == checkout
    assert (market.pay(checkout).state, market.stock("A")) == ("paid", (1, 0, 1))


@pytest.mark.parametrize(("paid", "orders"), [(True, 1), (False, 0)])
def test_a_checkout_stripe_will_not_account_for_is_flagged_until_it_does(market, sandbox, cart, paid, orders):
    checkout = market.start(cart)
    if paid:
        sandbox.pay(checkout.payment_url)
    sandbox.faults.next("*", "500", times=1000)
    market.later(seconds=PAST_HOLD + timing.UNREACHABLE_GRACE.total_seconds())
    assert (market.stock("A"), market.alerts()) == ((1, 0, 0), [])
    market.later(days=1)
    assert market.alerts() == ["outcome_unknown"]
    sandbox.faults.clear()
    market.later(minutes=2)
    assert (len(market.orders()), market.alerts()) == (orders, [])


@pytest.mark.postgresql_only
def test_a_late_payment_and_a_buyer_with_its_code_do_not_deadlock(market, shop, sandbox, cart, monkeypatch):
    market.product("B", 4000)
    (code,) = shop.promotions.generate_codes(market.promotion(percent="10", requires_code=True).id, count=1)
    market.promotion(percent="5", max_uses=9)
    late = market.start(shop.carts.apply_coupon(cart.id, code))
    sandbox.pay(late.payment_url)
    release_without_stripe(market)
    rival, write, buyer, confirming = market.cart({"B": 1}, code=code), Tx.many, threading.current_thread(), []

    def confirm_once_the_code_is_locked(tx, statement, rows):
        changed = write(tx, statement, rows)
        if getattr(statement, "table", None) is codes and threading.current_thread() is buyer:
            confirming.append(pool.submit(shop.checkout.confirm, late.id))
            wait(confirming, timeout=1)
        return changed

    monkeypatch.setattr(Tx, "many", confirm_once_the_code_is_locked)
    with ThreadPoolExecutor(1) as pool:
        assert market.start(rival).state == "open"
    assert shop.orders.get(confirming[0].result().order_id).needs_review


@pytest.mark.postgresql_only
def test_writes_do_not_depend_on_the_servers_default_isolation(market, shop, database_url):
    market.product("A", 4000)
    cart = market.cart({"A": 1})
    with psycopg.connect(database_url, autocommit=True) as other:
        other.execute(f"ALTER DATABASE {other.info.dbname} SET default_transaction_isolation = 'repeatable read'")
    shop.ctx.db.close()
    with ThreadPoolExecutor(1) as pool, psycopg.connect(database_url) as other:
        other.execute("UPDATE stock SET held = held")
        starting = pool.submit(market.start, cart)
        wait([starting], timeout=1)
    assert starting.result().state == "open"


def test_a_tax_provider_is_not_asked_under_lock_about_goods_an_expired_hold_gives_up(market, shop, cart):
    class Remote:
        def rates(self, destination, tax_class):
            asked.append(tax_class)
            with closing(sqlite3.connect(shop.ctx.db.file, timeout=0)) as other:
                other.execute("BEGIN IMMEDIATE")  # refused while the shop is writing
            return ()

    asked, rival = [], market.cart({"A": 1})
    market.start(cart)
    market.clock.advance(seconds=PAST_HOLD)
    market.shop = Shop(replace(shop.ctx, tax_provider=Remote()))
    assert (market.start(rival).state, asked) == ("open", ["standard"])


@pytest.mark.postgresql_only
def test_a_new_limit_counts_a_checkout_that_was_already_starting(market, shop):
    market.product("A", 4000)
    promotion = market.promotion(code="VIRAL", percent="10")
    first, second, limiting = market.cart({"A": 1}, code="VIRAL"), market.cart({"A": 1}, code="VIRAL"), []

    def limit_meanwhile(quote, basket, rules):
        if not limiting:
            limiting.append(pool.submit(shop.promotions.update, promotion.id, {"max_uses": 1}))
            wait(limiting, timeout=1)
        return quote

    market.shop = Shop(replace(shop.ctx, stages=(*shop.ctx.stages, limit_meanwhile)))
    with ThreadPoolExecutor(1) as pool:
        assert market.start(first).totals.total == 3600
    assert limiting[0].result().max_uses == 1
    with pytest.raises(CouponUnavailable):
        market.start(second)
