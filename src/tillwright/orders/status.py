"""The indexed row that lists and filters read."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from tillwright.orders.book import Book
from tillwright.orders.tables import order_status, orders
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among, replacing

_SAVE = replacing(order_status)
_s = order_status.c
_standing = select(_s.number).where(_s.state != "canceled").limit(1)
_BY_EMAIL = _standing.where(among(_s.email, "emails"))
_BY_CUSTOMER = _standing.where(among(_s.customer_id, "customers"))
_OF_CHECKOUTS = select(orders.c.checkout_id).where(among(orders.c.checkout_id, "checkouts"))


def derive(book: Book) -> dict[str, Any]:
    return {
        "number": book.number,
        "state": book.state,
        "needs_review": book.needs_review,
        "email": book.contact.email.lower(),
        "name": (book.name or "").lower(),
        "customer_id": book.customer_id,
    }


def rewrite(tx: Tx, book: Book) -> None:
    tx.run(_SAVE, **derive(book))


@dataclass(frozen=True)
class OrderHistory:
    """What promotions need to know of orders."""

    tx: Tx

    def has_ordered(self, emails: Collection[str], customer_ids: Collection[str]) -> bool:
        by_email = emails and self.tx.one(_BY_EMAIL, emails=emails)
        return bool(by_email or (customer_ids and self.tx.one(_BY_CUSTOMER, customers=customer_ids)))

    def became_orders(self, checkout_ids: Collection[str]) -> set[str]:
        return set(self.tx.scalars(_OF_CHECKOUTS, checkouts=checkout_ids))
