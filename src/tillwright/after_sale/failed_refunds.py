"""What staff do with a refund that failed."""

from tillwright.after_sale import transaction, views
from tillwright.after_sale.views import Refund
from tillwright.billing import credit_notes, operations, refunds
from tillwright.errors import WrongState
from tillwright.orders.history import History
from tillwright.orders.records import StoredRefund
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.values.fields import Label


def reissue(ctx: Context, refund_id: str) -> Refund:
    """Pays out again a refund that failed. One that stands is left alone."""
    tried: set[str] = set()

    def pay_a_part(order: Writer) -> bool:
        """Whether some of it is still failed, and waits for another of the order's payments."""
        history, balance = order.history, order.history.balance
        refund = history.refund(refund_id) if tried else _if_failed(history, refund_id)
        if refund is None or (tried and history.in_flight):
            return False
        if (part := refunds.next_part(balance, refund)) is None and not tried:
            raise credit_notes.too_much(history)
        if part is None or part[0].id in tried:
            return False
        tried.add(part[0].id)
        refunds.pay(order, refund, *part)
        order.event("refund.reissued", refund_id=refund_id, amount=part[1])
        if not (is_failed := balance.progress(refund).state == "failed"):
            refunds.clear_failures(order, refund)
        return is_failed

    order_id = views.order_of_refund(ctx, refund_id)
    while transaction.change_or_repeat(ctx, order_id, pay_a_part):
        pass
    return views.get_refund(ctx, refund_id)


def mark_paid(ctx: Context, refund_id: str, *, note: Label | None = None) -> Refund:
    """Records that staff paid a failed refund themselves, so that nobody issues it again."""

    def act(order: Writer) -> None:
        history, balance = order.history, order.history.balance
        operations.require_none_in_flight(history)
        if (refund := _if_failed(history, refund_id)) is None:
            raise WrongState("Only a refund that has failed can be marked paid.")
        amount = min(balance.unpaid(refund), balance.owed_back)
        refunds.clear_failures(order, refund)
        order.event("refund.marked_paid", refund_id=refund_id, amount=amount)
        for payment in reversed(history.payments):
            if part := min(amount, balance.received(payment)):
                order.add_operation("refund", payment, part, "succeeded", refund_id=refund_id, note=note)
                amount -= part

    transaction.change(ctx, views.order_of_refund(ctx, refund_id), act)
    return views.get_refund(ctx, refund_id)


def _if_failed(history: History, refund_id: str) -> StoredRefund | None:
    refund, balance = history.refund(refund_id), history.balance
    if refund and balance.unsent(refund) and not (balance.unpaid(refund) and balance.owed_back):
        raise credit_notes.too_much(history, "The shopper has since had this money, from the provider or their bank.")
    return refund if refund and balance.progress(refund).state == "failed" else None
