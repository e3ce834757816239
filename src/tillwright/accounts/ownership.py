"""Anyone can register any email. When its owner turns up, nothing of whoever registered it stays."""

from sqlalchemy import bindparam, select

from tillwright.carts import stored_cart
from tillwright.carts.stored_cart import Contents
from tillwright.checkout.records import checkouts, end_soon
from tillwright.customers import tokens
from tillwright.customers.records import Customer, customers
from tillwright.orders.tables import order_status, orders
from tillwright.promotions.tables import uses
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among

_s = order_status.c
_ORDERS = (
    select(orders.c.number, orders.c.checkout_id).join(order_status).where(_s.customer_id == bindparam("customer"))
)
_CHECKOUTS = select(checkouts.c.id).where(checkouts.c.customer_id == bindparam("customer"))
_DETACH_CHECKOUTS = checkouts.update().where(checkouts.c.customer_id == bindparam("customer"))
_DETACH_USES = uses.update().where(among(uses.c.checkout_id, "ids"))


def reclaim(tx: Tx, customer: Customer) -> None:
    """Signs everyone out of an unproven account, and empties it. The caller holds the customer's lock.

    Its orders become guests' orders, so those under its own email come back once that is verified.
    """
    tokens.revoke_all(tx, customer.id)
    tx.update(customers, customer.id, name="", phone="", addresses=(), password_hash=None, unproven=False)
    if cart := stored_cart.find(tx, stored_cart.id_for_customer(tx, customer.id) or "", lock=True):
        cart.contents = Contents(cart.contents.lines, round=cart.contents.round)
        stored_cart.save(tx, cart)
        end_soon(tx, cart.open_checkouts)
    placed = tx.all(_ORDERS, customer=customer.id)
    started = [*tx.scalars(_CHECKOUTS, customer=customer.id), *(order.checkout_id for order in placed)]
    tx.run(_DETACH_CHECKOUTS, customer=customer.id, customer_id=None)
    for order in placed:
        tx.update(orders, order.number, customer_id=None)
        tx.update(order_status, order.number, customer_id=None)
    tx.run(_DETACH_USES, ids=started, customer_id=None)
