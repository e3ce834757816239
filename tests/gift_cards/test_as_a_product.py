"""A gift card for sale is worth its price, and changes nothing else in the quote."""

import dataclasses

import pytest
from msgspec.structs import replace

from tillwright import Shop
from tillwright.errors import InvalidInput
from tillwright.pricing import STAGES

OFFERS = [
    {"percent": "10"},
    {"percent": "50", "applies_to": "line"},
    {"amounts": {"GBP": 9000}},
    {"amounts": {"GBP": 100}, "applies_to": "line"},
    {"buy": 1, "get": 1, "applies_to": "line"},
    {"percent": "20", "minimum": {"GBP": 4000}},
    {"percent": "100", "applies_to": "shipping", "minimum": {"GBP": 4000}},
]


@pytest.mark.parametrize("included", [False, True])
def test_adding_a_card_adds_exactly_its_price(market, shop, included):
    shop.profile.update({"prices_include_tax": included})
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    shop.shipping_methods.update("post", {"prices": {"GBP": 499}, "free_over": {"GBP": 4000}})
    market.product("MUG", 1099)
    market.product("CARD", 2500, gift_card=True)
    exempt = shop.customers.create({"email": "exempt@example.com", "tax_exempt": True})
    for offer in [None, *OFFERS]:
        if offer:
            market.promotion(**offer)
        without, beside = (market.cart({"MUG": 3, **cards}).totals for cards in ({}, {"CARD": 2}))
        assert beside == replace(without, subtotal=without.subtotal + 5000, total=without.total + 5000), offer
        assert without.shipping == 499
    for customer_id in (None, exempt.id):
        assert market.cart({"CARD": 1}, customer_id=customer_id).totals.total == 2500


def test_a_stage_of_ones_own_cannot_discount_a_card(market, shop):
    def generous(quote, basket, rules):
        return quote.take_off(9000, stage="own", rule="own", label="Own", weights={"MUG": 1, "CARD": 9})

    market.product("MUG", 1000)
    market.product("CARD", 2500, gift_card=True)
    own = Shop(dataclasses.replace(shop.ctx, stages=(STAGES[0], generous, *STAGES[1:])))
    assert own.carts.get(market.cart({"MUG": 1, "CARD": 1}).id).totals.total == 2500


def test_it_has_no_stock_shipping_or_other_price(market, shop):
    product = market.product("CARD", 2500, stock=0, gift_card=True)
    (shown,) = shop.store.product(product.slug).variants
    assert (shown.gift_card, shown.requires_shipping, shown.in_stock, shown.available) == (True, False, True, None)
    cheaper = {"prices": {"GBP": 2000}}
    for changes in ({"sale": cheaper}, {"tiers": [cheaper | {"min_quantity": 2}]}, {"compare_at": {"GBP": 3000}}):
        with pytest.raises(InvalidInput, match="worth its price"):
            shop.skus.update("CARD", changes)
    market.product("MUG", 2500, sale=cheaper)
    with pytest.raises(InvalidInput, match="worth its price"):
        shop.skus.update("MUG", {"gift_card": True})
    assert "no stock" in shop.imports.stock(b"sku,stock\nCARD,3\n").findings[0].message
    assert not shop.skus.get("CARD").track_inventory


def test_shopifys_gift_cards_arrive_for_sale_and_export_as_such(shop):
    sheet = (
        b"Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price,"
        b"Variant Requires Shipping,Gift Card\n"
        b"card,Gift card,Value,10,G10,10.00,12.00,true,TRUE\ncard,,,25,G25,25.00,,false,\n"
        b"mug,Mug,,,MUG,9.00,,true,FALSE\n"
    )
    (finding,) = shop.imports.products(sheet).findings
    assert (finding.column, "left out" in finding.message) == ("Variant Compare At Price", True)
    assert [(v.sku, v.gift_card) for v in shop.skus.list().items] == [("G10", True), ("G25", True), ("MUG", False)]
    assert shop.store.product("card").variants[0].in_stock
    exported = b"".join(shop.exports.csv("products"))
    assert shop.imports.products(sheet).unchanged == shop.imports.products(exported).unchanged == 2
    shop.skus.update("G10", {"gift_card": False})
    shop.imports.products(exported)
    assert shop.skus.get("G10").gift_card
