"""Gift cards that an order has bought: issued once it is paid, and never worth more than the shop has kept."""

from collections.abc import Collection, Iterable

from tillwright.errors import Conflict, ExceedsRefundable
from tillwright.gift_cards import issuing, records
from tillwright.gift_cards.ledger import NewEntry
from tillwright.gift_cards.types import Gift
from tillwright.orders.history import History
from tillwright.orders.records import CreditedUnits, CreditLine, CreditNote, Portion
from tillwright.orders.snapshot import Line
from tillwright.orders.writer import Writer
from tillwright.runtime.db import Tx


def issue(order: Writer, portions: Iterable[Portion]) -> None:
    """A card for each unit, sent to whom the shopper named, or else to the shopper."""
    history = order.history
    for portion in portions:
        line, gifts = history.lines[portion.line], history.contact.gifts.get(portion.line, ())
        for n in range(portion.quantity if line.gift_card else 0):
            gift = gifts[n] if n < len(gifts) else Gift()
            issuing.issue_sold(
                order.tx,
                order_id=history.id,
                line=line.id,
                amount=line.unit_price,
                currency=history.currency,
                email=gift.email or history.contact.email,
                name=gift.name,
                sender=history.name if gift.email else None,
                message=gift.message,
            )


def to_void(tx: Tx, history: History, line: Line, quantity: int, named: Collection[str]) -> list[CreditedUnits]:
    """The cards that these units stand for: those named, and then the fullest. Each is worth what is left on it."""
    refunded = {each.card_id for note in history.credit_notes for credited in note.lines for each in credited.units}
    sold = records.of_order(tx, history.id)
    cards = [card for card in sold if card.line == line.id and card.id not in refunded]
    chosen = sorted(cards, key=lambda card: (card.id not in named, -card.balance))[:quantity]
    if any(card.held for card in chosen):
        raise Conflict("That gift card is in a checkout. Try again once that has ended.", code="gift_card_in_use")
    if not all(card.balance for card in chosen):
        raise ExceedsRefundable("That gift card has been spent, so it cannot be refunded.", refundable=0)
    return [
        CreditedUnits(line.sku, 1, "with_shopper", card_id=card.id, voided=min(card.balance, line.unit_price))
        for card in chosen
    ]


def void(order: Writer, note: CreditNote) -> None:
    """Refused at commit if a card has been spent since it was read."""
    for each in (each for line in note.lines for each in line.units):
        if each.card_id:
            order.cards.append(NewEntry(each.card_id, "void", -each.voided, note.id, note.order_id))


def price_of_standing(history: History, crediting: Iterable[CreditLine] = ()) -> int:
    """The part of the order's price that is on cards, or has been spent from them."""
    sold = {line.id: line.total for line in history.lines.values() if line.gift_card}
    credited = (*(each for note in history.credit_notes for each in note.lines), *crediting)
    return sum(sold.values()) - sum(each.amount for each in credited if each.line in sold)


def check_not_paid_by_cards(history: History, on_cards: int, to_cover: int) -> None:
    """Taking the other goods off an unpaid order must not leave a gift card to pay for those it buys."""
    is_unissued = on_cards and any(history.lines[portion.line].gift_card for portion in history.within("open"))
    by_cards = sum(history.balance.received(payment) for payment in history.payments if payment.card_id)
    if is_unissued and by_cards > to_cover - on_cards:
        message = "That would leave a gift card paying for another. Cancel that too, or wait until the order is paid."
        raise Conflict(message, code="not_for_gift_cards")


def freeze_if_unpaid(order: Writer) -> None:
    """While a chargeback stands, or a refund made at the provider has taken back their price."""
    history = order.history
    if not any(line.gift_card for line in history.lines.values()):
        return
    is_disputed = any(d.state == "lost" or (d.state == "open" and d.stage != "inquiry") for d in history.disputes)
    is_refunded = history.balance.total < price_of_standing(history)
    cards = records.of_order(order.tx, history.id)
    if changing := [card.id for card in cards if card.frozen != (is_disputed or is_refunded)]:
        records.set_frozen(order.tx, changing, is_disputed or is_refunded)
        if is_refunded:
            message = "A refund has taken back the price of this order's gift cards, so they are frozen."
            order.alert("payment_mismatch", message, f"{history.id}:cards")
