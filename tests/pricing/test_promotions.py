from datetime import timedelta
from functools import partial

import pytest

from tests.support.market import at_once, units
from tillwright.errors import Conflict, CouponUnavailable, InvalidInput


@pytest.fixture(autouse=True)
def goods(market, shop):
    shop.collections.create({"slug": "kitchen", "title": "Kitchen"})
    mug = {"sku": "MUG", "prices": {"GBP": 1000, "EUR": 1200}, "stock": {"main": 100}}
    shop.products.create({"title": "Mug", "collections": ["kitchen"], "variants": [mug]})
    market.product("LAMP", 4000)
    market.product("RUG", 3000, sale={"prices": {"GBP": 2000}})


def discounts(cart):
    return {line.sku: line.discount for line in cart.lines if line.discount}


def reason(cart):
    (coupon,) = cart.coupons
    assert coupon.applied == (coupon.reason is None) == (coupon.message is None)
    return coupon.reason


@pytest.mark.parametrize(
    ("fields", "taken"),
    [
        ({"percent": "12.5"}, {"MUG": 250, "LAMP": 500, "RUG": 250}),
        ({"amounts": {"GBP": 400}}, {"MUG": 100, "LAMP": 200, "RUG": 100}),
        ({"amounts": {"GBP": 1500}, "applies_to": "line"}, {"MUG": 2000, "LAMP": 1500, "RUG": 1500}),
        ({"percent": "10", "skus": ["LAMP"]}, {"LAMP": 400}),
        ({"percent": "10", "collections": ["kitchen"]}, {"MUG": 200}),
        ({"percent": "10", "collections": ["kitchen"], "skus": ["RUG"]}, {"MUG": 200, "RUG": 200}),
        ({"percent": "10", "exclude_sale_items": True}, {"MUG": 200, "LAMP": 400}),
        ({"amounts": {"GBP": 9000}, "skus": ["MUG"], "minimum": {"GBP": 8000}}, {"MUG": 2000}),
        ({"buy": 1, "get": 1, "skus": ["MUG"]}, {"MUG": 1000}),
        ({"buy": 3, "get": 1}, {"MUG": 250, "LAMP": 500, "RUG": 250}),
        ({"buy": 1, "get": 1, "skus": ["LAMP"], "get_collections": ["kitchen"]}, {"MUG": 200, "LAMP": 800}),
        ({"buy": 1, "get": 1, "skus": ["LAMP"], "get_skus": ["MUG"], "percent": "50"}, {"MUG": 100, "LAMP": 400}),
    ],
)
def test_what_each_kind_takes_from_each_line(market, fields, taken):
    market.promotion(**fields)
    assert discounts(market.cart({"MUG": 2, "LAMP": 1, "RUG": 1})) == taken


@pytest.mark.parametrize(
    ("fields", "why", "words"),
    [
        ({"skus": ["LAMP"]}, "no_matching_items", "Nothing in the cart"),
        ({"collections": ["kitchen"]}, "no_matching_items", "Nothing in the cart"),
        ({"exclude_sale_items": True}, "no_matching_items", "Nothing in the cart"),
        ({"minimum": {"GBP": 2001}}, "minimum_not_met", "£20.01"),
        ({"minimum": {"EUR": 1}}, "wrong_currency", "currency"),
        ({"percent": None, "amounts": {"EUR": 100}}, "wrong_currency", "currency"),
        ({"customer_groups": ["trade"]}, "customer_group", "group"),
        ({"buy": 1, "get": 1}, "needs_more_items", "Add more"),
        ({"applies_to": "shipping"}, "nothing_to_discount", "nothing left"),
        ({"active": False}, "expired", "ended"),
    ],
)
def test_a_code_that_does_not_apply_stays_and_says_why(market, fields, why, words):
    market.promotion(**{"code": "SAVE", "percent": "10"} | fields)
    cart = market.cart({"RUG": 1}, code="SAVE")
    assert (reason(cart), cart.totals.total) == (why, 2000)
    assert words in cart.coupons[0].message


def test_a_code_runs_from_its_start_until_just_before_its_end(market, shop, clock):
    hour = timedelta(hours=1)
    market.promotion(code="SOON", percent="10", starts_at=clock.now + hour, ends_at=clock.now + 2 * hour)
    cart, seen = market.cart({"MUG": 1}, code="SOON"), []
    for _ in range(3):
        seen.append(reason(shop.carts.get(cart.id)))
        clock.advance(hours=1)
    assert seen == ["not_started", None, "expired"]


