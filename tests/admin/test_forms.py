"""Forms: what they accept, what they keep, and what a second click does."""

import re
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from tests.admin.clerk import PASSWORD, Page
from tests.support.market import ADDRESS, at_once, units
from tillwright.runtime.db.idempotency import idempotency_keys


def test_money_fields_take_what_people_type_and_refuse_the_rest(market, shop, owner):
    market.product("A", 100)
    for typed, meant in {"12": 1200, "12,5": 1250, " £1,234.56 ": 123456, "1.234,56 GBP": 123456, "0": 0}.items():
        owner.open("/admin/variants/edit?id=A").press("Save", {"prices.GBP": typed})
        assert shop.skus.get("A").prices == {"GBP": meant}
    causes = {"1,234": "ambiguous", "$5": "not an amount in GBP", "-1": "negative", "1.2345": "decimal places"}
    for typed, cause in (causes | {"9" * 30: "too large", "ten": "not an amount"}).items():
        owner.open("/admin/variants/edit?id=A").press("Save", {"prices.GBP": typed, "barcode": "123"})
        assert (owner.page.status, owner.value("prices.GBP"), owner.value("barcode")) == (422, typed, "123")
        assert re.search(rf"Price.*: .*{cause}", owner.text)
        assert (shop.skus.get("A").prices, shop.skus.get("A").barcode) == ({"GBP": 0}, None)


def test_a_rate_with_three_decimals_is_not_ambiguous(shop, owner):
    rate = {"name": "Sales tax", "percent": "8.875", "country": "united states", "region": "New York"}
    owner.open("/admin/tax/new").press("Add tax rate", rate | {"region": "Narnia"})
    assert "Region: 'Narnia' is not a region of US" in owner.text
    owner.press("Add tax rate", rate | {"postcodes": "100*, 10301"})
    (saved,) = shop.tax_rates.list().items
    assert (saved.percent, saved.country, saved.region, saved.postcodes) == ("8.875", "US", "NY", ("100*", "10301"))


def test_editing_changes_only_what_was_changed(market, shop, owner):
    precise = datetime(2031, 1, 2, 3, 4, 5, 678, tzinfo=UTC)
    others = {"KWD": 1234, "EUR": 100, "JPY": 100, "USD": 100}
    product = market.product(
        "A/1 %41",
        {"GBP": 100, **others},
        options={"Size": "L", "Color": "Red"},
        image="https://example.com/not-in-the-list.png",
        sale={"prices": {"EUR": 80}, "ends_at": precise},
        tiers=[{"min_quantity": 5, "prices": {"JPY": 90}}],
        group_prices={"trade": {"USD": 70}},
    )
    details = {"tags": ["salt, coarse"], "collections": ["z", "a"], "description": "Bare\n  text"}
    product = shop.products.update(product.id, details)
    variant = shop.skus.get("A/1 %41")
    owner.open(f"/admin/products/edit?id={product.id}").press("Save", {"title": "New"})
    assert shop.products.get(product.id) == replace(product, title="New")

    owner.follow("L / Red").press("Save", {"prices.GBP": "2", "sale.prices.GBP": "1.50"})
    sale = replace(variant.sale, prices={"EUR": 80, "GBP": 150})
    assert shop.skus.get(variant.sku) == replace(variant, title="New", prices={"GBP": 200, **others}, sale=sale)

    customer = shop.customers.create({"email": "a@example.com", "email_verified": True, "addresses": [ADDRESS]})
    owner.open(f"/admin/customers/edit?id={customer.id}").press("Save", {"group": "trade", "tax_exempt": "on"})
    assert shop.customers.get(customer.id) == replace(customer, group="trade", tax_exempt=True)


def test_sale_quantity_and_group_prices_are_charged(market, shop, owner):
    market.product("A", 1000)
    trade = shop.customers.create({"email": "trade@example.com", "group": "trade"})
    owner.open("/admin/variants/edit?id=A").press("Add a row to Group prices", {"sale.prices.GBP": "9"})
    tier = {"tiers.0.min_quantity": "10", "tiers.0.prices.GBP": "8"}
    groups = {"group_prices.0.group": "trade", "group_prices.0.prices.GBP": "7", "group_prices.1.group": "trade"}
    assert "Each row needs its own customer group" in owner.press("Save", tier | groups).text
    owner.press("Save", {"group_prices.1._remove": "on"})
    carts = [market.cart({"A": 1}), market.cart({"A": 10}), market.cart({"A": 1}, customer_id=trade.id)]
    assert [cart.totals.total for cart in carts] == [900, 8000, 700]


