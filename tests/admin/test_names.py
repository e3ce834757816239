"""Tax classes and customer groups are picked from a list, and added on a page of their own."""

import re


def offered(clerk, name):
    options = re.search(rf'(?s)<select[^>]* name="{re.escape(name)}".*?</select>', clerk.page.reply.text)[0]
    return re.findall(r'<option value="([^"]*)"', options)


def test_a_tax_class_is_added_and_then_offered_wherever_one_is_named(market, owner):
    market.product("A", 1000)
    owner.open("/admin/variants/edit?id=A").follow("Add a tax class").press("Add", {"name": "Books"})
    assert "Books Not taxed until it has a rate" in owner.text
    for page in ("variants/edit?id=A", "products/new", "products/tax-class", "tax/new"):
        assert offered(owner.open(f"/admin/{page}"), "tax_class") == ["standard", "none", "Books"]
    assert offered(owner.open("/admin/shipping/edit?id=post"), "tax_class") == ["", "standard", "none", "Books"]


def test_a_customer_group_is_added_and_then_offered_wherever_one_is_named(market, shop, owner):
    market.product("A", 1000)
    owner.open("/admin/customers/new").follow("Add a customer group").press("Add", {"name": "Trade"})
    assert offered(owner.open("/admin/customers/new"), "group") == ["", "Trade"]
    assert offered(owner.open("/admin/variants/edit?id=A"), "group_prices.0.group") == ["", "Trade"]
    assert "Customer group: This is required." in owner.press("Save", {"group_prices.0.prices.GBP": "7"}).text
    assert 'type="checkbox" name="customer_groups" value="Trade"' in owner.open("/admin/promotions/new").page.reply.text
