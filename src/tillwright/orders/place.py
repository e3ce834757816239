"""Writes a new order."""

import hashlib

import msgspec
from msgspec.structs import asdict
from sqlalchemy import bindparam, select

from tillwright import alerts
from tillwright.orders import reasons
from tillwright.orders.history import History
from tillwright.orders.snapshot import Contact, ReviewReasons, Terms
from tillwright.orders.tables import orders
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.values.ids import unguessable_id

_INSERT = orders.insert().returning(orders.c.number)
_OF_CHECKOUT = select(orders.c.number).where(orders.c.checkout_id == bindparam("checkout"))


def digest(order_id: str, *stored: str | bytes) -> str:
    """Over JSON exactly as it is stored, so that it stays true when the types gain fields."""
    parts = (part.encode() if isinstance(part, str) else part for part in (order_id, *stored))
    return hashlib.sha256(b"\n".join(parts)).hexdigest()


def place(
    tx: Tx,
    *,
    order_id: str,
    checkout_id: str,
    customer_id: str | None,
    terms: Terms,
    contact: Contact,
    review_reasons: ReviewReasons = (),
) -> History:
    """The caller adds its payment, and then writes its status."""
    encode, totals = msgspec.json.encode, terms.quote.totals
    given = {
        "id": order_id,
        "checkout_id": checkout_id,
        "customer_id": customer_id,
        "placed_at": tx.now,
        "review_reasons": review_reasons,
        "contact": contact,
        "terms": terms,
    }
    number = tx.scalar(
        _INSERT,
        **given,
        **asdict(totals),
        currency=terms.quote.currency,
        digest=digest(order_id, checkout_id, encode(review_reasons), encode(terms)),
        contact_digest=digest(order_id, encode(contact)),
    )
    history = History(number, order_id, checkout_id, customer_id, tx.now, review_reasons, contact, terms)
    events.record(tx, "order.placed", order_id, number=number, total=totals.total, currency=history.currency)
    if review_reasons:
        alerts.raise_alert(tx, "needs_review", order_id, " ".join(map(reasons.for_review, review_reasons)), order_id)
    return history


def has_order(tx: Tx, checkout_id: str) -> bool:
    return tx.one(_OF_CHECKOUT, checkout=checkout_id) is not None


def new_order_id() -> str:
    return unguessable_id("ord")
