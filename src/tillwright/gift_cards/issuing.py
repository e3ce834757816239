"""New cards. A code is made when its email is sent, so that it is never stored."""

from tillwright.gift_cards import codes, ledger, records
from tillwright.gift_cards.ledger import NewEntry
from tillwright.gift_cards.records import StoredCard
from tillwright.runtime.db import Tx
from tillwright.values.ids import new_id

NEVER = 9000  # a year so far off that other systems write it for no expiry, and dates near their end


def new_card_id() -> str:
    return new_id("gift")


def issue(tx: Tx, card: StoredCard, amount: int) -> None:
    records.add(tx, [card])
    ledger.apply(tx, [NewEntry(card.id, "issue", amount, card.id, card.order_id)])


def issue_sold(
    tx: Tx,
    *,
    order_id: str,
    line: str,
    amount: int,
    currency: str,
    email: str,
    name: str | None,
    sender: str | None,
    message: str | None,
) -> str:
    """Makes one card, and has its code emailed."""
    card = StoredCard(
        id=new_card_id(),
        currency=currency,
        source="sold",
        ending=codes.new_ending(),
        order_id=order_id,
        line=line,
        email=email.lower(),
        name=name or "",
        sender=sender or "",
        message=message or "",
        email_waits=True,
        created_at=tx.now,
    )
    issue(tx, card, amount)
    return card.id


def credit_account(tx: Tx, *, currency: str, customer_id: str | None, email: str) -> str:
    """The card to put store credit on.

    A customer's has no code that another could hold, and never expires. A guest's is new, and its code is emailed once
    there is money on it.
    """
    for card in records.store_credit_of(tx, customer_id, currency) if customer_id else ():
        if not (card.ending or card.expires_at or card.obstacle(tx.now, currency)):
            return card.id
    card = StoredCard(
        id=new_card_id(),
        currency=currency,
        source="credit",
        customer_id=customer_id,
        ending=None if customer_id else codes.new_ending(),
        email=None if customer_id else email.lower(),
        email_waits=not customer_id,
        created_at=tx.now,
    )
    records.add(tx, [card])
    return card.id
