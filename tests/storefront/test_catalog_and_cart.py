import html
import itertools
import re

import pytest

from tests.support.market import units


def link(visitor, text):
    found = re.search(rf'<a [^>]*href="([^"]*)"[^>]*>{re.escape(text)}<', visitor.page.text)
    return html.unescape(found[1])


def with_options(shop, combinations, names=("Color", "Size", "Fit")):
    variants = [
        {"sku": f"V{n}", "options": dict(zip(names, values, strict=False)), "prices": {"GBP": 100}}
        for n, values in enumerate(combinations)
    ]
    return shop.products.create({"title": "Coat", "variants": [v | {"track_inventory": False} for v in variants]})


def test_a_collection_is_paged_and_search_finds_within_the_shop(market, shop, visitor):
    for n in range(26):
        variants = [{"sku": f"S{n}", "prices": {"GBP": 100}}]
        shop.products.create({"title": f"Bowl no{n}x", "variants": variants, "collections": ["kitchen"]})
    market.product("LAMP", 900, title="Desk lamp")

    visitor.open("/collections/kitchen")
    first = re.findall(r"no\d+x", visitor.text)
    visitor.open(link(visitor, "Next page"))
    assert first + re.findall(r"no\d+x", visitor.text) == [f"no{n}x" for n in range(26)]
    assert "lamp" not in visitor.text and "Next page" not in visitor.text
    visitor.open("/search?q=lam")
    assert "Desk lamp" in visitor.text and "Bowl" not in visitor.text
    visitor.open("/search?q=zebra")
    assert "Nothing matches" in visitor.text


@pytest.mark.parametrize(
    "combinations",
    [
        list(itertools.product("RG", "SM", "AB")),
        ["RS", "GM", "GL"],
        ["RSA", "GMB", "GSB", "RMC", "BLA", "RLB"],
        ["RS", "R", "G"],
        ["", ""],
    ],
    ids=["full", "sparse", "islands", "uneven", "no options"],
)
def test_every_variant_can_be_reached(shop, visitor, combinations):
    product = with_options(shop, combinations)
    reached, waiting = set(), {"V0"}
    while waiting:
        page = visitor.open(f"/products/{product.slug}?variant={waiting.pop()}")
        reached.add(visitor.form("/products/")[1]["sku"])
        waiting |= set(re.findall(r'name="choose" value="(V\d+)"', page.text)) - reached
    assert len(reached) == len(combinations)


def test_choosing_one_option_keeps_the_others_and_the_quantity(shop, visitor):
    product = with_options(shop, list(itertools.product(["Red", "Green"], ["Small", "Large"])))
    visitor.open(f"/products/{product.slug}")
    visitor.submit("/products/", visitor.button("Large"), quantity=3)
    visitor.submit("/products/", visitor.button("Green"))
    visitor.submit("/products/")
    assert "Green / Large" in visitor.text and "Subtotal £3.00" in visitor.text


def test_a_product_shows_its_sale_tiers_and_availability(market, visitor):
    tiers = [{"min_quantity": 10, "prices": {"GBP": 700}}]
    product = market.product("MUG", 1000, stock=0, backorder=True, sale={"prices": {"GBP": 800}}, tiers=tiers)
    visitor.open(f"/products/{product.slug}")
    for text in ("£8.00 was £10.00", "10 or more £7.00 each", "On backorder", "Add to cart"):
        assert text in visitor.text
    visitor.open(f"/products/{market.product('JUG', 1000, stock=0).slug}")
    assert "Sold out" in visitor.text and "Add to cart" not in visitor.text


@pytest.mark.parametrize("slug", ["чашка", "mug-100%", "caf%c3%a9"])
def test_any_slug_leads_to_its_product(shop, visitor, slug):
    variants = [{"sku": "A/B #1", "prices": {"GBP": 100}, "stock": {"main": 1}}]
    shop.products.create({"title": "Tasse à café", "slug": slug, "variants": variants})
    visitor.open(re.search(r'class="card" href="([^"]*)"', visitor.open("/").text)[1])
    visitor.submit("/products/")
    assert "Added Tasse à café to your cart" in visitor.text


