from dataclasses import replace

import pytest

from tests.support.market import ADDRESS, units
from tillwright import Shop
from tillwright.errors import InvalidInput
from tillwright.pricing import Rate


def at(country, postal_code, region=None, city="Town"):
    return ADDRESS | {"country": country, "postal_code": postal_code, "region": region, "city": city}


@pytest.fixture(autouse=True)
def goods(market):
    market.product("A", 1000, weight_grams=500)
    market.product("PDF", 1000, weight_grams=9000, requires_shipping=False)


def method(shop, code="other", **fields):
    return shop.shipping_methods.create({"code": code, "name": code.title(), **fields})


def rate(shop, percent, country="GB", **fields):
    return shop.tax_rates.create({"name": "Tax", "country": country, "percent": percent, **fields})


def price_of(market, lines, code="other", **details):
    """What the cart's list of methods asks, or None where the method is not in it."""
    listed = market.shop.carts.shipping_methods(market.cart(lines, **details).id).items
    return next((option.price for option in listed if option.code == code), None)


def tax_at(market, address):
    return market.cart({"A": 1}, shipping_address=address).totals.tax_added


@pytest.mark.parametrize(
    ("area", "inside", "outside"),
    [
        ({"country": "fr"}, at("FR", "75001"), ADDRESS),
        ({"country": "US", "region": "hawaii"}, at("US", "96813", "HI"), at("US", "90210", "CA")),
        ({"country": "ES", "region": "Las Palmas"}, at("ES", "35001"), at("ES", "28013")),
        ({"country": "JP", "region": "JP47"}, at("JP", "900-0001", "沖縄県"), at("JP", "100-0001")),
        ({"country": "CA", "cities": ["Montréal"]}, at("CA", "H3Z2Y7", "QC", "montreal"), at("CA", "G1R4P5", "QC")),
        ({"country": "US", "postcodes": ["90210"]}, at("US", "90210-1234", "CA"), at("US", "90211", "CA")),
        ({"country": "US", "postcodes": ["90210...90299"]}, at("US", "902991234", "CA"), at("US", "90300", "CA")),
        ({"country": "LV", "postcodes": ["LV-10*"]}, at("LV", "1050"), at("LV", "LV-3001")),
        ({"country": "PT", "postcodes": ["9000-001...9499-999"]}, at("PT", "9000018"), at("PT", "9500-100")),
        ({"country": "GB", "postcodes": ["bt*"]}, at("GB", "bt11aa"), at("GB", "B1 1AA")),
        ({"country": "GB", "postcodes": ["PA20*"]}, at("GB", "pa200aa"), at("GB", "PA2 0AA")),
        ({"country": "GB", "postcodes": ["PA2 0*"]}, at("GB", "pa20aa"), at("GB", "PA20 0AA")),
        ({"country": "GB", "postcodes": ["E1"]}, at("GB", "E1 4AA"), at("GB", "E14 5AA")),
        ({"country": "GB", "postcodes": ["SW1"]}, ADDRESS, at("GB", "SW10 0AA")),
        ({"country": "GB", "postcodes": ["SW1 *"]}, ADDRESS, at("GB", "SW10 0AA")),
        ({"country": "GB", "postcodes": ["b"]}, at("GB", "B1 1AA"), at("GB", "BT1 1AA")),
        ({"country": "GB", "postcodes": ["E1 4"]}, at("GB", "E1 4AA"), at("GB", "E14 5AA")),
        ({"country": "GB", "postcodes": ["PA20...PA49"]}, at("GB", "PA34 4AA"), at("GB", "PA3 4AA")),
        ({"country": "GB", "postcodes": ["IV4...IV28"]}, at("GB", "IV12 4AA"), at("GB", "IV3 5AA")),
        ({"country": "GB", "postcodes": ["SW1...SW9"]}, ADDRESS, at("GB", "SW10 0AA")),
    ],
)
def test_zones_and_tax_rates_cover_the_same_places(market, shop, area, inside, outside):
    method(shop, prices={"GBP": 700}, zone=[area])
    saved = rate(shop, "10", **area)
    shop.tax_rates.update(saved.id, {"name": "Saved twice"})
    assert [price_of(market, {"A": 1}, shipping_address=place) for place in (inside, outside)] == [700, None]
    assert [tax_at(market, place) for place in (inside, outside)] == [100, 0]


