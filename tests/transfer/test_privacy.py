import re

import msgspec
import pytest
from sqlalchemy import text

from tests.support.market import key, units
from tests.transfer.sheets import exported
from tillwright.errors import Conflict, NotFound, NotSignedIn
from tillwright.runtime.db.schema import metadata

# Every personal detail holds one of these. The postcode must stand alone, since `ec1a` also occurs inside digests.
MARKS = re.compile(r"zebedee|07700900123|\bec1a( ?1bb)?\b", re.IGNORECASE)
EMAIL = "Zebedee@example.com"
HOME = {
    "name": "Zebedee Sample",
    "line1": "1 Zebedee Row",
    "city": "London",
    "postal_code": "EC1A 1BB",
    "country": "GB",
}
DETAILS = {
    "email": EMAIL,
    "shipping_address": HOME | {"phone": "07700900123"},
    "billing_address": HOME,
    "note": "Ask for Zebedee",
}


def tables_naming_them(shop):
    with shop.ctx.read() as tx:
        dumps = {name: str([tuple(r) for r in tx.all(text(f'SELECT * FROM "{name}"'))]) for name in metadata.tables}
    return {name for name, dump in dumps.items() if MARKS.search(dump)}


def deliver(market, order):
    parcel = market.shop.shipments.dispatch(market.shop.shipments.create(order.id).id, tracking_number="ZEBEDEE1")
    market.shop.shipments.deliver(parcel.id)


@pytest.mark.both_databases
def test_erasure_leaves_no_trace_and_every_figure(market, shop):
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    market.product("MUG", 1000)
    market.promotion(code="TEN", applies_to="cart", percent="10")
    bystander = market.buy({"MUG": 1})
    as_guest = market.buy({"MUG": 3}, code="TEN", metadata={"for": "Zebedee"}, **DETAILS)
    shop.orders.correct_address(as_guest.id, HOME | {"line1": "2 Zebedee Row"})
    deliver(market, as_guest)
    shop.returns.reject(
        shop.returns.create(as_guest.id, units(MUG=1), reason="Zebedee says no").id, reply="Dear Zebedee"
    )
    market.refund(as_guest, amount=100, reason="Sorry, Zebedee")
    session = shop.accounts.register(EMAIL, "a long password", name="Zebedee")
    customer = shop.accounts.authenticate(session.token).id
    at_work = market.buy(
        {"MUG": 1}, payment_method="manual", customer_id=customer, **DETAILS | {"email": "zebedee@example.org"}
    )
    shop.orders.mark_paid(at_work.id, note="From Zebedee")
    deliver(market, at_work)
    shop.checkout.abandon(market.start(market.cart({"MUG": 1}, **DETAILS)).id)
    market.later(minutes=1)

    held = shop.privacy.export(EMAIL.upper())
    assert [order.id for order in held.orders] == [as_guest.id, at_work.id]
    assert (held.account.id, held.returns[0].reason) == (customer, "Zebedee says no")
    assert not any(secret in msgspec.json.encode(held) for secret in (b"argon2", bystander.email.encode()))
    figures = exported(shop, "tax"), [(order.totals, order.money, order.state) for order in market.orders()]
    assert tables_naming_them(shop) >= {"orders", "checkouts", "carts", "customers", "returns", "promotion_uses"}

    assert shop.privacy.erase(EMAIL).orders == 2
    market.later(days=1)
    assert tables_naming_them(shop) == set()
    assert (exported(shop, "tax"), [(order.totals, order.money, order.state) for order in market.orders()]) == figures
    assert market.order(bystander) == bystander
    assert shop.audit.run().faults == []
    documents = [shop.invoices.html(as_guest.id, each.id) for each in shop.invoices.for_order(as_guest.id)]
    assert documents and "zebedee" not in "".join(documents).lower()
    assert market.refund(as_guest, amount=100).amount == 100
    with pytest.raises(NotSignedIn):
        shop.accounts.authenticate(session.token)
    with pytest.raises(NotFound):
        shop.privacy.export(EMAIL)


def test_erasure_waits_for_an_open_checkout_and_undelivered_goods(market, shop):
    market.product("MUG", 1000)
    checkout = market.start(market.cart({"MUG": 1}, **DETAILS))
    with pytest.raises(Conflict, match=f"Checkout {checkout.id} is still open"):
        shop.privacy.erase(EMAIL)
    order = market.pay(checkout)
    with pytest.raises(Conflict, match=f"Order {order.number} has goods still to send"):
        shop.privacy.erase(EMAIL)
    parcel = market.ship(order)
    with pytest.raises(Conflict, match="not marked delivered"):
        shop.privacy.erase(EMAIL)
    assert market.order(order).shipping_address.name == HOME["name"]
    shop.shipments.deliver(parcel.id)
    shop.privacy.erase(EMAIL)
    market.later(minutes=1)  # mail that was still waiting is not sent
    assert tables_naming_them(shop) == set()


@pytest.mark.both_databases
def test_edits_notes_and_links_are_exported_and_erased(market, shop):
    market.product("MUG", 1000)
    market.product("CARD", 500, gift_card=True)
    cart = market.cart({"MUG": 1}, **DETAILS)
    gift = {"email": "friend@example.com", "name": "Zebedee's friend", "message": "From Zebedee"}
    order = market.pay(market.start(shop.carts.add_line(cart.id, "CARD", 1, gift=gift)))
    moved = HOME | {"line1": "2 Zebedee Row"}
    shop.orders.edit(order.id, idempotency_key=key(), add=units(MUG=1), shipping_address=moved, reason="Zebedee rang")
    shop.orders.add_note(order.id, "Zebedee is away on Mondays")
    market.pay(shop.checkout.pay_order(order.id, expected_amount=1000, idempotency_key=key()))
    deliver(market, order)
    market.later(minutes=1)

    held = shop.privacy.export(EMAIL)
    assert [(each.reason, each.terms.quote.lines[0].sku) for each in held.edits] == [("Zebedee rang", "MUG")]
    assert [note.text for note in held.staff_notes] == ["Zebedee is away on Mondays"]
    assert ([each.email for each in held.gifts], len(held.checkouts)) == (["friend@example.com"], 2)
    shop.privacy.erase(EMAIL)
    market.later(minutes=1)
    assert tables_naming_them(shop) == set()
    assert shop.audit.run().faults == []


def test_a_debt_outlives_erasure_and_can_still_be_paid_by_link(market, shop):
    market.product("MUG", 1000)
    order = market.buy({"MUG": 1}, payment_method="manual", **DETAILS)
    shop.shipments.deliver(shop.shipments.dispatch(shop.shipments.create(order.id).id, allow_unpaid=True).id)
    opened = shop.checkout.pay_order(order.id, expected_amount=1000, idempotency_key=key())
    with pytest.raises(Conflict, match=f"Checkout {opened.id} is still open"):
        shop.privacy.erase(EMAIL)
    shop.checkout.abandon(opened.id)
    shop.privacy.erase(EMAIL)
    paid = market.pay(shop.checkout.pay_order(order.id, expected_amount=1000, idempotency_key=key()))
    assert (paid.money.captured, paid.money.to_pay) == (1000, 0)
    assert tables_naming_them(shop) == set()
