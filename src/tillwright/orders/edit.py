"""Appends records to a locked order, in the database and to its book alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import asdict

from tillwright import alerts
from tillwright.errors import Conflict
from tillwright.inventory.movements import Kind, NewMovement
from tillwright.orders import tables
from tillwright.orders.book import Book
from tillwright.orders.types import Amendment, Bucket, Portion, UnitMove
from tillwright.payments.provider import PaymentState
from tillwright.payments.records import (
    Method,
    Operation,
    OperationKind,
    OperationState,
    Payment,
    operations,
    payments,
)
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events, tasks
from tillwright.values.addresses import Address
from tillwright.values.ids import new_id
from tillwright.values.money import format_money

SETTLE_TASK = "order.settle"
# The use case makes the call itself straight after commit; the task is for when that fails or dies.
SETTLE_AFTER = timedelta(seconds=30)


@dataclass
class Edit:
    tx: Tx
    book: Book
    stock: list[NewMovement] = field(default_factory=list)  # applied together at the end, in lock order
    return_coupons: bool = False
    started: Operation | None = None  # to be sent to the provider after commit
    resume: bool = False  # a repeated request: follow up whatever is still in flight

    def event(self, type_: str, /, **data: Any) -> None:
        events.record(self.tx, type_, self.book.id, **data)

    def alert(self, kind: alerts.Kind, message: str, subject: str | None = None) -> None:
        alerts.raise_alert(self.tx, kind, subject or self.book.id, message, self.book.id)

    def clear_alerts(self, *kinds: alerts.Kind) -> None:
        alerts.clear(self.tx, self.book.id, *kinds)

    def move_units(
        self,
        portions: Iterable[Portion],
        source: Bucket,
        target: Bucket,
        reference: str | None = None,
        becomes: Mapping[str, str] | None = None,
    ) -> None:
        moves = [
            UnitMove(
                self.book.id,
                p.line,
                p.sku,
                p.quantity,
                source,
                target,
                (becomes or {}).get(p.sku),
                reference,
                self.tx.now,
            )
            for p in portions
        ]
        self.tx.insert_many(tables.unit_moves, [asdict(move) for move in moves])
        self.book.unit_moves += moves

    def move_stock(self, kind: Kind, sku: str, location: str, quantity: int, *, conditional: bool = False) -> None:
        if quantity:
            self.stock.append(NewMovement(kind, sku, location, quantity, self.book.id, conditional))

    def amend(self, address: Address | None, note: str) -> None:
        amendment = Amendment(self.book.id, "address" if address else "review", address, note, self.tx.now)
        self.tx.insert(tables.amendments, **asdict(amendment))
        self.book.amendments.append(amendment)

    def add_payment(
        self,
        method: Method,
        state: PaymentState,
        amount: int,
        due_at: datetime | None,
        reference: str | None = None,
    ) -> Payment:
        payment = Payment(new_id("pay"), self.book.id, method, reference, state, amount, due_at, self.tx.now)
        self.tx.insert(payments, **asdict(payment))
        self.book.payments.append(payment)
        return payment

    def set_payment(self, payment: Payment, state: PaymentState, due_at: datetime | None = None) -> None:
        payment.state, payment.due_at = state, due_at
        self.tx.update(payments, payment.id, state=state, due_at=due_at)

    def require_nothing_in_flight(self) -> None:
        if operation := self.book.in_flight:
            raise Conflict(
                f"A {operation.kind} on this order is still waiting for Stripe's answer. Try again shortly.",
                code="operation_in_progress",
            )

    def start(self, kind: OperationKind, payment: Payment, amount: int, credit_id: str | None = None) -> Operation:
        """Reserves an operation for the provider to carry out."""
        self.require_nothing_in_flight()
        self.started = self.add_operation(kind, payment, amount, "unknown", credit_id=credit_id)
        self.settle_later()
        return self.started

    def settle_later(self) -> None:
        tasks.enqueue(self.tx, SETTLE_TASK, {"order_id": self.book.id}, after=SETTLE_AFTER)

    def add_operation(
        self,
        kind: OperationKind,
        payment: Payment,
        amount: int,
        state: OperationState,
        *,
        credit_id: str | None = None,
        note: str | None = None,
    ) -> Operation:
        operation = Operation(
            new_id("op"), self.book.id, payment.id, kind, amount, state, credit_id, None, note, self.tx.now
        )
        self.tx.insert(operations, **asdict(operation))
        self.book.operations.append(operation)
        return operation

    def set_operation(self, operation: Operation, **changes: Any) -> None:
        self.tx.update(operations, operation.id, **changes)
        if operation.reference is None:  # whatever was said of it before the provider answered
            alerts.clear_subject(self.tx, operation.id)
        for name, value in changes.items():
            setattr(operation, name, value)

    def record_capture(self, payment: Payment, amount: int, note: str | None = None) -> None:
        """Notes money as taken, whether this shop asked for it or not."""
        asked, owed = self.book.in_flight, self.book.outstanding
        if asked and asked.kind == "capture" and asked.payment_id == payment.id:
            self.set_operation(asked, state="succeeded", amount=amount)
        else:
            self.add_operation("capture", payment, amount, "succeeded", note=note)
        self.set_payment(payment, "captured")
        self.event("payment.captured", payment_id=payment.id, amount=amount)
        if amount != owed:
            taken, due = (format_money(figure, self.book.currency) for figure in (amount, owed))
            self.alert("payment_mismatch", f"{taken} was captured at Stripe, but {due} was owed.", payment.id)
