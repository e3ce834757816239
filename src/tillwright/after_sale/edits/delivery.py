"""Decides how an edited order will reach its shopper, or why it cannot."""

from msgspec import Struct

from tillwright import profile, shipping
from tillwright.after_sale import address
from tillwright.after_sale.edits.request import Request
from tillwright.errors import InvalidInput, WrongState
from tillwright.orders.history import History
from tillwright.pricing import Place
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.shipping import PickupPoint, ShippingMethod
from tillwright.values.addresses import Address, place_of


class Delivery(Struct, frozen=True):
    place: Place  # whose tax is charged
    address: Address | None = None  # if it changes
    method: ShippingMethod | None = None  # if it changes
    pickup: PickupPoint | None = None


def decide(ctx: Context, tx: Tx, history: History, request: Request) -> Delivery:
    new_address = request.shipping_address if request.shipping_address != history.shipping_address else None
    if not _changes_method(history, request):
        if new_address:
            address.check(ctx, tx, history, new_address)
        return Delivery(place_of(new_address) if new_address else address.tax_place(tx, history), new_address)
    if history.has_sent_goods:
        raise WrongState("Goods on this order have been sent, so its shipping method cannot be changed.")
    method, point = _method(tx, history, request)
    if point:
        if new_address:
            raise InvalidInput("An order that is collected has no delivery address.", field="shipping_address")
        place = place_of(point.address) if point.address else profile.current(tx).home()
    else:
        if (going_to := new_address or history.shipping_address) is None:
            raise InvalidInput("Give a delivery address.", code="address_required", field="shipping_address")
        if not method.serves(place := place_of(going_to)):
            raise not_open(method.code)
    if history.has_goods:  # until now, its goods were taxed where they were going
        address.require_same_tax(ctx, tx, history, place)
    return Delivery(place, new_address, method, point)


def not_open(code: str) -> InvalidInput:
    message = f"The shipping method {code!r} is not open to this order and address."
    return InvalidInput(message, code="shipping_method_unavailable", field="shipping_method")


def _changes_method(history: History, request: Request) -> bool:
    """Naming the order's own method keeps what was paid for it, unless that was credited with its goods."""
    is_same_method = request.shipping_method in (None, history.has_goods and history.shipping and history.shipping.code)
    is_same_point = request.pickup_point in (None, history.pickup and history.pickup.code)
    return not (is_same_method and is_same_point and request.shipping_price is None)


def _method(tx: Tx, history: History, request: Request) -> tuple[ShippingMethod, PickupPoint | None]:
    code = request.shipping_method or (history.shipping.code if history.shipping else "")
    if code not in (offered := shipping.offered(tx)):
        raise not_open(code)
    method, points = offered[code]
    if not (method.pickup or request.pickup_point):
        return method, None
    implied = history.pickup.code if history.pickup and history.pickup.code in points else None
    chosen = request.pickup_point or implied or (next(iter(points)) if len(points) == 1 else None)
    if chosen is None:
        raise InvalidInput("Choose a pickup point.", code="pickup_point_required", field="pickup_point")
    if chosen not in points:
        message = f"{chosen!r} is not a pickup point of {method.name}."
        raise InvalidInput(message, code="unknown_pickup_point", field="pickup_point")
    return method, points[chosen]
