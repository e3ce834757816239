"""Compares the shop's records with Stripe's own, so that nothing depends on a webhook arriving."""

from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import bindparam, select

from tillwright import alerts
from tillwright.checkout.confirm import act_on
from tillwright.fulfillment.settle import settle
from tillwright.jobs.batches import each
from tillwright.payments.provider import Prompt
from tillwright.payments.records import operations, payments
from tillwright.runtime.context import Context
from tillwright.runtime.outbox import tasks

RECHECK_TASK = "order.recheck"
OVERLAP = timedelta(minutes=10)  # for clocks that differ, and records that appear late
LONGEST_LOOK_BACK = timedelta(days=30)  # Stripe keeps events no longer
UNKNOWN_TOO_LONG = timedelta(minutes=15)

_o, _p = operations.c, payments.c
_UNKNOWN = select(_o.id, _o.order_id, _o.kind, _o.created_at).where(_o.state == "unknown")
_ANY_PENDING = select(_p.id).where(_p.state == "pending", _p.method == "stripe").limit(1)
_LAPSED = select(_p.reference).where(_p.state == "authorized", _p.method == "stripe", _p.due_at < bindparam("now"))


class Reconciled(Struct, frozen=True):
    examined: int
    failed: int  # these are left to the outbox, or found again by the next run


def reconcile(ctx: Context, since: datetime | None = None) -> Reconciled:
    """Completes paid sessions, and records captures, voids, refunds and disputes made elsewhere."""
    provider = ctx.provider
    if provider is None:
        return Reconciled(0, 0)

    unfinished: list[dict[str, object]] = []

    def look_into(ctx: Context, prompt: Prompt) -> None:
        try:
            if act_on(ctx, prompt):
                provider.pause()
        except Exception:
            unfinished.append(asdict(prompt))
            raise

    def finish(ctx: Context, order_id: str) -> None:
        settle(ctx, order_id)
        provider.pause()

    with ctx.read() as tx:
        unknown = [o.order_id for o in tx.all(_UNKNOWN) if o.created_at < tx.now - timedelta(minutes=1)]
        lapsed = [Prompt(payment=reference) for reference in tx.scalars(_LAPSED, now=tx.now)]
        any_pending = tx.one(_ANY_PENDING) is not None
    failed = each(ctx, unknown, finish)
    _flag_unknown(ctx)
    start = since - OVERLAP if since else ctx.clock() - LONGEST_LOOK_BACK
    prompts = dict.fromkeys((*provider.prompts_since(start, with_authorizations=any_pending), *lapsed))
    failed += each(ctx, prompts, look_into)
    if unfinished:  # retried one by one, so that the next run need not read this period again
        with ctx.write() as tx:
            tasks.enqueue_many(tx, RECHECK_TASK, unfinished, after=tasks.FIRST_RETRY)
    return Reconciled(len(prompts) + len(unknown), failed)


def recheck(ctx: Context, task: tasks.Task) -> None:
    act_on(ctx, Prompt(**task.payload))


def _flag_unknown(ctx: Context) -> None:
    with ctx.read() as tx:
        stuck = [o for o in tx.all(_UNKNOWN) if o.created_at < tx.now - UNKNOWN_TOO_LONG]
    for operation in stuck:
        with ctx.write() as tx:
            if (row := tx.get(operations, operation.id, lock=True)) and row.state == "unknown":
                message = f"Stripe has not confirmed a {operation.kind}. It is being retried; do not repeat it by hand."
                alerts.raise_alert(tx, "outcome_unknown", operation.id, message, operation.order_id)
