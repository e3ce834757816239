"""The shop's time zone, in the back office and in everything else that names a day."""

from datetime import UTC, date, datetime

import pytest

from tests.transfer.sheets import catalog_of, exported
from tillwright import Shop
from tillwright.errors import InvalidInput
from tillwright.runtime.clock import ManualClock


@pytest.fixture
def clock():
    """Half past one on the morning of 1 April in Sydney, where a new quarter has begun."""
    return ManualClock(datetime(2031, 3, 31, 14, 30, tzinfo=UTC))


@pytest.fixture
def sydney(market, shop):
    shop.profile.update({"time_zone": "Australia/Sydney"})
    market.product("MUG", 1000)
    return market


@pytest.mark.parametrize(
    ("country", "zone"), [("GB", "Europe/London"), ("DE", "Europe/Berlin"), ("JP", "Asia/Tokyo"), ("US", "UTC")]
)
def test_a_new_shop_takes_its_countrys_zone_if_there_is_only_one(database_url, country, zone):
    with Shop.create(database_url, currency="USD", country=country) as shop:
        assert shop.profile.get().time_zone == zone


def test_it_is_chosen_in_settings_and_asked_for_before_going_live(shop, owner):
    assert "change day at midnight UTC" in owner.open("/admin/go-live").text
    owner.open("/admin/settings").press("Save", {"time_zone": "Europe/Lisbon"})
    assert shop.profile.get().time_zone == "Europe/Lisbon"
    assert "change day at midnight UTC" not in owner.open("/admin/go-live").text
    assert shop.profile.update({"time_zone": " america/new york"}).time_zone == "America/New_York"
    for unknown in ("Mars/Olympus", "../zone.tab", "Europe", ""):
        with pytest.raises(InvalidInput, match="is not a time zone"):
            shop.profile.update({"time_zone": unknown})


@pytest.mark.both_databases
def test_an_order_falls_on_the_shops_day_everywhere(sydney, shop, owner):
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    order = sydney.buy({"MUG": 1})
    sydney.later(minutes=1)
    assert [row["Period starting"] for row in exported(shop, "tax", period="quarter")] == ["2031-04-01"]
    assert [row["Placed at"] for row in exported(shop, "orders", since="2031-04-01")] == ["2031-04-01 01:30:00"]
    assert exported(shop, "orders", until="2031-03-31") == []
    assert [(day.day, day.orders) for day in shop.reports.sales(days=2)["GBP"]] == [
        (date(2031, 3, 31), 0),
        (date(2031, 4, 1), 1),
    ]
    assert "placed Apr 1, 2031, 01:30 AEDT" in shop.orders.explain(order.id)
    assert "Apr 1, 2031, 01:30" in owner.open("/admin/orders?placed_from=2031-04-01").text
    assert "No orders found" in owner.open("/admin/orders?until=2031-03-31").text
    assert "Placed on 1 April 2031" in owner.open(f"/orders/{order.id}").text
    assert "1 April 2031" in shop.mail.get(shop.mail.list().items[-1].id).text

    shop.profile.update({"time_zone": "America/Los_Angeles"})
    invoice = shop.invoices.html(order.id, shop.invoices.for_order(order.id)[0].id)
    assert "1 April 2031" in invoice and "March" not in invoice


def test_a_sale_typed_in_the_back_office_runs_by_the_shops_clocks(sydney, shop, owner):
    # Sydney leaves summer time on 6 April.
    typed = {"sale.prices.GBP": "5", "sale.starts_at": "2031-04-01T00:00", "sale.ends_at": "2031-04-08T00:00"}
    owner.open("/admin/variants/edit?id=MUG").press("Save", typed)
    sale = shop.skus.get("MUG").sale
    assert (sale.starts_at, sale.ends_at) == (
        datetime(2031, 3, 31, 13, tzinfo=UTC),
        datetime(2031, 4, 7, 14, tzinfo=UTC),
    )
    assert sydney.cart({"MUG": 1}).totals.total == 500
    assert {name: owner.value(name) for name in typed} == typed | {"sale.prices.GBP": "5.00"}

    for zone in ("America/Los_Angeles", "Australia/Sydney"):
        shop.profile.update({"time_zone": zone})
        forever = {"sale.starts_at": "0001-01-01T00:00", "sale.ends_at": "9999-12-31T23:59"}
        owner.open("/admin/variants/edit?id=MUG").press("Save", forever)
        assert {name: owner.value(name) for name in forever} == forever


def test_imported_sale_dates_are_the_shops_and_survive_a_move_to_another_zone(sydney, shop):
    shop.imports.products(b"sku,title,price,sale price,sale starts,sale ends\nJUG,Jug,9,5,2031-04-01,2031-04-07\n")
    sale = shop.skus.get("JUG").sale
    assert (sale.starts_at, sale.ends_at) == (
        datetime(2031, 3, 31, 13, tzinfo=UTC),
        datetime(2031, 4, 7, 14, tzinfo=UTC),
    )
    before, file = catalog_of(shop), b"".join(shop.exports.csv("products"))
    shop.profile.update({"time_zone": "Europe/London"})
    assert shop.imports.products(file).updated == 0
    assert catalog_of(shop) == before
