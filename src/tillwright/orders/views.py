"""Orders as callers see them."""

from collections import Counter

from msgspec import Struct

from tillwright.orders import units
from tillwright.orders.balance import Money
from tillwright.orders.history import History
from tillwright.orders.records import State
from tillwright.orders.snapshot import CardShare
from tillwright.pricing import Adjustment, ShippingCharge, Totals
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant


class Replacement(Struct, frozen=True):
    """Units of a line that an exchange has made another variant."""

    sku: str
    options: dict[str, str]
    quantity: int


class OrderLine(Struct, frozen=True):
    id: str
    sku: str
    title: str
    options: dict[str, str]
    image: str | None
    quantity: int
    unit_price: int
    discount: int
    tax: int
    total: int
    requires_shipping: bool
    gift_card: bool
    units: dict[str, int]  # where they are: open, packed, shipped, lost, written_off, returning, returned, canceled
    credited: int
    exchanged_for: list[Replacement]
    edit_id: str | None  # the edit that added it


class Order(Struct, frozen=True, kw_only=True):
    id: str
    number: int
    state: State
    needs_review: bool
    placed_at: Instant
    customer_id: str | None
    email: str
    name: str | None
    currency: str
    prices_include_tax: bool
    lines: list[OrderLine]
    adjustments: tuple[Adjustment, ...]
    totals: Totals  # as placed
    money: Money
    payment_method: str | None
    gift_cards: tuple[CardShare, ...]  # that it was placed with
    shipping: ShippingCharge | None
    shipping_address: Address | None
    billing_address: Address | None
    pickup: PickupPoint | None
    note: str | None
    metadata: dict[str, str]


def view(history: History) -> Order:
    quote, contact, credited = history.terms.quote, history.contact, units.credited(history)
    where: dict[str, Counter[str]] = {line_id: Counter() for line_id in history.lines}
    variants: dict[str, Counter[str]] = {line_id: Counter() for line_id in history.lines}
    for (bucket, line_id, sku), quantity in history.units().items():
        if quantity:
            where[line_id][bucket] += quantity
            variants[line_id][sku] += quantity
    return Order(
        id=history.id,
        number=history.number,
        state=history.state,
        needs_review=history.needs_review,
        placed_at=history.placed_at,
        customer_id=history.customer_id,
        email=contact.email,
        name=history.name,
        currency=quote.currency,
        prices_include_tax=quote.prices_include_tax,
        lines=[
            OrderLine(
                id=line.id,
                sku=line.sku,
                title=line.title,
                options=line.options,
                image=line.image,
                quantity=line.quantity,
                unit_price=line.unit_price,
                discount=line.discount,
                tax=line.tax,
                total=line.total,
                requires_shipping=line.requires_shipping,
                gift_card=line.gift_card,
                units=dict(where[line.id]),
                credited=credited[line.id],
                exchanged_for=[
                    Replacement(sku, history.options_of(line.id, sku), quantity)
                    for sku, quantity in variants[line.id].items()
                    if sku != line.sku
                ],
                edit_id=line.revision,
            )
            for line in history.lines.values()
        ],
        adjustments=quote.adjustments,
        totals=quote.totals,
        money=history.balance.money,
        payment_method=history.terms.payment_method,
        gift_cards=history.terms.gift_cards,
        shipping=history.shipping,
        shipping_address=history.shipping_address,
        billing_address=contact.billing_address,
        pickup=history.pickup,
        note=contact.note,
        metadata=contact.metadata,
    )
