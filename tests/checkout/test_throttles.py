import httpx
import pytest
from msgspec.structs import replace

from tests.support.market import key
from tests.support.servers import redis_server, serving
from tillwright import Shop, create_app
from tillwright.checkout import timing
from tillwright.errors import CouponUnavailable, NotSignedIn, TooManyAttempts, Unavailable
from tillwright.runtime.throttle import RATES

pytestmark = pytest.mark.settings(client_limits="on")
CLIENT, OTHER = "198.51.100.1", "198.51.100.2"  # only ever keys; nothing connects to them


def reopened(market, database_url, **settings):
    return Shop.open(database_url, settings=replace(market.shop.ctx.settings, **settings), clock=market.clock)


def use_up_carts(shop, client):
    for _ in range(RATES["new_cart"][0]):
        shop.carts.create(client=client)


def test_new_carts_are_limited_for_each_client(shop):
    use_up_carts(shop, "2001:db8::1")
    with pytest.raises(TooManyAttempts):
        shop.carts.create(client="2001:db8::2")
    assert shop.carts.create(client="2001:db8:0:1::1").id


def test_guessing_codes_locks_out_even_a_right_guess(market, shop):
    market.promotion(code="REAL", percent="10")
    cart = shop.carts.create()
    for n in range(RATES["unknown_code"][0]):
        with pytest.raises(CouponUnavailable):
            shop.carts.apply_coupon(cart.id, f"GUESS{n}", client=CLIENT)
    with pytest.raises(TooManyAttempts):
        shop.carts.apply_coupon(cart.id, "REAL", client=CLIENT)
    assert shop.carts.apply_coupon(cart.id, "REAL", client=OTHER).coupons


def test_sign_in_is_limited(shop):
    for _ in range(RATES["sign_in"][0]):
        with pytest.raises(NotSignedIn):
            shop.accounts.sign_in("nobody@example.com", "wrong", client=CLIENT)
    with pytest.raises(TooManyAttempts):
        shop.staff.sign_in("nobody@example.com", "wrong", client=CLIENT)


@pytest.mark.both_databases
def test_open_holds_are_limited_for_each_client(market, shop):
    market.product("A", 4000)
    held = [market.start(market.cart({"A": 1}), client=CLIENT) for _ in range(timing.MAX_OPEN_PER_CLIENT)]
    with pytest.raises(TooManyAttempts):
        market.start(market.cart({"A": 1}), client=CLIENT)
    assert market.start(market.cart({"A": 1}), client=OTHER).state == "open"
    market.pay(held[0])
    assert market.start(market.cart({"A": 1}), client=CLIENT).state == "open"


def test_polling_a_checkout_cannot_use_up_stripes_rate_limit(market, shop, sandbox):
    market.product("A", 4000)
    checkout, (allowed, _) = market.start(market.cart({"A": 1})), RATES["payment_check"]
    assert {shop.checkout.confirm(checkout.id).state for _ in range(allowed + 10)} == {"open"}
    assert len(sandbox.calls) == 1 + allowed


def test_redis_shares_limits_and_its_loss_stops_checkout_but_not_browsing(market, database_url):
    market.product("A", 4000)
    with redis_server() as (url, process), reopened(market, database_url, redis_url=url) as one:
        with reopened(market, database_url, redis_url=url) as another:
            use_up_carts(one, CLIENT)
            with pytest.raises(TooManyAttempts):
                another.carts.create(client=CLIENT)
        process.kill()
        process.wait()
        assert one.store.products().items
        assert one.carts.create(client=CLIENT).id
        with pytest.raises(Unavailable) as refusal:
            one.checkout.start(market.cart({"A": 1}).id, expected_total=4000, idempotency_key=key(), client=CLIENT)
        assert (refusal.value.code, market.stock("A")) == ("throttle_unavailable", (100, 0, 0))


def test_whose_address_counts(market, database_url):
    def new_cart(url, headers):
        return httpx.post(f"{url}/api/store/carts", headers=headers, trust_env=False)

    with reopened(market, database_url) as direct, serving(create_app(direct)) as url:
        use_up_carts(direct, "127.0.0.1")
        refused = new_cart(url, {"X-Forwarded-For": OTHER})
        assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
        passed_on = {"Tillwright-Client-IP": OTHER}
        assert new_cart(url, passed_on).status_code == 429
        assert new_cart(url, passed_on | {"Tillwright-Storefront-Key": "wrong"}).status_code == 401
        front_end = direct.keys.create("front end", scope="storefront").key
        assert new_cart(url, passed_on | {"Tillwright-Storefront-Key": front_end}).status_code == 201

    with reopened(market, database_url, trusted_proxies="127.0.0.0/8") as proxied, serving(create_app(proxied)) as url:
        use_up_carts(proxied, CLIENT)
        assert new_cart(url, {"X-Forwarded-For": f"{OTHER}, {CLIENT}"}).status_code == 429
        assert new_cart(url, {"X-Forwarded-For": f"{CLIENT}, {OTHER}"}).status_code == 201