def test_a_cart_minimum_is_met_after_line_discounts(market):
    market.promotion(applies_to="line", percent="50")
    market.promotion(code="MORE", amounts={"GBP": 100}, minimum={"GBP": 2000})
    assert reason(market.cart({"MUG": 3}, code="MORE")) == "minimum_not_met"
    assert market.cart({"MUG": 4}, code="MORE").totals.total == 1900


def test_a_shipping_code_waits_for_a_method_and_leaves_goods_alone(market, shop):
    shop.shipping_methods.update("post", {"prices": {"GBP": 500}})
    market.promotion(code="POST", applies_to="shipping", amounts={"GBP": 300})
    cart = market.cart({"MUG": 1}, code="POST", shipping_method=None)
    assert reason(cart) == "no_shipping"
    assert [method.price for method in shop.carts.shipping_methods(cart.id).items] == [200]
    totals = shop.carts.update(cart.id, {"shipping_method": "post"}).totals
    assert (totals.discount, totals.shipping, totals.total) == (0, 200, 1200)


def test_priority_then_age_decides_which_runs_first(market, shop):
    market.promotion(percent="50")
    fixed = market.promotion(amounts={"GBP": 1000})
    assert market.cart({"LAMP": 1}).totals.total == 1000
    shop.promotions.update(fixed.id, {"priority": 1})
    assert market.cart({"LAMP": 1}).totals.total == 1500


def test_a_promotion_that_does_not_combine_competes_with_those_that_do(market):
    market.promotion(percent="10")
    market.promotion(percent="10")
    market.promotion(code="ALONE", amounts={"GBP": 500}, combines=False)
    small, large = market.cart({"MUG": 1}, code="ALONE"), market.cart({"LAMP": 1}, code="ALONE")
    assert (reason(small), small.totals.total) == (None, 500)
    assert (reason(large), large.totals.total) == ("better_offer", 3240)


def test_a_narrow_win_counts_the_tax_it_saves(market, shop):
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    for amount, combines in [(200, True), (200, True), (401, False)]:
        market.promotion(amounts={"GBP": amount}, combines=combines)
    assert market.cart({"LAMP": 1}).totals.discount == 401


def test_a_code_is_not_spent_when_an_automatic_promotion_does_as_well(market, shop):
    coded = market.promotion(code="ONCE", percent="10", combines=False, max_uses=1)
    market.promotion(percent="10", combines=False)
    assert market.buy({"MUG": 1}, code="ONCE").totals.total == 900
    assert shop.promotions.times_used(coded.id) == 0


def test_a_group_promotion_is_for_its_signed_in_members(market, shop):
    market.promotion(percent="10", customer_groups=["trade"])
    member = shop.customers.create({"email": "trade@example.com", "group": "trade"})
    assert market.cart({"MUG": 1}, customer_id=member.id).totals.total == 900
    assert market.cart({"MUG": 1}, email="trade@example.com").totals.total == 1000


def test_first_order_means_no_standing_order_by_email_or_account(market, shop):
    market.promotion(code="HELLO", percent="10", first_order_only=True)
    customer = shop.customers.create({"email": "first@example.com"})
    order = market.buy({"MUG": 1}, email="first@example.com", customer_id=customer.id)
    assert reason(market.cart({"MUG": 1}, code="HELLO", email="FIRST@example.com")) == "first_order_only"
    assert reason(market.cart({"MUG": 1}, code="HELLO", customer_id=customer.id)) == "first_order_only"
    assert reason(market.cart({"MUG": 1}, code="HELLO", email="new@example.com")) is None
    shop.orders.cancel(order.id)
    assert reason(market.cart({"MUG": 1}, code="HELLO", email="first@example.com")) is None


@pytest.mark.both_databases
def test_a_limit_for_each_customer_follows_the_email_in_any_case_and_the_account(market, shop):
    market.promotion(code="TWICE", percent="10", max_uses_per_customer=2)
    market.promotion(amounts={"GBP": 50}, max_uses_per_customer=1)
    customer = shop.customers.create({"email": "pat@example.com"})
    assert market.buy({"MUG": 1}, code="TWICE", email="Pat@Example.com", customer_id=customer.id).totals.total == 850
    assert market.buy({"MUG": 1}, code="TWICE", email="PAT@example.com", customer_id=customer.id).totals.total == 900
    assert reason(market.cart({"MUG": 1}, code="TWICE", email=" pAt@EXAMPLE.com")) == "customer_limit"
    assert reason(market.cart({"MUG": 1}, code="TWICE", customer_id=customer.id)) == "customer_limit"
    assert market.cart({"MUG": 1}, code="TWICE").totals.total == 850


