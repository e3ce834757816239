"""What a cart's gift cards and store credit would pay. They are ways to pay, so totals and tax do not change."""

from collections.abc import Sequence

from msgspec import Struct

from tillwright import profile
from tillwright.carts.stored_cart import StoredCart
from tillwright.gift_cards import ledger, records
from tillwright.payments import registry
from tillwright.pricing import Quote
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx

_WHY_NOT = {**records.WHY_NOT, "not_for_gift_cards": "A gift card cannot pay for another gift card."}


class CartCard(Struct, frozen=True):
    id: str
    ending: str | None
    store_credit: bool  # taken from the customer's account, not by its code
    balance: int
    amount: int = 0  # what it would pay
    reason: str | None = None  # why it can pay nothing
    message: str | None = None


class Tenders(Struct, frozen=True):
    cards: Sequence[CartCard] = ()
    store_credit: int = 0  # that the customer could use
    minimum: int = 1  # of what is left for a provider
    step: int = 1

    def share_out(self, quote: Quote) -> list[CartCard]:
        """In the order they were added. Less is taken where the rest would be too small for a provider."""
        if not self.cards:
            return []
        total = quote.totals.total
        payable = total - sum(line.total for line in quote.lines if line.gift_card)
        usable = [card.balance for card in self.cards if not card.reason]
        # Beside a provider, each card pays what that could have, so that any refund can be split between them.
        step = 1 if min(payable, sum(usable)) == total else self.step
        left = min(payable, sum(balance - balance % step for balance in usable))
        left = left if left == total else max(0, min(left, total - self.minimum))
        left, shared = left - left % step, []
        for card in self.cards:
            reason = card.reason or ("not_for_gift_cards" if total and not payable else None)
            amount = 0 if reason else min(left, card.balance - card.balance % step)
            left -= amount
            shared.append(
                CartCard(card.id, card.ending, card.store_credit, card.balance, amount, reason, why_not(reason))
            )
        return shared


def why_not(reason: str | None) -> str | None:
    return _WHY_NOT[reason] if reason else None


def gather(ctx: Context, tx: Tx, cart: StoredCart) -> Tenders:
    contents, owner = cart.contents, cart.buyer_id if cart.contents.use_store_credit else cart.customer_id
    if not (contents.gift_cards or owner):
        return _NONE
    held, cards = ledger.held_by(tx, cart.open_checkouts) if cart.open_checkouts else {}, []

    def as_tender(card: records.StoredCard, *, store_credit: bool) -> CartCard:
        balance = card.balance + held.get(card.id, 0)  # what the cart itself holds is available to it
        reason = card.obstacle(tx.now, cart.currency) or (None if balance else "spent")
        return CartCard(card.id, card.ending, store_credit, balance, reason=reason)

    found = records.load(tx, contents.gift_cards)
    for card_id, ending in contents.gift_cards.items():
        is_same_code = found[card_id].ending == ending  # a card is given a new code when its old one is lost
        unknown = CartCard(card_id, ending, False, 0, reason="unknown")
        cards.append(as_tender(found[card_id], store_credit=False) if is_same_code else unknown)
    owned = records.store_credit_of(tx, owner, cart.currency) if owner else ()
    credit = [as_tender(card, store_credit=True) for card in owned if card.id not in found]
    credit = [card for card in credit if not card.reason]
    if contents.use_store_credit:
        cards += credit
    obstacles = registry.obstacles(ctx, profile.current(tx)) if cards else {}
    offered = [ctx.providers[name] for name, why in obstacles.items() if why is None]
    return Tenders(
        cards,
        sum(card.balance for card in credit),
        max((provider.minimum(cart.currency) for provider in offered), default=1),
        max((provider.step(cart.currency) for provider in offered), default=1),
    )


_NONE = Tenders()
