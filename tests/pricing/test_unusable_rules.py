"""A rule that could never apply is refused, with the reason."""

from datetime import timedelta
from pathlib import Path

import i18naddress
import pytest

from tests.support.market import at_once
from tillwright.errors import Conflict, InvalidInput

VAT = {"name": "VAT", "country": "GB", "percent": "20"}


def gbp(amount):
    return {"GBP": amount}


def tier(least, amount):
    return {"min_quantity": least, "prices": gbp(amount)}


@pytest.mark.parametrize(
    ("area", "reason"),
    [
        ({"country": "GB", "region": "Scotland"}, "have no region.*Use postcodes"),
        ({"country": "GB", "postcodes": ["BT1", "90210"]}, "'90210' would match no address"),
        ({"country": "GB", "postcodes": ["XX*"]}, "No postcode in GB begins so"),
        ({"country": "US", "postcodes": ["902"]}, r"write 902\*"),
        ({"country": "CA", "postcodes": ["H3Z"]}, r"write H3Z\*"),
        ({"country": "DE", "postcodes": ["AB1...AB9"]}, "No postcode in DE begins so"),
        ({"country": "US", "region": "CA", "postcodes": ["10001"]}, "not in CA"),
        ({"country": "AE", "postcodes": ["00000"]}, "have no postcode"),
        ({"country": "GB", "cities": ["Lon*"]}, "Name each city in full"),
        ({"country": "GB", "cities": ["London", " "]}, "A city cannot be blank"),
        ({"country": "DE", "cities": ["ß" * 200]}, "at most 255 characters"),
    ],
)
def test_an_area_that_no_address_is_in(shop, area, reason):
    with pytest.raises(InvalidInput, match=reason):
        shop.tax_rates.create(VAT | area)
    with pytest.raises(InvalidInput, match=reason):
        shop.shipping_methods.update("post", {"zone": [area]})
    assert (shop.tax_rates.list().items, shop.shipping_methods.get("post").zone) == ([], ())


def test_every_countrys_sample_postcodes_and_their_beginnings_make_a_zone(shop):
    zone = []
    for country in {file.stem.upper() for file in Path(i18naddress.VALIDATION_DATA_DIR).glob("??.json")} - {"ZZ"}:
        if samples := i18naddress.load_validation_data(country)[country].get("zipex"):
            starts = [f"{sample[:end]}*" for sample in samples.split(",") for end in range(4, len(sample))]
            zone.append({"country": country, "postcodes": [*samples.split(","), *starts]})
    assert len(shop.shipping_methods.update("post", {"zone": zone}).zone) > 150


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"sale": {"prices": gbp(1000)}}, "sale price of A .* not below the regular price in GBP"),
        ({"sale": {"prices": {"EUR": 1}}}, "no regular price in EUR"),
        ({"sale": {"prices": {}}}, "has no amount"),
        ({"tiers": [tier(5, 1200)]}, "price for 5 or more of A .* not below"),
        ({"tiers": [tier(5, 800), tier(10, 900)]}, "price for 10 or more .* another tier is as low"),
        ({"tiers": [tier(5, 800), tier(5, 800)]}, "another tier is as low"),
        ({"group_prices": {"trade": gbp(1001)}}, "'trade' price of A .* not below"),
    ],
)
def test_a_price_that_is_never_the_lowest(market, shop, fields, reason):
    with pytest.raises(InvalidInput, match=reason) as refusal:
        market.product("A", 1000, **fields)
    assert (refusal.value.code, refusal.value.field) == ("never_applies", *fields)
    assert (shop.skus.list().items, shop.customers.groups()) == ([], [])


def test_a_price_may_fall_below_its_sale_only_once_that_has_ended(market, shop, clock):
    market.product("A", 1000, sale={"prices": gbp(800), "ends_at": clock() + timedelta(days=1)})
    with pytest.raises(InvalidInput, match="not below the regular price"):
        shop.skus.update("A", {"prices": gbp(700)})
    clock.advance(days=1)
    assert shop.skus.update("A", {"prices": gbp(700)}).prices == gbp(700)


def test_two_variants_for_sale_cannot_have_the_same_options(market, shop):
    product = market.product("A", 1000, options={"Size": "L", "Color": "Red"})
    twin = {"sku": "B", "options": {"color": "RED", "Size": "l"}}
    with pytest.raises(InvalidInput, match="B has the same options as A"):
        shop.products.add_variant(product.id, twin)
    shop.skus.update("A", {"active": False})
    shop.products.add_variant(product.id, twin)
    with pytest.raises(InvalidInput, match="A has the same options as B"):
        shop.skus.update("A", {"active": True})


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"by_weight": [{"up_to_grams": 5, "prices": gbp(n)} for n in (1, 2)]}, "same limit"),
        ({"by_weight": [{"up_to_grams": 5, "prices": {}}]}, "no price"),
        ({"by_value": [{"at_least": gbp(0), "prices": gbp(n)} for n in (1, 2)]}, "same limit"),
        ({"prices": gbp(5), "free_over": {"EUR": 50}}, "no price in EUR"),
        (
            {"prices": gbp(5), "free_over": gbp(50), "by_value": [{"at_least": gbp(50), "prices": gbp(2)}]},
            "at or above",
        ),
    ],
)
def test_a_band_that_is_never_charged(shop, fields, reason):
    with pytest.raises(InvalidInput, match=reason):
        shop.shipping_methods.create({"code": "van", "name": "Van", **fields})


def test_a_promotion_that_never_takes_anything_off(market):
    with pytest.raises(InvalidInput, match="amount of 0"):
        market.promotion(amounts=gbp(0))
    with pytest.raises(InvalidInput, match="share no currency"):
        market.promotion(amounts=gbp(100), minimum={"EUR": 100})


@pytest.mark.both_databases
def test_a_tax_rate_is_not_charged_twice(market, shop):
    market.product("A", 1000)
    same = [VAT, VAT | {"name": "vat", "percent": "20.0"}, VAT | {"tax_class": "Standard", "priority": 1}]
    outcomes = at_once(lambda rate=rate: shop.tax_rates.create(rate) for rate in same)
    assert sum(isinstance(outcome, Conflict) for outcome in outcomes) == 2
    assert market.cart({"A": 1}).totals.tax_added == 200
    other = shop.tax_rates.create(VAT | {"country": "FR"})
    with pytest.raises(Conflict, match="charged twice"):
        shop.tax_rates.update(other.id, {"country": "GB"})


def test_of_two_rates_with_one_area_and_priority_one_would_never_apply(shop):
    city = {"name": "City", "country": "US", "percent": "1", "postcodes": ["10001", "10002"], "priority": 1}
    shop.tax_rates.create(city)
    shop.tax_rates.create(city | {"priority": 2})
    with pytest.raises(Conflict, match="'City' has the same area, class and priority"):
        shop.tax_rates.create(city | {"name": "County", "postcodes": ["10002", "10001"]})
