"""Edits as callers see them."""

from msgspec import Struct

from tillwright.orders.history import History
from tillwright.orders.records import CreditLine
from tillwright.orders.snapshot import Revision
from tillwright.pricing import ShippingCharge
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant


class AddedLine(Struct, frozen=True):
    id: str
    sku: str
    title: str
    options: dict[str, str]
    quantity: int
    unit_price: int
    discount: int
    tax: int
    total: int
    swapped_for: str | None  # the line whose worth it keeps


class Changes(Struct, frozen=True, kw_only=True):
    difference: int  # in what the order costs; negative where it is cheaper
    added: list[AddedLine]
    removed: tuple[CreditLine, ...]
    shipping: ShippingCharge | None  # the new method, if it changed
    shipping_credited: int
    to_pay: int  # what it left the shopper to pay
    pay_by: Instant | None  # after which what was added lapses
    paid_out: int


class EditPreview(Changes, frozen=True, kw_only=True):
    id: None = None
    payment_url: None = None
    shipping_address: Address | None  # if it changes
    total: int  # of the order afterward
    held: bool  # a dispute would stop `paid_out` from being paid now
    fingerprint: str


class Edit(Changes, frozen=True, kw_only=True):
    id: str
    order_id: str
    changed_address: bool
    refund_id: str | None  # of its credit note
    return_id: str | None
    created_at: Instant
    payment_url: str | None  # while the order lacks money


class StaffEdit(Edit, frozen=True, kw_only=True):
    reason: str


def lines_added(history: History, revision: Revision) -> list[AddedLine]:
    return [
        AddedLine(
            id=line.id,
            sku=line.sku,
            title=line.title,
            options=line.options,
            quantity=line.quantity,
            unit_price=line.unit_price,
            discount=line.discount,
            tax=line.tax,
            total=line.total,
            swapped_for=revision.terms.swaps.get(line.id),
        )
        for line in history.lines.values()
        if line.revision == revision.id
    ]


def as_edit(history: History, revision: Revision, payment_url: str | None) -> Edit:
    note, refund = history.credit_note(revision.credit_note_id), history.refund(revision.credit_note_id)
    return Edit(
        id=revision.id,
        order_id=history.id,
        difference=revision.terms.quote.totals.total - (note.amount if note else 0),
        added=lines_added(history, revision),
        removed=note.lines if note else (),
        shipping=revision.terms.quote.shipping,
        shipping_credited=note.shipping if note else 0,
        changed_address=revision.changed_address,
        to_pay=revision.to_pay,
        pay_by=revision.pay_by,
        paid_out=refund.amount if refund else 0,
        refund_id=revision.credit_note_id,
        return_id=revision.return_id,
        created_at=revision.created_at,
        payment_url=payment_url if revision.to_pay else None,
    )
