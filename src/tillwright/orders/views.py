"""Orders as callers see them."""

from collections import Counter

from msgspec import Struct

from tillwright.orders.book import Book, Money
from tillwright.orders.types import State
from tillwright.payments.records import Method
from tillwright.pricing import Adjustment, ShippingCharge, Totals
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant


class OrderLine(Struct, frozen=True):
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
    units: dict[str, int]  # where they are: open, packed, shipped, lost, written_off, returning, returned, canceled
    credited: int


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
    totals: Totals
    money: Money
    payment_method: Method | None
    shipping: ShippingCharge | None
    shipping_address: Address | None
    billing_address: Address | None
    pickup: PickupPoint | None
    note: str | None
    metadata: dict[str, str]


def view(book: Book) -> Order:
    quote, contact, credited = book.terms.quote, book.contact, book.credited()
    where: dict[str, Counter[str]] = {sku: Counter() for sku in book.lines}
    for (bucket, line, _), quantity in book.units().items():
        if quantity:
            where[line][bucket] += quantity
    return Order(
        id=book.id,
        number=book.number,
        state=book.state,
        needs_review=book.needs_review,
        placed_at=book.placed_at,
        customer_id=book.customer_id,
        email=contact.email,
        name=book.name,
        currency=quote.currency,
        prices_include_tax=quote.prices_include_tax,
        lines=[
            OrderLine(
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
                units=dict(where[line.sku]),
                credited=credited[line.sku],
            )
            for line in quote.lines
        ],
        adjustments=quote.adjustments,
        totals=quote.totals,
        money=book.money,
        payment_method=book.terms.payment_method,
        shipping=quote.shipping,
        shipping_address=book.shipping_address,
        billing_address=contact.billing_address,
        pickup=book.terms.pickup,
        note=contact.note,
        metadata=contact.metadata,
    )
