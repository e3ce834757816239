"""Clearing contact and delivery from carts that have been ordered.

Format 0001 kept them for whoever next used the browser, and copied them into that person's account at sign-in.
"""

import json

import sqlalchemy as sa
from alembic import op

from tillwright.runtime.db.migrations.steps import batches

_KEPT = ("lines", "codes", "note", "metadata")
# Not correlated: without statistics, SQLite would walk every completed checkout for each cart.
_ORDERED = sa.text(
    "SELECT cart_id FROM checkouts WHERE state = 'completed'"
    " UNION SELECT id FROM carts WHERE customer_id IN (SELECT customer_id FROM order_status)"
)
_CLEAR = sa.text("UPDATE carts SET contents = :contents, email = NULL WHERE id = :id")


def before() -> None:
    ordered = set(op.get_bind().scalars(_ORDERED))
    for rows in batches("carts", "id", "contents", "open_checkouts"):
        idle = {row.id: json.loads(row.contents) for row in rows if row.open_checkouts == "[]"}
        cleared = [
            {"id": cart_id, "contents": json.dumps({name: contents[name] for name in _KEPT if name in contents})}
            for cart_id, contents in idle.items()
            if (cart_id in ordered or not contents.get("lines")) and contents.keys() - set(_KEPT)
        ]
        if cleared:
            op.get_bind().execute(_CLEAR, cleared)
