"""Gift cards and their ledger. The shop has no codes to export."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select

from tillwright.gift_cards import records
from tillwright.gift_cards.ledger import gift_card_entries
from tillwright.gift_cards.records import gift_cards
from tillwright.gift_cards.views import state_of
from tillwright.orders.tables import orders
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among
from tillwright.transfer.exports.batches import ByKey, ByTime, Cells, Span
from tillwright.values.money import to_decimal

_g, _e = gift_cards.c, gift_card_entries.c
_CARDS = ByKey(select(gift_cards), _g.id)
_NUMBERS = select(orders.c.id, orders.c.number).where(among(orders.c.id, "ids"))
_ENTRIES = ByTime(
    select(gift_card_entries, _g.ending, _g.currency, orders.c.number)
    .join_from(gift_card_entries, gift_cards)
    .outerjoin(orders, orders.c.id == _e.order_id),
    _e.at,
    _e.id,
    0,
)


def card_rows(ctx: Context, span: Span) -> Iterator[Cells]:
    def build(tx: Tx, rows: Sequence[Row]) -> Iterator[Cells]:
        cards = [card for card in records.from_rows(rows) if span.start <= card.created_at < span.end]
        numbers = dict(tx.all(_NUMBERS, ids=[card.order_id for card in cards if card.order_id]))
        for card in cards:
            yield [
                *(card.id, card.ending, state_of(card, tx.now), card.currency),
                *(to_decimal(amount, card.currency) for amount in (card.balance, card.held)),
                *(at and at.replace(microsecond=0) for at in (card.created_at, card.expires_at)),
                *(card.source, numbers.get(card.order_id), card.customer_id, card.email, card.name, card.note),
            ]

    yield [
        *("Card", "Ending", "State", "Currency", "Balance", "Held", "Created at", "Expires at"),
        *("Source", "Order", "Customer", "Recipient email", "Recipient name", "Note"),
    ]
    yield from _CARDS.walk(ctx, build)


def ledger_rows(ctx: Context, span: Span) -> Iterator[Cells]:
    yield "At", "Card", "Ending", "Kind", "Currency", "Amount", "Balance", "Order", "Reference", "Reason", "By"
    for row in _ENTRIES.walk(ctx, span, lambda _, rows: rows):
        yield [
            *(row.at.replace(microsecond=0), row.card_id, row.ending, row.kind, row.currency),
            *(to_decimal(amount, row.currency) for amount in (row.amount, row.balance)),
            *(row.number, row.reference, row.note, row.actor),
        ]
