"""Freezes agreed terms into a checkout, and claims its stock, coupon uses and share of each gift card."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from tillwright import profile
from tillwright.carts import stored_cart
from tillwright.carts.current import CurrentCart
from tillwright.checkout import complete, records, timing
from tillwright.checkout.records import Claims, StoredCheckout
from tillwright.errors import CouponUnavailable, GiftCardUnavailable, OutOfStock
from tillwright.gift_cards import ledger
from tillwright.inventory import levels, movements
from tillwright.inventory.locations import MAIN
from tillwright.inventory.movements import NewMovement
from tillwright.inventory.placement import place
from tillwright.orders.place import new_order_id
from tillwright.orders.snapshot import Contact, Terms
from tillwright.payments.provider import SessionRequest
from tillwright.pricing import Quote
from tillwright.promotions import slots
from tillwright.promotions.slots import Slot
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.outbox import events
from tillwright.values.ids import unguessable_id

T = TypeVar("T")


class _Overtaken(Exception):
    """Rolls back a claim on something that looked free, and was taken meanwhile."""


def unless_overtaken(ctx: Context, work: Callable[[Tx], T]) -> T | None:
    """Runs the transaction in which `claim` is called. On None, starting over says what is short, or finds more."""
    with suppress(_Overtaken), ctx.write() as tx:
        return work(tx)
    return None


def claim(
    ctx: Context,
    tx: Tx,
    current: CurrentCart,
    agreed: Terms,
    contact: Contact,
    once: Once,
    client: str | None,
    *,
    has_page: bool,
) -> tuple[StoredCheckout, bool]:
    """The caller holds the cart's lock. Also returns whether to `complete.follow_up` after commit."""
    cart = current.cart
    claims, coupon_slots = _claims_for(current, agreed.quote)
    checkout = StoredCheckout(
        id=unguessable_id("chk"),
        cart_id=cart.id,
        customer_id=cart.buyer_id,
        client=client if agreed.to_pay else None,
        state="open",
        created_at=tx.now,
        expires_at=tx.now + timing.HOLD,
        claims=claims,
        contact=contact,
        terms=agreed,
    )
    events.record(tx, "checkout.started", checkout.id, total=agreed.quote.totals.total, currency=cart.currency)
    once.remember(tx, checkout.id)
    more_to_do = False
    try:
        ledger.apply(tx, checkout.card_entries("hold"))
    except GiftCardUnavailable as error:
        raise _Overtaken from error
    if has_page:
        back = profile.storefront_url(ctx, current.shop)
        page, after = (
            (f"/drafts/{stored_cart.link_to(tx, cart)}",) * 2 if cart.contents.draft else ("/cart", "/cart/success")
        )
        checkout.request = SessionRequest(
            f"{back}{after}?checkout={checkout.id}", f"{back}{page}", tx.now + timing.SESSION
        )
        checkout.check_at = checkout.expires_at
        cart.open_checkouts = (checkout.id,)
    else:  # no payment page to wait for, so the stock goes straight to the order
        checkout.state, checkout.ended_at, checkout.order_id = "completed", tx.now, new_order_id()
        ledger.apply(tx, checkout.card_entries("release"))
        more_to_do = complete.place_order(ctx, tx, checkout, cart, checkout.order_id, cards=agreed.gift_cards)
    records.insert(tx, checkout)
    stored_cart.save(tx, cart)
    try:  # last, because other buyers wait on these rows until commit
        levels.claim(tx, _moves(checkout), {sku: each.available for sku, each in current.shelved.items()})
        slots.claim(tx, checkout.id, checkout.shopper, coupon_slots)
    except (OutOfStock, CouponUnavailable) as error:
        raise _Overtaken from error
    return checkout, more_to_do


def _claims_for(current: CurrentCart, quote: Quote) -> tuple[Claims, list[Slot]]:
    shelved, found, sources = current.shelved, current.promotions, current.sources or [MAIN]
    wanted = {line.sku: line.quantity for line in quote.lines if shelved[line.sku].variant.track_inventory}
    stock = place(wanted, {sku: shelved[sku].available for sku in wanted}, sources)
    applied = {a.rule: a.code for a in quote.adjustments if a.rule in found.promotions}
    slots = [Slot(found.promotions[rule], code, code in found.single_use) for rule, code in applied.items()]
    return Claims(stock, sources, [sku for sku in wanted if shelved[sku].variant.backorder], applied), slots


def _moves(checkout: StoredCheckout) -> list[NewMovement]:
    kind: movements.Kind = "commit" if checkout.order_id else "hold"
    reference, unlimited = checkout.order_id or checkout.id, set(checkout.claims.backorderable)
    return [
        NewMovement(kind, part.sku, part.location, part.quantity, reference, conditional=part.sku not in unlimited)
        for part in checkout.claims.stock
    ]
