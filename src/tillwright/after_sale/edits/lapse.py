"""An addition that is not paid for in time comes off the order, and frees its stock."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from tillwright import profile
from tillwright.after_sale import cancel
from tillwright.billing import awaiting
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.snapshot import Revision, lines_of
from tillwright.orders.units import LineUnits
from tillwright.orders.writer import Writer
from tillwright.payments.manual import MANUAL
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import tasks
from tillwright.values.money import worth

TASK = "order.lapse"


def schedule(tx: Tx, revision: Revision, at: datetime) -> None:
    tasks.enqueue(tx, TASK, {"order_id": revision.order_id, "edit_id": revision.id}, after=at - tx.now)


def with_deadline(tx: Tx, before: History, revision: Revision) -> Revision:
    """One that asks for more sets a new deadline. Any other carries on that of an edit that is still unpaid."""
    earlier, _ = awaiting.unpaid_edit(before) or (None, 0)
    asks_for_more = revision.to_pay > before.balance.to_pay and not awaiting.is_canceled_if_unpaid(before)
    if not (asks_for_more or (earlier and revision.to_pay)):
        return revision
    shop, carried, swaps = profile.current(tx), set(earlier.lapsing if earlier else ()), revision.terms.swaps
    days = shop.manual_payment_days if before.terms.payment_method == MANUAL else shop.payment_link_days
    own = (line for line in lines_of(revision.terms.quote, revision.id) if line not in swaps or swaps[line] in carried)
    pay_by = earlier.pay_by if earlier and not asks_for_more else tx.now + timedelta(days=days)
    return replace(revision, pay_by=pay_by, lapsing=(*sorted(carried), *own))


def take_off(order: Writer, revision: Revision, lacking: int) -> None:
    if lines := list(_newest_additions(order.history, set(revision.lapsing), lacking)):
        cancel.cancel_units(order, lines, cause="addition_lapsed")
    if to_pay := order.history.balance.to_pay:
        order.alert(
            "payment_overdue",
            f"A change to this order left {order.money(to_pay)} to pay, which is overdue.",
            again=True,
        )


def _newest_additions(history: History, lapsing: set[str], lacking: int) -> Iterator[LineUnits]:
    """As few unsent units as make up what is lacking."""
    credited = units.credited(history)
    for portion in reversed(history.within("open", "packed")):
        line = history.lines[portion.line]
        if lacking > 0 and line.total and line.id in lapsing:
            quantity = min(portion.quantity, -(-lacking * line.quantity // line.total))
            lacking -= worth(line.total, line.quantity, credited[line.id], quantity)
            yield LineUnits(sku=portion.sku, quantity=quantity, line=line.id)
