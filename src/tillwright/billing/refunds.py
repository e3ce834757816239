"""Paying a refund out: the payment it goes back to, the operation that says so, and what the provider answers."""

from tillwright import alerts
from tillwright.billing import credit_notes, operations
from tillwright.gift_cards import records as cards
from tillwright.gift_cards.ledger import NewEntry
from tillwright.orders import units
from tillwright.orders.balance import Balance
from tillwright.orders.history import History
from tillwright.orders.reasons import in_words
from tillwright.orders.records import StoredRefund
from tillwright.orders.writer import Writer
from tillwright.payments.provider import RemoteRefund
from tillwright.payments.records import Operation, Payment

_PROGRESS = ("pending", "succeeded", "failed")  # a refund can fail weeks after succeeding


def pay_what_is_promised(order: Writer) -> None:
    """Oldest first, until one has to wait for its provider's answer."""
    history, balance = order.history, order.history.balance
    for refund in history.refunds:
        while not history.in_flight and balance.progress(refund).state == "pending":
            if (part := next_part(balance, refund)) is None:
                break
            pay(order, refund, *part)


def in_turn(balance: Balance, chosen: str | None) -> list[Payment]:
    """The one that staff chose, then gift cards, then the newest."""
    return sorted(balance.payments, key=lambda p: (p.id == chosen, bool(p.card_id), p.id), reverse=True)


def next_part(balance: Balance, refund: StoredRefund) -> tuple[Payment, int] | None:
    """The first payment that can take any of what is owed, and as much as it can take."""
    for payment in in_turn(balance, refund.payment_id):
        if amount := min(balance.unpaid(refund), balance.owed_back, balance.room(payment)):
            return payment, amount
    return None


def pay(order: Writer, refund: StoredRefund, payment: Payment, amount: int) -> None:
    """Writes the operation, with its outcome `unknown`. Only one that needs a provider is still so at commit."""
    operation, provider = operations.start(order, "refund", payment, amount, refund.id), order.provider(payment)
    if card_id := refund.card_id or payment.card_id:
        order.cards.append(NewEntry(card_id, "refund", amount, operation.id, order.history.id))
        record(order, payment, RemoteRefund(operation.id, operation.id, amount, "succeeded"))
        if (card := cards.load(order.tx, [card_id])[card_id]).disabled or card.frozen:
            message = (
                f"{order.money(amount)} went back to a gift card that cannot be used. Enable it, or issue another."
            )
            order.alert("payment_mismatch", message, operation.id + ":card")
    elif not provider.capabilities.payment_page:  # manual payment, which has nobody to wait for
        record(order, payment, provider.refund(payment.id, amount, order.history.currency, operation.id))


def record(order: Writer, payment: Payment, remote: RemoteRefund) -> None:
    """What the provider says of a refund: in its reply, or whenever the payment is next read."""
    history = order.history
    ours = (o for o in history.operations if (o.reference or o.id) in (remote.reference, remote.operation_id))
    operation = next(ours, None)
    if operation is None:
        if remote.state == "failed":
            return
        refund_id = _account_for(order, payment, remote.amount)
        operation = order.add_operation("refund", payment, remote.amount, "unknown", refund_id=refund_id)
        if (too_much := -history.balance.received()) > 0:  # the provider cannot know what staff paid back themselves
            message = f"With a refund made at {order.provider(payment).label}, the shopper has had"
            order.alert("payment_mismatch", f"{message} {order.money(too_much)} more than they paid.", refund_id)
    # One with no reference is news even if marked failed: another attempt under its key got through.
    if operation.reference and _PROGRESS.index(remote.state) <= _PROGRESS.index(operation.state):
        return
    order.set_operation(operation, state=remote.state, reference=remote.reference, note=remote.failure)
    refund = history.refund(operation.refund_id)
    if remote.state == "failed":
        record_failure(order, operation, remote.failure or "")
    elif refund and history.balance.progress(refund).state == remote.state:  # once, for one paid in parts
        order.event(f"refund.{remote.state}", refund_id=refund.id, amount=refund.amount)


def record_failure(order: Writer, operation: Operation, why: str) -> None:
    order.event("refund.failed", refund_id=operation.refund_id, amount=operation.amount, reason=why)
    message = f"A refund of {order.money(operation.amount)} failed and is still owed. {in_words(why)}"
    order.alert("refund_failed", message.strip(), operation.id, again=True)  # it may have been thought failed before


def failed(history: History) -> list[StoredRefund]:
    return [refund for refund in history.refunds if history.balance.progress(refund).state == "failed"]


def report_owed_again(order: Writer, failed_before: list[StoredRefund]) -> None:
    """A failed refund is not owed while the shopper owes as much. Staff are told when that ends."""
    again = [refund for refund in failed(order.history) if refund not in failed_before]
    if again and not alerts.is_open(order.tx, order.history.id, "refund_failed"):
        for refund in again:
            message = f"{order.money(order.history.balance.unpaid(refund))} of a refund that failed is owed again."
            order.alert("refund_failed", message, refund.id, again=True)


def give_back_excess(order: Writer, payment: Payment, amount: int) -> None:
    """What was captured beyond what the shop was owed. It needs no credit note, and goes back the way it came."""
    credit_notes.write_for_amount(order, amount, payment_id=payment.id)
    if not order.history.in_flight:
        pay(order, order.history.refunds[-1], payment, amount)


def clear_failures(order: Writer, refund: StoredRefund) -> None:
    for subject in (refund.id, *(payout.id for payout in order.history.balance.payouts(refund))):
        alerts.clear_subject(order.tx, subject)


def _account_for(order: Writer, payment: Payment, amount: int) -> str:
    """The refund that one made at the provider pays: one that failed, what is owed back, or else a cut in the price."""
    history, balance = order.history, order.history.balance
    if refund := next((refund for refund in history.refunds if balance.unpaid(refund) == amount), None):
        clear_failures(order, refund)
        return refund.id
    credited = min(max(0, amount - balance.owed_back), balance.total)
    refund_id = credit_notes.write_for_amount(order, amount, credited)
    if credited:  # it names no units, so it may have been meant for any of them
        order.hold_if_unsent("refunded_outside")
        if any(units.uncredited_on_returns(history).values()):
            news = f"{order.money(amount)} was refunded at {order.provider(payment).label}."
            order.alert("payment_mismatch", f"{news} If that was for a return, do not pay it again.", refund_id)
    return refund_id
