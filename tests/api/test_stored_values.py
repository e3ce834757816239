"""Whatever is accepted can be read back, and is still within its limits after it has been tidied."""

import copy
from itertools import count

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from tests.after_sale.steps import inspected, received, refused
from tests.support.market import ADDRESS, key, units
from tillwright.errors import Refusal
from tillwright.facade.binding import Group, UseCase
from tillwright.runtime.db.schema import metadata
from tillwright.runtime.validation import checked, wire_type

GBP, WHEN = {"GBP": 500}, "2030-01-01T00:00:00Z"
FULL_ADDRESS = ADDRESS | {"line2": "Flat 1", "region": "Kent", "phone": "1", "company": "Co"}
AREA = {"country": "GB", "postcodes": ["N1*", "E1...E9"], "cities": ["London", "Leeds"]}
VARIANT = {
    "prices": {"GBP": 900},
    "options": {"Size": "@"},
    "image": "/media/a",
    "barcode": "1",
    "tax_class": "standard",
    "sale": {"prices": GBP, "starts_at": WHEN},
    "tiers": [{"min_quantity": 2, "prices": GBP}],
    "weight_grams": 1,
    "group_prices": {"trade": GBP},
}
PRODUCT = {
    "title": "Mug",
    "description": "<p>A</p>",
    "images": [{"url": "/a", "alt": "A"}],
    "tags": ["t"],
    "vendor": "V",
}
METHOD = {
    "name": "Van",
    "description": "D",
    "prices": GBP,
    "zone": [AREA],
    "by_value": [{"at_least": GBP, "prices": GBP}],
}
LOCKERS = {
    "by_weight": [{"up_to_grams": 9, "prices": GBP}],
    "pickup_points": [{"code": "p", "name": "P", "address": ADDRESS}],
}
PROMOTION = {"name": "Off", "code": "@", "percent": "5", "skus": ["A"], "customer_groups": ["trade"], "ends_at": WHEN}
CUSTOMER = {
    "email": "@@example.com",
    "name": "N",
    "phone": "1",
    "group": "trade",
    "addresses": [FULL_ADDRESS],
    "note": "N",
}
RATE = {"name": "@", "percent": "5", "tax_class": "standard", "priority": 1, **AREA}
WEBHOOK = {"url": "https://example.com/hook", "events": ["order.placed"], "description": "D", "active": False}
PROFILE = {"name": "S", "locale": "en_GB", "address": FULL_ADDRESS, "email": "a@example.com", "tagline": "T"}
CARD = {"amount": 500, "currency": "GBP", "expires_at": WHEN, "note": "N"}
DRAFT = {
    "email": "a@example.com",
    "lines": [{"sku": "A", "quantity": 1, "unit_price": 5}, {"title": "T", "unit_price": 5, "tax_class": "standard"}],
    "discount": {"percent": "5", "label": "L"},
    "shipping_address": FULL_ADDRESS,
    "note": "N",
}
FOUND = [{"sku": "A", "quantity": 1, "outcome": "restock"}]


def shipped(market):
    order = market.buy({"A": 2}, payment_method="manual")
    market.shop.orders.mark_paid(order.id)
    market.ship(order)
    return order


def made(group, record, by="id"):
    return lambda market: [getattr(getattr(market.shop, group).create(record()), by)]


_numbers = count()


def fresh(value):
    """Gives each lone `@` a text of its own, for names that must be unique."""
    return msgspec.json.decode(msgspec.json.encode(value).replace(b'"@', b'"n%d' % next(_numbers)))


def nothing(market):
    return []


def a_product(market):
    return [market.product(fresh("@"), 900).id]


def unpaid(market):
    return [market.buy({"A": 2}, payment_method="manual").id]


def customer(market):
    return [market.shop.customers.create(fresh({"email": "@@example.com"})).id]


