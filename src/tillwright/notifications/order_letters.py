"""What the emails about an order share: their addressing, and what they say of its money."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from tillwright import profile
from tillwright.after_sale.views import Refund
from tillwright.gift_cards import records as cards
from tillwright.notifications.amount_owed import Owed
from tillwright.notifications.letters import Letter
from tillwright.orders import access, loading
from tillwright.orders.history import History
from tillwright.payments import registry
from tillwright.payments.manual import MANUAL
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx


class Due(NamedTuple):
    """Money that the shopper is asked for."""

    amount: int
    by: datetime | None
    link: str | None
    instructions: str  # for manual payment


class PaidTo(NamedTuple):
    kind: Literal["payment", "gift_card", "store_credit", "new_card"]
    ending: str | None
    amount: int


def about(tx: Tx, history: History, template: str, **values: Any) -> Letter:
    path = f"/orders/{history.id}?key={access.key_of(tx, history.id)}"
    return Letter(template, history.contact.email, {"order": history, "order_path": path, **values}, history.currency)


def to_the_shop(ctx: Context, tx: Tx, subject: str, template: str, **values: Any) -> Letter | None:
    # The back office is on this server, even where the storefront is not.
    office = ctx.settings.public_url and f"{ctx.settings.public_url.rstrip('/')}/admin"
    order, to = next(iter(loading.load_many(tx, [subject])), None), profile.current(tx).email
    values |= {"order": order, "office": office}
    return Letter(template, to, values, order.currency if order else None) if to else None


def due(ctx: Context, tx: Tx, history: History, amount: int, by: datetime | None = None) -> Due:
    """Names only the ways of paying that the shop offers now."""
    shop = profile.current(tx)
    ready = [name for name, why in registry.obstacles(ctx, shop, history.currency).items() if why is None]
    has_page = any(ctx.providers[name].capabilities.payment_page for name in ready)
    by_hand = MANUAL in ready and (history.terms.payment_method == MANUAL or not has_page)
    link = access.payment_page(ctx, tx, history.id) if has_page else None
    return Due(amount, by, link, shop.manual_payment_instructions if by_hand else "")


def due_now(ctx: Context, tx: Tx, history: History) -> Due | None:
    """So that a late email never asks for what has been paid."""
    if not (amount := history.balance.to_pay):
        return None
    by = Owed(history).pay_by
    return due(ctx, tx, history, amount, by if by and by > tx.now else None)


def paid_to(tx: Tx, refund: Refund) -> list[PaidTo]:
    """Gift cards and store credit first. All other payments are one, the way that the shopper paid."""
    found, places = cards.load(tx, {payout.card_id for payout in refund.paid_to if payout.card_id}), []
    for payout in refund.paid_to:
        if card := found.get(payout.card_id or ""):
            if not card.ending:
                places.append(PaidTo("store_credit", None, payout.amount))
            else:
                places.append(
                    PaidTo("new_card" if payout.method == "store_credit" else "gift_card", card.ending, payout.amount)
                )
    if rest := refund.paid_out - sum(place.amount for place in places):
        places.append(PaidTo("payment", None, rest))
    return places
