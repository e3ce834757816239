"""Anyone can register any email. When its owner turns up, nothing of whoever registered it stays."""

from sqlalchemy import bindparam, select

from tillwright.carts import stored_cart
from tillwright.carts.stored_cart import Contents
from tillwright.checkout.records import checkouts, end_soon
from tillwright.customers import tokens
from tillwright.customers.records import Customer, customers, require
from tillwright.orders.tables import order_status, orders
from tillwright.promotions.tables import uses
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among
from tillwright.values.ids import new_id

_s, _c = order_status.c, checkouts.c
_ORDERS_OF_OTHERS = (
    select(orders.c.number, orders.c.checkout_id)
    .join(order_status)
    .where(_s.customer_id == bindparam("customer"), _s.email != bindparam("own"))
)
_of_others = (_c.customer_id == bindparam("customer")) & (_c.email != bindparam("own"))
_CHECKOUTS_OF_OTHERS = select(_c.id).where(_of_others)
_MOVE_CHECKOUTS = checkouts.update().where(_of_others)
_MOVE_USES = uses.update().where(among(uses.c.checkout_id, "ids"))


def reclaim(tx: Tx, customer: Customer) -> Customer:
    """If the account is unproven, signs everyone out of it and empties it. The caller holds the customer's lock."""
    if not customer.unproven:
        return customer
    tokens.revoke_all(tx, customer.id)
    tx.update(customers, customer.id, name="", phone="", addresses=(), password_hash=None, unproven=False)
    if cart := stored_cart.find(tx, stored_cart.id_for_customer(tx, customer.id) or "", lock=True):
        cart.contents = Contents(cart.contents.lines, round=cart.contents.round)
        stored_cart.save(tx, cart)
        end_soon(tx, cart.open_checkouts)
    _disown_other_emails(tx, customer)
    return require(tx, customer.id)


def _disown_other_emails(tx: Tx, customer: Customer) -> None:
    """They go to an id that no account has. As guests' orders they would open without their key."""
    former, whose = new_id("former"), {"customer": customer.id, "own": customer.email}
    started = tx.scalars(_CHECKOUTS_OF_OTHERS, **whose)
    tx.run(_MOVE_CHECKOUTS, **whose, customer_id=former)
    placed = tx.all(_ORDERS_OF_OTHERS, **whose)
    for order in placed:
        tx.update(orders, order.number, customer_id=former)
        tx.update(order_status, order.number, customer_id=former)
    tx.run(_MOVE_USES, ids=[*started, *(order.checkout_id for order in placed)], customer_id=former)
