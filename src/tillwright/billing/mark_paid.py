"""Money that staff took themselves."""

from tillwright.billing import awaiting, capture, credit_notes, operations
from tillwright.errors import WrongState
from tillwright.orders.writer import Writer
from tillwright.payments.manual import MANUAL


def record(order: Writer, amount: int | None, note: str | None) -> None:
    """By default, all that no other payment stands for."""
    history, balance, owed = order.history, order.history.balance, order.history.balance.outstanding
    operations.require_none_in_flight(history)
    if amount is None:
        amount = _left_to_pay(order)
    else:
        credit_notes.check_step(history, amount, credit_notes.step_of(order.ctx, history))
    payment = awaiting.from_staff(history)
    if payment is None or amount != owed or amount > payment.amount or (balance.captured() and amount < payment.amount):
        payment = order.add_payment(payment.method if payment else MANUAL, "pending", amount)
    capture.record(order, payment, amount, note)
    if amount > owed:
        order.alert(
            "payment_mismatch", f"{order.money(amount)} was paid, but {order.money(owed)} was owed.", payment.id
        )


def _left_to_pay(order: Writer) -> int:
    history = order.history
    if not history.balance.outstanding:
        raise WrongState("Nothing is owed on this order.")
    if not history.balance.to_pay:
        standing = next(p for p in reversed(history.payments) if p.reference and p.state in ("pending", "authorized"))
        raise WrongState(f"This order's payment is standing at {order.provider(standing).label}. Capture that instead.")
    return history.balance.to_pay
