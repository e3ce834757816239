"""Compares the shop's records with each provider's own, so that nothing depends on a webhook arriving."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import get_args

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Table, bindparam, select

from tillwright import alerts, profile
from tillwright.after_sale.transaction import settle
from tillwright.checkout.confirm import act_on
from tillwright.checkout.records import checkouts
from tillwright.errors import ProviderUnavailable
from tillwright.jobs.batches import each
from tillwright.payments import registry
from tillwright.payments.provider import PaymentState, Prompt, Provider
from tillwright.payments.records import operations, payments
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Key, Moment, column, metadata, upsert
from tillwright.runtime.logs import log
from tillwright.runtime.outbox import tasks

RECHECK_TASK = "order.recheck"
OVERLAP = timedelta(minutes=10)  # for clocks that differ, and records that appear late
LONGEST_LOOK_BACK = timedelta(days=30)  # as long as a provider can be expected to keep its events
UNKNOWN_TOO_LONG = timedelta(minutes=15)
_TRIES_IN_AN_OUTAGE = 2  # each may wait for a timeout, and the next provider with it

_c, _o, _p = checkouts.c, operations.c, payments.c
_UNKNOWN = (
    select(_o.id, _o.order_id, _o.kind, _o.created_at, _p.method)
    .join_from(operations, payments, _p.id == _o.payment_id)
    .where(_o.state == "unknown")
)
_AT_PROVIDER = select(_p.reference).where(_p.state == bindparam("state"), _p.method == bindparam("method"))
_ANY = _AT_PROVIDER.limit(1)
_LAPSED = _AT_PROVIDER.where(_p.due_at < bindparam("now"))
_MADE_SINCE = _AT_PROVIDER.where(_p.created_at >= bindparam("since"))
_REFUNDING = (
    select(_p.reference)
    .join_from(operations, payments, _p.id == _o.payment_id)
    .where(_o.state == "pending", _p.method == bindparam("method"))
)
_OPEN_PAGES = select(_c.id, _c.session_id, _c.terms).where(_c.state == "open", _c.session_id.is_not(None))

cursors = Table(
    "reconciler_cursors",
    metadata,
    column("provider", Key, primary_key=True),
    column("read_to", Moment),  # when its last complete reading began
)
_FIRST_CURSOR = upsert(cursors).on_conflict_do_nothing()


class Reconciled(Struct, frozen=True):
    examined: int
    failed: int  # these are left to the outbox, or found again by the next run


def reconcile(ctx: Context, since: datetime | None = None) -> Reconciled:
    """Completes paid sessions, and records captures, voids, refunds and disputes made elsewhere."""
    return _with_each(ctx, lambda provider: _compare(ctx, provider, since, thorough=True))


def catch_up(ctx: Context) -> None:
    """The background job, which reads each provider from where it last got to with that one."""

    def from_cursor(provider: Provider) -> Reconciled:
        with ctx.read() as tx:
            began, cursor = tx.now, tx.get(cursors, provider.name)
        done = _compare(ctx, provider, cursor and min(cursor.read_to, began), thorough=False)
        with ctx.write() as tx:
            tx.run(_FIRST_CURSOR, provider=provider.name, read_to=began)
            tx.update(cursors, provider.name, read_to=began)
        return done

    _with_each(ctx, from_cursor)


def _with_each(ctx: Context, compare: Callable[[Provider], Reconciled]) -> Reconciled:
    done: list[Reconciled] = []
    failure: Exception | None = None
    for provider in _to_read(ctx):
        try:
            done.append(compare(provider))
        except Exception as error:  # the others are still read
            log.warning("reconciler.provider_failed", provider=provider.name, cause=str(error))
            failure = failure or error
    _flag_unknown(ctx)
    if failure:
        raise failure
    return Reconciled(sum(one.examined for one in done), sum(one.failed for one in done))


def _to_read(ctx: Context) -> list[Provider]:
    """One that is no longer in use is read for as long as the shop has a payment of its."""
    with ctx.read() as tx:
        return [
            provider
            for provider in registry.with_pages(ctx)
            if provider.in_use(profile.current(tx))
            or any(tx.one(_ANY, state=state, method=provider.name) for state in get_args(PaymentState))
        ]


def _compare(ctx: Context, provider: Provider, since: datetime | None, *, thorough: bool) -> Reconciled:
    start = since - OVERLAP if since else ctx.clock() - LONGEST_LOOK_BACK
    unfinished: set[Prompt] = set()
    listed: list[Prompt] = []
    outage: ProviderUnavailable | None = None

    def look_into(ctx: Context, prompt: Prompt) -> None:
        try:
            if act_on(ctx, provider, prompt):
                provider.pause()
        except Exception:
            unfinished.add(prompt)
            raise

    def finish(ctx: Context, order_id: str) -> None:
        settle(ctx, order_id)
        provider.pause()

    with ctx.read() as tx:
        name, long_ago = provider.name, tx.now - timedelta(minutes=1)
        unknown = [o.order_id for o in tx.all(_UNKNOWN) if o.method == name and o.created_at < long_ago]
        own = [Prompt(payment=reference) for reference in _unsettled(tx, provider, since, start, thorough=thorough)]
        if not provider.capabilities.lists_changes:
            own += [Prompt(c.id, c.session_id) for c in tx.all(_OPEN_PAGES) if c.terms.payment_method == name]
        any_pending = tx.one(_ANY, state="pending", method=name) is not None
    try:
        listed.extend(provider.prompts_since(start, with_authorizations=any_pending))
    except ProviderUnavailable as error:  # only its list may be out, so what is known so far is still tried
        outage = error
    prompts, patience = dict.fromkeys((*listed, *own)), _TRIES_IN_AN_OUTAGE if outage else None
    failed = each(ctx, unknown, finish, patience) + each(ctx, prompts, look_into, patience)
    if outage:
        raise outage
    # Retried one by one, so that the next run need not read this period again. The shop's own it finds anyway.
    if again := [{"provider": name, **asdict(prompt)} for prompt in unfinished.intersection(listed)]:
        with ctx.write() as tx:
            tasks.enqueue_many(tx, RECHECK_TASK, again, after=tasks.FIRST_RETRY)
    return Reconciled(len(prompts) + len(unknown), failed)


def _unsettled(tx: Tx, provider: Provider, since: datetime | None, start: datetime, *, thorough: bool) -> list[str]:
    """The payments to read whether the provider names them or not."""
    name = provider.name
    references: list[str] = tx.scalars(_LAPSED, state="authorized", method=name, now=tx.now)
    if provider.capabilities.lists_changes:
        return references
    references += tx.scalars(_AT_PROVIDER, state="pending", method=name) + tx.scalars(_REFUNDING, method=name)
    # Every order that waits to be sent has an authorization, so those are read once an hour.
    if thorough or since is None or since < tx.now.replace(minute=0, second=0, microsecond=0):
        references += tx.scalars(_AT_PROVIDER, state="authorized", method=name)
    if thorough:
        references += tx.scalars(_MADE_SINCE, state="captured", method=name, since=start)
    return references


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
