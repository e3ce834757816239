"""The gift cards that say something about a person: theirs, those sent to them, and those that they bought."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select, union

from tillwright.gift_cards import codes, records, views
from tillwright.gift_cards.ledger import gift_card_entries
from tillwright.gift_cards.records import StoredCard, gift_cards
from tillwright.notifications import mailbox
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among

_g, _e = gift_cards.c, gift_card_entries.c
_ABOUT = union(
    select(_g.id).where(_g.email == bindparam("email")),
    select(_g.id).where(_g.customer_id == bindparam("customer")),
    select(_g.id).where(among(_g.order_id, "orders")),
)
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
