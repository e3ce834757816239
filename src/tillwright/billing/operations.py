"""Captures, voids and refunds are recorded before their provider is called. An order has one in flight at a time."""

from tillwright.errors import Conflict
from tillwright.orders.history import History
from tillwright.orders.writer import Writer
from tillwright.payments.records import Operation, OperationKind, Payment


def require_none_in_flight(history: History) -> None:
    if operation := history.in_flight:
        message = f"A {operation.kind} on this order is still waiting for its provider's answer. Try again shortly."
        raise Conflict(message, code="operation_in_progress")


def start(order: Writer, kind: OperationKind, payment: Payment, amount: int, refund_id: str | None = None) -> Operation:
    require_none_in_flight(order.history)
    return order.add_operation(kind, payment, amount, "unknown", refund_id=refund_id)