def test_a_form_left_open_does_not_undo_a_later_change(market, shop, owner):
    market.product("A", 100)
    owner.open("/admin/variants/edit?id=A")
    shop.skus.update("A", {"prices": {"GBP": 999}, "backorder": True})
    owner.press("Save", {"weight_grams": "heavy"}).press("Save", {"weight_grams": "250", "track_inventory": None})
    saved = shop.skus.get("A")
    assert (saved.prices, saved.backorder, saved.weight_grams, saved.track_inventory) == (
        {"GBP": 999},
        True,
        250,
        False,
    )


def test_a_currency_the_form_never_showed_is_kept(market, shop, owner):
    market.product("A", 100)
    owner.open("/admin/variants/edit?id=A")
    shop.skus.update("A", {"prices": {"GBP": 100, "EUR": 120}})
    owner.press("Save", {"prices.GBP": "2"})
    assert shop.skus.get("A").prices == {"GBP": 200, "EUR": 120}
    owner.press("Save", {"prices.EUR": ""})
    assert shop.skus.get("A").prices == {"GBP": 200}


def test_rows_and_currencies_are_added_and_removed_without_scripts(shop, owner):
    owner.open("/admin/shipping/new")
    owner.press("Add currency", {"name": "Parcel", "_currency": "EUR", "zone.1.country": "IE"})
    band = {"by_weight.0.up_to_grams": "500", "by_weight.0.prices.GBP": "3", "by_weight.0.prices.EUR": "€4"}
    owner.press("Add a row to Weight bands", band)
    assert [method.code for method in shop.shipping_methods.list().items] == ["post"]
    owner.press("Add shipping method", {"by_weight.1.prices.GBP": "6"})
    assert "Up to grams: This is required." in owner.text
    owner.press("Add shipping method", {"by_weight.1.up_to_grams": "2000"})
    point = {f"pickup_points.0.address.{name}": value for name, value in ADDRESS.items()}
    owner.press("Save", {"zone.0._remove": "on", "pickup_points.0.code": "k", "pickup_points.0.name": "Kiosk"} | point)
    method = shop.shipping_methods.get("parcel")
    bands = [(band.up_to_grams, band.prices) for band in method.by_weight]
    assert bands == [(500, {"GBP": 300, "EUR": 400}), (2000, {"GBP": 600})]
    assert ([area.country for area in method.zone], method.pickup_points[0].address.city) == (["IE"], "London")


def test_variants_collections_stock_and_tax_classes(market, shop, owner):
    product = market.product("A", 1000, options={"Size": "S"})
    shop.products.update(product.id, {"images": [{"url": f"/media/{n}"} for n in "123"]})
    owner.open("/admin/collections/new").press("Add collection", {"title": "New"})
    owner.open(f"/admin/products/edit?id={product.id}").press("Save", files={"photos": ("a.png", b"not an image")})
    assert "not a JPEG" in owner.text
    owner.press("Save", {"collections": "new", "images.0._remove": "on", "images.2.first": "on"})
    assert [image.url for image in shop.products.get(product.id).images] == ["/media/3", "/media/2"]
    owner.follow("Add variant").press("Add variant", {"sku": "B", "options.0.value": "L", "stock": "4"})
    owner.open("/admin/products/tax-class").press("Set tax class", {"collection": "new", "tax_class": "zero"})
    assert "of 2 variants" in owner.text
    owner.open("/admin/stock?q=b").follow("Product A, L").press("Update stock", {"change": "-9"})
    assert "Only 4 of B" in owner.text
    owner.press("Update stock", {"change": "-1", "note": "Dropped one"})
    assert "owner@example.com Dropped one" in owner.text
    added = shop.skus.get("B")
    assert (added.prices, added.tax_class, added.stock.on_hand) == ({"GBP": 1000}, "zero", 3)
    owner.follow("Edit variant").press("Yes, delete").press("Yes, delete")
    assert shop.products.list().items == []


