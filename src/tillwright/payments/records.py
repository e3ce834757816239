"""Payments, and the operations and disputes on their timeline."""

from typing import Literal

from msgspec import Struct
from sqlalchemy import BigInteger, Boolean, CheckConstraint, ForeignKey, Index, Table, Text, false

from tillwright.payments.provider import DisputeStage, PaymentState
from tillwright.runtime.db.schema import Key, Moment, column, metadata, present
from tillwright.values.fields import Instant

OperationKind = Literal["capture", "void", "refund"]
OperationState = Literal["unknown", "pending", "succeeded", "failed"]


class Payment(Struct):
    id: str
    order_id: str
    method: str  # its provider's name
    reference: str | None  # at the provider
    state: PaymentState
    amount: int
    due_at: Instant | None  # when the authorization lapses, or a manual payment is overdue
    created_at: Instant
    full_capture_only: bool
    by_link: bool  # made after the order was placed, through its payment link
    card_id: str | None  # the gift card or store credit that it came off


class Operation(Struct):
    """Written before the provider is called. Its id is the idempotency key."""

    id: str
    order_id: str
    payment_id: str
    kind: OperationKind
    amount: int
    state: OperationState
    refund_id: str | None
    reference: str | None  # the provider's refund
    note: str | None  # why it failed, or how a manual payment was made
    created_at: Instant


class Dispute(Struct):
    id: str  # the provider's
    order_id: str
    payment_id: str
    amount: int
    state: Literal["open", "won", "lost"]
    reason: str
    blocks_refunds: bool
    created_at: Instant
    stage: DisputeStage


payments = Table(
    "payments",
    metadata,
    column("id", Key, primary_key=True),
    column("order_id", Key, ForeignKey("orders.id"), index=True),
    column("method", Text),
    column("reference", Key, nullable=True),
    column("state", Text),
    column("amount", BigInteger),
    column("due_at", Moment, nullable=True),
    column("created_at", Moment),
    column("full_capture_only", Boolean, server_default=false()),
    column("by_link", Boolean, server_default=false()),
    column("card_id", Key, nullable=True),
    present("payments", "reference", unique=True),
    Index(None, "state", "method", "due_at"),
)

operations = Table(
    "payment_operations",
    metadata,
    column("id", Key, primary_key=True),
    column("order_id", Key, ForeignKey("orders.id"), index=True),
    column("payment_id", Key, ForeignKey("payments.id")),
    column("kind", Text),
    column("amount", BigInteger),
    column("state", Text, index=True),
    column("refund_id", Key, nullable=True),
    column("reference", Key, nullable=True),
    column("note", Text, nullable=True),
    column("created_at", Moment, index=True),
    CheckConstraint("amount >= 0", name="amount_not_negative"),
    present("payment_operations", "reference", unique=True),
)

disputes = Table(
    "disputes",
    metadata,
    column("id", Key, primary_key=True),
    column("order_id", Key, ForeignKey("orders.id"), index=True),
    column("payment_id", Key, ForeignKey("payments.id")),
    column("amount", BigInteger),
    column("state", Text),
    column("reason", Text),
    column("blocks_refunds", Boolean),
    column("created_at", Moment, index=True),
    column("stage", Text, server_default="chargeback"),
)
