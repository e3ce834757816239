"""Tax classes, customer groups, SKUs and collections are chosen from what the shop has, in any letter case."""

import pytest

from tests.support.market import at_once
from tillwright import Shop
from tillwright.errors import Conflict, InvalidInput, Refusal
from tillwright.pricing import Rate


def rate(shop, percent="20", **fields):
    return shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": percent, **fields})


def classes(shop):
    return [each.name for each in shop.tax_rates.classes()]


def refused(call, *args, **kwargs):
    with pytest.raises(InvalidInput) as caught:
        call(*args, **kwargs)
    return caught.value


@pytest.mark.both_databases
def test_a_tax_class_is_the_same_in_any_letter_case(market, shop):
    assert rate(shop, tax_class="Standard").tax_class == "standard"
    rate(shop, "5", tax_class="Reduced rate")
    market.product("A", 10000, tax_class=" STANDARD")
    market.product("B", 10000, tax_class="reduced-rate")
    shop.shipping_methods.update("post", {"prices": {"GBP": 1000}, "tax_class": "Standard"})
    assert market.cart({"A": 1, "B": 1}).totals.tax_added == 2000 + 500 + 200
    assert shop.skus.set_tax_class("STANDARD", skus=["b"], from_class="REDUCED RATE") == 1
    assert (shop.skus.get("B").tax_class, classes(shop)) == ("standard", ["standard", "none", "Reduced rate"])


def test_a_slip_is_refused_wherever_a_class_is_named(market, shop):
    market.product("A", 1000)
    for refusal in (
        refused(market.product, "B", 1000, tax_class="standrad"),
        refused(rate, shop, tax_class="standar"),
        refused(shop.shipping_methods.update, "post", {"tax_class": "standards"}),
        refused(shop.skus.set_tax_class, "stendard", skus=["A"]),
        refused(shop.skus.set_tax_class, "none", from_class="standrad"),
    ):
        assert (refusal.code, "Did you mean 'standard'?" in refusal.message) == ("unknown_tax_class", True)
    assert "cannot be blank" in refused(shop.tax_rates.add_class, " ").message
    assert classes(shop) == ["standard", "none"]


def test_goods_bring_new_classes_only_until_the_shop_has_a_rate(market, shop):
    market.product("BOOK", 1000, tax_class="Books")
    rate(shop, "5", tax_class="books")
    assert market.cart({"BOOK": 1}).totals.tax_added == 50
    assert "Use one of: standard, none, Books." in refused(market.product, "CAKE", 1000, tax_class="food").message
    market.product("STAMP", 1000, tax_class="None")
    assert shop.tax_rates.add_class("boots").name == shop.tax_rates.add_class("BOOTS").name == "boots"
    market.product("BOOT", 1000, tax_class="Boots")
    assert market.cart({"STAMP": 1, "BOOT": 1}).totals.tax_added == 0


def test_a_provider_is_asked_for_a_class_as_it_was_added(market, shop, database_url):
    class Provider:
        def rates(self, destination, tax_class):
            return [Rate(id="own", name="Tax", percent="4")] if tax_class == "PC040100" else []

    for name in ("PC040100", "PC040101"):
        shop.tax_rates.add_class(name)
    market.product("A", 1000, tax_class="pc040100")
    with Shop.open(database_url, settings=shop.ctx.settings, tax_provider=Provider()) as provided:
        assert provided.carts.get(market.cart({"A": 1}).id).totals.tax_added == 40


