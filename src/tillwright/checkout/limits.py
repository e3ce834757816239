"""Stops a cart or a client from starting checkouts without end."""

import math
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, func, select

from tillwright.checkout import timing
from tillwright.checkout.records import checkouts
from tillwright.errors import CoolingDown, TooManyAttempts
from tillwright.runtime.db import Row, Tx

_c = checkouts.c
# One whose payment page never opened is not the shopper's attempt, and one that became an order held nothing in vain.
_UNPAID = (
    select(_c.state, _c.created_at, _c.ended_at)
    .where(_c.cart_id == bindparam("cart"), _c.created_at > bindparam("since"), _c.state != "completed")
    .where((_c.state != "abandoned") | _c.session_id.is_not(None))
    .order_by(_c.created_at)
)
_HELD_BY = select(func.count(), func.min(_c.expires_at)).where(
    _c.client == bindparam("client"), _c.state == "open", _c.expires_at > bindparam("now")
)


def attempts(tx: Tx, cart_id: str) -> Sequence[Row]:
    """The payment pages that the cart has lately opened and not paid on, oldest first."""
    return tx.all(_UNPAID, cart=cart_id, since=tx.now - timing.ATTEMPT_WINDOW)


def check_cooldown(tx: Tx, recent: Sequence[Row]) -> None:
    for checkout in recent:
        if checkout.state == "expired" and tx.now < (free_at := checkout.ended_at + timing.COOLDOWN):
            raise CoolingDown("The last checkout has just expired. Try again shortly.", retry_after=_wait(tx, free_at))


def check_pace(tx: Tx, recent: Sequence[Row]) -> None:
    """Past its allowance, a cart waits a little between payment pages. It is never locked out."""
    if len(recent) >= timing.QUICK_ATTEMPTS and tx.now < (free_at := recent[-1].created_at + timing.COOLDOWN):
        message = "This cart has opened the payment page several times without paying. Try again shortly."
        raise TooManyAttempts(message, retry_after=_wait(tx, free_at))


def check_client(tx: Tx, client: str) -> None:
    """The caller holds the client's lock, so that simultaneous starts are counted one at a time."""
    ((held, first_ends),) = tx.all(_HELD_BY, client=client, now=tx.now)
    if held >= timing.MAX_OPEN_PER_CLIENT:
        message = "Too many checkouts are open from this address. Finish one first."
        raise TooManyAttempts(message, retry_after=_wait(tx, first_ends))


def _wait(tx: Tx, until: datetime) -> int:
    return max(1, math.ceil((until - tx.now).total_seconds()))
