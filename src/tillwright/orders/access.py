"""Which shoppers may read an order, and which may change it."""

from typing import NamedTuple

from tillwright import profile
from tillwright.customers import records as customers
from tillwright.errors import Forbidden, NotFound
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.ids import is_same_secret


class Access(NamedTuple):
    """Whoever has it may read the order and pay for it."""

    history: History
    is_owner: bool  # by their session or the order's own key

    @property
    def may_return(self) -> bool:
        return self.is_owner or self.history.customer_id is None


def key_of(source: Tx | Context, order_id: str) -> str:
    """The order's own key, which does all that its customer's session does. It is for its shopper alone."""
    return profile.key_for(source, f"order {order_id}")


def link_key_of(source: Tx | Context, order_id: str) -> str:
    """Only reads the order and pays it, so staff may see it and a shopper may pass it on."""
    return profile.key_for(source, f"payment link {order_id}")


def for_shopper(tx: Tx, order_id: str, customer_id: str | None, key: str | None) -> Access:
    """By id or number. Numbers can be guessed, and an id is seen by staff, webhooks and a browser's next user."""
    history = loading.load(tx, order_id)
    by_id = history.id == order_id
    if (by_id and is_same_secret(key, key_of(tx, order_id))) or _is_theirs(tx, history, customer_id):
        return Access(history, is_owner=True)
    if by_id and (history.customer_id is None or is_same_secret(key, link_key_of(tx, order_id))):
        return Access(history, is_owner=False)
    raise NotFound("There is no such order.")


def to_change(tx: Tx, order_id: str, customer_id: str | None, key: str | None) -> str:
    """The order's id, for a shopper who may cancel or redirect it."""
    found = for_shopper(tx, order_id, customer_id, key)
    if not found.is_owner:
        raise _key_required()
    return found.history.id


def to_return(tx: Tx, order_id: str, customer_id: str | None, key: str | None) -> str:
    """The order's id, for a shopper who may ask to send some of it back."""
    found = for_shopper(tx, order_id, customer_id, key)
    if not found.may_return:
        raise _key_required()
    return found.history.id


def _key_required() -> Forbidden:
    return Forbidden("This needs the order's own key, which is in the link in its emails.", code="key_required")


def _is_theirs(tx: Tx, history: History, customer_id: str | None) -> bool:
    if customer_id is None or history.customer_id:
        return customer_id is not None and history.customer_id == customer_id
    customer = customers.require(tx, customer_id)
    return customer.email_verified and customer.email == history.contact.email.lower()


def payment_page(ctx: Context, tx: Tx, order_id: str) -> str | None:
    """Where its shopper can pay what an order lacks. None if the shop does not know its own address."""
    storefront = profile.storefront_url(ctx, profile.current(tx))
    return storefront and f"{storefront}/orders/{order_id}/pay?key={link_key_of(tx, order_id)}"
