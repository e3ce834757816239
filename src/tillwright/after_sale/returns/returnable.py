"""What a shopper may still ask to send back."""

from collections import Counter
from datetime import datetime, timedelta

from tillwright import profile
from tillwright.after_sale.returns import records
from tillwright.fulfillment import shipments
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.runtime.db import Tx
from tillwright.values.fields import Units


def by_shopper(tx: Tx, history: History) -> list[Units]:
    """The window runs from delivery, or else from dispatch."""
    return [Units(*entry) for entry in units.count(units.take(_in_window(tx, history), unclaimed(history))).items()]


def unclaimed(history: History) -> list[Portion]:
    """Shipped goods that the shopper has, and has had no money back for."""
    return [p for p in units.uncredited_with_shopper(history) if history.lines[p.line].requires_shipping]


def _in_window(tx: Tx, history: History) -> Counter[str]:
    """Each earlier return is set against the shipment whose window was next to close."""
    window = timedelta(days=profile.current(tx).return_window_days)
    sent: list[tuple[datetime, datetime, Counter[str]]] = [
        (s.dispatched_at, (s.delivered_at or s.dispatched_at) + window, units.count(s.lines))
        for s in shipments.of_orders(tx, [history.id])
        if s.dispatched_at and s.state != "lost"
    ]
    for returned in records.of_orders(tx, [history.id]):
        back, at = units.count(records.came_back(returned) if returned.state != "rejected" else ()), returned.created_at
        for _, _, left in sorted(sent, key=lambda shipment: (shipment[0] > at, shipment[1] <= at, shipment[1])):
            taken = left & back
            left -= taken
            back -= taken
    return sum((left for _, closes, left in sent if tx.now < closes), Counter())
