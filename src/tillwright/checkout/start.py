"""Starts a checkout. Each try is one transaction; what needs a provider is done between tries."""

import dataclasses
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from tillwright.carts import stored_cart, views
from tillwright.carts.current import gather
from tillwright.carts.stored_cart import StoredCart
from tillwright.checkout import claim, complete, expiry, limits, records, release, session, terms, unpaid
from tillwright.checkout.records import Checkout, StoredCheckout
from tillwright.checkout.terms import Accepted, IfShort
from tillwright.errors import Conflict, Unavailable
from tillwright.orders.snapshot import Contact, Terms
from tillwright.payments import registry
from tillwright.payments.manual import MANUAL
from tillwright.pricing.pipeline import AskedOnce
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.throttle import client_key
from tillwright.values.fields import Currency, IdempotencyKey, Label, Total

_MAX_TRIES = 12


@dataclasses.dataclass
class _Attempt:
    cart_id: str
    customer_id: str | None
    client: str | None
    accepted: Accepted
    method: str | None
    once: Once
    may_end_holds: bool = True
    by_staff: bool = False

    def cart(self, tx: Tx, *, lock: bool = False) -> StoredCart:
        if self.by_staff:
            return stored_cart.require_draft(tx, self.cart_id, lock=lock)
        return stored_cart.require(tx, self.cart_id, self.customer_id, lock=lock)


class _Try(Struct, frozen=True):
    """How one transaction came out: with a checkout, a refusal, or something to end before the next."""

    checkout: StoredCheckout | None = None
    more_to_do: bool = False  # for an order made at once, after commit
    refusal: Conflict | None = None  # raised after commit, which keeps its alert
    outdated: Sequence[StoredCheckout] = ()  # the cart's own, on other terms
    expired: Sequence[str] = ()  # others' holds that are past their time, which the shopper need not wait out


def start(
    ctx: Context,
    cart_id: str,
    *,
    expected_total: Total,
    idempotency_key: IdempotencyKey,
    expected_currency: Currency | None = None,
    expected_fingerprint: Label | None = None,
    payment_method: Label | None = None,
    if_short: IfShort = "ask",
    customer_id: str | None = None,
    client: str | None = None,
) -> Checkout:
    """Starts paying for a cart as the shopper accepted it. A manual or free one completes at once."""
    registry.check_name(ctx, payment_method)
    ctx.throttle.count("checkout", client)
    holder = client_key(client) if client and ctx.throttle.enabled else None
    request = (expected_total, expected_currency, payment_method, if_short, *filter(None, [expected_fingerprint]))
    accepted = Accepted(expected_total, expected_currency, expected_fingerprint, if_short)
    once = Once(f"checkout:{stored_cart.id_in(cart_id)}", idempotency_key, request)
    try:
        checkout = _try_until_settled(ctx, _Attempt(cart_id, customer_id, holder, accepted, payment_method, once))
    except Conflict as refusal:
        ctx.tally("checkout_refused", refusal.code)
        raise
    return records.view(ctx, session.open_session(ctx, checkout), customer_id, cart_id)


def place_unpaid(ctx: Context, draft_id: str, total: int, fingerprint: str | None) -> StoredCheckout:
    """For staff, whether or not shoppers may pay later. A draft is ordered once, so it needs no key."""
    once = Once(f"checkout:{draft_id}", f"placed {total} {fingerprint}", None)
    accepted = Accepted(total, None, fingerprint, "ask")
    return _try_until_settled(ctx, _Attempt(draft_id, None, None, accepted, MANUAL, once, by_staff=True))


def _try_until_settled(ctx: Context, attempt: _Attempt) -> StoredCheckout:
    if ctx.tax_provider:
        ctx = dataclasses.replace(ctx, tax_provider=AskedOnce(ctx.tax_provider))
    for _ in range(_MAX_TRIES):
        if ctx.tax_provider:  # it may use the network, so it is asked before the cart is locked
            with ctx.read() as tx:
                current = gather(ctx, tx, attempt.cart(tx))
            views.view(current)
        tried = claim.unless_overtaken(ctx, lambda tx: _try(ctx, tx, attempt)) or _Try()
        if tried.refusal:
            raise tried.refusal
        if checkout := tried.checkout:
            if tried.more_to_do and checkout.order_id:
                complete.follow_up(ctx, checkout.order_id)
            return checkout
        release.close_unpaid(ctx, tried.outdated)
        attempt.may_end_holds &= expiry.make_way(ctx, tried.expired)
    raise Unavailable("Stock is changing too quickly. Try again.", code="busy")


def _try(ctx: Context, tx: Tx, attempt: _Attempt) -> _Try:
    if attempt.client:
        tx.lock(f"client:{attempt.client}")
    cart = attempt.cart(tx, lock=True)
    if repeated := records.first_result(tx, attempt.once):
        if repeated.state in ("abandoned", "expired"):  # it may have given way to one that was then paid
            terms.check_not_ordered(cart, attempt.accepted)
        return _Try(repeated)
    previous = records.open_for(tx, cart)
    if stale := [p for p in previous if p.ran_out(tx.now)]:
        return _Try(outdated=stale)
    recent = limits.attempts(tx, cart.id)
    if not attempt.by_staff:
        limits.check_cooldown(tx, recent)

    current = gather(ctx, tx, cart)
    is_chosen = not (attempt.by_staff or current.is_paid_by_cards())
    provider = registry.choose(ctx, current.shop, attempt.method) if is_chosen else ctx.providers[MANUAL]
    if attempt.may_end_holds and (expired := expiry.holding(tx, current.shortages, current.promotions.blocked)):
        return _Try(expired=expired)
    agreed, contact = terms.agree(current, provider, attempt.accepted)
    if len(previous) == 1 and _same(previous[0], agreed, contact):
        attempt.once.remember(tx, previous[0].id)
        return _Try(previous[0])
    has_page = agreed.to_pay > 0 and provider.capabilities.payment_page
    if has_page:
        limits.check_pace(tx, recent)
    if previous:
        return _Try(outdated=previous)
    if attempt.client:
        if has_page:
            limits.check_client(tx, attempt.client)
        if refusal := unpaid.refusal(tx, current, agreed, attempt.client, has_page=has_page):
            return _Try(refusal=refusal)
    return _Try(*claim.claim(ctx, tx, current, agreed, contact, attempt.once, attempt.client, has_page=has_page))


def _same(previous: StoredCheckout, agreed: Terms, contact: Contact) -> bool:
    quote = replace(previous.terms.quote, declined=agreed.quote.declined)
    return replace(previous.terms, quote=quote) == agreed and previous.contact == contact
