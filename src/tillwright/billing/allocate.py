"""Chooses the payment that a refund goes back to. Pure."""

from tillwright.orders.balance import Balance
from tillwright.orders.records import StoredRefund
from tillwright.payments.records import Payment


def next_part(balance: Balance, refund: StoredRefund) -> tuple[Payment, int] | None:
    """The newest payment with anything left takes as much as it can, and never more than the shopper is owed."""
    for payment in reversed(balance.payments):
        if amount := min(balance.unpaid(refund), balance.owed_back, balance.room(payment)):
            return payment, amount
    return None
