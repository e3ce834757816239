"""Which shoppers may read an order."""

import hmac

from tillwright import profile
from tillwright.customers import records as customers
from tillwright.errors import NotFound
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx


def key_of(tx: Tx, order_id: str) -> str:
    """Opens a customer's order without their session."""
    return profile.key_for(tx, f"order {order_id}")


def for_shopper(tx: Tx, order_id: str, customer_id: str | None, key: str | None) -> History:
    """By id or number. Numbers can be guessed, and an id stays in the history of a browser that has signed out."""
    history = loading.load(tx, order_id)
    has_key = key is not None and hmac.compare_digest(key.encode(), key_of(tx, history.id).encode())
    if (history.id == order_id and (history.customer_id is None or has_key)) or _is_theirs(tx, history, customer_id):
        return history
    raise NotFound("There is no such order.")


def _is_theirs(tx: Tx, history: History, customer_id: str | None) -> bool:
    if customer_id is None or history.customer_id:
        return customer_id is not None and history.customer_id == customer_id
    customer = customers.require(tx, customer_id)
    return customer.email_verified and customer.email == history.contact.email.lower()


def payment_page(ctx: Context, tx: Tx, order_id: str) -> str | None:
    """Where its shopper can pay what an order lacks. None if the shop does not know its own address."""
    storefront = profile.storefront_url(ctx, profile.current(tx))
    return storefront and f"{storefront}/orders/{order_id}/pay?key={key_of(tx, order_id)}"
