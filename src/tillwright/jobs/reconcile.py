"""Compares the shop's records with each provider's own, so that nothing depends on a webhook arriving."""

from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import bindparam, select

from tillwright import alerts
from tillwright.after_sale.transaction import settle
from tillwright.checkout.confirm import act_on
from tillwright.errors import ProviderUnavailable
from tillwright.jobs.batches import each
from tillwright.payments import registry
from tillwright.payments.provider import Prompt, Provider
from tillwright.payments.records import operations, payments
from tillwright.runtime.context import Context
from tillwright.runtime.outbox import tasks

RECHECK_TASK = "order.recheck"
OVERLAP = timedelta(minutes=10)  # for clocks that differ, and records that appear late
LONGEST_LOOK_BACK = timedelta(days=30)  # as long as a provider can be expected to keep its events
UNKNOWN_TOO_LONG = timedelta(minutes=15)

_o, _p = operations.c, payments.c
_UNKNOWN = (
    select(_o.id, _o.order_id, _o.kind, _o.created_at, _p.method)
    .join_from(operations, payments, _p.id == _o.payment_id)
    .where(_o.state == "unknown")
)
_AT_PROVIDER = select(_p.reference).where(_p.state == bindparam("state"), _p.method == bindparam("method"))
_ANY = _AT_PROVIDER.limit(1)
_LAPSED = _AT_PROVIDER.where(_p.due_at < bindparam("now"))


class Reconciled(Struct, frozen=True):
    examined: int
    failed: int  # these are left to the outbox, or found again by the next run


def reconcile(ctx: Context, since: datetime | None = None) -> Reconciled:
    """Completes paid sessions, and records captures, voids, refunds and disputes made elsewhere."""
    done: list[Reconciled] = []
    start = since - OVERLAP if since else ctx.clock() - LONGEST_LOOK_BACK
    outage: ProviderUnavailable | None = None
    for provider in registry.with_pages(ctx):
        try:
            done.append(_compare(ctx, provider, start))
        except ProviderUnavailable as error:  # the others are still read, and the next run covers this period again
            outage = error
    _flag_unknown(ctx)
    if outage:
        raise outage
    return Reconciled(sum(one.examined for one in done), sum(one.failed for one in done))


def _compare(ctx: Context, provider: Provider, start: datetime) -> Reconciled:
    unfinished: list[dict[str, object]] = []

    def look_into(ctx: Context, prompt: Prompt) -> None:
        try:
            if act_on(ctx, provider, prompt):
                provider.pause()
        except Exception:
            unfinished.append({"provider": provider.name, **asdict(prompt)})
            raise

    def finish(ctx: Context, order_id: str) -> None:
        settle(ctx, order_id)
        provider.pause()

    with ctx.read() as tx:
        name, long_ago = provider.name, tx.now - timedelta(minutes=1)
        unknown = [o.order_id for o in tx.all(_UNKNOWN) if o.method == name and o.created_at < long_ago]
        lapsed = [Prompt(payment=ref) for ref in tx.scalars(_LAPSED, state="authorized", method=name, now=tx.now)]
        any_pending = tx.one(_ANY, state="pending", method=name) is not None
    failed = each(ctx, unknown, finish)
    prompts = dict.fromkeys((*provider.prompts_since(start, with_authorizations=any_pending), *lapsed))
    failed += each(ctx, prompts, look_into)
    if unfinished:  # retried one by one, so that the next run need not read this period again
        with ctx.write() as tx:
            tasks.enqueue_many(tx, RECHECK_TASK, unfinished, after=tasks.FIRST_RETRY)
    return Reconciled(len(prompts) + len(unknown), failed)


def recheck(ctx: Context, task: tasks.Task) -> None:
    prompt = dict(task.payload)
    act_on(ctx, registry.require(ctx, prompt.pop("provider")), Prompt(**prompt))


def _flag_unknown(ctx: Context) -> None:
    with ctx.read() as tx:
        stuck = [o for o in tx.all(_UNKNOWN) if o.created_at < tx.now - UNKNOWN_TOO_LONG]
    for operation in stuck:
        with ctx.write() as tx:
            if (row := tx.get(operations, operation.id, lock=True)) and row.state == "unknown":
                label = registry.label(ctx, operation.method)
                message = (
                    f"{label} has not confirmed a {operation.kind}. It is being retried; do not repeat it by hand."
                )
                alerts.raise_alert(tx, "outcome_unknown", operation.id, message, operation.order_id)