def test_a_method_is_dropped_when_the_address_leaves_its_zone(market, shop):
    method(shop, prices={"GBP": 700}, zone=[{"country": "GB"}])
    cart = shop.carts.update(market.cart({"A": 1}, shipping_method="other").id, {"shipping_address": at("FR", "75001")})
    assert (cart.shipping_method, cart.totals.shipping) == (None, 0)
    with pytest.raises(InvalidInput) as refusal:
        market.start(cart)
    assert refusal.value.code == "shipping_method_required"


def test_weight_bands_count_only_what_is_shipped(market, shop):
    bands = [(2000, {"GBP": 600}), (1000, {"GBP": 300}), (700, {"EUR": 200})]
    method(shop, by_weight=[{"up_to_grams": grams, "prices": prices} for grams, prices in bands])
    assert [price_of(market, {"A": n, "PDF": 1}) for n in range(1, 6)] == [300, 300, 600, 600, None]


@pytest.mark.parametrize("from_zero", [False, True])
def test_value_bands_and_the_free_threshold_are_met_at_exactly_their_amount(market, shop, from_zero):
    bands = [
        {"at_least": {"GBP": least}, "prices": {"GBP": price}} for least, price in [(3000, 200), (2000, 400), (0, 600)]
    ]
    prices = {"by_value": bands} if from_zero else {"by_value": bands[:2], "prices": {"GBP": 600}}
    method(shop, free_over={"GBP": 4000}, **prices)
    assert [price_of(market, {"A": n}) for n in range(1, 5)] == [600, 400, 200, 0]
    market.promotion(amounts={"GBP": 500})
    assert price_of(market, {"A": 4}, shipping_method="other") == 200


def test_goods_that_need_no_shipping_need_no_address_and_are_taxed_where_billed(market, shop):
    shop.shipping_methods.update("post", {"prices": {"GBP": 500}})
    rate(shop, "20")
    rate(shop, "19", "DE")
    assert price_of(market, {"PDF": 1}, "post") is None
    order = market.buy({"PDF": 1}, shipping_address=None, billing_address=at("DE", "10115"))
    assert (order.shipping, order.totals.total) == (None, 1190)


def test_pickup_needs_a_point_and_is_taxed_there(market, shop):
    rate(shop, "20")
    rate(shop, "23", "IE")
    method(shop, prices={"GBP": 200}, pickup_points=[{"code": "cork", "name": "Locker", "address": at("IE", "")}])
    cart = market.cart({"A": 1}, shipping_method="other")
    with pytest.raises(InvalidInput) as refusal:
        market.start(cart)
    assert refusal.value.code == "pickup_point_required"
    order = market.pay(market.start(shop.carts.update(cart.id, {"pickup_point": "cork"})))
    assert (order.pickup.name, order.totals.total) == ("Locker", 1476)


def test_a_pickup_location_is_offered_free_and_sells_only_its_own_stock(market, shop):
    shop.locations.create({"code": "kiosk", "name": "Kiosk", "pickup": True})
    market.product("B", 1000, stock={"main": 9, "kiosk": 1})
    assert price_of(market, {"B": 2}, "pickup") == 0
    (line,) = market.cart({"B": 2}, shipping_method="pickup", pickup_point="kiosk").lines
    assert (line.problem, line.available) == ("short", 1)


