"""A file's names take the shop's spelling, and its rules that could never apply become findings."""

import pytest

from tests.transfer.sheets import counts, refusal
from tillwright.errors import Conflict


def said(summary):
    return [str(finding) for finding in summary.findings]


@pytest.mark.both_databases
def test_names_take_the_shops_spelling_and_new_ones_are_listed(market, shop):
    shop.imports.tax_rates(b"name,country,percent,tax class\nVAT,GB,20,Standard\nVAT,GB,5,Reduced rate\n")
    shop.customers.add_group("trade")
    shop.collections.create({"slug": "Kitchen", "title": "Kitchen"})
    sheet = (
        b"sku,title,price,tax class,Group TRADE price,collections\n"
        b"A,Mug,100,STANDARD,90,kitchen\nB,Seat,100,reduced-rate,,\nC,Book,100,Books,,\nD,Map,100,books,,\n"
    )
    assert said(shop.imports.products(sheet, dry_run=True)) == [
        "Row 4, tax class: 'Books' is added as a new tax class, which has no rate yet."
    ]
    assert len(shop.tax_rates.classes()) == 3
    shop.imports.products(sheet)
    assert market.cart({"A": 1, "B": 1}).totals.tax_added == 2500
    assert (shop.skus.get("A").group_prices, shop.skus.get("D").tax_class) == ({"trade": {"GBP": 9000}}, "Books")
    assert ([c.slug for c in shop.collections.list().items], len(shop.tax_rates.classes())) == (["Kitchen"], 4)
    assert counts(shop.imports.products(sheet)) == (0, 0, 4)


def test_a_slip_in_a_class_refuses_the_file(shop):
    (error,) = refusal(shop.imports.products, "sku,title,price,tax class\nA,Mug,1,standrad\nB,Jug,1,standrad\n")
    assert error.startswith("Row 2, tax class: There is no tax class 'standrad'. Did you mean 'standard'?")
    (error,) = refusal(shop.imports.tax_rates, "country,percent,Class\nGB,20,standrad\n")
    assert error.startswith("Row 2, Class: There is no tax class 'standrad'")


def test_prices_that_never_apply_are_left_out_and_repeated_options_are_inactive(shop):
    sheet = (
        b"slug,title,sku,option1 name,option1 value,price,sale price,tier 5 price,sale price (EUR)\n"
        b"tee,Tee,A,Size,S,10,12,9,\ntee,,B,Size,M,10,8,10,7\ntee,,C,Size,s,10,,,\n"
    )
    findings = shop.imports.products(sheet).findings
    assert [(f.row, f.column) for f in findings] == [
        (2, "sale price"),
        (3, "sale price (EUR)"),
        (3, "tier 5 price"),
        (4, None),
    ]
    a, b, c = shop.skus.list().items
    assert (a.sale, len(a.tiers), b.sale.prices, b.tiers, c.active) == (None, 1, {"GBP": 800}, (), False)
    assert counts(shop.imports.products(sheet)) == (0, 0, 1)
    (undercut,) = said(shop.imports.products(b"sku,price\nB,7\n"))
    assert "The sale price of B would never apply" in undercut
    assert (shop.skus.get("B").prices, shop.skus.get("B").sale) == ({"GBP": 700}, b.sale)


def test_repeated_rates_are_left_out_and_places_that_match_nothing_are_listed(market, shop):
    market.product("A", 1000)
    sheet = (
        b"name,country,region,postcodes,percent,priority\n"
        b"VAT,GB,,,20,\nvat,GB,,,20,\nVAT,GB,,,20,1\nLevy,GB,Scotland,,1,\nCity,US,,10001,4,1\nTown,US,,10001,5,1\n"
    )
    summary = shop.imports.tax_rates(sheet)
    assert (counts(summary), [finding.row for finding in summary.findings]) == ((3, 0, 0), [3, 4, 5, 7])
    assert market.cart({"A": 1}).totals.tax_added == 200
    assert counts(shop.imports.tax_rates(sheet)) == (0, 0, 3)
    with pytest.raises(Conflict):
        shop.tax_rates.create({"name": "City", "country": "US", "postcodes": ["10001"], "percent": "4"})


def test_imported_customers_join_a_group_in_any_letter_case(shop):
    shop.imports.customers(b"email,group\na@example.com,Trade\nb@example.com,TRADE\n")
    assert [customer.group for customer in shop.customers.list().items] == ["Trade", "Trade"]
    assert "Did you mean 'Trade'?" in refusal(shop.imports.customers, "email,group\nc@example.com,tarde\n")[0]
