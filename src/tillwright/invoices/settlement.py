"""How an invoice was to be paid when its order or edit was made. Later payments never change it. Pure."""

from datetime import datetime

from msgspec import Struct

from tillwright.orders.history import History
from tillwright.orders.snapshot import CardShare, Revision
from tillwright.payments.manual import MANUAL


class Settlement(Struct, frozen=True, kw_only=True):
    cards: tuple[CardShare, ...] = ()
    at_checkout: int = 0  # on a provider's page
    credited: int = 0  # for what the same edit took off
    paid_earlier: int = 0  # or reserved
    to_pay: int = 0
    pay_by: datetime | None = None
    by_hand: bool = False  # whether the order is one that staff collect


def of_order(history: History) -> Settlement:
    """From its first payments, since a card can have paid less than the checkout agreed."""
    terms = history.terms
    endings = {share.id: share.ending for share in terms.gift_cards}
    cards = tuple(CardShare(p.card_id, endings.get(p.card_id), p.amount) for p in history.payments if p.card_id)
    first = next((p for p in history.payments if not p.card_id), None)
    at_checkout = terms.to_pay if first and first.reference and not first.by_link else 0
    to_pay = terms.quote.totals.total - at_checkout - sum(card.amount for card in cards)
    return Settlement(cards=cards, at_checkout=at_checkout, to_pay=to_pay, by_hand=terms.payment_method == MANUAL)


def of_revision(history: History, revision: Revision) -> Settlement:
    total, note = revision.terms.quote.totals.total, history.credit_note(revision.credit_note_id)
    credited = min(total, note.amount if note else 0)
    to_pay = min(total - credited, revision.to_pay)
    return Settlement(
        credited=credited,
        paid_earlier=total - credited - to_pay,
        to_pay=to_pay,
        pay_by=revision.pay_by,
        by_hand=history.terms.payment_method == MANUAL,
    )
