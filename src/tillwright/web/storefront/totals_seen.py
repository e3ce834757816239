"""Notices when the cart's total moves by anything but the shopper's own hand."""

from msgspec import Struct

from tillwright.carts.views import Cart


class Change(Struct, frozen=True, array_like=True):
    was: int
    became: int


class Seen(Struct, frozen=True, array_like=True):
    currency: str
    total: int
    change: Change | None = None  # carried along the checkout, to stand above its last button


def on_arrival(seen: Seen | None, cart: Cart | None) -> Change | None:
    """For the cart as a request finds it, before that request changes anything."""
    if not (seen and cart and cart.lines and cart.currency == seen.currency):
        return None
    if cart.totals.total == seen.total:
        return seen.change
    was = seen.change.was if seen.change else seen.total
    return Change(was, cart.totals.total) if was != cart.totals.total else None
