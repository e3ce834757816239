"""Rules that did nothing under format 0001 must not begin to apply unannounced, or on top of others."""

import json
from contextlib import ExitStack, closing
from datetime import datetime

import pytest
from sqlalchemy import text

from tests.support.market import ADDRESS, reopen_market
from tillwright.runtime.clock import ManualClock
from tillwright.runtime.db import Database
from tillwright.runtime.db.migrate import migrate

pytestmark = pytest.mark.both_databases
KEYS = {"variants": "sku", "shipping_methods": "code", "promotions": "id"}
DEAD = {"tax_class": "Standard"}


@pytest.fixture
def upgraded(old):
    """Gives the old shop these rates, oldest first, and these changes. Returns its market and what was printed."""

    def upgraded(rates=({},), changes=()):
        with closing(Database(old.url)) as db:
            with db.engine.connect() as connection:

                def run(sql, **values):
                    return connection.execute(text(sql), values)

                vat = json.loads(run("SELECT spec FROM tax_rates ORDER BY id").scalar())
                run("DELETE FROM tax_rates")
                for n, fields in enumerate(rates):
                    spec = vat | fields | {"id": f"tax_{n}"}
                    run("INSERT INTO tax_rates VALUES (:id, :spec)", id=spec["id"], spec=json.dumps(spec))
                for table, key, fields in changes:
                    key = key or run(f"SELECT min({KEYS[table]}) FROM {table}").scalar()
                    spec = json.loads(run(f"SELECT spec FROM {table} WHERE {KEYS[table]} = :key", key=key).scalar())
                    update = f"UPDATE {table} SET spec = :spec WHERE {KEYS[table]} = :key"
                    run(update, key=key, spec=json.dumps(spec | fields))
            said = []
            migrate(db, said.append)
        return reopen_market(stack, old.url, ManualClock(datetime.fromisoformat(old.now))), "\n".join(said)

    with ExitStack() as stack:
        yield upgraded


def taxes(market, sku, **details):
    return sorted(each.percent for each in market.cart({sku: 1}, **details).adjustments if each.scope == "tax")


@pytest.mark.parametrize(
    "differing",
    [{}, {"percent": "17.5"}, {"on_shipping": False}, {"priority": 1}, {"country": "*"}, {"cities": ["LONDON"]}],
)
def test_a_dead_rate_does_not_stack_on_a_live_one(upgraded, differing):
    market, said = upgraded([DEAD | {"name": "Old VAT"} | differing, {}])
    assert taxes(market, "SAGE") == ["20"]
    assert "The tax rate Old VAT" in said and "'Standard (2)', which no goods have" in said
    assert market.shop.tax_rates.get("tax_0").tax_class == "Standard (2)"


def test_live_rates_are_not_taken_for_repeats_of_a_dead_one(upgraded):
    market, _ = upgraded([DEAD, {"name": "State"}, {"name": "County"}])
    assert taxes(market, "SAGE") == ["20", "20"]


@pytest.mark.parametrize("spelling", ["Standard", "none"])
def test_goods_taxed_under_another_spelling_keep_their_own_rate(upgraded, spelling):
    of_class = {"tax_class": spelling}
    market, said = upgraded([of_class | {"percent": "5"}, {}], [("variants", "BOWL", of_class)])
    assert (taxes(market, "SAGE"), taxes(market, "BOWL")) == (["20"], ["5"])
    assert f"'{spelling}' is now '{spelling} (2)'" in said


def test_a_dead_rate_that_stacks_on_nothing_applies_and_is_reported(upgraded):
    market, said = upgraded([DEAD, {"country": "IE", "percent": "23"}])
    assert taxes(market, "SAGE") == ["20"] and "matched nothing as 'Standard', and now applies" in said


def test_a_promotion_that_gains_goods_by_their_spelling_is_reported(upgraded):
    _, said = upgraded(changes=[("promotions", None, {"name": "Bowls", "skus": ["bowl", "SAGE", "GONE"]})])
    assert "The promotion Bowls now matches BOWL, which" in said and said.count("The promotion") == 1


@pytest.mark.parametrize("part", ["cities", "postcodes"])
def test_an_area_of_blanks_goes_on_matching_nothing(upgraded, part):
    blank = {"country": "GB", "region": None, "cities": [], "postcodes": [], part: [""]}
    market, said = upgraded([{}, blank | {"name": "Levy"}], [("shipping_methods", "post", {"zone": [blank]})])
    shop = market.shop
    assert f"The tax rate Levy has only blank {part}" in said and said.count("has only blank") == 2
    assert shop.tax_rates.update("tax_1", {"percent": "2"}).percent == "2"
    assert shop.shipping_methods.update("post", {"name": "Mail"}).name == "Mail"
    assert taxes(market, "SAGE", shipping_method=None) == ["20"]
    cart = market.cart({"SAGE": 1}, shipping_method=None, shipping_address=ADDRESS)
    assert "post" not in [option.code for option in shop.carts.shipping_methods(cart.id).items]
