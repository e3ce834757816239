"""What an order is waiting to be paid, and by when. Pure."""

from tillwright.orders.history import History
from tillwright.orders.snapshot import Revision
from tillwright.payments.records import Payment
from tillwright.values.ids import is_newer


def from_staff(history: History) -> Payment | None:
    """The payment that staff are to collect. One at a provider has that provider's reference."""
    return next((p for p in history.payments if p.state == "pending" and p.reference is None), None)


def is_canceled_if_unpaid(history: History) -> bool:
    """Whether staff are awaiting a payment, with nothing sent and no money received. Gift cards can be given back."""
    has_money = any(history.balance.captured(payment) for payment in history.payments if not payment.card_id)
    return from_staff(history) is not None and not (history.has_shipped or has_money)


def unpaid_edit(history: History) -> tuple[Revision, int] | None:
    """The latest edit, if it has a deadline, and what it still lacks. Sending goods on trust lifts the deadline."""
    revision, awaited = history.revisions[-1] if history.revisions else None, from_staff(history)
    if revision is None or revision.pay_by is None or (awaited and is_newer(awaited.id, revision.id)):
        return None
    made = (p for p in history.payments if p.state in ("authorized", "captured") and is_newer(p.id, revision.id))
    lacking = min(history.balance.to_pay + history.balance.processing, revision.to_pay - sum(p.amount for p in made))
    return (revision, lacking) if lacking > 0 else None
