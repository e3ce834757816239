"""An addition that is not paid for in time comes off the order, and frees its stock."""

from collections.abc import Iterator
from datetime import datetime

from tillwright.after_sale import cancel
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.snapshot import Revision
from tillwright.orders.units import LineUnits
from tillwright.orders.writer import Writer
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import tasks
from tillwright.values.money import worth

TASK = "order.lapse"


def schedule(tx: Tx, revision: Revision, at: datetime) -> None:
    tasks.enqueue(tx, TASK, {"order_id": revision.order_id, "edit_id": revision.id}, after=at - tx.now)


def take_off(order: Writer, lacking: int) -> None:
    if lines := list(_newest_additions(order.history, lacking)):
        cancel.cancel_units(order, lines, cause="addition_lapsed")
    if to_pay := order.history.balance.to_pay:
        order.alert(
            "payment_overdue",
            f"A change to this order left {order.money(to_pay)} to pay, which is overdue.",
            again=True,
        )


def _newest_additions(history: History, lacking: int) -> Iterator[LineUnits]:
    """As few unsent units as make up what is lacking. A swap cost nothing, and stays."""
    asked = {each.id: each for each in history.revisions if each.pay_by}
    credited = units.credited(history)
    for portion in reversed(history.within("open", "packed")):
        line = history.lines[portion.line]
        if lacking > 0 and line.total and line.revision in asked and line.id not in asked[line.revision].terms.swaps:
            quantity = min(portion.quantity, -(-lacking * line.quantity // line.total))
            lacking -= worth(line.total, line.quantity, credited[line.id], quantity)
            yield LineUnits(sku=portion.sku, quantity=quantity, line=line.id)
