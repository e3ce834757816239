"""Finds holds that are past their time, for the sweep and for a buyer who will not wait for it."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import bindparam, select

from tillwright import alerts
from tillwright.checkout import records, release, timing
from tillwright.checkout.records import checkouts
from tillwright.errors import Unavailable
from tillwright.payments import registry
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.logs import log

_ENDED_AT_ONCE = 20
_c = checkouts.c
_DUE = select(_c.id).where(_c.check_at <= bindparam("now")).order_by(_c.check_at).limit(5_000)
_EXPIRED = (
    select(_c.id, _c.claims)
    .where(_c.state == "open", _c.expires_at <= bindparam("now"))
    .order_by(_c.expires_at)
    .limit(1_000)
)


def due(ctx: Context) -> list[str]:
    with ctx.read() as tx:
        return tx.scalars(_DUE, now=tx.now)


def expire(ctx: Context, checkout_id: str) -> None:
    """One step of the sweep. A failure goes to the back of the queue, so it cannot starve the others."""
    try:
        release.close(ctx, records.read(ctx, checkout_id))
    except Exception:
        with ctx.write() as tx:
            if (checkout := records.find(tx, checkout_id, lock=True)) and checkout.check_at:
                tx.update(checkouts, checkout_id, check_at=tx.now + timing.RECHECK)
                if checkout.session_id and tx.now >= checkout.expires_at + timing.UNCONFIRMED_TOO_LONG:
                    label = registry.label(ctx, checkout.terms.payment_method)
                    message = f"{label} has not said whether {checkout.session_id} was paid. See its dashboard."
                    alerts.raise_alert(tx, "outcome_unknown", checkout.session_id, message)
        raise


def end_due(ctx: Context, checkout_ids: Iterable[str]) -> None:
    """Ends those that are due without waiting for the sweep, which is left whatever a provider does not answer for."""
    for checkout_id in checkout_ids:
        if (check_at := records.read(ctx, checkout_id).check_at) and check_at <= ctx.clock():
            make_way(ctx, [checkout_id])


def holding(tx: Tx, skus: Collection[str], promotions: Collection[str]) -> list[str]:
    """Checkouts past their time that still hold any of these."""
    return [
        checkout_id
        for checkout_id, claims in (tx.all(_EXPIRED, now=tx.now) if skus or promotions else ())
        if any(part.sku in skus for part in claims.stock) or any(key in promotions for key in claims.promotions)
    ]


def make_way(ctx: Context, checkout_ids: Sequence[str]) -> bool:
    """Ends some of these for a waiting buyer. Returns whether it is worth trying for more."""
    try:
        for checkout_id in checkout_ids[:_ENDED_AT_ONCE]:
            expire(ctx, checkout_id)
    except Unavailable as error:
        log.warning("checkout.release_failed", cause=error.message)
        return False
    return True
