"""What staff ask an edit to do."""

from typing import Annotated

from msgspec import Struct

from tillwright.orders.units import LineUnitList
from tillwright.values.addresses import Address
from tillwright.values.fields import MAX_LINES, Amount, Limits, Units


class PricedUnits(Units, frozen=True, kw_only=True):
    unit_price: Amount | None = None  # today's, if left out


PricedUnitList = Annotated[tuple[PricedUnits, ...], Limits(max_length=MAX_LINES)]


class Request(Struct, frozen=True):
    add: PricedUnitList = ()
    remove: LineUnitList = ()
    shipping_method: str | None = None
    pickup_point: str | None = None
    shipping_price: int | None = None
    shipping_address: Address | None = None
    reason: str = ""
