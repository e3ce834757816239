"""Importing cards, exporting them, and personal data."""

import csv
import io
from datetime import UTC, datetime
from functools import partial

import msgspec
import pytest
from openpyxl import Workbook

from tests.gift_cards.looking import emailed_codes, everything_stored, is_stored
from tests.support.market import at_once
from tillwright.errors import Conflict, InvalidInput, NotFound

both = pytest.mark.both_databases
SHEET = b"code,balance,currency,expires\nabcd-efgh-1234,12.50,,2040-06-30\n0012 3456 7890,900,jpy,\nSPENT7CARD,0,,\n"


def rows(shop, kind, **period):
    return list(csv.DictReader(io.StringIO(b"".join(shop.exports.csv(kind, **period)).decode("utf-8-sig"))))


@both
def test_importing_again_or_at_once_doubles_nothing(shop):
    preview = shop.imports.gift_cards(SHEET, dry_run=True)
    assert (preview.created, preview.notes, shop.gift_cards.owed()) == (
        3,
        ["The new cards hold £12.50 and JP¥900."],
        [],
    )
    assert sorted(summary.created for summary in at_once([partial(shop.imports.gift_cards, SHEET)] * 3)) == [0, 0, 3]
    card = shop.gift_cards.find("ABCDEFGH1234")
    assert (card.balance, card.ending, card.expires_at) == (1250, "1234", datetime(2040, 7, 1, tzinfo=UTC))
    shop.gift_cards.adjust(card.id, amount=-250, reason="Cash")
    shop.gift_cards.replace_code(card.id)
    again = shop.imports.gift_cards(SHEET)
    assert (again.unchanged, [finding.row for finding in again.findings]) == (3, [2])
    assert [(owed.currency, owed.amount) for owed in shop.gift_cards.owed()] == [("GBP", 1000), ("JPY", 900)]
    assert not is_stored(shop, "abcd-efgh-1234")
    assert shop.audit.run().faults == []


def test_shopifys_headers_in_a_workbook(shop):
    book, file = Workbook(), io.BytesIO()
    book.active.append(
        ["Code", "Last Characters", "Email", "Initial Balance", "Current Balance", "Expired?", "Enabled?"]
    )
    book.active.append([123456789012, "9012", "Buyer@example.com", 50, 12.5, False, True])
    book.active.append(["f3a9c2e8b7d64h15", "4h15", "not known", 50, 20, False, False])
    book.active.append(["f3a9c2e8b7d64h16", "4h16", None, 50, 30, True, True])
    book.save(file)
    summary = shop.imports.gift_cards(file.getvalue())
    assert (summary.format, [finding.row for finding in summary.findings]) == ("Shopify", [3, 3, 4])
    cards = [(card.balance, card.state, card.email) for card in shop.gift_cards.list().items]
    assert sorted(cards) == [(1250, "active", "buyer@example.com"), (2000, "disabled", None), (3000, "expired", None)]
    assert emailed_codes(shop, "buyer@example.com") == []


def test_a_wrong_row_refuses_the_file_without_repeating_its_code(shop):
    causes = {
        "AB-CD-EF-GH-J,5": "at least 10 characters",
        "12345678901,5": "12 if all are digits",
        "•••• •••• •••• 1234,5": "hidden",
        "XXXX-XXXX-XXXX-1234,5": "hidden",
        "1.23457E+15,5": "spreadsheet",
        ",5": "needs its code",
        "QWERTYUIOP1,": "needs a balance",
        "QWERTYUIOP2,-5": "negative",
        "QWERTYUIOP3,€5": "not an amount in GBP",
        "qwerty-uiop0,6": "Row 2 has the same code",
    }
    with pytest.raises(InvalidInput) as refused:
        shop.imports.gift_cards("\n".join(["code,balance", "QWERTYUIOP0,5", *causes]).encode())
    for finding, cause in zip(refused.value.findings, causes.values(), strict=True):
        assert cause in finding.message and "QWERTY" not in finding.message.upper()
    for sheet, cause in (
        ("Last Characters,Current Balance\n1234,5", "whole codes"),
        ("code,balance (€)\nQWERTYUIOP0,5", "not in GBP"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            shop.imports.gift_cards(sheet.encode())
    assert shop.gift_cards.list().items == []


@both
def test_exports_have_every_figure_and_no_code(shop, clock, issue):
    card = issue(note="=1+1")
    clock.advance(days=2)
    shop.gift_cards.adjust(card.id, amount=-1250, reason="Cash")
    (row,) = rows(shop, "gift-cards")
    assert (row["Card"], row["Balance"], row["State"], row["Note"]) == (card.id, "37.50", "active", "'=1+1")
    entries = rows(shop, "gift-card-ledger")
    assert [(e["Kind"], e["Amount"], e["Balance"]) for e in entries] == [
        ("issue", "50.00", "50.00"),
        ("adjust", "-12.50", "37.50"),
    ]
    assert rows(shop, "gift-card-ledger", since=clock().date()) == entries[1:]


@pytest.fixture
def gift(market, shop):
    market.product("CARD", 500, gift_card=True)
    cart = market.cart({}, email="buyer@example.com")
    details = {"email": "Friend@example.com", "name": "Recipient Name", "message": "Many returns"}
    order = market.pay(market.start(shop.carts.add_line(cart.id, "CARD", gift=details)))
    return shop.gift_cards.list(order_id=order.id).items[0].id


@both
@pytest.mark.parametrize("person", ["buyer@example.com", "friend@example.com"])
def test_erasing_either_party_removes_the_gifts_details_and_keeps_its_money(shop, gift, person):
    with pytest.raises(Conflict, match="has not been sent"):
        shop.privacy.erase("buyer@example.com")
    (code,) = emailed_codes(shop, "friend@example.com")
    shop.gift_cards.adjust(gift, amount=-100, reason="Recipient Name phoned")
    held = shop.privacy.export(person)
    assert b"Many returns" in msgspec.json.encode(held)
    assert len(held.gift_card_entries) == (2 if person == "friend@example.com" else 0)
    shop.privacy.erase(person)
    stored = everything_stored(shop)
    assert [text for text in ("riend@", "Recipient Name", "Many returns") if text in stored] == []
    assert shop.store.gift_card_balance(code).balance == 400
    assert (shop.gift_cards.get(gift).sender, shop.audit.run().faults) == ("", [])
    with pytest.raises(NotFound):
        shop.privacy.export(person)


def test_an_erased_customers_credit_is_still_owed(shop):
    customer = shop.customers.create({"email": "shopper@example.com"})
    card = shop.gift_cards.give_credit(customer.id, amount=700, currency="GBP", reason="Late parcel")
    assert shop.privacy.export(customer.email).gift_cards == [card]
    shop.privacy.erase(customer.email)
    assert (shop.gift_cards.get(card.id).customer_id, shop.gift_cards.owed()[0].amount) == (None, 700)
