"""Payments made after an order was placed, against the checkouts that its link opened."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta

from sqlalchemy import select

from tillwright import profile
from tillwright.audit.faults import Breach, grouped
from tillwright.checkout.records import checkouts
from tillwright.orders.history import History
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among

_c = checkouts.c
_OF_ORDERS = select(_c.cart_id, _c.state, _c.terms).where(among(_c.cart_id, "ids"), _c.pays_order)


class Links:
    """The link checkouts of some orders."""

    def __init__(self, tx: Tx, ids: Sequence[str]) -> None:
        self._opened = grouped(tx.all(_OF_ORDERS, ids=ids), "cart_id")
        self._kept_since = tx.now - timedelta(days=profile.current(tx).checkout_retention_days)

    def breaches(self, history: History, *, has_checkout: bool) -> Iterator[Breach]:
        """Cleanup removes checkouts in the end, so only a recent order that has its own must have them all."""
        opened = self._opened[history.id]
        if (pages := sum(each.state == "open" for each in opened)) > 1:
            yield "payment_is_one_order", f"It has {pages} payment pages open at once."
        completed = Counter((c.terms.payment_method, c.terms.to_pay) for c in opened if c.state == "completed")
        made = Counter((payment.method, payment.amount) for payment in history.payments if payment.by_link)
        for method, amount in completed - made:
            yield "payment_is_one_order", f"Its link was paid {amount} by {method}, but it has no such payment."
        for method, amount in made - completed if has_checkout and history.placed_at > self._kept_since else ():
            yield "payment_is_one_order", f"It has a link payment of {amount} by {method} that no checkout made."