# Use case: what it acts on, and good arguments to spoil.
CASES = {
    "profile.update": (nothing, {"changes": PROFILE | {"allowed_origins": ["https://a.example"]}}),
    "collections.create": (nothing, {"collection": {"slug": "@", "title": "T", "description": "D"}}),
    "collections.update": (lambda m: ["kept"], {"changes": {"title": "T", "description": "D"}}),
    "products.create": (nothing, {"product": PRODUCT | {"collections": ["c"], "variants": [VARIANT | {"sku": "@"}]}}),
    "products.update": (a_product, {"changes": PRODUCT | {"slug": "@"}}),
    "products.add_variant": (a_product, {"variant": VARIANT | {"sku": "@", "stock": {"main": 1}}}),
    "skus.update": (lambda m: [m.product(fresh("@"), 900).variants[0].sku], {"changes": VARIANT}),
    "locations.create": (nothing, {"location": {"code": "@", "name": "N", "address": FULL_ADDRESS}}),
    "locations.update": (lambda m: ["main"], {"changes": {"name": "N", "address": FULL_ADDRESS}}),
    "tax_rates.create": (nothing, {"rate": RATE}),
    "tax_rates.update": (made("tax_rates", lambda: fresh(RATE)), {"changes": RATE}),
    "shipping_methods.create": (nothing, {"method": LOCKERS | {"code": "@", "name": "N"}}),
    "shipping_methods.update": (
        made("shipping_methods", lambda: fresh(METHOD | {"code": "@"}), "code"),
        {"changes": METHOD},
    ),
    "promotions.create": (nothing, {"promotion": PROMOTION}),
    "promotions.update": (made("promotions", lambda: fresh(PROMOTION)), {"changes": PROMOTION}),
    "customers.create": (nothing, {"customer": CUSTOMER}),
    "customers.update": (customer, {"changes": CUSTOMER}),
    "accounts.update": (customer, {"changes": {"name": "N", "phone": "1", "addresses": [FULL_ADDRESS]}}),
    "gift_cards.create": (nothing, {"card": CARD | {"email": "a@example.com", "name": "N", "message": "M"}}),
    "gift_cards.update": (made("gift_cards", lambda: CARD), {"changes": {"expires_at": WHEN, "note": "N"}}),
    "webhooks.create": (nothing, {"webhook": WEBHOOK}),
    "webhooks.update": (made("webhooks", lambda: WEBHOOK), {"changes": WEBHOOK}),
    "carts.create": (nothing, {"lines": units(A=1)}),
    "carts.update": (
        lambda m: [m.cart({"A": 1}).id],
        {"changes": {"name": "N", "shipping_address": FULL_ADDRESS, "note": "N", "metadata": {"a": "b"}}},
    ),
    "orders.correct_address": (unpaid, {"address": FULL_ADDRESS, "note": "N"}),
    "shipments.update_tracking": (
        lambda m: [m.shop.shipments.create(*unpaid(m)).id],
        {"changes": {"carrier": "C", "tracking_number": "1", "tracking_url": "https://example.com"}},
    ),
    "returns.inspect": (lambda m: [received(m, shipped(m), A=1).id], {"lines": FOUND}),
    "returns.receive_unannounced": (lambda m: [shipped(m).id], {"lines": FOUND, "reason": "R"}),
    "returns.exchange": (lambda m: [inspected(m, shipped(m), A=1).id], {"lines": [{"sku": "A", "for_sku": "A"}]}),
    "orders.edit": (
        unpaid,
        {"add": [{"sku": "A", "unit_price": 5}], "remove": units(A=1), "shipping_address": FULL_ADDRESS, "reason": "R"}
        | {"idempotency_key": key()},
    ),
    "carts.add_line": (
        lambda m: [m.shop.carts.create().id, m.product(fresh("@"), 900, stock={}, gift_card=True).variants[0].sku],
        {"gift": {"email": "a@example.com", "name": "N", "message": "M"}},
    ),
    "drafts.create": (nothing, {"draft": DRAFT}),
    "drafts.update": (made("drafts", lambda: DRAFT), {"changes": DRAFT}),
    "refunds.create": (lambda m: [shipped(m).id], {"lines": units(A=1), "reason": "R", "idempotency_key": key()}),
}
# Tidying empties some of these, and makes others longer.
TEXT = st.one_of(
    st.sampled_from(
        [" ", "\u00a0", "\u0301", "\u200b", " x ", "9999-12-31T23:59:59-12:00", "0001-01-01T00:00:00+12:00"]
    ),
    st.builds(str.__mul__, st.sampled_from("ßİﷺ&<é😀"), st.sampled_from([20, 64, 128, 255])),
    st.text(max_size=8),
)
NUMBERS = st.sampled_from([0, -1, 10**9, 10**12, 2**63])


def leaves(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else None
    return [path] if items is None else [leaf for step, inner in items for leaf in leaves(inner, (*path, step))]


def call(market, name, arguments):
    group, _, method = name.partition(".")
    return getattr(getattr(market.shop, group), method)(*CASES[name][0](market), **arguments)


@pytest.fixture
def stocked(market, shop):
    market.product("A", 900, stock=10**6)
    shop.collections.create({"slug": "kept", "title": "Kept"})


@pytest.mark.usefixtures("stocked")
@pytest.mark.parametrize("name", CASES)
def test_whatever_is_accepted_can_be_read_back(market, shop, name):
    good = CASES[name][1]
    call(market, name, fresh(good))

    @settings(max_examples=60)
    @given(st.sampled_from(leaves(good)), TEXT, NUMBERS)
    def spoil(path, text, number):
        holder = arguments = fresh(copy.deepcopy(good))
        for step in path[:-1]:
            holder = holder[step]
        holder[path[-1]] = text if isinstance(holder[path[-1]], str) else number
        try:
            result = call(market, name, arguments)
        except Refusal:
            return
        checked(result, type(result))

    spoil()
    with shop.ctx.read() as tx:
        for table in metadata.tables.values():
            tx.all(select(table))
    assert market.buy({"A": 1}, payment_method="manual").totals.subtotal == 900
    assert shop.audit.run().ok


def test_every_input_type_is_tried(shop):
    def records(kind):
        inner = [field.type for field in getattr(kind, "fields", ())] + list(getattr(kind, "types", ()))
        inner += [getattr(kind, name) for name in ("item_type", "value_type") if hasattr(kind, name)]
        return {
            *([kind.cls.__name__] if hasattr(kind, "fields") else []),
            *(r for each in inner for r in records(each)),
        }

    taken = {
        f"{group_name}.{name}": {
            record
            for each in case.checkers
            for record in records(msgspec.inspect.type_info(wire_type(case.hints[each])))
        }
        for group_name, group in vars(shop).items()
        if isinstance(group, Group)
        for name, case in vars(type(group)).items()
        if isinstance(case, UseCase)
    }
    assert set().union(*taken.values()) == set().union(*(taken[name] for name in CASES))


def test_a_value_that_tidying_takes_past_its_limit_is_refused(shop):
    with refused("invalid_input") as caught:
        shop.promotions.create({"name": "Long", "code": "ß" * 40, "percent": "5"})
    assert (caught.value.field, shop.promotions.list().items) == ("code", [])


def test_a_stored_row_is_read_whatever_the_limits_on_input(market, shop):
    market.product("A", 900)
    rate = shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    with shop.ctx.db.engine.connect() as connection:
        connection.exec_driver_sql("UPDATE tax_rates SET spec = replace(spec, '\"VAT\"', '\"\"')")
    shop.profile.update({})
    assert market.cart({"A": 1}).totals.tax_added == 180
    shop.tax_rates.delete(rate.id)
