"""The gift cards that an order bought: whom they are for, and choosing which to refund."""

from collections.abc import Sequence

from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput
from tillwright.gift_cards import records
from tillwright.gift_cards.types import Gift
from tillwright.gift_cards.views import GiftCard, view
from tillwright.orders.history import History
from tillwright.web.admin import gift_cards
from tillwright.web.admin.blocks import Badge, Link, Right, Table
from tillwright.web.admin.fields import Field, several
from tillwright.web.admin.forms import Values
from tillwright.web.admin.office import Office


def table(office: Office, order: FullOrder, history: History) -> Table:
    refunded, sold = _refunded(history), _sold(office, order)
    rows: list[tuple[object, ...]] = [
        (
            gift_cards.link_to(card),
            _recipient(card.name, card.email, card.message),
            Badge("refunded" if card.id in refunded else card.state),
            office.money(card.balance, card.currency),
        )
        for _, card in sold
    ]
    for portion in history.within("open"):
        line, gifts = history.lines[portion.line], history.contact.gifts.get(portion.line, ())
        for n in range(portion.quantity if line.gift_card else 0):
            gift = gifts[n] if n < len(gifts) else Gift()
            whom = _recipient(gift.name, gift.email or order.email, gift.message)
            rows.append((line.title, whom, Badge("not_issued_yet"), office.money(line.unit_price, order.currency)))
    return Table(["Card", "For", "Status", Right("Left on it")], rows, title="Gift cards bought")


def refund_choice(office: Office, order: FullOrder, history: History) -> list[Field]:
    refunded, choices = _refunded(history), {}
    for line, card in _sold(office, order):
        if card.balance and card.id not in refunded:
            price = history.lines[line].unit_price
            left, of = (office.money(amount, card.currency) for amount in (min(card.balance, price), price))
            whom = f", for {card.name or card.email}" if card.name or card.email else ""
            choices[card.id] = f"{gift_cards.link_to(card).text}{whom}: {left} left of {of}"
    if not (choices or "gift_cards" in (office.typed or ())):
        return []
    return [several("gift_cards", "Gift cards to refund", "Only what is left on a card is paid back", choices=choices)]


def lines_for(office: Office, order: FullOrder, card_ids: Sequence[str]) -> list[Values]:
    """The units that these cards stand for, as a refund takes them."""
    skus, lines = {line.id: line.sku for line in order.lines}, {card.id: line for line, card in _sold(office, order)}
    if not lines.keys() >= set(card_ids):
        raise InvalidInput("This order did not buy that gift card.", field="gift_cards")
    return [{"sku": skus[lines[each]], "line": lines[each], "where": "with_shopper"} for each in card_ids]


def _sold(office: Office, order: FullOrder) -> list[tuple[str, GiftCard]]:
    """Each with its line."""
    if not any(line.gift_card for line in order.lines):
        return []
    with office.shop.ctx.read() as tx:
        return [(str(card.line), view(card, tx.now)) for card in records.of_order(tx, order.id)]


def _refunded(history: History) -> set[str | None]:
    return {each.card_id for note in history.credit_notes for line in note.lines for each in line.units}


def _recipient(name: str | None, email: str | None, message: str | None) -> Link:
    return Link(name or email or "", None, " · ".join(filter(None, (name and email, message))))