def test_methods_and_rates_that_could_never_work_are_refused(shop):
    flat, point = {"prices": {"GBP": 1}}, {"code": "a", "name": "A", "address": ADDRESS}
    for fields, field in [
        ({}, "prices"),
        ({"prices": {"GPB": 1}}, "prices"),
        (flat | {"by_weight": [flat | {"up_to_grams": 1}]}, "by_weight"),
        ({"by_value": [flat | {"at_least": {"GBP": 5}}]}, "by_value"),
        (flat | {"by_value": [flat | {"at_least": {"EUR": 5}}]}, "by_value"),
        (flat | {"pickup_points": [point, point]}, "pickup_points"),
        (flat | {"location": "nowhere"}, "location"),
        (flat | {"zone": [{"country": "US", "region": "Narnia"}]}, "zone.region"),
    ]:
        with pytest.raises(InvalidInput) as refusal:
            method(shop, **fields)
        assert refusal.value.field == field
    for pattern in ("90210-90299", "90299...90210", "90210...", "9*0", "90210, 90211", "-"):
        with pytest.raises(InvalidInput) as refusal:
            rate(shop, "5", "US", postcodes=[pattern])
        assert refusal.value.field == "postcodes"
    with pytest.raises(InvalidInput):
        rate(shop, "101")
    assert (len(shop.shipping_methods.list().items), shop.tax_rates.list().items) == (1, [])


def test_rates_add_up_unless_they_share_a_priority(market, shop):
    rate(shop, "1", "*", priority=1)
    rate(shop, "5", "US", priority=1)
    rate(shop, "7", "US", region="CA", priority=1)
    rate(shop, "2.5", "US", postcodes=["90210"])
    places = [at("US", "90210", "California"), at("US", "94103", "CA"), at("US", "10001", "NY"), ADDRESS]
    assert [tax_at(market, place) for place in places] == [95, 70, 50, 10]


@pytest.mark.parametrize(("included", "price"), [(False, 10000), (True, 11550)])
def test_a_compound_rate_taxes_the_other_tax(market, shop, included, price):
    shop.profile.update({"prices_include_tax": included})
    rate(shop, "10", compound=True)
    rate(shop, "5")
    market.product("B", price)
    cart = market.cart({"B": 1})
    taxes = [(a.percent, a.taxable, a.amount) for a in cart.adjustments if a.scope == "tax"]
    assert (taxes, cart.totals.total) == ([("5", 10000, 500), ("10", 10500, 1050)], 11550)


def test_shipping_is_taxed_as_the_goods_are_unless_it_names_a_class(market, shop):
    standard = rate(shop, "20")
    market.product("BOOK", 3000, tax_class="none")
    shop.shipping_methods.update("post", {"prices": {"GBP": 400}})

    def tax_on_shipping():
        return sum(a.shipping_share for a in market.cart({"A": 1, "BOOK": 1}).adjustments if a.scope == "tax")

    assert tax_on_shipping() == 20
    shop.shipping_methods.update("post", {"tax_class": "standard"})
    assert tax_on_shipping() == 80
    shop.tax_rates.update(standard.id, {"on_shipping": False})
    assert tax_on_shipping() == 0


@pytest.mark.parametrize(("rounding", "tax"), [("rate", 62), ("line", 63)])
def test_tax_rounds_once_for_each_rate_or_for_each_line(market, shop, rounding, tax):
    shop.profile.update({"tax_rounding": rounding})
    rate(shop, "20")
    for sku in "XYZ":
        market.product(sku, 103)
    assert market.cart(dict.fromkeys("XYZ", 1)).totals.tax_added == tax


def test_two_included_rates_do_not_both_take_the_same_penny(market, shop):
    shop.profile.update({"prices_include_tax": True})
    rate(shop, "9", name="Central")
    rate(shop, "9", name="State")
    for sku in "STUVWXYZ":
        market.product(sku, 1)
    assert [line.tax for line in market.cart(dict.fromkeys("STUVWXYZ", 1)).lines] == [1, 1, 0, 0, 0, 0, 0, 0]


