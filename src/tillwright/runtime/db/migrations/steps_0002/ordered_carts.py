"""Clearing contact and delivery from carts that have been ordered.

Format 0001 kept them for whoever next used the browser, and copied them into that person's account at sign-in.
"""

import json

import sqlalchemy as sa
from alembic import op

from tillwright.runtime.db.migrations.steps import batches

_KEPT = ("lines", "codes", "note", "metadata")
_ORDERED = sa.text(
    "SELECT id FROM carts c WHERE id IN :ids AND ("
    " EXISTS (SELECT 1 FROM checkouts k WHERE k.cart_id = c.id AND k.state = 'completed')"
    " OR EXISTS (SELECT 1 FROM order_status s WHERE s.customer_id = c.customer_id))"
).bindparams(sa.bindparam("ids", expanding=True))
_CLEAR = sa.text("UPDATE carts SET contents = :contents, email = NULL WHERE id = :id")


def before() -> None:
    for rows in batches("carts", "id", "contents", "open_checkouts"):
        idle = {row.id: json.loads(row.contents) for row in rows if row.open_checkouts == "[]"}
        ordered = set(op.get_bind().scalars(_ORDERED, {"ids": list(idle)})) if idle else set()
        cleared = [
            {"id": cart_id, "contents": json.dumps({name: contents[name] for name in _KEPT if name in contents})}
            for cart_id, contents in idle.items()
            if (cart_id in ordered or not contents.get("lines")) and contents.keys() - set(_KEPT)
        ]
        if cleared:
            op.get_bind().execute(_CLEAR, cleared)
