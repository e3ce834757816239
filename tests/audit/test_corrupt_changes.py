"""The same as test_corruption.py, for edits, payment links, drafts and gift cards."""

import pytest

from tests.audit.spoiling import assert_named, audit, change, edit, traded
from tests.support.market import ADDRESS, units


def trade(market):
    shop = market.shop
    for sku in ("A", "B"):
        market.product(sku, 1001)
    market.product("LAST", 500, stock=1)
    market.product("SOON", 500, stock=0, backorder=True)
    market.product("CARD", 2500, gift_card=True)
    sizes = [{"sku": s, "options": {"Size": s}, "prices": {"GBP": 2000}, "stock": {"main": 9}} for s in "SM"]
    shop.products.create({"title": "Shirt", "variants": sizes})
    shop.tax_rates.create({"name": "VAT", "country": "GB", "percent": "20"})
    shop.shipping_methods.update("post", {"prices": {"GBP": 300}})
    shop.shipping_methods.create({"code": "fast", "name": "Fast", "prices": {"GBP": 900}})
    market.promotion(code="TEN", percent="10")
    names = edit_orders(market) | take_drafts(market) | use_cards(market)
    shop.jobs.run_due()
    return {name: record.id for name, record in names.items()}


def edit_orders(market):
    edited, sent = market.buy({"S": 3, "A": 1}, code="TEN"), market.buy({"A": 1})
    swap = market.edit(edited, remove=units(S=2), add=units(M=2))
    more = market.edit(edited, add=units(LAST=1, SOON=2), shipping_method="fast")
    market.pay(link := market.open_link(edited))
    market.ship(sent)
    market.edit(sent, add=units(B=1))
    left = market.shop.checkout.abandon(market.open_link(sent).id)
    unpaid = market.open_link(sent)
    return {"edited": edited, "swap": swap, "more": more, "link": link, "sent": sent, "left": left, "unpaid": unpaid}


def take_drafts(market):
    drafts, lines = market.shop.drafts, [*units(A=1), {"title": "Engraving", "unit_price": 700}]
    details = {"email": "caller@example.com", "shipping_address": ADDRESS, "shipping_method": "post", "lines": lines}
    first, second = (drafts.create(details | {"discount": discount}) for discount in ({"percent": "5"}, None))
    drafts.place(second.id, expected_total=second.totals.total)
    return {"draft": first, "drafted": market.start(first, payment_method="manual"), "other_draft": second}


def use_cards(market):
    shop = market.shop
    card, spare = (shop.gift_cards.create({"amount": 800, "currency": "GBP"}) for _ in range(2))
    split = market.pay(market.start(shop.carts.apply_gift_card(market.cart({"A": 3}).id, card.code)))
    market.ship(split)
    market.refund(split, amount=300)
    market.refund(split, amount=900, to="store_credit")
    bought = market.buy({"CARD": 2})
    market.refund(bought, lines=units(CARD=1))
    kept, voided = sorted(
        (each for each in shop.gift_cards.list().items if each.order_id == bought.id), key=lambda each: -each.balance
    )
    return {"card": card, "spare": spare, "split": split, "bought": bought, "kept": kept, "voided": voided}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def original(request):
    with traded(request, trade) as made:
        yield made


def revise(assignments, name):
    return f"UPDATE order_revisions SET {assignments} WHERE id = '{{{name}}}'"


def reword(old, new, name):
    return edit("order_revisions", "terms", old, new, f"id = '{{{name}}}'")


def entry(assignments, kind, card="card"):
    return f"UPDATE gift_card_entries SET {assignments} WHERE kind = '{kind}' AND card_id = '{{{card}}}'"


def checkout(assignments, name):
    return f"UPDATE checkouts SET {assignments} WHERE id = '{{{name}}}'"


