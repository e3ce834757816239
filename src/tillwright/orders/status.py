"""The indexed row that lists and filters read."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from tillwright.orders.history import History
from tillwright.orders.tables import order_status, orders
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among, replacing

_SAVE = replacing(order_status)
_s = order_status.c
_standing = select(_s.number).where(_s.state != "canceled").limit(1)
_BY_EMAIL = _standing.where(among(_s.email, "emails"))
_BY_CUSTOMER = _standing.where(among(_s.customer_id, "customers"))
_OF_CHECKOUTS = select(orders.c.checkout_id).where(among(orders.c.checkout_id, "checkouts"))


def derive(history: History) -> dict[str, Any]:
    state, needs_review = history.state, history.needs_review
    may_send = state in ("paid", "partially_fulfilled") and not needs_review and not history.collected_in_person
    return {
        "number": history.number,
        "state": state,
        "needs_review": needs_review,
        "to_ship": may_send and bool(history.to_ship("open", "packed")),
        "owed_back": history.balance.owed_back > 0,
        "email": history.contact.email.lower(),
        "name": (history.name or "").lower(),
        "customer_id": history.customer_id,
    }


def rewrite(tx: Tx, history: History) -> None:
    tx.run(_SAVE, **derive(history))


@dataclass(frozen=True)
class OrderHistory:
    """What promotions need to know of orders."""

    tx: Tx

    def has_ordered(self, emails: Collection[str], customer_ids: Collection[str]) -> bool:
        by_email = emails and self.tx.one(_BY_EMAIL, emails=emails)
        return bool(by_email or (customer_ids and self.tx.one(_BY_CUSTOMER, customers=customer_ids)))

    def became_orders(self, checkout_ids: Collection[str]) -> set[str]:
        return set(self.tx.scalars(_OF_CHECKOUTS, checkouts=checkout_ids))
