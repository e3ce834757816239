"""Ends a checkout by what its provider says of its session: completes it if paid, otherwise releases its hold."""

from collections.abc import Iterable
from typing import Literal

from tillwright import alerts
from tillwright.checkout import complete, records, timing
from tillwright.checkout.records import Checkout, StoredCheckout, checkouts
from tillwright.errors import Conflict, ProviderUnavailable
from tillwright.gift_cards import ledger
from tillwright.inventory import movements
from tillwright.payments.provider import Session
from tillwright.promotions import slots
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.values.fields import Label


def abandon(
    ctx: Context, checkout_id: str, *, cart_id: Label | None = None, customer_id: str | None = None
) -> Checkout:
    """Gives up a checkout and frees what it holds. If it turns out to be paid, it is completed instead."""
    return records.view(ctx, close(ctx, records.read(ctx, checkout_id, customer_id)), customer_id, cart_id)


def close_unpaid(ctx: Context, outdated: Iterable[StoredCheckout]) -> None:
    """Makes way for a change to their cart, which is refused if one of them turns out to be paid."""
    for checkout in outdated:
        if order_id := close(ctx, checkout).order_id:
            raise Conflict("This cart's last checkout has just been paid.", code="already_paid", order_id=order_id)


def close(ctx: Context, checkout: StoredCheckout) -> StoredCheckout:
    """Raises, keeping the hold, if its provider cannot confirm that the session can no longer be paid."""
    while (ended := _close(ctx, checkout)).state == "open":  # its approval was being accepted meanwhile
        checkout = ended
    return ended


def _close(ctx: Context, checkout: StoredCheckout) -> StoredCheckout:
    if checkout.check_at is None:
        return checkout
    if checkout.session_id is None:  # nobody has been given a page to pay on
        checkout = release(ctx, checkout)
        if checkout.session_id is None:
            return checkout
    try:
        provider = checkout.provider(ctx)
        if provider.capabilities.accepts and not checkout.accepts:  # only the shop could make it a payment
            return release(ctx, checkout)
        closes = provider.capabilities.closes_page
        session = (provider.close_session if closes else provider.session)(checkout.session_id)
        if session.state == "open" and closes:
            raise ProviderUnavailable(f"{provider.label} did not close the payment page. Try again.")
    except ProviderUnavailable:
        # An approval that the shop has set out to accept is settled first, however long that takes.
        if checkout.state != "open" or checkout.accepts or ctx.clock() < checkout.expires_at + timing.UNREACHABLE_GRACE:
            raise
        return release(ctx, checkout, confirmed=False)
    if session.state != "open":
        checkout = conclude(ctx, checkout, session)
    if checkout.check_at and session.state in ("open", "approved"):
        return release(ctx, checkout, confirmed=False)  # it can still be paid, so the sweep goes on asking
    return checkout


def conclude(ctx: Context, checkout: StoredCheckout, session: Session) -> StoredCheckout:
    if session.state == "approved":
        checkout, may_accept = _begin_accepting(ctx, checkout)
        if not may_accept:
            return release(ctx, checkout, confirmed=not checkout.accepts)
        session = checkout.provider(ctx).accept(session.id, checkout.id)
    if session.state in ("open", "approved"):
        return checkout
    if session.paid and complete.matches(ctx, checkout, session.paid):
        return complete.complete(ctx, checkout, session.paid)
    return release(ctx, checkout)


def _begin_accepting(ctx: Context, seen: StoredCheckout) -> tuple[StoredCheckout, bool]:
    """Only while the hold stands, or to finish what was begun then. A release that read less than this gives way."""
    with ctx.write() as tx:
        checkout = records.find(tx, seen.id, lock=True) or seen
        stands = checkout.check_at is not None and tx.now < min(checkout.expires_at, checkout.check_at)
        if may_accept := checkout.state == "open" and (stands or checkout.accepts > 0):
            checkout.accepts += 1
            tx.update(checkouts, checkout.id, accepts=checkout.accepts)
    return checkout, may_accept


def release(ctx: Context, seen: StoredCheckout, *, confirmed: bool = True) -> StoredCheckout:
    with ctx.write() as tx:
        checkout, cart = records.lock_with_cart(tx, seen)
        if checkout.state == "completed" or (checkout.session_id, checkout.accepts) != (seen.session_id, seen.accepts):
            return checkout
        check_at = None if confirmed else tx.now + timing.RECHECK
        if checkout.state != "open":
            if checkout.check_at:
                tx.update(checkouts, checkout.id, check_at=check_at)
                if confirmed:
                    alerts.clear_subject(tx, str(checkout.session_id))
            return checkout
        state = _ending(tx, checkout)
        records.end(tx, checkout, cart, state=state, ended_at=min(tx.now, checkout.expires_at), check_at=check_at)
        if checkout.pays_order:
            return checkout
        events.record(tx, f"checkout.{state}", checkout.id)
        ledger.apply(tx, checkout.card_entries("release"))
        movements.apply(tx, checkout.releases())
        slots.release(tx, checkout.id)
    return checkout


def _ending(tx: Tx, checkout: StoredCheckout) -> Literal["abandoned", "expired"]:
    ran_out = checkout.session_id and checkout.request and tx.now >= checkout.request.expires_at
    return "expired" if ran_out else "abandoned"
