"""What an order's units are called, and which of them a form can offer."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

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


def line_name(office: Office, order: Order, sku: str, line_id: str | None) -> str:
    """The same, telling apart the lines of a SKU that stands on several."""
    name = item_name(office, order, sku)
    for number, line in enumerate(order.lines, 1):
        if line.id == line_id and sku in _on_several_lines(order):
            price = office.money(line.unit_price, order.currency)
            return f"{name} (line {number}, {'added' if line.edit_id else 'ordered'} at {price})"
    return name


def contents(office: Office, order: Order, lines: Iterable[Units | Portion]) -> str:
    return "\n".join(f"{n} × {item_name(office, order, sku)}" for sku, n in units.count(lines).items())


def by_key(order: Order, portions: Iterable[Portion]) -> Counter[str]:
    """By what a form calls them: the SKU, and before it the line's number where the SKU stands on several.

    No SKU begins with a space, so the two kinds of key cannot be confused.
    """
    numbers, counted = {line.id: number for number, line in enumerate(order.lines, 1)}, Counter[str]()
    repeated = _on_several_lines(order)
    for each in portions:
        key = f" {numbers[each.line]} {each.sku}" if each.sku in repeated else each.sku
        counted[key] += each.quantity
    return counted


def of_key(order: Order, key: str) -> tuple[str, str | None]:
    """The SKU, and the line if the key names one."""
    named = re.fullmatch(r" ([1-9][0-9]{0,5}) (.+)", key)
    if named and int(named[1]) <= len(order.lines):
        return named[2], order.lines[int(named[1]) - 1].id
    return key, None


def key_name(office: Office, order: Order, key: str) -> str:
    return line_name(office, order, *of_key(order, key))


def asked_for(order: Order, key: str, quantity: int) -> dict[str, Any]:
    """As use cases take them."""
    sku, line = of_key(order, key)
    return {"sku": sku, "quantity": quantity} | ({"line": line} if line else {})


def with_shopper(history: History) -> list[Portion]:
    """Goods that can come back, by the SKU that was really sent."""
    return history.to_ship("shipped")


def unsettled_on(history: History, return_id: str) -> list[Portion]:
    return units.uncredited_on_returns(history).get(return_id, [])


def unsettled_lost(history: History) -> list[Portion]:
    lost = history.within("lost")
    return units.take(units.count(lost), lost, units.uncredited_gone(history))


def unsent(history: History) -> list[Portion]:
    return history.within("open", "packed")


def refundable(history: History) -> dict[Whereabouts, list[Portion]]:
    """Without the gift cards that have been issued, which are chosen one by one."""
    kept = units.uncredited_with_shopper(history)
    return {
        "unsent": unsent(history),
        "with_shopper": [portion for portion in kept if not history.lines[portion.line].gift_card],
        "lost": unsettled_lost(history),
        "on_return": [portion for portions in units.uncredited_on_returns(history).values() for portion in portions],
    }


def _on_several_lines(order: Order) -> set[str]:
    lines = Counter(sku for line in order.lines for sku in (line.sku, *(it.sku for it in line.exchanged_for)))
    return {sku for sku, count in lines.items() if count > 1}