@pytest.mark.both_databases
def test_a_limit_added_later_counts_earlier_uses_and_a_canceled_order_gives_one_back(market, shop):
    promotion = market.promotion(code="FEW", percent="10")
    order = market.buy({"MUG": 1}, code="FEW")
    waiting = market.cart({"MUG": 1}, code="FEW")
    shop.promotions.update(promotion.id, {"max_uses": 1})
    with pytest.raises(CouponUnavailable) as refusal:
        market.start(waiting)
    assert (refusal.value.reason, refusal.value.quote.totals.total) == ("used_up", 1000)
    shop.orders.cancel(order.id)
    assert market.pay(market.start(waiting)).totals.total == 900


def test_an_automatic_promotion_stops_at_its_limit(market):
    market.promotion(percent="10", max_uses=2)
    assert [market.buy({"MUG": 1}).totals.total for _ in range(3)] == [900, 900, 1000]


@pytest.mark.both_databases
def test_each_code_of_a_batch_works_once(market, shop):
    promotion = market.promotion(percent="10", requires_code=True)
    first, second, third = shop.promotions.generate_codes(promotion.id, count=3, prefix="vip-")
    assert first.startswith("VIP-")
    assert market.cart({"MUG": 1}).totals.total == 1000

    carts = [market.cart({"MUG": 1}, code=first.lower()) for _ in range(4)]
    results = at_once(partial(market.start, cart) for cart in carts)
    (won,) = [result for result in results if not isinstance(result, CouponUnavailable)]
    assert sorted(reason(shop.carts.get(cart.id)) or "" for cart in carts) == ["", "used_up", "used_up", "used_up"]
    shop.checkout.abandon(won.id)
    assert market.buy({"MUG": 1}, code=first).totals.total == 900

    both = shop.carts.apply_coupon(market.cart({"MUG": 1}, code=second).id, third)
    assert [coupon.reason for coupon in both.coupons] == [None, "duplicate"]
    market.pay(market.start(both))
    page = shop.promotions.codes(promotion.id, limit=2)
    rest = shop.promotions.codes(promotion.id, cursor=page.next_cursor)
    assert [(c.code, c.used) for c in page.items + rest.items] == [(first, True), (second, True), (third, False)]


def test_editing_or_deleting_a_promotion_reaches_carts_but_not_open_checkouts(market, shop):
    promotion = market.promotion(code="OLD", percent="10")
    cart, checkout = market.cart({"MUG": 1}, code="OLD"), market.start(market.cart({"MUG": 1}, code="OLD"))
    shop.promotions.update(promotion.id, {"code": "new"})
    assert reason(shop.carts.get(cart.id)) == "unknown"
    assert market.cart({"MUG": 1}, code="NEW").totals.total == 900
    shop.promotions.update(promotion.id, {"code": None})
    assert market.cart({"MUG": 1}).totals.total == 1000
    shop.promotions.delete(promotion.id)
    assert market.pay(checkout).totals.total == 900


def test_promotions_that_make_no_sense_are_refused(market, shop, clock):
    for fields, field in [
        ({}, "percent"),
        ({"percent": "10", "amounts": {"GBP": 1}}, "percent"),
        ({"percent": "100.01"}, "percent"),
        ({"percent": "0"}, "percent"),
        ({"percent": 10}, "percent"),
        ({"amounts": {"GPB": 100}}, "amounts"),
        ({"percent": "10", "minimum": {"GPB": 100}}, "minimum"),
        ({"buy": 2}, "buy"),
        ({"buy": 2, "get": 1, "applies_to": "shipping"}, "applies_to"),
        ({"percent": "10", "starts_at": clock.now, "ends_at": clock.now}, "ends_at"),
        ({"percent": "10", "code": "  "}, "code"),
    ]:
        with pytest.raises(InvalidInput) as refusal:
            market.promotion(**fields)
        assert refusal.value.field == field
    market.promotion(code="TAKEN", percent="5")
    with pytest.raises(Conflict):
        market.promotion(code=" taken", percent="10")
    assert len(shop.promotions.list().items) == 1
    with pytest.raises(Conflict):
        shop.promotions.generate_codes(market.promotion(percent="5").id, count=1)


