"""Whether a shopper may still cancel an order, or correct its address, without asking the shop."""

from tillwright import profile
from tillwright.errors import Conflict
from tillwright.orders.history import History
from tillwright.runtime.db import Tx


def is_open(tx: Tx, history: History) -> bool:
    is_untouched = not history.within("packed") and not history.has_sent_goods
    return profile.current(tx).shoppers_change_orders and is_untouched and bool(history.within("open"))


def require_open(tx: Tx, history: History) -> None:
    if not is_open(tx, history):
        raise Conflict("This order can no longer be changed here. Please contact the shop.", code="too_late_to_change")