EDITED, SENT, SPLIT, BOUGHT = (f"order {{{name}}}" for name in ("edited", "sent", "split", "bought"))
OPERATIONS, BY_CARD, OF_BOUGHT = "payment_operations", "card_id IS NOT NULL", "order_id = '{bought}'"
CASES = {
    "edit's terms": (reword("Shirt", "Skirt", "swap"), EDITED, "digest taken when it was made"),
    "edit's total": (revise("total = total + 1", "more"), EDITED, "total or currency differs"),
    "edit's shares": (reword('"amount":-400', '"amount":-399', "swap"), EDITED, "shares do not sum"),
    "edit's price": (reword('"unit_price":500', '"unit_price":501', "more"), EDITED, "subtotal"),
    "edit's discount": (reword('"discount":0,"tax":100', '"discount":1,"tax":100', "more"), EDITED, "as no edit may"),
    "edit's return": (revise("return_id = 'x'", "swap"), EDITED, "the return x"),
    "edit's credit note": (revise("credit_note_id = 'x'", "swap"), EDITED, "the credit note x"),
    "edit gone": ("DELETE FROM order_revisions WHERE id = '{swap}'", EDITED, "belongs to 0 edits"),
    "addition gone": ("DELETE FROM order_revisions WHERE order_id = '{sent}'", SENT, "Units committed of B"),
    "swap's worth": (reword('"tax":720', '"tax":719', "swap"), EDITED, "does not keep the worth"),
    "swap's source": (reword('.1":"S"', '.1":"A"', "swap"), EDITED, "swaps more units"),
    "addition uncommitted": ("DELETE FROM stock_movements WHERE sku = 'SOON'", EDITED, "An edit added SOON"),
    "addition oversold": (reword('"backorderable":["SOON"]', '"backorderable":[]', "more"), "stock SOON", "2 more"),
    "shipping kept": (change("credits", "shipping = 0", "edited"), EDITED, "charged again, but only 0"),
    "shipping over": (change("credits", "shipping = 721", "edited"), EDITED, "More shipping"),
    "unpaid before its edit": (f"DELETE FROM {OPERATIONS} WHERE order_id = '{{sent}}'", SENT, "never captured"),
    "short before its edit": (change(OPERATIONS, "amount = amount - 1", "sent"), SENT, "no alert says"),
    "link's payment gone": ("DELETE FROM payments WHERE by_link", EDITED, "no such payment"),
    "link's checkout gone": ("DELETE FROM checkouts WHERE id = '{link}'", EDITED, "no checkout made"),
    "link's order": (checkout("order_id = '{sent}'", "link"), "checkout {link}", "just that order"),
    "link of no order": (checkout("cart_id = 'x'", "unpaid"), "checkout {unpaid}", "just that order"),
    "two pages": (checkout("state = 'open'", "left"), SENT, "2 payment pages"),
    "staff terms in a cart": (checkout("cart_id = 'cart_1'", "drafted"), "checkout {drafted}", "not a draft's"),
    "draft twice": (checkout("cart_id = '{other_draft}'", "drafted"), "checkout {drafted}", "became 2 orders"),
    "draft's promotion": (
        edit("checkouts", "claims", '"promotions":{{}}', '"promotions":{{"x":null}}', "id = '{drafted}'"),
        "checkout {drafted}",
        "takes a promotion",
    ),
    "share": (change("payments", "amount = 801", "split", BY_CARD), SPLIT, "The share of {card}: 801"),
    "rest": (change("payments", "amount = amount + 800", "split", "card_id IS NULL"), SPLIT, "800 is on gift cards"),
    "no card": (change("payments", "card_id = NULL", "split"), SPLIT, "names the card None"),
    "card for a card": (
        change("payments", "method = 'gift_card', card_id = '{spare}'", "bought"),
        BOUGHT,
        "paid for another gift card",
    ),
    "spend gone": ("DELETE FROM gift_card_entries WHERE kind = 'spend'", SPLIT, "lacks the spend of -800"),
    "spend elsewhere": (entry("card_id = '{spare}'", "spend"), SPLIT, "{spare} has a spend"),
    "spent twice": (
        "INSERT INTO gift_card_entries (card_id, kind, amount, balance, reference, order_id, note, at) SELECT"
        " card_id, kind, amount, balance, reference, order_id, note, at FROM gift_card_entries WHERE kind = 'spend'",
        SPLIT,
        "do not call for",
    ),
    "spend for no order": (entry("order_id = 'x'", "spend"), "gift card {card}", "spend for no order"),
    "refund's amount": (entry("amount = 301", "refund"), SPLIT, "lacks the refund of 300"),
    "credit unpaid": ("DELETE FROM gift_card_entries WHERE kind = 'refund' AND amount <> 300", SPLIT, "refund of 500"),
    "currency": ("UPDATE gift_cards SET currency = 'EUR' WHERE id = '{card}'", SPLIT, "another currency"),
    "issued again": (entry("kind = 'issue'", "refund"), "gift card {card}", "issues it again"),
    "card's value": (entry("amount = 2501", "issue", "kept"), BOUGHT, "lacks the issue of 2500"),
    "card too many": ("UPDATE gift_cards SET order_id = '{bought}', line = 'CARD'", BOUGHT, "there should be 2"),
    "card too few": ("UPDATE gift_cards SET order_id = NULL WHERE id = '{kept}'", BOUGHT, "Cards issued of CARD: 1"),
    "card of no order": ("UPDATE gift_cards SET order_id = 'x' WHERE id = '{kept}'", "gift card {kept}", "no order"),
    "card's price": (edit("orders", "terms", ":2500", ":2400", "id = '{bought}'"), BOUGHT, "not the value"),
    "never issued": (
        f"DELETE FROM unit_moves WHERE {OF_BOUGHT}; DELETE FROM outbox WHERE kind = 'order.settle'",
        BOUGHT,
        "no task will issue it",
    ),
    "void gone": ("DELETE FROM gift_card_entries WHERE kind = 'void'", BOUGHT, "lacks the void of -2500"),
    "another's card voided": (edit("credits", "lines", "{voided}", "{spare}", OF_BOUGHT), BOUGHT, "of its own cards"),
    "less voided": (edit("credits", "lines", 'voided":2500', 'voided":2000', OF_BOUGHT), BOUGHT, "were worth"),
    "not frozen": (change("credits", "goodwill = 1, amount = 2501", "bought"), BOUGHT, "not frozen"),
}


def test_an_untouched_shop_passes(original):
    with original[1]() as url:
        assert audit(url).faults == []


@pytest.mark.parametrize("case", CASES)
def test_a_spoiled_row_is_named(original, case):
    assert_named(original, CASES[case])
