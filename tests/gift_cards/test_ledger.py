"""The ledger as checkouts and refunds use it, and the audit of it."""

from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy import text

from tests.gift_cards.looking import emailed_codes
from tests.support.market import at_once
from tillwright.errors import GiftCardUnavailable
from tillwright.gift_cards import issuing, ledger, records
from tillwright.gift_cards.ledger import NewEntry

both = pytest.mark.both_databases


def write(shop, *entries):
    with shop.ctx.write() as tx:
        ledger.apply(tx, [NewEntry(*entry) for entry in entries])


@both
def test_racing_holds_take_no_more_than_is_there_and_never_deadlock(shop, issue):
    ids = [issue(1000).id, issue(1000).id]
    entries = ([(card, "hold", -100, f"chk_{n}") for card in ids[:: 1 if n % 2 else -1]] for n in range(25))
    outcomes = at_once(partial(write, shop, *each) for each in entries)
    assert outcomes.count(None) == 10
    assert {outcome.code for outcome in outcomes if outcome} == {"gift_card_unavailable"}
    assert [(card.balance, card.held) for card in shop.gift_cards.list().items] == [(0, 1000)] * 2
    assert shop.gift_cards.owed()[0].amount == 2000


@both
def test_a_hold_is_refused_whole_but_one_already_made_can_be_spent(shop, issue):
    first, second = issue(), issue()
    write(shop, (second.id, "hold", -700, "chk_1"))
    shop.gift_cards.disable(second.id)
    with pytest.raises(GiftCardUnavailable) as refused:
        write(shop, (first.id, "hold", -1, "chk_2"), (second.id, "hold", -1, "chk_2"))
    assert (refused.value.card_id, refused.value.reason) == (second.id, "disabled")
    assert shop.gift_cards.get(first.id).balance == 5000
    with shop.ctx.read() as tx:
        assert ledger.held_by(tx, ["chk_1", "chk_2"]) == {second.id: 700}
    write(shop, (second.id, "release", 700, "chk_1"), (second.id, "spend", -700, "op_1"))
    entries = [(e.kind, e.amount, e.balance) for e in shop.gift_cards.ledger(second.id).items[::-1]]
    assert entries == [("issue", 5000, 5000), ("hold", -700, 4300), ("release", 700, 5000), ("spend", -700, 4300)]
    spend = shop.gift_cards.ledger(second.id).items[0].id
    assert [fault.message for fault in shop.audit.run().faults] == [f"Entry {spend} is a spend for no order."]


def test_a_refund_leaves_ninety_days_to_spend_it(shop, clock, issue):
    soon, late = (issue(expires_at=clock() + timedelta(days=days)) for days in (1, 200))
    clock.advance(days=2)
    with pytest.raises(GiftCardUnavailable, match="expired"):
        write(shop, (soon.id, "hold", -1, "chk_1"))
    write(shop, (soon.id, "refund", 100, "op_1"), (late.id, "refund", 100, "op_2"))
    assert shop.gift_cards.get(soon.id).expires_at == clock() + timedelta(days=90)
    assert shop.gift_cards.get(late.id).expires_at == late.expires_at


@both
def test_a_guests_store_credit_is_emailed_once_there_is_money_on_it(shop):
    with shop.ctx.write() as tx:
        card_id = issuing.credit_account(tx, currency="GBP", customer_id=None, email="Guest@example.com")
    assert emailed_codes(shop, "guest@example.com") == []
    write(shop, (card_id, "refund", 300, "op_1"))
    write(shop, (card_id, "refund", 200, "op_2"))
    (code,) = emailed_codes(shop, "guest@example.com")
    assert shop.store.gift_card_balance(code).balance == 500
    assert shop.mail.list().items[0].subject == "You have £5.00 of store credit for My shop"


@both
def test_a_customers_credit_goes_on_a_card_that_nobody_else_can_hold(shop, clock, issue):
    customer = shop.customers.create({"email": "shopper@example.com"})
    lasting = issue(customer_id=customer.id)
    expiring = issue(customer_id=customer.id, expires_at=clock() + timedelta(days=9))
    give = partial(shop.gift_cards.give_credit, customer.id, amount=100, currency="GBP", reason="Sorry")
    assert len({card.id for card in at_once([give] * 5)}) == 1
    with shop.ctx.read() as tx:
        *others, account = records.store_credit_of(tx, customer.id, "GBP")
        assert records.store_credit_of(tx, customer.id, "EUR") == []
    assert ([card.id for card in others], account.balance, account.ending) == ([expiring.id, lasting.id], 500, None)
    shop.gift_cards.disable(account.id)
    assert give().balance == 100


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        ("UPDATE gift_cards SET balance = 9000", "Its balance is 9000, but its ledger comes to 4000."),
        ("UPDATE gift_cards SET held = 5", "It says that 5 is held"),
        ("DELETE FROM gift_card_entries WHERE kind = 'issue'", "overdraws it by 1000"),
        ("UPDATE gift_card_entries SET kind = 'refund' WHERE amount < 0", "cannot be for -1000"),
        ("UPDATE gift_card_entries SET kind = 'hold' WHERE amount < 0", "which is no open checkout"),
        ("UPDATE gift_card_entries SET kind = 'release' WHERE amount > 0", "released 5000 more than it held"),
        ("UPDATE gift_card_entries SET balance = 1 WHERE amount < 0", "leaves 1, but should leave 4000"),
    ],
)
def test_the_audit_finds_damage(shop, issue, damage, found):
    card = shop.gift_cards.adjust(issue().id, amount=-1000, reason="Paid out")
    assert shop.audit.run().checked["gift_cards"] == 1
    with shop.ctx.write() as tx:
        tx.run(text(damage))
    assert [fault.record for fault in shop.audit.run().faults if found in fault.message] == [f"gift card {card.id}"]


@both
def test_the_audit_compares_holds_with_open_checkouts(market, shop, issue):
    market.product("MUG", 2000)
    card = issue(700)
    checkout = market.start(shop.carts.apply_gift_card(market.cart({"MUG": 1}).id, card.code))
    assert (shop.gift_cards.get(card.id).held, shop.audit.run().faults) == (700, [])
    write(shop, (card.id, "release", 100, checkout.id))
    (fault,) = shop.audit.run().faults
    assert fault.message == f"The amount held of {card.id}: 600, but there should be 700."
