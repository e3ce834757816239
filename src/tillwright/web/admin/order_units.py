"""What an order's units are called, and which of them a form can offer."""

from collections import Counter
from collections.abc import Iterable

from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.records import Portion, Whereabouts
from tillwright.orders.views import Order
from tillwright.values.fields import Units
from tillwright.web.admin.office import Office


def history_of(office: Office, order: Order) -> History:
    with office.shop.ctx.read() as tx:
        return loading.load(tx, order.id)


def item_name(office: Office, order: Order, sku: str) -> str:
    """As it was when it was ordered or exchanged, whatever the catalog says now."""
    if line := next((line for line in order.lines if line.sku == sku), None):
        return ", ".join([line.title, *line.options.values()])
    history = history_of(office, order)
    for _, line_id, sent in history.units():
        if sent == sku:
            return ", ".join([history.lines[line_id].title, *(history.options_of(line_id, sku).values() or [sku])])
    return sku


def contents(office: Office, order: Order, lines: Iterable[Units | Portion]) -> str:
    return "\n".join(f"{n} × {item_name(office, order, sku)}" for sku, n in units.count(lines).items())


def with_shopper(history: History) -> Counter[str]:
    """Goods that can come back, by the SKU that was really sent."""
    return units.count(history.to_ship("shipped"))


def unsettled_on(history: History, return_id: str) -> Counter[str]:
    return units.count(units.uncredited_on_returns(history).get(return_id, ()))


def unsettled_lost(history: History) -> Counter[str]:
    lost = history.within("lost")
    return units.count(units.take(units.count(lost), lost, units.uncredited_gone(history)))


def refundable(history: History) -> dict[Whereabouts, Counter[str]]:
    on_returns = units.uncredited_on_returns(history).values()
    return {
        "unsent": units.count(history.within("open", "packed")),
        "with_shopper": units.count(units.uncredited_with_shopper(history)),
        "lost": unsettled_lost(history),
        "on_return": units.count(portion for portions in on_returns for portion in portions),
    }
