"""Deletes what is no longer needed, a small batch at a time. Orders and their records are kept for good."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Table, exists, select, tuple_

from tillwright import profile
from tillwright.alerts import alerts
from tillwright.carts.stored_cart import carts
from tillwright.checkout import timing, unpaid
from tillwright.checkout.records import checkouts
from tillwright.customers.tokens import customer_tokens
from tillwright.runtime.context import Context
from tillwright.runtime.db.idempotency import idempotency_keys
from tillwright.staff.members import staff_sessions
from tillwright.transfer.imports.previews import previewed_files

GUEST_CART_KEPT = timedelta(days=30)
CUSTOMER_CART_KEPT = timedelta(days=365)
_BATCH = 500


def clean_up(ctx: Context) -> None:
    now, c = ctx.clock(), checkouts.c
    kept = timedelta(days=profile.get(ctx).checkout_retention_days)
    unflagged = ~exists().where(alerts.c.subject == c.id) & ~exists().where(
        alerts.c.order_id == c.order_id, alerts.c.resolved_at.is_(None)
    )
    for state, age in (
        ("abandoned", timing.UNPAID_KEPT),
        ("expired", timing.UNPAID_KEPT),
        ("completed", kept),
    ):
        delete_in_batches(ctx, checkouts, c.state == state, c.expires_at < now - age, c.check_at.is_(None), unflagged)
    delete_in_batches(ctx, idempotency_keys, idempotency_keys.c.created_at < now - timing.IDEMPOTENCY_KEYS_KEPT)
    delete_in_batches(ctx, customer_tokens, customer_tokens.c.expires_at < now)
    delete_in_batches(ctx, staff_sessions, staff_sessions.c.expires_at < now)


def expire_carts(ctx: Context) -> None:
    now, c = ctx.clock(), carts.c
    old = c.customer_id.is_(None) | (c.active_at < now - CUSTOMER_CART_KEPT)
    delete_in_batches(
        ctx, carts, c.active_at < now - GUEST_CART_KEPT, old, c.open_checkouts == (), c.draft.is_distinct_from("open")
    )
    with ctx.write() as tx:
        tx.run(unpaid.FORGET_CLIENTS)
    delete_in_batches(ctx, previewed_files, previewed_files.c.expires_at < now)  # daily: they may list customers


def delete_in_batches(ctx: Context, table: Table, *conditions: ColumnElement[Any]) -> None:
    batch = select(*table.primary_key).where(*conditions).limit(_BATCH).with_for_update(skip_locked=True, of=table)
    statement = table.delete().where(tuple_(*table.primary_key).in_(batch.correlate(None)))
    while True:
        with ctx.write() as tx:
            if tx.run(statement) < _BATCH:
                return