def test_a_price_that_includes_tax_is_the_same_everywhere(market, shop):
    shop.profile.update({"prices_include_tax": True})
    rate(shop, "20")
    rate(shop, "25", "SE")
    places = (None, at("SE", "11455"), at("NZ", "6011"))
    totals = [market.cart({"A": 1}, shipping_address=place).totals for place in places]
    assert [(each.total, each.tax_included) for each in totals] == [(1000, 167), (1000, 200), (1000, 0)]


@pytest.mark.parametrize(("included", "total"), [(False, 1800), (True, 1500)])
def test_an_exempt_customer_pays_the_net_price(market, shop, included, total):
    shop.profile.update({"prices_include_tax": included})
    shop.shipping_methods.update("post", {"prices": {"GBP": 600}})
    rate(shop, "20")
    market.product("B", 1200)
    exempt = shop.customers.create({"email": "school@example.com", "tax_exempt": True})
    totals = market.buy({"B": 1}, customer_id=exempt.id).totals
    assert (totals.total, totals.tax_added, totals.tax_included) == (total, 0, 0)


def test_a_provider_replaces_the_table_and_is_asked_once_however_many_promotions_are_tried(market, shop):
    asked = []

    class Provider:
        def rates(self, destination, tax_class):
            asked.append((destination.region, destination.postal_code, tax_class))
            return [Rate("ny", "Sales tax", "8.875")]

    rate(shop, "50", "US")
    for percent in ("5", "10", "20"):
        market.promotion(percent=percent, combines=False)
    cart = market.cart({"A": 10}, shipping_address=at("US", "10001", "New York"))
    assert Shop(replace(shop.ctx, tax_provider=Provider())).carts.get(cart.id).totals.tax_added == 710
    assert asked == [("NY", "10001", "standard")]


def test_methods_and_rates_through_the_api(http, admin):
    express = {"code": "express", "name": "Express", "prices": {"GBP": 500}, "free_over": {"GBP": 7500}}
    assert admin.post("/shipping-methods", json=express).status_code == 201
    vat = admin.post("/tax-rates", json={"name": "VAT", "country": "GB", "percent": "20"}).json()
    cart = "/api/store/carts/" + http.post("/api/store/carts", json={"lines": units(A=2)}).json()["id"]
    listed = http.get(f"{cart}/shipping-methods").json()["items"]
    assert {option["code"]: option["price"] for option in listed} == {"post": 0, "express": 500}
    assert http.patch(cart, json={"shipping_method": "express"}).json()["totals"]["total"] == 3000
    assert admin.delete(f"/tax-rates/{vat['id']}").status_code == 204
    assert admin.patch("/shipping-methods/express", json={"active": False}).status_code == 200
    assert http.get(cart).json()["totals"]["total"] == 2000


def test_only_goods_in_the_parcel_decide_the_tax_on_shipping(market, shop):
    shop.shipping_methods.update("post", {"prices": {"GBP": 1000}})
    rate(shop, "20")
    shop.tax_rates.create({"name": "Books", "country": "GB", "percent": "0", "tax_class": "zero"})
    market.product("BOOK", 1000, tax_class="zero")
    market.product("COURSE", 9000, requires_shipping=False)
    order = market.buy({"BOOK": 1, "COURSE": 1})
    assert (order.shipping.tax, order.totals.tax_added) == (0, 1800)


def test_an_exempt_customer_pays_the_same_net_price_wherever_it_goes(market, shop):
    shop.profile.update({"prices_include_tax": True, "country": "DE"})
    rate(shop, "19", "DE")
    rate(shop, "20", "FR")
    market.product("SHIRT", 11900)
    exempt = shop.customers.create({"email": "school@example.com", "tax_exempt": True}).id
    cart = market.cart({"SHIRT": 1}, customer_id=exempt)
    for address in (at("DE", "10115"), at("FR", "75001"), at("CH", "8001")):
        assert shop.carts.update(cart.id, {"shipping_address": address}, customer_id=exempt).totals.total == 10000
