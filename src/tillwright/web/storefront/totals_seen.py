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
    return moved(seen.change, seen.total, cart.totals.total)


def moved(earlier: Change | None, shown: int, now: int) -> Change | None:
    """Adds to any `earlier` change, so that the first figure stays the one the shopper chose."""
    if now == shown:
        return earlier
    was = earlier.was if earlier else shown
    return Change(was, now) if was != now else None
