"""What shoppers may know of a card: one whose code they have, or their own store credit."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import select

from tillwright.errors import NotFound
from tillwright.gift_cards import records
from tillwright.gift_cards.records import WHY_NOT, StoredCard, gift_cards
from tillwright.gift_cards.views import State, state_of
from tillwright.runtime.context import Context
from tillwright.values.fields import Instant, Label

_ANY_WITH_A_CODE = select(gift_cards.c.id).where(gift_cards.c.ending > "").limit(1)


class CardBalance(Struct, frozen=True):
    ending: str | None
    state: State
    currency: str
    balance: int
    held: int  # by checkouts that are not yet paid, beside the balance
    expires_at: Instant | None


def check(ctx: Context, code: Label, *, client: str | None = None) -> CardBalance:
    """What is left on the gift card with this code, in any letter case."""
    ctx.throttle.check("unknown_code", client)
    with ctx.read() as tx:
        card = records.find_by_code(tx, code)
    if card is None:
        ctx.throttle.count("unknown_code", client)
        raise NotFound(WHY_NOT["unknown"])
    return _shown(card, tx.now)


def store_credit(ctx: Context, customer_id: str) -> list[CardBalance]:
    """The store credit that the customer can spend, soonest to expire first."""
    with ctx.read() as tx:
        owned = [_shown(card, tx.now) for card in records.owned_by(tx, customer_id)]
    return [card for card in owned if card.state == "active"]


def any_to_check(ctx: Context) -> bool:
    with ctx.read() as tx:
        return tx.one(_ANY_WITH_A_CODE) is not None


def _shown(card: StoredCard, now: datetime) -> CardBalance:
    return CardBalance(card.ending, state_of(card, now), card.currency, card.balance, card.held, card.expires_at)