@pytest.mark.both_databases
def test_a_customer_group_is_the_same_in_any_letter_case(market, shop):
    market.product("A", 1000, group_prices={"Trade UK": {"GBP": 800}})
    member = shop.customers.create({"email": "a@example.com", "group": "trade uk"})
    market.promotion(percent="50", customer_groups=["TRADE-UK"])
    assert (member.group, market.cart({"A": 1}, customer_id=member.id).totals.total) == ("Trade UK", 400)
    shop.customers.create({"email": "b@example.com", "group": "Trade US"})
    for refusal in (
        refused(shop.customers.update, member.id, {"group": "Tarde UK"}),
        refused(market.promotion, percent="5", customer_groups=["staff"]),
        refused(shop.skus.update, "A", {"group_prices": {"staff": {"GBP": 1}}}),
    ):
        assert refusal.code == "unknown_customer_group"
    twice = {"trade us": {"GBP": 1}, "TRADE US": {"GBP": 2}}
    assert "two prices for one customer group" in refused(shop.skus.update, "A", {"group_prices": twice}).message
    shop.customers.add_group("Staff")
    assert market.promotion(percent="5", customer_groups=["staff"]).customer_groups == {"Staff"}
    assert [group.name for group in shop.customers.groups()] == ["Staff", "Trade UK", "Trade US"]


@pytest.mark.both_databases
def test_two_spellings_added_at_once_become_one(shop):
    people = [{"email": f"{n}@example.com", "group": group} for n, group in enumerate(["trade", "Trade", "TRADE"] * 2)]
    made = at_once(lambda person=person: shop.customers.create(person) for person in people)
    (group,) = shop.customers.groups()
    assert {customer.group for customer in made if not isinstance(customer, Refusal)} == {group.name}


@pytest.mark.both_databases
def test_a_promotions_goods_must_exist_when_they_are_named(market, shop):
    mug = market.product("Mug-Crème-1", 1000)
    shop.products.update(market.product("JUG", 1000).id, {"collections": ["kitchen"]})
    offer = market.promotion(percent="10", skus=["MUG-CRÈME-1"], collections=["Kitchen"])
    assert market.cart({"Mug-Crème-1": 1, "JUG": 1}).totals.discount == 200
    assert refused(market.promotion, buy=1, get=1, get_skus=["MUG"]).field == "get_skus"
    assert refused(market.promotion, percent="5", collections=["garden"]).code == "unknown_collection"
    assert refused(shop.skus.set_tax_class, "none", collection="garden").code == "unknown_collection"
    shop.products.delete(mug.id)
    shop.collections.delete("kitchen")
    edited = shop.promotions.update(offer.id, {"name": "Renamed", "skus": [*offer.skus, "jug"]})
    assert (edited.skus, edited.collections) == ({"Mug-Crème-1", "JUG"}, {"kitchen"})


def test_skus_that_differ_only_in_case_are_not_guessed(market):
    for sku in ("ab", "AB"):
        market.product(sku, 100)
    assert market.promotion(percent="5", skus=["ab"]).skus == {"ab"}
    assert "Write one of: AB, ab." in refused(market.promotion, percent="5", skus=["Ab"]).message


def test_a_collection_is_not_made_twice_in_another_case(market, shop):
    shop.collections.create({"slug": "books", "title": "Books"})
    assert shop.products.update(market.product("A", 1).id, {"collections": ["Books", "BOOKS"]}).collections == (
        "books",
    )
    with pytest.raises(Conflict, match="already a collection 'books'"):
        shop.collections.create({"slug": "Books", "title": "More"})


def test_the_api_adds_and_lists_names(admin):
    for path in ("/tax-classes", "/customer-groups"):
        assert admin.post(path, json={"name": "Books"}).json() == {"name": "Books"}
        assert admin.get(path).json()["items"][-1] == {"name": "Books"}


def test_the_untaxed_class_takes_no_rate(shop):
    vat = {"name": "VAT", "country": "GB", "percent": "20"}
    rate = shop.tax_rates.create(vat)
    with pytest.raises(InvalidInput, match="never taxed"):
        shop.tax_rates.create(vat | {"tax_class": "None"})
    with pytest.raises(InvalidInput, match="never taxed"):
        shop.tax_rates.update(rate.id, {"tax_class": "none"})
    with pytest.raises(InvalidInput) as refusal:
        shop.imports.tax_rates(b"country,percent,tax class\nFR,20,none\n")
    assert "never taxed" in refusal.value.findings[0].message
