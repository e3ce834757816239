"""Issuing and managing cards, through the library and the API."""

from datetime import timedelta
from functools import partial

import msgspec
import pytest

from tests.gift_cards.looking import CODE, emailed_codes, is_stored
from tests.support.market import at_once
from tillwright.errors import Conflict, InvalidInput, NotFound, WrongState

both = pytest.mark.both_databases
FRIEND = "friend@example.com"


@both
def test_a_code_is_shown_once_and_kept_nowhere(shop, admin, http):
    body = {"amount": 2500, "currency": "GBP", "email": FRIEND, "name": "Sam", "sender": "Al", "message": "<b>Enjoy"}
    made = admin.post("/gift-cards", json=body, headers={"Idempotency-Key": "one"})
    card = made.json()
    assert (made.status_code, card["balance"], card["ending"]) == (201, 2500, card["code"][-4:])
    assert "code" not in admin.get(f"/gift-cards/{card['id']}").json()
    (emailed,) = emailed_codes(shop, FRIEND)
    for code in (card["code"], emailed):
        typed = f" {code.lower().replace('-', ' ')} "
        assert admin.post("/gift-cards/find", json={"code": typed}).json()["id"] == card["id"]
        assert http.post("/api/store/gift-cards/balance", json={"code": typed}).json()["balance"] == 2500
        assert not is_stored(shop, code)
    (mail,) = shop.mail.list().items
    assert (mail.subject, "&lt;b&gt;Enjoy" in mail.html) == ("Al sent you a £25.00 gift card for My shop", True)
    assert not CODE.search(admin.get("/mail").text)
    told = msgspec.json.encode(shop.events.feed().items).decode()
    assert "gift_card.issued" in told and FRIEND not in told


@both
def test_a_repeat_makes_no_second_card_and_no_second_email(shop):
    create = partial(shop.gift_cards.create, {"amount": 900, "currency": "GBP", "email": FRIEND}, idempotency_key="k")
    replies = at_once([create] * 6)
    (card,) = shop.gift_cards.list().items
    assert {shop.gift_cards.find(reply.code).id for reply in replies} == {card.id}
    assert (card.balance, len(emailed_codes(shop, FRIEND))) == (900, 1)
    with pytest.raises(InvalidInput, match="different request"):
        shop.gift_cards.create({"amount": 901, "currency": "GBP"}, idempotency_key="k")
    shop.gift_cards.replace_code(card.id)
    assert create().code is None


def test_bad_input_names_its_field_and_changes_nothing(shop, admin):
    for field, value in [
        *(("amount", amount) for amount in (0, -5, "25.00", 10**13)),
        ("currency", "XXY"),
        ("customer_id", "cus_none"),
        ("customer_id", ""),
        ("expires_at", "2001-01-01T00:00:00Z"),
        ("expires_at", "9999-12-31T23:00:00-05:00"),
        ("email", "nobody"),
        ("name", "two\nlines"),
        ("message", "m" * 501),
    ]:
        reply = admin.post("/gift-cards", json={"amount": 100, "currency": "GBP", field: value})
        assert (reply.status_code, reply.json()["field"]) == (422, field), value
    assert shop.gift_cards.list().items == []


@both
def test_adjustments_happen_once_and_never_overdraw(shop, issue):
    card, adjust = issue(1000), shop.acting_as("till").gift_cards.adjust
    at_once([partial(adjust, card.id, amount=-100, reason="Cash", idempotency_key="k")] * 4)
    outcomes = at_once([partial(adjust, card.id, amount=-400, reason="Cash")] * 4)
    assert [(o.code, o.balance) for o in outcomes if isinstance(o, Conflict)] == [("exceeds_balance", 100)] * 2
    for wrong in ({"amount": 0, "reason": "Why"}, {"amount": 1, "reason": " "}):
        with pytest.raises(InvalidInput):
            adjust(card.id, **wrong)
    first = shop.gift_cards.ledger(card.id, limit=3)
    assert [(e.amount, e.note, e.actor) for e in first.items] == [(n, "Cash", "till") for n in (-400, -400, -100)]
    assert [e.kind for e in shop.gift_cards.ledger(card.id, cursor=first.next_cursor).items] == ["issue"]


@both
def test_cards_are_found_and_added_up(shop, clock, issue):
    cards, customer = shop.gift_cards, shop.customers.create({"email": "shopper@example.com"})
    expired, spent = issue(1, expires_at=clock() + timedelta(hours=1)), issue(20)
    disabled, sent, owned = issue(300), issue(4000, email=FRIEND), issue(7, currency="JPY", customer_id=customer.id)
    cards.adjust(spent.id, amount=-20, reason="Cash")
    cards.disable(disabled.id)
    clock.advance(hours=1)

    def found(**filters):
        return [card.id for card in cards.list(**filters).items]

    for state, expected in {
        "expired": [expired],
        "spent": [spent],
        "disabled": [disabled],
        "active": [owned, sent],
    }.items():
        assert [(card.id, card.state) for card in cards.list(state=state).items] == [(e.id, state) for e in expected]
    assert found(email="FRIEND@") == found(ending=sent.ending.lower(), state="active") == [sent.id]
    assert found(customer_id=customer.id) == [owned.id]
    assert found(cursor=cards.list(limit=4).next_cursor) == [expired.id]
    assert [(o.currency, o.amount, o.lapsed) for o in cards.owed()] == [("GBP", 4000, 301), ("JPY", 7, 0)]
    assert cards.update(expired.id, {"expires_at": None}).state == cards.enable(disabled.id).state == "active"


@both
def test_sending_again_ends_earlier_codes_and_emails_not_yet_sent(shop, issue):
    card = issue(email="wrong@example.com")
    for _ in range(2):
        shop.gift_cards.send(card.id, email=FRIEND, idempotency_key="k")
    (code,) = emailed_codes(shop, FRIEND)
    assert (shop.gift_cards.find(code).id, len(shop.mail.list().items)) == (card.id, 1)
    with pytest.raises(NotFound):
        shop.store.gift_card_balance(card.code)
    with pytest.raises(InvalidInput, match="no recipient"):
        shop.gift_cards.send(issue().id)
    shop.gift_cards.disable(card.id)
    with pytest.raises(WrongState):
        shop.gift_cards.send(card.id)
    assert shop.gift_cards.find(code).id == card.id


def test_a_key_that_only_reads_can_look_but_get_no_code(shop, admin, issue):
    card, reader = issue(), {"Authorization": f"Bearer {shop.keys.create('r', scope='read').key}"}
    assert admin.post("/gift-cards/find", json={"code": card.code}, headers=reader).status_code == 200
    assert admin.get("/gift-cards/owed", headers=reader).json()["items"][0]["amount"] == 5000
    for step in ("replace-code", "send", "disable", "adjustments"):
        assert admin.post(f"/gift-cards/{card.id}/{step}", headers=reader).status_code == 403
