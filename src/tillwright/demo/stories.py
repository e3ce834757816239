"""What happens to an order once it is placed. A story yields the hours to wait before its next step."""

from collections.abc import Callable, Iterator

from tillwright.after_sale.edits.request import PricedUnits
from tillwright.after_sale.returns.records import Finding
from tillwright.orders.units import LineUnits
from tillwright.shop import Shop
from tillwright.values.fields import Units

Steps = Iterator[float]
Story = Callable[[Shop, str], Steps]


def delivered(shop: Shop, order_id: str) -> Steps:
    for suggested in shop.shipments.suggest(order_id):
        yield 5
        shipment = shop.shipments.create(order_id, location=suggested.location)
        yield 15
        _dispatch(shop, shipment.id)
        yield 44
        shop.shipments.deliver(shipment.id)


def waiting(shop: Shop, order_id: str) -> Steps:
    return iter(())


def paid_by_transfer(shop: Shop, order_id: str) -> Steps:
    yield 40
    shop.orders.mark_paid(order_id, note="Bank transfer received")
    yield from delivered(shop, order_id)


def collected(shop: Shop, order_id: str) -> Steps:
    yield 2
    shipment = shop.orders.mark_ready(order_id)
    yield 26
    shop.shipments.collect(shipment.id)


def sent_in_part(shop: Shop, order_id: str) -> Steps:
    """The first line goes ahead of one that is on backorder."""
    yield 18
    shipment = shop.shipments.create(order_id, location="main", lines=_first_line(shop, order_id))
    _dispatch(shop, shipment.id)
    yield 44
    shop.shipments.deliver(shipment.id)


def canceled(shop: Shop, order_id: str) -> Steps:
    yield 3
    shop.orders.cancel(order_id, reason="Ordered by mistake")


def lost(shop: Shop, order_id: str) -> Steps:
    yield 18
    shipment = shop.shipments.create(order_id)
    _dispatch(shop, shipment.id)
    yield 150
    shop.shipments.lose(shipment.id)


def partly_refunded(shop: Shop, order_id: str) -> Steps:
    yield from delivered(shop, order_id)
    yield 20
    shop.refunds.create(order_id, amount=800, reason="Arrived with a small chip", idempotency_key="chip")


def swapped(shop: Shop, order_id: str) -> Steps:
    """The shopper phones for another glaze before it is packed."""
    yield 2
    shop.orders.edit(
        order_id,
        remove=(LineUnits(sku="MUG-SAGE", quantity=2),),
        add=(PricedUnits("MUG-RUST", 2),),
        reason="Asked by phone",
        idempotency_key="glaze",
    )
    shop.orders.add_note(order_id, "Phoned to swap two mugs to rust. Pick four of a similar height.")
    yield from delivered(shop, order_id)


def added_to(shop: Shop, order_id: str) -> Steps:
    """The order then waits for its payment link to be paid."""
    yield 1
    shop.orders.edit(order_id, add=(PricedUnits("TAPER-PAIR", 2),), reason="Asked by email", idempotency_key="tapers")


def credited(shop: Shop, order_id: str) -> Steps:
    yield from delivered(shop, order_id)
    yield 6
    shop.refunds.create(order_id, amount=1000, to="store_credit", reason="Arrived late", idempotency_key="late")


def return_requested(shop: Shop, order_id: str) -> Steps:
    yield from delivered(shop, order_id)
    yield 30
    _ask_to_return(shop, order_id, _first_line(shop, order_id), "Larger than I expected")


def returned(shop: Shop, order_id: str) -> Steps:
    """The first line comes back."""
    yield from delivered(shop, order_id)
    yield 30
    lines = _first_line(shop, order_id)
    return_id = _ask_to_return(shop, order_id, lines, "The color does not suit the room")
    yield 4
    shop.returns.approve(return_id)
    yield 20
    shop.returns.ship(return_id)
    yield 48
    shop.returns.receive(return_id)
    shop.returns.inspect(return_id, tuple(Finding(line.sku, line.quantity, outcome="restock") for line in lines))
    shop.returns.refund(return_id)


def _ask_to_return(shop: Shop, order_id: str, lines: tuple[Units, ...], reason: str) -> str:
    buyer = shop.orders.get(order_id).customer_id
    return shop.store.request_return(order_id, lines, reason=reason, customer_id=buyer).id


def _first_line(shop: Shop, order_id: str) -> tuple[Units]:
    line = shop.orders.get(order_id).lines[0]
    return (Units(line.sku, line.quantity),)


def _dispatch(shop: Shop, shipment_id: str) -> None:
    shop.shipments.dispatch(shipment_id, carrier="Sample Post", tracking_number=f"SP{shipment_id[-9:].upper()}")
