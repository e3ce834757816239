import pytest

from tests.invoices.test_documents import buy, goods, text_of  # noqa: F401
from tests.support.market import ADDRESS, key, units


def documents(shop, order):
    shop.jobs.run_due()
    return {each.number: text_of(shop, order, n) for n, each in enumerate(shop.invoices.for_order(order.id))}


@pytest.fixture(autouse=True)
def jug(market, goods):  # noqa: F811
    market.product("JUG", 2000)


@pytest.mark.both_databases
def test_an_edit_gets_an_invoice_for_what_it_adds_and_a_note_for_what_it_removes(market, shop):
    order = market.buy({"MUG": 3})
    made = market.edit(order, add=units(JUG=1), remove=units(MUG=1))
    market.edit(order, shipping_address=ADDRESS | {"line1": "2 High Street"})
    shop.orders.cancel(order.id)
    issued = documents(shop, order)

    assert [(d.number, d.total, d.edit_id) for d in shop.invoices.for_order(order.id)] == [
        ("INV-000001", 3596, None),
        ("INV-000002", 2400, made.id),
        ("CN-000001", 1199, None),
        ("CN-000002", 4797, None),
    ]
    added = issued["INV-000002"]
    assert "Adds to invoice INV-000001" in added
    assert "Mug" not in added
    assert "VAT at 20% on £20.00 £4.00 Total £24.00" in added
    assert "taken off or returned -£11.99 Left to pay £12.01 Payment by" in added
    assert "Credits invoice INV-000001 From" in issued["CN-000001"]
    assert "Credits invoices INV-000001 INV-000002" in issued["CN-000002"]
    assert "VAT at 20% on £39.98 £7.99 Total credited £47.97" in issued["CN-000002"]
    assert shop.audit.run().faults == []


def test_later_edits_and_payments_change_no_document(market, shop):
    shop.shipping_methods.create({"code": "fast", "name": "Fast", "prices": {"GBP": 500}})
    order = market.buy({"MUG": 3}, payment_method="manual", billing_address=ADDRESS | {"name": "Payer"})
    shop.orders.mark_paid(order.id)
    market.refund(order, amount=500)
    market.edit(order, add=units(JUG=1))
    before = documents(shop, order)
    shop.orders.mark_paid(order.id)
    market.edit(order, add=units(JUG=2), shipping_method="fast", shipping_address=ADDRESS | {"name": "Moved"})
    shop.orders.correct_address(order.id, ADDRESS | {"name": "Moved again"})
    market.later(days=1)
    assert len(before) == 3
    assert before.items() < documents(shop, order).items()


def test_an_invoice_says_what_cards_paid_and_what_is_left(market, shop):
    shop.profile.update({"manual_payment_instructions": "Account 0000"})

    def invoice(balance, **options):
        card, cart = shop.gift_cards.create({"amount": balance, "currency": "GBP"}), market.cart({"JUG": 1})
        order = market.pay(market.start(shop.carts.apply_gift_card(cart.id, card.code), **options))
        shop.jobs.run_due()
        return text_of(shop, order).replace(card.code[-4:], "XXXX")

    by_hand, at_checkout, covered = invoice(1000, payment_method="manual"), invoice(1000), invoice(5000)
    assert "Total £24.00 Paid with gift card ending in XXXX -£10.00 Left to pay £14.00 Payment within" in by_hand
    assert "Account 0000" in by_hand
    assert "-£10.00 Payment made at checkout -£14.00 Left to pay £0.00 Amounts are" in at_checkout
    assert "XXXX -£24.00 Left to pay £0.00 Amounts are" in covered


def test_an_unpaid_draft_gives_no_instructions_that_are_turned_off(shop):
    shop.profile.update({"manual_payment": False, "manual_payment_instructions": "Old account"})
    delivery = {"shipping_address": ADDRESS, "shipping_method": "post"}
    draft = shop.drafts.create({"email": "shopper@example.com", "lines": units(JUG=1), **delivery})
    (invoice,) = documents(shop, shop.drafts.place(draft.id, expected_total=2400)).values()
    assert "Old account" not in invoice
    assert "The order&#39;s page shows how to pay" in invoice


def test_a_refunded_card_is_credited_at_what_was_left_on_it(market, shop):
    market.product("CARD", 5000, gift_card=True)
    order = market.buy({"CARD": 1}, payment_method="manual")
    shop.orders.mark_paid(order.id)
    (card,) = shop.gift_cards.list().items
    shop.gift_cards.adjust(card.id, amount=-2000, reason="Spent at the till", idempotency_key=key())
    market.refund(order, lines=units(CARD=1))
    invoice, note = documents(shop, order).values()
    assert "Gift card, no tax" in invoice
    assert "At what was left unspent 1 £30.00 Total before tax £30.00 Total credited £30.00" in note
