"""A quote as a payment page shows it: items that sum to exactly its total, and a summary."""

from typing import NamedTuple

from tillwright.pricing import Quote

MAX_ITEMS = 100
MAX_QUANTITY = 999_999


class Item(NamedTuple):
    name: str
    unit_amount: int
    quantity: int = 1


def summary(quote: Quote, longest: int) -> str:
    """Describes the payment until its order has a number."""
    goods = ", ".join(f"{line.quantity} × {line.title}" for line in quote.lines) or "Your order"
    return goods if len(goods) <= longest else f"{goods[: longest - 1]}…"


def items(quote: Quote, step: int, longest_name: int) -> list[Item]:
    """Discounts are folded into their lines, since pages take no negative amounts."""

    def named(name: str) -> str:
        return name[: longest_name - 20].strip() or "Item"  # with room for a quantity

    goods = []
    for line in quote.lines:
        name = named(" / ".join((line.title, *line.options.values())))
        each, uneven = divmod(line.left, line.quantity)
        as_one = uneven or line.quantity > MAX_QUANTITY
        goods.append(Item(f"{name} × {line.quantity}", line.left) if as_one else Item(name, each, line.quantity))
    extras = [Item(named(quote.shipping.name), quote.totals.shipping)] if quote.shipping else []
    if quote.totals.tax_added:
        extras.append(Item("Tax", quote.totals.tax_added))
    room = MAX_ITEMS - len(extras)
    if len(goods) > room:
        rest = goods[room - 1 :]
        goods[room - 1 :] = [Item(f"{len(rest)} more products", _sum(rest))]
    listed = goods + extras
    if _sum(listed) != quote.totals.total or any(item.unit_amount % step for item in listed):
        return [Item("Your order", quote.totals.total)]
    return listed


def _sum(listed: list[Item]) -> int:
    return sum(item.unit_amount * item.quantity for item in listed)