@pytest.mark.parametrize("typed", ["0", "-1", "1.5", "two", "9" * 5000])
def test_a_bad_quantity_is_shown_by_its_field(market, visitor, typed):
    page = visitor.add(market.product("MUG", 1000), typed)
    assert page.status_code == 422 and 'id="quantity-error">Enter a whole number' in page.text
    assert visitor.form("/products/")[1]["quantity"] == typed
    visitor.open("/cart")
    assert "Your cart is empty" in visitor.text


def test_the_cart_says_what_has_changed(market, shop, visitor):
    for sku in ("DOWN", "GONE", "OUT", "FEW"):
        visitor.add(market.product(sku, 1000, stock=2), 2)
    shop.skus.update("DOWN", {"prices": {"GBP": 200}})
    shop.skus.update("GONE", {"active": False})
    market.buy({"OUT": 2, "FEW": 1})

    visitor.open("/cart")
    for text in ("Down £8.00 since you added it", "No longer sold", "Sold out", "Only 1 available", "Subtotal £24.00"):
        assert text in visitor.text


def test_a_code_that_does_not_apply_says_why_and_can_be_removed(market, visitor):
    market.promotion(code="BIG", applies_to="cart", percent="10", minimum={"GBP": 5000})
    visitor.add(market.product("MUG", 1000))
    visitor.submit("/cart", code="nope")
    assert "We do not know this code" in visitor.text and visitor.form("/cart")[1]["code"] == "nope"
    visitor.submit("/cart", code="big")
    assert "BIG This offer needs goods worth at least £50.00" in visitor.text
    visitor.set_quantity(5)
    assert "BIG Applied" in visitor.text and "£45.00" in visitor.text
    visitor.submit("/cart", remove_code="BIG")
    assert "BIG" not in visitor.text


def test_the_currency_can_be_switched_where_delivery_is_priced_in_it(market, shop, visitor):
    product = market.product("MUG", {"GBP": 1000, "EUR": 1250})
    assert "/currency" not in visitor.open("/").text
    shop.shipping_methods.update("post", {"prices": {"GBP": 0, "EUR": 0}})
    visitor.open(f"/products/{product.slug}")
    visitor.submit("/currency", currency="EUR")
    assert visitor.path == f"/products/{product.slug}" and "€12.50" in visitor.text
    visitor.submit("/currency", currency="JPY")
    assert "does not sell in that currency" in visitor.text and "€12.50" in visitor.text


def test_a_saved_cart_is_copied_in_only_when_asked(market, shop, visitor):
    market.product("MUG", 1000)
    saved = shop.carts.create(lines=units(MUG=2))
    visitor.add(market.product("JUG", 300))
    visitor.open(f"/cart/resume?cart={saved.id}")
    assert "Cart 1" in visitor.text

    target, values = visitor.form("/cart/resume")
    for once in ("first", "second"):
        visitor.client.post(target, data=values | {"_once": once})
    visitor.open(f"/cart/resume?cart={saved.id}")
    assert "Subtotal £23.00" in visitor.text
    visitor.reach_review()
    assert shop.carts.get(saved.id).shipping_address is None
    assert visitor.open("/cart/resume?cart=cart_unknown").status_code == 404


@pytest.mark.parametrize("path", ["/nowhere", "/products/none", "/collections/none", "/orders/1001", "/cart/success"])
def test_what_is_not_there_gets_the_shops_own_404(market, visitor, path):
    market.product("MUG", 1000)
    market.buy({"MUG": 1})
    assert visitor.open(path).status_code == 404
    assert "We could not find that" in visitor.text and "My shop" in visitor.text


def test_cookies_that_name_nothing_are_ignored(market, visitor):
    for name in ("tillwright_cart", "tillwright_customer", "tillwright_notice"):
        visitor.client.cookies.set(name, "stale.%00", domain="127.0.0.1")
    visitor.add(market.product("MUG", 1000))
    assert "Subtotal £10.00" in visitor.text
