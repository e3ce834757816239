"""One storage code path for SQLite and PostgreSQL.

Row locks are taken in this order, and never held across a network call:
named locks, the rules version, customer, carts (by id), checkout, order, gift cards (by id), variants,
stock (by SKU, then location), promotions (by id), codes. For a payment link, the order stands in the place of a cart.
"""

from tillwright.runtime.db.database import Database
from tillwright.runtime.db.transaction import Row, Tx

__all__ = ["Database", "Row", "Tx"]
