"""What an order is waiting to be paid, and by when. Pure."""

from tillwright.orders.history import History
from tillwright.orders.snapshot import Revision
from tillwright.payments.records import Payment
from tillwright.values.ids import is_newer


def from_staff(history: History) -> Payment | None:
    """The payment that staff are to collect. One at a provider has that provider's reference."""
    return next((p for p in history.payments if p.state == "pending" and p.reference is None), None)


def unpaid_edit(history: History) -> tuple[Revision, int] | None:
    """The latest edit that asked for money, whose deadline stands for earlier ones too, and what it still lacks."""
    revision = next((each for each in reversed(history.revisions) if each.pay_by), None)
    if revision is None or from_staff(history):
        return None
    made = (p for p in history.payments if p.state in ("authorized", "captured") and is_newer(p.id, revision.id))
    lacking = min(history.balance.to_pay + history.balance.processing, revision.to_pay - sum(p.amount for p in made))
    return (revision, lacking) if lacking > 0 else None
