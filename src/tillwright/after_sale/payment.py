"""Taking an order's money, and hearing from its provider."""

from sqlalchemy import bindparam, select

from tillwright.after_sale import cancel, review, transaction, views
from tillwright.billing import capture as captures
from tillwright.billing import mark_paid as by_staff
from tillwright.billing import sync
from tillwright.errors import WrongState
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.orders.views import Order, view
from tillwright.orders.writer import Writer
from tillwright.payments import registry
from tillwright.payments.provider import Prompt, Provider, ProviderRefused
from tillwright.payments.records import payments
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.logs import log
from tillwright.runtime.outbox import tasks
from tillwright.values.fields import IdempotencyKey, Label, Payable

DESCRIBE_TASK = "label.payment"
_p = payments.c
_BY_REFERENCE = select(_p.id, _p.order_id, _p.state).where(
    _p.reference == bindparam("reference"), _p.method == bindparam("method")
)


def mark_paid(
    ctx: Context,
    order_id: str,
    *,
    amount: Payable | None = None,
    note: Label | None = None,
    idempotency_key: IdempotencyKey | None = None,
) -> Order:
    """Records money that staff took themselves: `amount`, or else all that the order owes."""

    def act(order: Writer) -> None:
        once = Once(f"payments:{order.history.id}", idempotency_key, (amount, note))
        if not once.recall(order.tx):
            by_staff.record(order, amount, note)
            once.remember(order.tx, order.history.id)

    transaction.change(ctx, order_id, act)
    return views.summary(ctx, order_id)


def capture(ctx: Context, order_id: str) -> Order:
    """Captures all that the order owes, without waiting for dispatch."""

    def act(order: Writer) -> None:
        history, balance = order.history, order.history.balance
        review.require_reviewed(history)
        if (payment := captures.authorization(history)) and balance.outstanding:
            if not history.in_flight:
                captures.start(order, payment)
        elif balance.outstanding or not balance.captured():
            raise WrongState("This order has no authorization to capture.")

    transaction.change_or_repeat(ctx, order_id, act)
    with ctx.read() as tx:
        history = loading.load(tx, order_id)
    if history.balance.outstanding and history.operations[-1].state == "failed":
        raise captures.failure(history)
    return view(history)


def refresh(ctx: Context, provider: Provider, prompt: Prompt) -> bool | None:
    """Reads a payment and records what changed. False if there was no need, None if no order has it."""
    with ctx.read() as tx:
        known = tx.one(_BY_REFERENCE, reference=prompt.payment, method=provider.name)
    if known is None or prompt.payment is None:
        return None
    if known.state == prompt.news or (prompt.news == "authorized" and known.state != "pending"):
        return False
    remote = provider.payment(prompt.payment, with_refunds=prompt.news is None)

    def act(order: Writer) -> None:
        sync.record(order, known.id, remote)
        if order.history.was_never_paid and order.history.within("open", "packed"):
            cancel.cancel_units(order, cause="payment_failed")

    transaction.change(ctx, known.order_id, act)
    return True


def describe_later(tx: Tx, history: History) -> None:
    paid = history.payments[-1]
    about = {"order_id": history.id, "number": history.number, "method": paid.method, "reference": paid.reference}
    tasks.enqueue(tx, DESCRIBE_TASK, about)


def describe(ctx: Context, task: tasks.Task) -> None:
    """Tells the provider the order's number, which did not exist when the payment was made."""
    try:
        registry.require(ctx, task.payload["method"]).describe(task.payload["reference"], task.payload["number"])
    except ProviderRefused as refusal:  # asking again would change nothing, and the order does not depend on it
        log.warning("payment.label_refused", order=task.payload["order_id"], cause=refusal.message)
