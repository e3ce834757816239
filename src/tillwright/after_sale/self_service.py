"""Whether a shopper may still cancel an order, or correct its address, without asking the shop."""

from tillwright import profile
from tillwright.errors import Conflict
from tillwright.orders.history import History
from tillwright.runtime.db import Tx, idempotency


def is_open(tx: Tx, history: History) -> bool:
    is_untouched = not history.within("packed") and not history.has_sent_goods
    return profile.current(tx).shoppers_change_orders and is_untouched and bool(history.within("open"))


def fingerprint(history: History) -> str:
    """Differs once anything has changed that a shopper weighs before canceling or redirecting the order."""
    records = (len(history.revisions), len(history.credit_notes))
    return idempotency.fingerprint((records, history.shipping_address, history.balance.money))


def require_as_seen(history: History, seen: str | None) -> None:
    if seen not in (None, fingerprint(history)):
        raise Conflict("This order has changed since you saw it. Check it again.", code="order_changed")


def require_open(tx: Tx, history: History) -> None:
    if not is_open(tx, history):
        raise Conflict("This order can no longer be changed here. Please contact the shop.", code="too_late_to_change")


def can_cancel(tx: Tx, history: History) -> bool:
    """Not once staff have taken money by hand: its refund is recorded as made, and only they can make it."""
    by_hand = (payment for payment in history.payments if not (payment.reference or payment.card_id))
    return is_open(tx, history) and not any(map(history.balance.room, by_hand))


def require_cancelable(tx: Tx, history: History) -> None:
    require_open(tx, history)
    if not can_cancel(tx, history):
        message = "This order was paid directly to the shop. Please contact them to cancel it."
        raise Conflict(message, code="paid_by_hand")
