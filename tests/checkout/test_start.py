import pytest

from tests.support.market import ADDRESS, key
from tillwright import Settings, Shop
from tillwright.checkout import timing
from tillwright.errors import (
    Conflict,
    CoolingDown,
    InvalidInput,
    OutOfStock,
    PaymentsNotConfigured,
    PriceChanged,
    ProviderUnavailable,
    TooManyAttempts,
)

NEW_SESSION = "POST /v1/checkout/sessions"


@pytest.mark.both_databases
def test_stock_is_held_then_committed_and_the_cart_emptied(market, shop):
    market.product("A", 4000, stock=5)
    cart = market.cart({"A": 2})
    assert market.stock("A") == (5, 0, 0)
    checkout = market.start(cart)
    assert (checkout.state, market.stock("A")) == ("open", (5, 2, 0))
    order = market.pay(checkout)
    assert (order.state, order.money.authorized, order.money.captured) == ("paid", 8000, 0)
    assert market.stock("A") == (5, 0, 2)
    assert shop.carts.get(cart.id).lines == []


def test_a_note_and_metadata_go_with_one_order_only(market, shop):
    market.product("A", 4000)
    cart = market.cart({"A": 1}, note="A gift", metadata={"wrap": "yes"})
    order, after = market.pay(market.start(cart)), shop.carts.get(cart.id)
    assert (order.note, order.metadata, after.note, after.metadata) == ("A gift", {"wrap": "yes"}, None, {})


def test_a_manual_checkout_is_an_order_awaiting_payment(market, sandbox):
    market.product("A", 4000, stock=5)
    checkout = market.start(market.cart({"A": 2}), payment_method="manual")
    assert (checkout.state, checkout.payment_url) == ("completed", None)
    assert market.pay(checkout).state == "pending_payment"
    assert (market.stock("A"), len(sandbox.calls)) == ((5, 0, 2), 0)


def test_a_zero_total_needs_no_provider(market, sandbox):
    market.product("A", 2500)
    market.promotion(amounts={"GBP": 3000})
    order = market.buy({"A": 1})
    assert (order.state, order.totals.discount, order.totals.total, len(sandbox.calls)) == ("paid", 2500, 0, 0)


@pytest.mark.parametrize("new_price", [3900, 4100])
def test_a_changed_total_is_refused_with_the_new_quote(market, shop, new_price):
    market.product("A", 4000)
    cart = market.cart({"A": 1})
    shop.skus.update("A", {"prices": {"GBP": new_price}})
    with pytest.raises(PriceChanged) as refusal:
        market.start(cart)
    assert (refusal.value.quote.totals.total, market.stock("A")) == (new_price, (100, 0, 0))


@pytest.mark.parametrize("if_short", ["ask", "ship_available"])
def test_the_same_number_in_another_currency_is_not_the_accepted_total(market, shop, if_short):
    shop.shipping_methods.update("post", {"prices": {"GBP": 0, "EUR": 0}})
    market.product("A", {"GBP": 4000, "EUR": 4000}, stock=1)
    cart = market.cart({"A": 1 if if_short == "ask" else 2}, currency="EUR")
    shop.carts.update(cart.id, {"currency": "GBP"})
    with pytest.raises(PriceChanged, match="now in GBP"):
        market.start(cart, expected_currency="EUR", if_short=if_short)
    assert market.stock("A") == (1, 0, 0)
    assert market.start(cart, expected_currency="GBP", if_short=if_short).totals.total == 4000


@pytest.mark.parametrize(
    ("cleared", "code"),
    [
        ("email", "email_required"),
        ("shipping_address", "address_required"),
        ("shipping_method", "shipping_method_required"),
    ],
)
def test_what_is_missing_is_named(market, cleared, code):
    market.product("A", 4000)
    with pytest.raises(InvalidInput) as refusal:
        market.start(market.cart({"A": 1}, **{cleared: None}))
    assert refusal.value.code == code


def test_a_method_must_still_serve_the_address(market, shop):
    market.product("A", 4000)
    cart = market.cart({"A": 1})
    shop.shipping_methods.update("post", {"zone": [{"country": "FR"}]})
    with pytest.raises(InvalidInput, match="serves this address"):
        market.start(cart)


def test_an_empty_cart_is_refused(market):
    with pytest.raises(Conflict, match="empty"):
        market.start(market.cart({}))


