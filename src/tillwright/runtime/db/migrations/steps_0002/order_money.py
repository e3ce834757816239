"""Parting refunds from credit notes, and noting which units each credit note was for.

Format 0001 kept a refund as a figure on its credit note, and counted credited units without saying which they were.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from tillwright.runtime.db.migrations.steps import batches, report

_KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_MOMENT = sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")
_OWED = """
    SELECT o.number, o.id,
        CASE WHEN c.amount > o.total THEN 0 ELSE o.total - coalesce(c.amount, 0) END - m.amount AS owed,
        coalesce(d.amount, 0) AS lost, m.captured
    FROM orders o
    LEFT JOIN (SELECT order_id, sum(amount - in_error) AS amount FROM credits GROUP BY order_id) c
        ON c.order_id = o.id
    LEFT JOIN (SELECT order_id, sum(amount) AS amount FROM disputes WHERE state = 'lost' GROUP BY order_id) d
        ON d.order_id = o.id
    JOIN (
        SELECT order_id, sum(CASE kind WHEN 'capture' THEN amount ELSE -amount END) AS amount,
            sum(CASE kind WHEN 'capture' THEN amount ELSE 0 END) AS captured
        FROM payment_operations
        WHERE (kind = 'capture' AND state = 'succeeded') OR (kind = 'refund' AND state <> 'failed')
        GROUP BY order_id
    ) m ON m.order_id = o.id
"""
_CAPTURED_TOO_MUCH = """
    SELECT * FROM (
        SELECT number, id,
            (SELECT sum(amount) FROM payment_operations p
                WHERE p.order_id = o.id AND kind = 'capture' AND state = 'succeeded') - total
            + (SELECT sum(c.amount - coalesce(r.amount, 0)) FROM credits c LEFT JOIN refunds r ON r.id = c.id
                WHERE c.order_id = o.id) AS excess
        FROM orders o WHERE id IN (SELECT order_id FROM credits WHERE goodwill > 0)
    ) found WHERE excess > 0 ORDER BY number
"""
_IN_ERROR = sa.text("UPDATE credits SET in_error = :amount WHERE id = :id")
# The credit note has been issued under its number, so it stays.
_ALREADY_GIVEN_BACK = (
    "An overpayment that was given back got a credit note. Nothing is owed for it, but the order's documents show "
    "that much too little sold. Tell whoever keeps your books."
)
_ALERT = sa.text(
    "INSERT INTO alerts (id, kind, subject, order_id, message, created_at)"
    " SELECT 'alert_' || substr(id, 5), 'payment_mismatch', id, order_id, :message, created_at FROM credits"
    " WHERE id = (SELECT max(id) FROM credits WHERE order_id = :order AND goodwill > 0)"
)
_LARGEST_STEP = 10  # a smaller shortfall is the odd minor units that are carried to the next credit note
_ADD_CREDIT_NOTE = sa.text(
    "INSERT INTO credits (id, order_id, kind, lines, shipping, goodwill, amount, reason, created_at)"
    " SELECT :id, order_id, 'refund', '[]', 0, 0, :amount, 'Never captured', created_at FROM credits WHERE id = :last"
)
_ANNOUNCE = sa.text(
    "INSERT INTO events (type, subject, data, at)"
    " SELECT 'refund.created', order_id, :data, created_at FROM credits WHERE id = :id"
)
_REFUNDED_OUTSIDE = """
    SELECT o.number, max(c.id) AS credit FROM credits c JOIN orders o ON o.id = c.order_id
    JOIN order_status s ON s.number = o.number
    WHERE c.kind = 'external' AND c.amount > 0 AND s.state IN ('paid', 'partially_fulfilled') AND NOT s.needs_review
    GROUP BY o.number ORDER BY o.number
