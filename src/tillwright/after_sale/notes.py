"""What staff write on an order for each other. The shopper never sees it."""

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Table, Text

from tillwright.errors import InvalidInput
from tillwright.orders import loading
from tillwright.orders.tables import of_order
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.db.schema import Key, Moment, column, metadata
from tillwright.runtime.outbox import events
from tillwright.values.fields import IdempotencyKey, Instant, Note
from tillwright.values.ids import new_id


class StaffNote(Struct, frozen=True):
    id: str
    order_id: str
    text: str
    author: str | None
    created_at: Instant


order_notes = Table(
    "order_notes",
    metadata,
    column("id", Key, primary_key=True),
    of_order(),
    column("text", Text),
    column("author", Text, nullable=True),
    column("created_at", Moment),
)
_OF_ORDERS = loading.records_of_orders(order_notes, StaffNote)


def on_order(tx: Tx, order_id: str) -> list[StaffNote]:
    return [StaffNote(*row) for row in tx.all(_OF_ORDERS, ids=[order_id])]


def add(ctx: Context, order_id: str, text: Note, *, idempotency_key: IdempotencyKey | None = None) -> StaffNote:
    """Keeps a note on an order, for staff only."""
    if not (text := text.strip()):
        raise InvalidInput("Write something in the note.", field="text")
    with ctx.write() as tx:
        order_id = loading.load(tx, order_id, lock=True).id
        once = Once(f"notes:{order_id}", idempotency_key, text)
        if note_id := once.recall(tx):
            return StaffNote(*loading.require_row(tx, order_notes, note_id, "note"))
        note = StaffNote(new_id("note"), order_id, text, tx.actor, tx.now)
        tx.insert(order_notes, **asdict(note))
        events.record(tx, "order.note_added", order_id, note_id=note.id)
        once.remember(tx, note.id)
    return note


def remove(ctx: Context, note_id: str) -> None:
    """Deletes a note."""
    with ctx.write() as tx:
        order_id = loading.require_row(tx, order_notes, note_id, "note").order_id
        if tx.delete(order_notes, note_id):
            events.record(tx, "order.note_removed", order_id, note_id=note_id)
