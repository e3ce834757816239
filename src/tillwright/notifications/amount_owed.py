"""What a shopper is told they still have to pay, and why. A payment link's page and its email both read this."""

from dataclasses import dataclass
from datetime import datetime

from tillwright.billing import awaiting
from tillwright.notifications.order_news import Goods, goods
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.runtime.context import Context
from tillwright.values.ids import is_newer


@dataclass(frozen=True)
class Owed:
    order: History

    @property
    def amount(self) -> int:
        return self.order.balance.to_pay

    @property
    def covered(self) -> int:
        """Paid, reserved or being processed."""
        return self.order.balance.total - self.amount

    @property
    def why(self) -> str:
        if awaiting.unpaid_edit(self.order):
            return "Your order was changed, and there is a difference to pay."
        lost = (payment.reference and payment.state in ("voided", "failed") for payment in self.order.payments)
        if not awaiting.from_staff(self.order) and (any(lost) or self.order.balance.failed("capture")):
            return "We could not take the money from a payment that you made earlier."
        return "Part of your order is still to be paid." if self.covered else "Your order is waiting for its payment."

    @property
    def pay_by(self) -> datetime | None:
        if awaited := awaiting.from_staff(self.order):
            return awaited.due_at
        revision, _ = awaiting.unpaid_edit(self.order) or (None, 0)
        return revision.pay_by if revision else None

    @property
    def added(self) -> list[Goods]:
        """By the change that is waiting for its money."""
        revision, _ = awaiting.unpaid_edit(self.order) or (None, 0)
        unsent = self.order.within("open", "packed")
        return goods(self.order, (p for p in unsent if revision and self.order.lines[p.line].revision == revision.id))

    @property
    def lapsed(self) -> list[Goods]:
        """Taken off for not being paid for, since the order was last changed."""
        since = self.order.revisions[-1].id if self.order.revisions else None
        notes = [n for n in self.order.credit_notes if n.cause == "addition_lapsed" and since and is_newer(n.id, since)]
        lines = (line for note in notes for line in note.lines)
        return goods(self.order, (Portion(line.line, u.sku, u.quantity) for line in lines for u in line.units))

    @property
    def ran_out_of_time(self) -> bool:
        return any(note.cause == "not_paid_in_time" for note in self.order.credit_notes)


def on_order(ctx: Context, order_id: str) -> Owed:
    with ctx.read() as tx:
        return Owed(loading.load(tx, order_id))
