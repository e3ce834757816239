"""The gift cards that say something about a person: theirs, those sent to them, and those that they bought."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import bindparam, select, union

from tillwright.checkout.records import checkouts
from tillwright.gift_cards import codes, records, views
from tillwright.gift_cards.ledger import gift_card_entries
from tillwright.gift_cards.records import StoredCard, gift_cards
from tillwright.gift_cards.types import Gift
from tillwright.notifications import mailbox
from tillwright.orders import loading
from tillwright.orders.place import digest
from tillwright.orders.snapshot import Contact
from tillwright.orders.tables import orders
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among

_g, _e = gift_cards.c, gift_card_entries.c
_ABOUT = union(
    select(_g.id).where(_g.email == bindparam("email")),
    select(_g.id).where(_g.customer_id == bindparam("customer")),
    select(_g.id).where(among(_g.order_id, "orders")),
)
_BOUGHT_FOR = (
    select(orders.c.id, orders.c.checkout_id, orders.c.contact)
    .where(orders.c.id.in_(select(_g.order_id).where(_g.email == bindparam("email"))))
    .order_by(orders.c.id)
)
_BY_LINK = select(checkouts.c.id).where(checkouts.c.cart_id == bindparam("order")).order_by(checkouts.c.id)
_ENTRIES = select(gift_card_entries).where(among(_e.card_id, "ids")).order_by(_e.id)
_BLANK_REASONS = gift_card_entries.update().where(among(_e.card_id, "ids"), _e.note != "")


def find(tx: Tx, email: str, customer_id: str | None, order_ids: Sequence[str], *, lock: bool) -> list[StoredCard]:
    ids = tx.scalars(_ABOUT, email=email, customer=customer_id, orders=order_ids)
    return list(records.load(tx, ids, lock=lock).values())


def entries(tx: Tx, cards: Sequence[StoredCard]) -> list[views.Entry]:
    return views.as_entries(tx.all(_ENTRIES, ids=[card.id for card in cards]))


def undelivered(tx: Tx, cards: Sequence[StoredCard], email: str) -> list[StoredCard]:
    """Those bought for someone else, who would never get them once their address was blanked."""
    for_others = (card for card in cards if card.order_id and card.email not in (None, email))
    return [c for c in for_others if views.state_of(c, tx.now) == "active" and not codes.has_any(tx, c.id)]


def erase(tx: Tx, cards: Sequence[StoredCard], customer_id: str | None) -> None:
    """Their balances and codes stay, so whoever holds one can still spend it."""
    for card in cards:
        owner = None if card.customer_id == customer_id else card.customer_id
        tx.update(gift_cards, card.id, customer_id=owner, email=None, name="", sender="", message="", note="")
    tx.run(_BLANK_REASONS, ids=[card.id for card in cards], note="")
    mailbox.erase_about_cards(tx, [card.id for card in cards])


def erase_as_recipient(tx: Tx, email: str) -> None:
    """Takes them out of other people's orders. Call it before their cards are locked, which come after orders."""
    for order in tx.all(_BOUGHT_FOR, email=email):
        if order.contact.email.lower() == email:  # their own, which is erased whole
            continue
        _erase_from_checkouts(tx, email, [order.checkout_id])
        history = loading.load(tx, order.id, lock=True)
        if (contact := _without(history.contact, email)) != history.contact:
            proof = digest(history.id, msgspec.json.encode(contact))
            tx.update(orders, history.number, contact=contact, contact_digest=proof)
        _erase_from_checkouts(tx, email, tx.scalars(_BY_LINK, order=order.id))


def _erase_from_checkouts(tx: Tx, email: str, ids: Sequence[str]) -> None:
    for checkout_id in ids:
        if row := tx.get(checkouts, checkout_id, lock=True):
            tx.update(checkouts, row.id, contact=_without(row.contact, email))


def _without(contact: Contact, email: str) -> Contact:
    gifts = {
        line: tuple(Gift() if (gift.email or "").lower() == email else gift for gift in each)
        for line, each in contact.gifts.items()
    }
    return replace(contact, gifts=gifts)
