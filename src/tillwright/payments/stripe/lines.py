"""A quote as Stripe shows it: line items that sum to exactly its total, and a summary."""

from typing import TYPE_CHECKING, NamedTuple

from tillwright.payments.stripe.amounts import step, to_stripe
from tillwright.pricing import Quote

if TYPE_CHECKING:
    from stripe.params.checkout import SessionCreateParamsLineItem

MAX_LINE_ITEMS = 100
MAX_QUANTITY = 999_999
_LONGEST_SUMMARY = 200


class _Item(NamedTuple):
    name: str
    unit_amount: int
    quantity: int = 1


def summary(quote: Quote) -> str:
    """Describes the payment until its order has a number."""
    goods = ", ".join(f"{line.quantity} × {line.title}" for line in quote.lines)
    return goods if len(goods) <= _LONGEST_SUMMARY else f"{goods[: _LONGEST_SUMMARY - 1]}…"


def line_items(quote: Quote) -> list["SessionCreateParamsLineItem"]:
    """Discounts are folded into their lines, since Stripe takes no negative amounts."""
    goods = []
    for line in quote.lines:
        name = " / ".join((line.title, *line.options.values()))[:230]
        each, uneven = divmod(line.left, line.quantity)
        as_one = uneven or line.quantity > MAX_QUANTITY
        goods.append(_Item(f"{name} × {line.quantity}", line.left) if as_one else _Item(name, each, line.quantity))
    extras = [_Item(quote.shipping.name[:230], quote.totals.shipping)] if quote.shipping else []
    if quote.totals.tax_added:
        extras.append(_Item("Tax", quote.totals.tax_added))
    room = MAX_LINE_ITEMS - len(extras)
    if len(goods) > room:
        rest = goods[room - 1 :]
        goods[room - 1 :] = [_Item(f"{len(rest)} more products", sum(i.unit_amount * i.quantity for i in rest))]
    items = goods + extras
    if any(item.unit_amount % step(quote.currency) for item in items):
        items = [_Item("Your order", quote.totals.total)]
    return [
        {
            "quantity": item.quantity,
            "price_data": {
                "currency": quote.currency.lower(),
                "unit_amount": to_stripe(item.unit_amount, quote.currency),
                "product_data": {"name": item.name.strip() or "Item"},
            },
        }
        for item in items
    ]