def test_promotions_and_their_codes(market, owner):
    market.product("A", 1000)
    market.product("B", 1000)
    owner.open("/admin/promotions/new").press("Add promotion", {"name": "Three for two", "requires_code": "on"})
    assert owner.page.status == 422
    assert "Percent off" in owner.text.partition("Name")[0]
    owner.press("Add promotion", {"buy": "2", "get": "1", "skus": "A\r\nB"})
    owner.follow("Make codes").press("Make codes", {"count": "300", "prefix": "x-"})
    codes = owner.client.get(owner.page.links["Download unused codes"]).text.split()
    assert len(set(codes)) == 300
    assert market.buy({"A": 3}, code=codes[0]).totals.total == 2000
    assert owner.client.get(owner.page.links["Download unused codes"]).text.split() == codes[1:]


def sent_three_times(clerk, button, values=None):
    """Twice at once, and again afterward. Gives the three answers."""
    action, fields = clerk.page.filled(button, values)

    def send():
        return clerk.client.post(action, data=fields, follow_redirects=False)

    replies = [*at_once([send, send]), send()]
    assert len({(reply.status_code, reply.headers.get("location")) for reply in replies}) == 1
    assert replies[0].status_code in (200, 303)
    return replies


@pytest.mark.both_databases
def test_a_form_sent_twice_acts_once(market, shop, owner):
    sent_three_times(owner.open("/admin/tax/new"), "Add tax rate", {"name": "VAT", "percent": "0"})
    sent_three_times(owner.open("/admin/promotions/new"), "Add promotion", {"name": "Ten", "percent": "10"})
    product = {"title": "Mug", "sku": "A", "prices.GBP": "10", "stock": "10"}
    sent_three_times(owner.open("/admin/products/new"), "Add product", product)
    sent_three_times(owner.open("/admin/stock/item?id=A"), "Update stock", {"change": "+5"})
    assert [len(group.list().items) for group in (shop.tax_rates, shop.promotions, shop.products)] == [1, 1, 1]
    assert market.stock("A") == (15, 0, 0)

    order = market.buy({"A": 4})
    sent_three_times(owner.open(f"/admin/orders/{order.id}/pack"), "Pack", {"lines.A": "1"})
    market.ship(order, lines=units(A=1))
    sent_three_times(owner.open(f"/admin/orders/{order.id}/refund").press("Preview", {"amount": "1"}), "Confirm")
    sent_three_times(owner.open(f"/admin/orders/{order.id}/cancel").press("Preview"), "Confirm")
    assert (len(market.order(order).shipments), market.order(order).money.refunded) == (2, 2800)
    sent_three_times(owner.open(f"/admin/tax/edit?id={shop.tax_rates.list().items[0].id}"), "Yes, delete")


def test_a_new_key_survives_a_double_click_and_is_not_stored(shop, owner):
    replies = sent_three_times(owner.open("/admin/keys"), "Create key", {"name": "Till", "scope": "read"})
    (shown,) = {re.search(r"twk_\S+", Page(reply).text)[0] for reply in replies}
    assert [key.id for key in shop.keys.list().items] == [shop.keys.authenticate(shown).id]
    with shop.ctx.read() as tx:
        (stored,) = tx.all(idempotency_keys.select())
    assert shown.encode() not in bytes.fromhex(stored.result)
    assert shown not in owner.open("/admin/keys").text
    owner.press("Yes, revoke")
    assert shop.keys.list().items == []


