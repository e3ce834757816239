"""The numbered register of documents.

Orders, edits and credits never change, so an entry holds only what they lack: a number, a date and the day's seller.
"""

import hashlib
from collections.abc import Sequence
from typing import Literal

import msgspec
from sqlalchemy import BigInteger, Table, bindparam, exists, func, select

from tillwright import profile
from tillwright.errors import NotFound
from tillwright.orders.tables import credit_notes, orders, revisions
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Json, Key, Moment, among, column, metadata, upsert
from tillwright.runtime.outbox.events import Event
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant

Kind = Literal["invoice", "credit_note"]


class Seller(msgspec.Struct, frozen=True):
    """The fields of the shop's profile that a document shows."""

    name: str
    address: Address | None
    email: str | None
    tax_number: str | None
    locale: str
    time_zone: str
    accent_color: str
    manual_payment_instructions: str
    manual_payment_days: int
    manual_payment: bool = True


class Document(msgspec.Struct, frozen=True):
    id: str
    kind: Kind
    number: str
    issued_at: Instant
    total: int  # positive for a credit note too
    currency: str
    edit_id: str | None = None  # of an invoice for what an edit added


sellers = Table("document_sellers", metadata, column("digest", Key, primary_key=True), column("seller", Json(Seller)))
documents = Table(
    "documents",
    metadata,
    column("kind", Key, primary_key=True),
    column("sequence", BigInteger, primary_key=True, autoincrement=False),
    column("order_id", Key, index=True),
    column("credit_id", Key, nullable=True),
    column("seller", Key),
    column("issued_at", Moment),
    column("revision_id", Key, nullable=True),
)
_d, _o, _r, _c = documents.c, orders.c, revisions.c, credit_notes.c
_KEEP_SELLER = upsert(sellers).on_conflict_do_nothing()
_LAST = select(func.max(_d.sequence)).where(_d.kind == bindparam("series"))
_UNINVOICED = (
    select(_o.id.label("order_id"))
    .where(among(_o.id, "ids"), ~exists().where(_d.order_id == _o.id, _d.credit_id.is_(None), _d.revision_id.is_(None)))
    .order_by(_o.number)
)
_UNINVOICED_EDITS = (
    select(_r.order_id, _r.id.label("revision_id"))
    .where(among(_r.id, "ids"), _r.total > 0, ~exists().where(_d.order_id == _r.order_id, _d.revision_id == _r.id))
    .order_by(_r.id)
)
_UNNOTED = (
    select(_c.order_id, _c.id.label("credit_id"))
    .where(among(_c.id, "ids"), _c.amount > 0, ~exists().where(_d.order_id == _c.order_id, _d.credit_id == _c.id))
    .order_by(_c.id)
)
_OF_ORDER = (
    select(documents, _o.currency, func.coalesce(_c.amount, _r.total, _o.total).label("total"))
    .select_from(
        orders.outerjoin(documents, _d.order_id == _o.id)
        .outerjoin(credit_notes, _c.id == _d.credit_id)
        .outerjoin(revisions, _r.id == _d.revision_id)
    )
    .where(_o.id == bindparam("order"))
    .order_by(_d.kind.desc(), _d.sequence)
)


def issue(tx: Tx, events: Sequence[Event]) -> None:
    """A subscriber. Publishers take turns, and a failed one uses no numbers, so there are no gaps."""
    if placed := [event.subject for event in events if event.type == "order.placed"]:
        _enter(tx, "invoice", tx.all(_UNINVOICED, ids=placed))
    if edited := [str(event.data.get("edit_id")) for event in events if event.type == "order.edited"]:
        _enter(tx, "invoice", tx.all(_UNINVOICED_EDITS, ids=edited))
    if credited := [str(event.data.get("refund_id")) for event in events if event.type == "refund.created"]:
        _enter(tx, "credit_note", tx.all(_UNNOTED, ids=credited))


def _enter(tx: Tx, kind: Kind, sources: Sequence[Row]) -> None:
    seller = msgspec.convert(profile.current(tx), Seller, from_attributes=True)
    digest = hashlib.sha256(msgspec.json.encode(seller)).hexdigest()[:24]
    tx.run(_KEEP_SELLER, digest=digest, seller=seller)
    alike = {"kind": kind, "seller": digest, "issued_at": tx.now, "credit_id": None, "revision_id": None}
    numbered = enumerate(sources, (tx.scalar(_LAST, series=kind) or 0) + 1)
    tx.insert_many(documents, [alike | source._asdict() | {"sequence": n} for n, source in numbered])


def entries(tx: Tx, order_id: str) -> list[Row]:
    """By the order's id alone: its number can be guessed, and documents are shown to whoever asks."""
    rows = tx.all(_OF_ORDER, order=order_id)
    if not rows:
        raise NotFound("There is no such order.")
    return [row for row in rows if row.kind]


def as_document(entry: Row) -> Document:
    number = f"{'INV' if entry.kind == 'invoice' else 'CN'}-{entry.sequence:06}"
    return Document(number.lower(), entry.kind, number, entry.issued_at, entry.total, entry.currency, entry.revision_id)


def for_order(ctx: Context, order_id: str) -> list[Document]:
    """An order's invoices, then its credit notes. Background work issues each just after its order, edit or credit."""
    with ctx.read() as tx:
        return [as_document(entry) for entry in entries(tx, order_id)]
