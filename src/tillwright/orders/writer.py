"""Appends records to a locked order, in the database and to its history alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from tillwright import alerts
from tillwright.gift_cards.ledger import NewEntry
from tillwright.inventory.movements import Kind, NewMovement
from tillwright.orders import reasons, tables
from tillwright.orders.history import History
from tillwright.orders.place import digest
from tillwright.orders.records import Amendment, Bucket, Portion, UnitChange
from tillwright.orders.snapshot import HoldCode, ReviewReason, Revision
from tillwright.payments import registry
from tillwright.payments.provider import PaymentState, Provider
from tillwright.payments.records import Operation, OperationKind, OperationState, Payment, operations, payments
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.values.addresses import Address
from tillwright.values.ids import new_id
from tillwright.values.money import format_money


@dataclass
class Writer:
    ctx: Context
    tx: Tx
    history: History
    stock: list[NewMovement] = field(default_factory=list)  # applied together at the end, in lock order
    cards: list[NewEntry] = field(default_factory=list)  # likewise, just before

    def provider(self, payment: Payment) -> Provider:
        return registry.require(self.ctx, payment.method)

    def money(self, amount: int) -> str:
        return format_money(amount, self.history.currency)

    def event(self, type_: str, /, **data: Any) -> None:
        events.record(self.tx, type_, self.history.id, **data)

    def alert(self, kind: alerts.Kind, message: str, subject: str | None = None, *, again: bool = False) -> None:
        alerts.raise_alert(self.tx, kind, subject or self.history.id, message, self.history.id, again=again)

    def clear_alerts(self, *kinds: alerts.Kind) -> None:
        if kinds:
            alerts.clear(self.tx, self.history.id, *kinds)

    def move_units(
        self,
        portions: Iterable[Portion],
        source: Bucket,
        target: Bucket,
        reference: str | None = None,
        becomes: str | None = None,
        new_options: dict[str, str] | None = None,
    ) -> None:
        alike = (source, target, becomes, new_options, reference, self.tx.now)
        changes = [UnitChange(self.history.id, p.line, p.sku, p.quantity, *alike) for p in portions]
        self.tx.insert_many(tables.unit_changes, [asdict(change) for change in changes])
        self.history.unit_changes += changes

    def move_stock(self, kind: Kind, sku: str, location: str, quantity: int, *, conditional: bool = False) -> None:
        if quantity:
            self.stock.append(NewMovement(kind, sku, location, quantity, self.history.id, conditional))

    def amend(self, kind: Literal["address", "hold", "review"], note: str, address: Address | None = None) -> None:
        amendment = Amendment(self.history.id, kind, address, note, self.tx.now)
        self.tx.insert(tables.amendments, **asdict(amendment))
        self.history.amendments.append(amendment)

    def revise(self, revision: Revision) -> None:
        sealed = digest(
            revision.id, self.history.id, revision.credit_note_id or "", msgspec.json.encode(revision.terms)
        )
        self.tx.insert(tables.revisions, **asdict(revision), total=revision.terms.quote.totals.total, digest=sealed)
        self.history.revise(revision)

    def hold_if_unsent(self, why: HoldCode) -> None:
        """Money has gone back outside the shop, so staff decide whether its goods are still to go."""
        if self.history.within("open", "packed", "lost"):
            self.hold(why)

    def hold(self, why: HoldCode) -> None:
        self.amend("hold", why)
        self.event("order.held", reason=why)
        self.alert("needs_review", reasons.for_review(ReviewReason(why)), again=True)

    def add_payment(
        self,
        method: str,
        state: PaymentState,
        amount: int,
        due_at: datetime | None = None,
        reference: str | None = None,
        full_capture_only: bool = False,
        *,
        by_link: bool = False,
        card_id: str | None = None,
    ) -> Payment:
        given = (method, reference, state, amount, due_at, self.tx.now, full_capture_only, by_link, card_id)
        payment = Payment(new_id("pay"), self.history.id, *given)
        self.tx.insert(payments, **asdict(payment))
        self.history.payments.append(payment)
        return payment

    def set_payment(self, payment: Payment, **changes: Any) -> None:
        self.tx.update(payments, payment.id, **changes)
        for name, value in changes.items():
            setattr(payment, name, value)

    def add_operation(
        self,
        kind: OperationKind,
        payment: Payment,
        amount: int,
        state: OperationState,
        *,
        refund_id: str | None = None,
        note: str | None = None,
    ) -> Operation:
        given = (payment.id, kind, amount, state, refund_id, None, note, self.tx.now)
        operation = Operation(new_id("op"), self.history.id, *given)
        self.tx.insert(operations, **asdict(operation))
        self.history.operations.append(operation)
        return operation

    def set_operation(self, operation: Operation, **changes: Any) -> None:
        self.tx.update(operations, operation.id, **changes)
        if operation.reference is None:  # whatever was said of it before the provider answered
            alerts.clear_subject(self.tx, operation.id)
        for name, value in changes.items():
            setattr(operation, name, value)