def test_signing_in_and_managing_staff(shop, site, owner, clerk_at):
    owner.open("/admin/staff/new").press("Add member", {"email": "new@example.com", "password": "short"})
    assert "Password: This must be at least 8 characters long." in owner.text
    owner.press("Add member", {"password": PASSWORD})
    clerk = clerk_at(site).open("/admin").press("Sign in", {"email": "new@example.com", "password": "wrong"})
    assert (clerk.page.status, clerk.value("email")) == (401, "new@example.com")
    assert clerk.sign_in("new@example.com", "/admin/sign-in?next=//example.com").page.reply.url == f"{site}/admin"

    owner.follow("new@example.com").press("Save", {"role": "read_only"})
    assert clerk.open("/admin/tax/new").page.links["Tax"]
    assert "Add tax rate" not in clerk.text
    clerk.open("/admin/password").press("Change password", {"old_password": PASSWORD, "password": " with spaces "})
    assert "Dashboard" in clerk.press("Sign in", {"email": "new@example.com", "password": " with spaces "}).text
    owner.open("/admin/staff").follow("new@example.com").press("Yes, remove")
    assert "Sign in to" in clerk.open("/admin").text
    assert (
        "at least one owner" in owner.open(f"/admin/staff/edit?id={shop.staff.list()[0].id}").press("Yes, remove").text
    )

    session = dict(owner.client.cookies)
    owner.press("Sign out").client.cookies.update(session)
    assert "Sign in to" in owner.open("/admin").text


@pytest.mark.settings(allow_private_webhooks=True)
def test_a_webhook_shows_its_secret_once_and_replays(market, shop, site, owner):
    market.product("A", 1000)
    owner.open("/admin/webhooks/new").press("Add webhook", {"url": f"{site}/api/none", "events": "order.placed"})
    assert "whsec_" in owner.text
    market.buy({"A": 1})
    shop.jobs.run_due()
    assert "whsec_" not in owner.follow("Continue").text
    assert "404" in owner.text
    owner.press("Replay")
    assert len(shop.webhooks.deliveries(shop.webhooks.list().items[0].id).items) == 2


def test_a_description_is_edited_as_it_was_typed(market, shop, owner):
    product = market.product("A", 100)
    for typed in (
        'It\'s "soft" & warm.\r\n\r\nSizes < XL\r\nonly.',
        "<p>Very <b>soft</b></p>",
        "<p>Use &lt;/b&gt;</p>",
    ):
        owner.open(f"/admin/products/edit?id={product.id}").press("Save", {"description": typed})
        assert shop.products.get(product.id).description.startswith("<p>")
        assert owner.value("description") == typed


def test_a_pickup_method_says_when_it_has_nowhere_to_collect_from(shop, owner):
    typed = {"name": "Collect", "prices.GBP": "0", "pickup": "on"}
    assert "cannot choose this yet" in owner.open("/admin/shipping/new").press("Add shipping method", typed).text
    assert "No pickup place" in owner.open("/admin/shipping").text
    owner.follow("Pickup locations").follow("Main").press("Save", {"pickup": "on"})
    assert "No pickup place" not in owner.open("/admin/shipping").text
    assert "cannot choose this yet" not in owner.follow("Collect").text


def test_stock_is_transferred_and_a_count_that_leaves_orders_short_says_so(market, shop, owner):
    shop.locations.create({"code": "depot", "name": "Depot"})
    market.product("JUG", 1000, stock=3)
    market.buy({"JUG": 2})
    owner.open("/admin/stock/item?id=JUG").follow("Transfer").press("Transfer stock", {"quantity": "2"})
    assert "Only 1 of JUG at Main are free" in owner.text
    assert "Moved 1 from Main to Depot" in owner.press("Transfer stock", {"quantity": "1"}).text
    assert "Orders there are 2 short" in owner.press("Update stock", {"on_hand": "0"}).text
    shop.locations.update("depot", {"active": False})
    assert "Depot 1 0 0 Switched off" in owner.open("/admin/stock/item?id=JUG").text


def test_staff_vouch_for_an_email_and_trust_a_group(shop, owner):
    customer = shop.customers.update(
        shop.accounts.register("a@example.com", "a password").customer.id, {"group": "trade"}
    )
    assert "no group or exemption applies" in owner.open(f"/admin/customers/edit?id={customer.id}").text
    owner.follow("Mark as verified").press("Mark as verified")
    assert not shop.customers.get(customer.id).unproven
    owner.open("/admin/settings").press("Save", {"trusted_groups": ["trade"], "unpaid_sku_limit": "5"})
    assert (shop.profile.get().trusted_groups, shop.profile.get().unpaid_sku_limit) == (("trade",), 5)
