"""Writes a new order."""

import hashlib
from datetime import timedelta

import msgspec
from msgspec.structs import asdict
from sqlalchemy import bindparam, select

from tillwright import alerts, profile
from tillwright.orders import reasons, status
from tillwright.orders.book import Book
from tillwright.orders.edit import Edit
from tillwright.orders.tables import orders
from tillwright.orders.types import Contact, ReviewReasons, Terms
from tillwright.payments.provider import PaymentState, RemotePayment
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
    paid: RemotePayment | None,
    review_reasons: ReviewReasons = (),
) -> Book:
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
    book = Book(number, order_id, checkout_id, customer_id, tx.now, review_reasons, contact, terms)
    edit = Edit(tx, book)
    events.record(tx, "order.placed", order_id, number=number, total=totals.total, currency=book.currency)
    if paid:
        state: PaymentState = "pending" if paid.state == "pending" else "authorized"
        payment = edit.add_payment("stripe", state, totals.total, paid.capture_before, paid.reference)
        if paid.state == "captured":
            edit.record_capture(payment, paid.captured)
    elif terms.payment_method == "manual":
        deadline = tx.now + timedelta(days=profile.current(tx).manual_payment_days)
        edit.add_payment("manual", "pending", totals.total, deadline)
    if review_reasons:
        alerts.raise_alert(tx, "needs_review", order_id, " ".join(map(reasons.for_review, review_reasons)), order_id)
    status.rewrite(tx, book)
    return book


def has_order(tx: Tx, checkout_id: str) -> bool:
    return tx.one(_OF_CHECKOUT, checkout=checkout_id) is not None


def new_order_id() -> str:
    return unguessable_id("ord")
