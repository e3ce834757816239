"""Brings a guest's cart into the customer's own."""

from contextlib import suppress

from msgspec.structs import replace
from sqlalchemy import bindparam

from tillwright.carts import lines, stored_cart
from tillwright.carts.coupons import MAX_CODES
from tillwright.carts.stored_cart import StoredCart
from tillwright.checkout import confirm
from tillwright.checkout.records import checkouts, end_soon
from tillwright.customers import records
from tillwright.errors import Refusal
from tillwright.promotions import slots
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx

_MOVE_CHECKOUTS = checkouts.update().where(checkouts.c.cart_id == bindparam("guest"))


def complete_anothers_checkout(ctx: Context, guest_cart_id: str | None, own_email: str) -> None:
    """Call before `merge`, so that what another person has already paid for becomes their order, not the customer's."""
    if guest_cart_id is None:
        return
    with ctx.read() as tx:
        guest = stored_cart.find(tx, guest_cart_id)
    if guest and guest.customer_id is None and _is_anothers(guest, own_email):
        for checkout_id in guest.open_checkouts:
            with suppress(Refusal):  # signing in does not depend on a payment provider
                confirm.confirm(ctx, checkout_id)


def merge(tx: Tx, customer_id: str, guest_cart_id: str | None) -> StoredCart:
    """Never fails for the cart's sake: one that is gone, or is someone else's, is ignored."""
    customer = records.require(tx, customer_id, lock=True)
    for cart_id in sorted(filter(None, (stored_cart.id_for_customer(tx, customer_id), guest_cart_id))):
        stored_cart.find(tx, cart_id, lock=True)
    cart = lines.for_customer(tx, customer_id)
    guest = stored_cart.find(tx, guest_cart_id or "")
    if guest is None or guest.customer_id is not None or guest.contents.draft:
        return cart

    before = cart.contents.checkout_depends_on()
    if guest.contents.lines:
        cart.set_currency(guest.currency)
        cart.follow_address_book(customer.addresses)
        # With the guest's round, a review page opened before signing in is led to the order once there is one.
        cart.change(**_details_of(guest, cart, customer.email), round=guest.contents.round)
        cart.note_addresses_from(customer.addresses)
    if guest.open_checkouts or cart.contents.checkout_depends_on() != before:
        end_soon(tx, cart.open_checkouts)
    merged = {line.sku: line for line in cart.contents.lines}
    is_anothers = _is_anothers(guest, customer.email)
    for line in (replace(each, gifts=()) if is_anothers else each for each in guest.contents.lines):
        kept = merged.setdefault(line.sku, line)
        if kept.sku_reuses == line.sku_reuses:
            merged[line.sku] = replace(kept, quantity=max(kept.quantity, line.quantity), gifts=line.gifts or kept.gifts)
        elif kept.sku_reuses < line.sku_reuses:
            merged[line.sku] = line
    codes = tuple(dict.fromkeys((*guest.contents.codes, *cart.contents.codes)))[:MAX_CODES]
    cart.change(lines=tuple(merged.values()), codes=codes)

    # All of them move, so that the limit on attempts does too.
    tx.run(_MOVE_CHECKOUTS, guest=guest.id, cart_id=cart.id)
    for checkout_id in guest.open_checkouts:
        tx.update(checkouts, checkout_id, customer_id=customer_id)
        slots.reassign(tx, checkout_id, customer_id)
    cart.open_checkouts += guest.open_checkouts
    stored_cart.save(tx, cart)
    tx.delete(stored_cart.carts, guest.id)
    return cart


def _details_of(guest: StoredCart, own: StoredCart, own_email: str) -> dict[str, object]:
    cards = own.contents.gift_cards | guest.contents.gift_cards
    theirs = guest.contents.contact_and_delivery() | {"email": None, "gift_cards": cards}
    details = {} if _is_anothers(guest, own_email) else theirs
    return {field: value for field, value in (details | {"metadata": guest.contents.metadata}).items() if value}


def _is_anothers(guest: StoredCart, own_email: str) -> bool:
    """Details under another email may be those of whoever last used the browser."""
    return (guest.contents.email or own_email).lower() != own_email.lower()