class TestShortages:
    @pytest.fixture
    def cart(self, market, shop):
        for sku in "ABC":
            market.product(sku, 1000, stock=3)
        cart = market.cart({"A": 3, "B": 3, "C": 1})
        shop.skus.adjust_stock("A", on_hand=2)
        shop.skus.adjust_stock("B", on_hand=0)
        return cart

    def test_ask_reports_every_line_and_offers_the_rest(self, market, cart):
        with pytest.raises(OutOfStock) as refusal:
            market.start(cart)
        reported = [(s.sku, s.available, s.reason) for s in refusal.value.shortages]
        assert reported == [("A", 2, "short"), ("B", 0, "sold_out")]
        assert (refusal.value.quote.totals.total, market.stock("C")) == (3000, (3, 0, 0))

    def test_fail_offers_nothing(self, market, cart):
        with pytest.raises(OutOfStock) as refusal:
            market.start(cart, if_short="fail")
        assert refusal.value.quote is None

    def test_ship_available_buys_what_there_is_and_keeps_the_rest(self, market, shop, cart):
        order = market.pay(market.start(cart, if_short="ship_available"))
        assert [(line.sku, line.quantity) for line in order.lines] == [("A", 2), ("C", 1)]
        assert order.money.authorized == 3000
        assert [(line.sku, line.quantity) for line in shop.carts.get(cart.id).lines] == [("A", 1), ("B", 3)]

    def test_ship_available_asks_if_losing_a_line_raises_the_total(self, market, shop):
        market.product("BIG", 9800)
        market.product("SMALL", 300)
        market.promotion(percent="10", minimum={"GBP": 10000})
        cart = market.cart({"BIG": 1, "SMALL": 1})
        assert cart.totals.total == 9090
        shop.skus.adjust_stock("SMALL", on_hand=0)
        with pytest.raises(OutOfStock) as refusal:
            market.start(cart, if_short="ship_available")
        assert refusal.value.quote.totals.total == 9800


class TestLocations:
    @pytest.fixture(autouse=True)
    def two_more(self, shop):
        shop.locations.create({"code": "north", "name": "North"})
        shop.locations.create({"code": "store", "name": "Store", "pickup": True})

    def held(self, shop, sku):
        return {code: level.held for code, level in shop.skus.get(sku).locations.items() if level.held}

    def test_one_location_with_everything_beats_a_split(self, market, shop):
        market.product("A", 100, {"main": 5, "north": 5})
        market.product("B", 100, {"north": 5})
        market.start(market.cart({"A": 1, "B": 1}))
        assert (self.held(shop, "A"), self.held(shop, "B")) == ({"north": 1}, {"north": 1})

    def test_the_methods_location_comes_first(self, market, shop):
        market.product("A", 100, {"main": 5, "north": 5})
        shop.shipping_methods.update("post", {"location": "north"})
        market.start(market.cart({"A": 1}))
        assert self.held(shop, "A") == {"north": 1}

    def test_a_split_uses_few(self, market, shop):
        market.product("A", 100, {"main": 1, "north": 4, "store": 2})
        market.start(market.cart({"A": 6}))
        assert self.held(shop, "A") == {"north": 4, "store": 2}

    def test_an_inactive_location_sells_nothing(self, market, shop):
        market.product("A", 100, {"north": 5})
        shop.locations.update("north", {"active": False})
        with pytest.raises(OutOfStock):
            market.start(market.cart({"A": 1}))

    def test_pickup_takes_stock_there_and_nowhere_else(self, market, shop):
        market.product("A", 100, {"main": 50, "store": 1})
        pickup = {"shipping_method": "pickup", "shipping_address": None}
        with pytest.raises(InvalidInput, match="pickup point"):
            market.start(market.cart({"A": 1}, **pickup))
        with pytest.raises(OutOfStock):
            market.start(market.cart({"A": 2}, pickup_point="store", **pickup))
        market.start(market.cart({"A": 1}, pickup_point="store", **pickup))
        assert self.held(shop, "A") == {"store": 1}


