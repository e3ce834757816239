"""Shipping methods, as staff keep them."""

from collections.abc import Iterator
from typing import Annotated

from msgspec.structs import replace
from sqlalchemy import Table, select

from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.inventory import locations
from tillwright.pricing import Area, Place, ShippingTariff
from tillwright.pricing.unusable import in_tariff, refuse_new
from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import cached_rules, edit_rules
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of_all
from tillwright.runtime.validation import Changes, PatchOf, check_currencies
from tillwright.values.addresses import Address, check_address
from tillwright.values.addresses.areas import in_area, tidy_area
from tillwright.values.fields import Code, Label, Limits, Name, Record
from tillwright.values.unusable import Unusable


class PartnerPoint(Record, frozen=True):
    """Someone else's counter or locker, which parcels are sent to."""

    code: Code
    name: Name
    address: Address


class ShippingMethod(ShippingTariff, frozen=True, kw_only=True):
    description: Label = ""
    zone: Annotated[tuple[Area, ...], Limits(max_length=1_000)] = ()  # everywhere, if empty
    location: Code | None = None  # tried first for stock
    pickup: bool = False  # collected from `pickup_points`, or else from the shop's own pickup locations
    pickup_points: Annotated[tuple[PartnerPoint, ...], Limits(max_length=5_000)] = ()
    active: bool = True

    def serves(self, place: Place) -> bool:
        return not self.zone or any(area.covers(place) for area in self.zone)


shipping_methods = Table(
    "shipping_methods",
    metadata,
    column("code", Key, primary_key=True),
    column("spec", Json(ShippingMethod)),
    column("created_at", Moment),
)
_ALL = select(shipping_methods.c.spec).order_by(shipping_methods.c.created_at, shipping_methods.c.code)


@cached_rules
def by_code(tx: Tx) -> dict[str, ShippingMethod]:
    return {method.code: method for method in tx.scalars(_ALL)}


def create(ctx: Context, method: ShippingMethod) -> ShippingMethod:
    """Adds a shipping method."""
    with ctx.write() as tx:
        edit_rules(tx)
        if method.code in by_code(tx):
            raise Conflict(f"There is already a shipping method {method.code!r}.", code="already_exists")
        method = _tidy(tx, method)
        refuse_new(_unusable(method))
        tx.insert(shipping_methods, code=method.code, spec=method, created_at=tx.now)
        events.record(tx, "shipping_method.created", method.code)
    return method


def get(ctx: Context, code: str) -> ShippingMethod:
    """One shipping method."""
    with ctx.read() as tx:
        return _require(tx, code)


def list_methods(ctx: Context, *, limit: Limit = 250, cursor: Cursor = None) -> Page[ShippingMethod]:
    """Shipping methods, oldest first."""
    with ctx.read() as tx:
        return page_of_all(by_code(tx), limit, cursor)


def update(ctx: Context, code: str, changes: Annotated[Changes, PatchOf(ShippingMethod, ("code",))]) -> ShippingMethod:
    """Changes a shipping method."""
    with ctx.write() as tx:
        edit_rules(tx)
        before = _require(tx, code)
        method = _tidy(tx, replace(before, **changes))
        refuse_new(_unusable(method), _unusable(before))
        tx.update(shipping_methods, code, spec=method)
        events.record(tx, "shipping_method.updated", code, fields=sorted(changes))
    return method


def delete(ctx: Context, code: str) -> None:
    """Removes a shipping method. Carts that chose it must choose again."""
    with ctx.write() as tx:
        edit_rules(tx)
        tx.delete(shipping_methods, _require(tx, code).code)
        events.record(tx, "shipping_method.deleted", code)


def _require(tx: Tx, code: str) -> ShippingMethod:
    if code not in by_code(tx):
        raise NotFound("There is no such shipping method.")
    return by_code(tx)[code]


def _check_prices(method: ShippingMethod) -> None:
    if not (method.prices or method.by_weight or method.by_value):
        raise InvalidInput("A shipping method needs `prices`, `by_weight` or `by_value`.", field="prices")
    if method.by_weight and (method.prices or method.by_value):
        raise InvalidInput("`by_weight` takes the place of `prices` and `by_value`.", field="by_weight")
    bands = (*(band.prices for band in method.by_weight), *(band.prices for band in method.by_value))
    for prices in (method.prices, method.free_over, *bands):
        check_currencies(prices, "prices")
    if any(band.at_least.keys() != band.prices.keys() for band in method.by_value):
        raise InvalidInput("A band's `at_least` and `prices` need the same currencies.", field="by_value")
    for currency in {currency for band in method.by_value for currency in band.prices}:
        if method.base_price(currency, 0) is None:
            message = f"Small orders have no price in {currency}. Give `prices`, or a band that starts at 0."
            raise InvalidInput(message, field="by_value")


def _tidy(tx: Tx, method: ShippingMethod) -> ShippingMethod:
    _check_prices(method)
    if len({point.code for point in method.pickup_points}) < len(method.pickup_points):
        raise InvalidInput("Each pickup point needs a code of its own.", field="pickup_points")
    if method.location:
        locations.require(tx, method.location)
    points = tuple(replace(p, address=check_address(p.address, "pickup_points")) for p in method.pickup_points)
    zone = tuple(tidy_area(area, "zone.") for area in method.zone)
    tax_class = method.tax_class and names.choose(tx, names.TAX_CLASS, method.tax_class, "tax_class")
    return replace(method, zone=zone, tax_class=tax_class, pickup_points=points, pickup=method.pickup or bool(points))


def _unusable(method: ShippingMethod) -> Iterator[Unusable]:
    yield from in_tariff(method)
    for area in method.zone:
        yield from in_area(area, "zone.")