def test_codes_through_the_api(http, admin):
    body = {"name": "Spring", "code": "Spring 10", "percent": "10", "combines": True, "minimum": {"GBP": 2000}}
    assert admin.post("/promotions", json=body).status_code == 201
    cart = "/api/store/carts/" + http.post("/api/store/carts", json={"lines": units(MUG=1)}).json()["id"]
    unknown = http.post(f"{cart}/coupons", json={"code": "WINTER"})
    assert (unknown.status_code, unknown.json()["code"]) == (409, "coupon_unavailable")
    (coupon,) = http.post(f"{cart}/coupons", json={"code": " spring  10 "}).json()["coupons"]
    assert (coupon["applied"], coupon["reason"]) == (False, "minimum_not_met")
    (adjustment,) = http.post(f"{cart}/lines", json={"sku": "MUG", "quantity": 1}).json()["adjustments"]
    working = [adjustment[part] for part in ("stage", "label", "scope", "amount", "shares", "code")]
    assert working == ["cart_discounts", "Spring", "cart", -200, {"MUG": -200}, "SPRING 10"]
    assert http.delete(f"{cart}/coupons/spring 10").json()["totals"]["total"] == 2000


@pytest.mark.parametrize(
    ("later", "totals"),
    [
        ({"percent": "50", "skus": ["SHADE"]}, {"BIG": 5000, "SHADE": 5000}),
        ({"percent": "50", "skus": ["BIG"]}, {"BIG": 2500, "SHADE": 2500}),
        ({"percent": "100", "skus": ["BIG"]}, {"BIG": 0, "SHADE": 0}),
        ({"amounts": {"GBP": 1000}}, {"BIG": 4500, "SHADE": 4500}),
        ({"percent": "10", "applies_to": "cart"}, {"BIG": 4500, "SHADE": 4500}),
        ({"amounts": {"GBP": 1000}, "skus": ["SHADE"], "applies_to": "cart"}, {"BIG": 5000, "SHADE": 5000}),
    ],
)
def test_a_later_promotion_sees_a_free_unit_as_free_and_a_bought_one_at_its_price(market, later, totals):
    market.product("BIG", 10000)
    market.product("SHADE", 10000)
    market.promotion(buy=1, get=1, skus=["BIG"], get_skus=["SHADE"], priority=1)
    market.promotion(**{"applies_to": "line"} | later)
    assert {line.sku: line.total for line in market.buy({"BIG": 1, "SHADE": 1}).lines} == totals


def test_an_amount_for_each_unit_is_not_taken_off_one_that_is_already_free(market):
    market.promotion(buy=2, get=1, priority=1)
    market.promotion(amounts={"GBP": 400}, applies_to="line")
    assert market.cart({"MUG": 3}).totals.total == 1200


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("limit", "why"),
    [({"max_uses_per_customer": 1}, "customer_limit"), ({"first_order_only": True}, "first_order_only")],
)
@pytest.mark.parametrize("signed_in_first", [True, False])
def test_an_account_and_its_email_are_one_customer(market, shop, limit, why, signed_in_first):
    market.promotion(code="ONCE", percent="10", **limit)
    account = shop.customers.create({"email": "own@example.com"}).id
    ways = [{"customer_id": account, "email": "work@example.com"}, {"email": "Own@example.com"}]
    first, second = ways if signed_in_first else reversed(ways)
    assert market.buy({"MUG": 1}, code="ONCE", **first).totals.total == 900
    assert reason(market.cart({"MUG": 1}, code="ONCE", **second)) == why


def test_a_first_order_code_paid_after_another_order_is_flagged(market):
    market.promotion(code="FIRST", percent="10", first_order_only=True)
    waiting = market.start(market.cart({"MUG": 1}, code="FIRST"))
    market.buy({"LAMP": 1})
    assert market.pay(waiting).review_reasons == ("It takes the promotion FIRST over its limit.",)


def test_a_code_in_the_shoppers_own_unpaid_checkout_is_not_called_used(market, shop):
    market.promotion(code="ONCE", percent="10", max_uses_per_customer=1)
    waiting = market.start(market.cart({"MUG": 1}, code="ONCE"))
    other_device = market.cart({"MUG": 1}, code="ONCE")
    assert "have not paid for" in other_device.coupons[0].message
    market.pay(waiting)
    assert shop.carts.get(other_device.id).coupons[0].message == "You have already used this offer."
