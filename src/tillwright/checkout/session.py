"""Gets a checkout its payment page, after the hold has been committed."""

import time
from contextlib import suppress

from tillwright.checkout import records, release, terms, timing
from tillwright.checkout.records import StoredCheckout, checkouts
from tillwright.errors import ProviderUnavailable
from tillwright.payments.provider import Provider, ProviderBusy, ProviderRefused, Session
from tillwright.runtime.context import Context
from tillwright.runtime.db import idempotency

_POLL_SECONDS = (0.02, 1.0)  # at first, and at most


def open_session(ctx: Context, checkout: StoredCheckout) -> StoredCheckout:
    """Safe to repeat and to race: a provider makes one session for the checkout's id."""
    give_up, wait = time.monotonic() + timing.SESSION_WAIT.total_seconds(), _POLL_SECONDS[0]
    while checkout.state == "open" and checkout.session_id is None:
        try:
            return _keep(ctx, checkout, _create(ctx, checkout))
        except ProviderBusy:
            if time.monotonic() > give_up:
                raise
            time.sleep(wait)
            wait = min(wait * 2, _POLL_SECONDS[1])
            checkout = records.read(ctx, checkout.id)
        except (ProviderUnavailable, ProviderRefused):
            checkout = release.release(ctx, checkout)
            if checkout.session_id is None:
                _forget(ctx, checkout)
                raise
    if checkout.state == "abandoned" and checkout.session_id is None:
        _forget(ctx, checkout)
        raise ProviderUnavailable("The payment page could not be opened. Try again.")
    return checkout


def _create(ctx: Context, checkout: StoredCheckout) -> Session:
    assert checkout.request is not None
    quote, contact, provider = checkout.terms.quote, checkout.contact, checkout.provider(ctx)
    if checkout.terms.gift_cards:
        quote = terms.summary(quote.currency, "Your order, after gift cards", checkout.terms.to_pay)
    session = provider.create_session(checkout.id, checkout.request, quote, contact.email, contact.shipping_address)
    if (session.total, session.currency) != (quote.totals.total, quote.currency):
        _discard(provider, session)
        raise ProviderRefused(f"{provider.label}'s total differs from the quote, so nothing was charged.")
    return session


def _keep(ctx: Context, seen: StoredCheckout, session: Session) -> StoredCheckout:
    with ctx.write() as tx:
        checkout = records.find(tx, seen.id, lock=True) or seen
        if checkout.state == "open":
            checkout.session_id, checkout.payment_url = session.id, session.url
            tx.update(checkouts, checkout.id, session_id=session.id, payment_url=session.url)
    if checkout.session_id is None:  # released meanwhile, so its page is never shown
        _discard(checkout.provider(ctx), session)
        return open_session(ctx, checkout)
    return checkout


def _discard(provider: Provider, session: Session) -> None:
    if provider.capabilities.closes_page:
        with suppress(ProviderUnavailable):
            provider.close_session(session.id)


def _forget(ctx: Context, checkout: StoredCheckout) -> None:
    """Lets the same idempotency key start afresh."""
    with ctx.write() as tx:
        idempotency.forget(tx, f"checkout:{checkout.cart_id}", checkout.id)