"""
_WHY_HELD = "It was refunded at the payment provider while goods were still to be sent."
_ITS_ORDER = "(SELECT order_id FROM credits WHERE id = :credit)"
_HOLD = (
    "INSERT INTO order_amendments (order_id, kind, note, at)"
    " SELECT order_id, 'hold', 'refunded_outside', created_at FROM credits WHERE id = :credit",
    f"UPDATE order_status SET needs_review = true WHERE number = (SELECT number FROM orders WHERE id = {_ITS_ORDER})",
    f"DELETE FROM alerts WHERE kind = 'needs_review' AND subject = {_ITS_ORDER}",
    "INSERT INTO alerts (id, kind, subject, order_id, message, created_at) SELECT 'alert_' || substr(id, 5) || '0',"
    " 'needs_review', order_id, order_id, :message, created_at FROM credits WHERE id = :credit",
)
_AFTER = (
    "UPDATE credits SET cause = 'payment_failed' WHERE kind = 'cancellation' AND reason = 'The payment failed'",
    "UPDATE credits SET cause = 'not_paid_in_time' WHERE kind = 'cancellation' AND reason = 'Not paid in time'",
    "UPDATE disputes SET stage = 'inquiry' WHERE state = 'open' AND NOT blocks_refunds",
    "UPDATE returns SET state = 'closed' WHERE state = 'refunded'"
    " AND NOT EXISTS (SELECT 1 FROM credits c WHERE c.id = returns.refund_id AND c.amount > 0)",
    f"UPDATE order_status SET owed_back = true WHERE number IN (SELECT number FROM ({_OWED}) b WHERE owed + lost < 0)",
    "UPDATE order_status SET state = 'pending_payment' WHERE state <> 'canceled'"
    f" AND number IN (SELECT number FROM ({_OWED}) b WHERE owed > 0 AND captured > 0)",
)


def before() -> None:
    op.create_table(
        "refunds",
        sa.Column("id", _KEY, nullable=False),
        sa.Column("order_id", _KEY, nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.CheckConstraint("amount > 0", name=op.f("ck_refunds_amount_positive")),
        sa.ForeignKeyConstraint(["order_id"], ["orders.id"], name=op.f("fk_refunds_order_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_refunds")),
    )
    op.execute("INSERT INTO refunds SELECT id, order_id, paid_out, '', created_at FROM credits WHERE paid_out > 0")
    with op.batch_alter_table("credits") as credits:
        credits.drop_constraint(op.f("ck_credits_paid_out_within_amount"), type_="check")
        credits.drop_column("paid_out")
    op.execute("ALTER TABLE payment_operations RENAME COLUMN credit_id TO refund_id")


def after() -> None:
    _discount_credit_notes_for_overpayments()
    _credit_what_was_never_captured()
    for statement in _AFTER:
        op.execute(statement)
    _name_credited_units()
    _hold_orders_refunded_outside()
    _mark_orders_to_ship()
    exchanged = "SELECT m.id, v.spec FROM unit_moves m JOIN variants v ON v.sku = m.becomes"
    options = [{"id": move_id, "value": json.loads(spec).get("options", {})} for move_id, spec in _rows(exchanged)]
    _store("unit_moves", "new_options", options)
    rechecks = _rows("SELECT id, payload FROM outbox WHERE kind = 'order.recheck'")
    _store(
        "outbox", "payload", [{"id": r.id, "value": json.loads(r.payload) | {"provider": "stripe"}} for r in rechecks]
    )


def _rows(query: str, ids: Sequence[Any] | None = None) -> Sequence[Any]:
    among: list[Any] = [] if ids is None else [sa.bindparam("ids", list(ids), expanding=True)]
    return op.get_bind().execute(sa.text(query).bindparams(*among)).all()


def _store(table: str, column: str, values: list[dict[str, Any]]) -> None:
    if values:
        update = sa.text(f"UPDATE {table} SET {column} = :value WHERE id = :id")
        op.get_bind().execute(update, [each | {"value": json.dumps(each["value"])} for each in values])


def _of_orders(table: str, order_ids: Sequence[str]) -> defaultdict[str, list[Any]]:
    found = defaultdict(list)
    for row in _rows(f"SELECT * FROM {table} WHERE order_id IN :ids ORDER BY id", order_ids):
        found[row.order_id].append(row)
    return found


def _discount_credit_notes_for_overpayments() -> None:
    """Giving back too large a capture was recorded as goodwill, which would now be owed a second time."""
    for order in _rows(_CAPTURED_TOO_MUCH):
        report(f"  Order {order.number}: {_ALREADY_GIVEN_BACK}")
        op.get_bind().execute(_ALERT, {"order": order.id, "message": _ALREADY_GIVEN_BACK})
        left = int(order.excess)
        for credit in _of_orders("credits", [order.id])[order.id]:
            op.get_bind().execute(_IN_ERROR, {"id": credit.id, "amount": (part := min(left, credit.goodwill))})
            left -= part


def _credit_what_was_never_captured() -> None:
    """Credit notes were capped at a part capture, which would now leave canceled goods to be paid for."""
    short = _rows(f"SELECT id, number, owed FROM ({_OWED}) b WHERE owed > 0 AND captured > 0")
    for order in short:
        credits = _of_orders("credits", [order.id])[order.id]
        worth = sum(c.shipping + c.goodwill + sum(line["amount"] for line in json.loads(c.lines)) for c in credits)
        if (amount := min(int(order.owed), worth - sum(credit.amount for credit in credits))) >= _LARGEST_STEP:
            report(f"  Order {order.number} gets a credit note for goods that were credited but never paid for.")
            new = {"id": f"{credits[-1].id}0", "last": credits[-1].id, "amount": amount}
            data = {"refund_id": new["id"], "kind": "refund", "amount": amount, "paid_out": 0}
            op.get_bind().execute(_ADD_CREDIT_NOTE, new)
            op.get_bind().execute(_ANNOUNCE, {"id": new["id"], "data": json.dumps(data)})


def _name_credited_units() -> None:
    order_ids = [row[0] for row in _rows("SELECT DISTINCT order_id FROM credits WHERE lines <> '[]'")]
    for start in range(0, len(order_ids), 1_000):
        ids, changed = order_ids[start : start + 1_000], []
        moves, returns = _of_orders("unit_moves", ids), _of_orders("returns", ids)
        for order_id, credits in _of_orders("credits", ids).items():
            on_returns: Counter[tuple[str, str, str]] = Counter()
            for credit in credits:
                own_return = next((each.id for each in returns[order_id] if each.refund_id == credit.id), None)
                lines = json.loads(credit.lines)
                for line in lines:
                    line["line"] = line["sku"]
                    line["units"] = list(_units(credit, line, moves[order_id], own_return, on_returns))
                changed.append({"id": credit.id, "value": lines})
        _store("credits", "lines", changed)


def _units(
    credit: Any, line: dict[str, Any], moves: list[Any], own_return: str | None, credited: Counter[tuple[str, str, str]]
) -> Iterator[dict[str, Any]]:
    """Those its own ledger entries name; then those on a return at the time; and then those that the shopper had."""
    left, on_return = line["quantity"], Counter[tuple[str, str, str]]()
    for move in (move for move in moves if move.line == line["sku"]):
        if move.reference == credit.id:
            left -= move.quantity
            yield {"sku": move.sku, "quantity": move.quantity, "where": "unsent" if move.source == "open" else "lost"}
        elif move.reference == own_return if own_return else move.at <= credit.created_at:
            leaves = (move.source, move.target) in (("returning", "shipped"), ("returned", "open"))
            on_return[move.reference, move.line, move.sku] += move.quantity * ((move.target == "returning") - leaves)
    for key, there in on_return.items():
        if (quantity := min(left, there if own_return else there - credited[key])) > 0:
            credited[key] += quantity
            left -= quantity
            yield {"sku": key[2], "quantity": quantity, "where": "on_return", "return_id": key[0]}
    if left > 0:
        yield {"sku": line["sku"], "quantity": left, "where": "with_shopper"}


def _hold_orders_refunded_outside() -> None:
    for order in _rows(_REFUNDED_OUTSIDE):
        report(f"  Order {order.number} is held for review. {_WHY_HELD}")
        for statement in _HOLD:
            op.get_bind().execute(sa.text(statement), {"credit": order.credit, "message": _WHY_HELD})


def _mark_orders_to_ship() -> None:
    mark = sa.text("UPDATE order_status SET to_ship = true WHERE number = :number")
    for rows in batches("order_status", "number", "state", "needs_review"):
        waiting = [row.number for row in rows if row.state in ("paid", "partially_fulfilled") and not row.needs_review]
        orders = _rows("SELECT number, id, terms FROM orders WHERE number IN :ids", waiting) if waiting else ()
        moves = _of_orders("unit_moves", [order.id for order in orders]) if orders else {}
        if marked := [{"number": o.number} for o in orders if _has_goods_to_ship(json.loads(o.terms), moves[o.id])]:
            op.get_bind().execute(mark, marked)


def _has_goods_to_ship(terms: dict[str, Any], moves: list[Any]) -> bool:
    unsent = {line["sku"]: line["quantity"] for line in terms["quote"]["lines"] if line["requires_shipping"]}
    for move in (move for move in moves if move.line in unsent):
        unsent[move.line] += move.quantity * ((move.target in ("open", "packed")) - (move.source in ("open", "packed")))
    return any(unsent.values()) and not (terms["pickup"] or {}).get("own")
