"""The back office and the storefront, without scripts."""

from datetime import UTC, datetime

import pytest

from tests.gift_cards.looking import CODE, emailed_codes, is_stored
from tests.storefront.visitor import EMAIL


def test_staff_issue_find_adjust_send_and_disable_a_card(shop, owner):
    owner.follow("Gift cards").follow("Issue gift card").press("Issue gift card", {"amount": "1,234"})
    assert "is ambiguous" in owner.text
    action, fields = owner.page.filled("Issue gift card", {"amount": "25", "expires_at": "2040-06-30"})
    (code,) = {CODE.search(owner.client.post(action, data=fields).text)[0] for _ in range(2)}
    (card,) = shop.gift_cards.list().items
    assert (card.balance, card.expires_at, is_stored(shop, code)) == (2500, datetime(2040, 7, 1, tzinfo=UTC), False)
    assert "The shop owes £25.00" in owner.open("/admin/gift-cards").text
    owner.follow("Find by code").press("Find", {"code": code.lower()})
    assert owner.value("expires_at") == "2040-06-30"
    owner.press("Save", {"note": "Raffle"})
    assert shop.gift_cards.get(card.id).expires_at == card.expires_at
    owner.follow("Adjust balance").press("Adjust", {"direction": "take", "amount": "26", "reason": "Cash"})
    assert "There is only £25.00 on this card." in owner.text
    assert owner.press("Adjust", {"amount": "5"}).notice == ("The balance is now £20.00.", "")
    assert "owner@example.com · Cash" in owner.text
    owner.follow("Send by email").press("Send a new code", {"email": "friend@example.com"})
    (sent,) = emailed_codes(shop, "friend@example.com")
    assert "until 30 June 2040" in shop.mail.list().items[0].text
    owner.press("Yes, disable")
    assert shop.gift_cards.find(sent).state == "disabled"
    assert owner.press("Enable").notice == ("The card can be used again.", "")
    assert shop.gift_cards.find(CODE.search(owner.press("Yes, replace code").text)[0]).id == card.id


def test_read_only_staff_cannot_read_a_code_in_the_mailbox(shop, hire, issue):
    issue(email="friend@example.com")
    (code,) = emailed_codes(shop, "friend@example.com")
    for role, sees_it in (("staff", True), ("read_only", False)):
        clerk = hire(role).open(f"/admin/mail/message?id={shop.mail.list().items[0].id}")
        assert (code in clerk.text) == (code in clerk.follow("View as HTML").text) == sees_it


def test_a_previewed_import_keeps_no_code(shop, owner):
    file = {"file": ("cards.csv", b"Code;Balance\nQWERTYUIOP12;12,50\n")}
    owner.open("/admin/gift-cards").open("/admin/imports?kind=gift_cards").press("Preview", files=file)
    assert "The new cards hold £12.50." in owner.text
    assert not is_stored(shop, "QWERTYUIOP12")
    assert owner.press("Import").notice == ("Imported: 1 new, 0 changed, 0 unchanged.", "")
    assert shop.gift_cards.find("qwertyuiop12").balance == 1250


def test_a_product_is_made_a_gift_card(shop, owner, visitor):
    fields = {"title": "Card", "sku": "CARD", "prices.GBP": "25", "gift_card": "on"}
    owner.open("/admin/products/new").press("Add product", fields)
    visitor.open("/products/card")
    assert "We email the card" in visitor.text and "tax" not in visitor.text


def test_store_credit_is_given_by_staff_and_seen_only_by_its_customer(shop, owner, visitor, http):
    visitor.register()
    (customer,) = shop.customers.list().items
    owner.open(f"/admin/customers/edit?id={customer.id}").follow("Give credit")
    assert "not verified" in owner.text
    owner.press("Give store credit", {"amount": "7.50", "reason": "Late parcel"})
    assert "Store credit £7.50" in owner.text
    visitor.open("/account")
    assert "You have £7.50 of store credit" in visitor.text and "Check a gift card" not in visitor.text
    for email, balances in ((EMAIL, [750]), ("other@example.com", [])):
        known = shop.customers.list(q=email).items or [shop.customers.create({"email": email})]
        headers = {"Authorization": f"Bearer {shop.accounts.mint_session(known[0].id).token}"}
        reply = http.get("/api/store/account/store-credit", headers=headers)
        assert [card["balance"] for card in reply.json()["items"]] == balances
    assert http.get("/api/store/account/store-credit").status_code == 401


@pytest.mark.settings(client_limits="on")
def test_shoppers_check_a_balance_until_they_have_guessed_too_often(shop, visitor, http, issue):
    card = issue(email="friend@example.com")
    visitor.open("/")
    assert "Check a gift card" in visitor.text
    visitor.open("/gift-card")
    visitor.submit("/gift-card", code=card.code.lower())
    assert visitor.notice == ("good", f"The card ending in {card.ending} has £50.00 left.")
    check = http.post("/api/store/gift-cards/balance", json={"code": card.code})
    assert set(check.json()) == {"ending", "state", "currency", "balance", "held", "expires_at"}
    shop.gift_cards.disable(card.id)
    visitor.submit("/gift-card", code=card.code)
    assert visitor.notice == ("caution", "This gift card has been disabled.")
    visitor.submit("/gift-card", code="WRONG")
    assert "There is no gift card with this code." in visitor.text
    statuses = [http.post("/api/store/gift-cards/balance", json={"code": "WRONG"}).status_code for _ in range(20)]
    assert statuses == [404] * 19 + [429]
    assert visitor.submit("/gift-card", code=card.code).status_code == 429