class TestRepeats:
    @pytest.fixture
    def cart(self, market):
        market.product("A", 4000, stock=1)
        return market.cart({"A": 1})

    def test_a_key_gives_its_first_result_even_after_payment(self, market, cart):
        first = market.start(cart, idempotency_key="k")
        order = market.pay(first)
        assert market.start(cart, idempotency_key="k").order_id == order.id

    def test_a_key_with_another_request_is_refused(self, market, cart):
        market.start(cart, idempotency_key="k")
        with pytest.raises(InvalidInput, match="different request"):
            market.start(cart, idempotency_key="k", expected_total=1)

    def test_the_same_terms_return_the_open_checkout_without_counting(self, market, shop, cart):
        assert len({market.start(cart).id for _ in range(timing.QUICK_ATTEMPTS + 2)}) == 1
        assert shop.carts.get(cart.id).lines[0].problem is None

    def test_a_corrected_address_closes_the_old_session(self, market, shop, sandbox, cart):
        old = market.start(cart)
        new = market.start(shop.carts.update(cart.id, {"shipping_address": ADDRESS | {"line1": "2 Low Road"}}))
        assert [session["status"] for session in sandbox.dashboard.objects("checkout.session")] == ["expired", "open"]
        assert shop.checkout.get(old.id).state == "abandoned"
        assert market.pay(new).shipping_address.line1 == "2 Low Road"

    def test_no_new_start_while_the_old_session_cannot_be_closed(self, market, shop, sandbox, cart):
        old = market.start(cart)
        sandbox.faults.next("POST */expire", "unreachable", times=3)
        with pytest.raises(ProviderUnavailable):
            market.start(shop.carts.update(cart.id, {"email": "other@example.com"}))
        assert (shop.checkout.get(old.id).state, market.stock("A")) == ("open", (1, 1, 0))

    def test_an_old_session_found_paid_is_not_paid_again(self, market, sandbox, cart):
        sandbox.pay(market.start(cart).payment_url)
        with pytest.raises(Conflict) as refusal:
            market.start(cart, payment_method="manual")
        assert (refusal.value.code, len(market.orders())) == ("already_paid", 1)

    def test_unpaid_attempts_are_counted_down_and_then_slowed(self, market, shop, cart):
        for left in range(timing.QUICK_ATTEMPTS, 0, -1):
            assert shop.checkout.preview(cart.id).quick_starts_left == left
            shop.checkout.abandon(market.start(cart).id)
        for _ in range(2):
            with pytest.raises(TooManyAttempts) as refusal:
                market.start(cart)
            assert refusal.value.retry_after == 120
            market.clock.advance(seconds=refusal.value.retry_after)
            shop.checkout.abandon(market.start(cart).id)
        assert market.start(cart, payment_method="manual").state == "completed"

    @pytest.mark.parametrize(("method", "price"), [("stripe", 4000), ("manual", 4000), ("stripe", 0)])
    def test_orders_are_not_attempts(self, market, shop, cart, method, price):
        shop.skus.adjust_stock("A", on_hand=10)
        shop.skus.update("A", {"prices": {"GBP": price}})
        details = {"email": "shopper@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
        for _ in range(timing.QUICK_ATTEMPTS + 1):
            market.pay(market.start(shop.carts.update(cart.id, details), payment_method=method))
            shop.carts.add_line(cart.id, "A")
        assert len(market.orders()) == timing.QUICK_ATTEMPTS + 1
        assert shop.checkout.preview(cart.id).quick_starts_left == timing.QUICK_ATTEMPTS

    def test_an_expired_hold_has_a_cooldown(self, market, cart):
        market.start(cart)
        market.clock.advance(seconds=timing.HOLD.total_seconds() + 1)
        with pytest.raises(CoolingDown) as refusal:
            market.start(cart)
        assert market.stock("A") == (1, 0, 0)
        market.clock.advance(seconds=refusal.value.retry_after)
        assert market.start(cart).state == "open"

    def test_a_session_that_fails_is_released_and_not_counted(self, market, sandbox, cart):
        for _ in range(timing.QUICK_ATTEMPTS + 1):
            sandbox.faults.next(NEW_SESSION, "500")
            with pytest.raises(ProviderUnavailable):
                market.start(cart, idempotency_key="k")
            assert market.stock("A") == (1, 0, 0)
        assert market.start(cart, idempotency_key="k").payment_url

    @pytest.mark.parametrize("fault", ["lose_reply", "429"])
    def test_a_passing_fault_still_gives_one_session(self, market, sandbox, cart, fault):
        sandbox.faults.next(NEW_SESSION, fault)
        assert market.start(cart).payment_url
        assert len(sandbox.dashboard.objects("checkout.session")) == 1


@pytest.mark.parametrize(("prices", "code"), [({"GBP": 29}, "amount_too_small"), ({"KWD": 12755}, "amount_off_step")])
def test_an_amount_stripe_cannot_take_is_refused_before_anything_is_held(market, sandbox, prices, code):
    market.product("A", prices, requires_shipping=False)
    with pytest.raises(Conflict) as refusal:
        market.start(market.cart({"A": 1}, currency=next(iter(prices))))
    assert (refusal.value.code, market.stock("A"), len(sandbox.calls)) == (code, (100, 0, 0), 0)


def test_live_keys_without_a_return_address_are_named(database_url):
    settings = Settings(stripe_secret_key="sk_test_unused", stripe_webhook_secret="whsec_unused")
    with Shop.create(database_url, currency="GBP", country="GB", settings=settings) as shop:
        with pytest.raises(PaymentsNotConfigured, match="TILLWRIGHT_PUBLIC_URL"):
            shop.checkout.start(shop.carts.create().id, expected_total=0, idempotency_key=key())
        assert shop.checkout.payment_methods() == []


def test_how_the_time_limits_relate():
    minute = timing.timedelta(minutes=1)
    assert 31 * minute <= timing.SESSION - timing.SESSION_WAIT
    assert minute <= timing.HOLD - timing.SESSION
    assert 0 < timing.QUICK_ATTEMPTS <= 20
    assert 0 * minute < timing.COOLDOWN < timing.PAYMENT_WINDOW
    assert timing.HOLD + timing.COOLDOWN < timing.ATTEMPT_WINDOW  # or an expired hold is forgotten too soon
    assert timing.IDEMPOTENCY_KEYS_KEPT > timing.WEBHOOK_RETRIES
