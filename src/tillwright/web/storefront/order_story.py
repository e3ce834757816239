"""What an order's page says of its gift cards and its payments, beyond the news that its emails share."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from tillwright.gift_cards import records
from tillwright.gift_cards.records import StoredCard
from tillwright.gift_cards.types import Gift
from tillwright.orders.history import History
from tillwright.runtime.context import Context

Standing = Literal["waiting", "issued", "stopped", "refunded"]


class BoughtCard(NamedTuple):
    amount: int
    name: str | None
    email: str | None
    standing: Standing


@dataclass(frozen=True)
class Story:
    history: History
    paying: dict[str, StoredCard]
    sold: list[StoredCard]
    now: datetime

    def card_name(self, card_id: str) -> str:
        """By the ending it paid under, since its code may have been replaced."""
        ending = next((share.ending for share in self.history.terms.gift_cards if share.id == card_id), None)
        return f"gift card ending in {ending}" if ending and not self.paying[card_id].customer_id else "store credit"

    @property
    def paid(self) -> Counter[str]:
        """What has been taken, by how: the name of a card, `link`, or nothing for the order's own method."""
        taken: Counter[str] = Counter()
        for payment in self.history.payments:
            how = self.card_name(payment.card_id) if payment.card_id else "link" if payment.by_link else ""
            taken[how] += self.history.balance.captured(payment)
        return +taken

    @property
    def has_link_payment(self) -> bool:
        """If so, the order's own method is not how all of it was paid."""
        return any(payment.by_link for payment in self.history.payments)

    @property
    def reserved(self) -> int:
        balance = self.history.balance
        return max(0, balance.outstanding - balance.to_pay - balance.processing)

    @property
    def lost_a_payment(self) -> bool:
        balance = self.history.balance
        at_providers = (payment for payment in self.history.payments if payment.reference)
        return any(p.state in ("voided", "failed") or balance.failed("capture", p) for p in at_providers)

    @property
    def on_cards(self) -> int:
        """What gift cards have paid and not had back. A refund goes there first."""
        return sum(self.history.balance.room(payment) for payment in self.history.payments if payment.card_id)

    @property
    def removed(self) -> Counter[str]:
        """By line, the unsent units that edits took off."""
        removed: Counter[str] = Counter()
        for line in (line for note in self.history.credit_notes if note.kind == "edit" for line in note.lines):
            removed[line.line] += line.quantity
        return removed

    @property
    def bought(self) -> list[BoughtCard]:
        """Nothing of a card's code or balance, which are its recipient's."""
        history, bought = self.history, []
        refunded = {each.card_id for note in history.credit_notes for line in note.lines for each in line.units}
        for card in self.sold:
            price, is_stopped = history.lines[str(card.line)].unit_price, card.disabled or card.frozen
            standing: Standing = "refunded" if card.id in refunded else "stopped" if is_stopped else "issued"
            bought.append(BoughtCard(price, card.name, card.email, standing))
        for portion in history.within("open"):
            line, gifts = history.lines[portion.line], history.contact.gifts.get(portion.line, ())
            for gift in (*gifts, *[Gift()] * portion.quantity)[: portion.quantity] if line.gift_card else ():
                bought.append(BoughtCard(line.unit_price, gift.name, gift.email or history.contact.email, "waiting"))
        return bought


def of(ctx: Context, history: History) -> Story:
    with ctx.read() as tx:
        paying = records.load(tx, (payment.card_id for payment in history.payments if payment.card_id))
        sold = records.of_order(tx, history.id) if any(line.gift_card for line in history.lines.values()) else []
    return Story(history, paying, sold, tx.now)
