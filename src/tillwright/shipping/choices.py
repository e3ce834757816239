"""The methods and pickup points that carts choose from."""

from msgspec import Struct

from tillwright import profile
from tillwright.inventory import locations
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import cached_rules
from tillwright.shipping.methods import ShippingMethod, by_code
from tillwright.values.addresses import Address
from tillwright.values.money import exponents


class PickupPoint(Struct, frozen=True):
    code: str
    name: str
    address: Address | None
    own: bool  # one of the shop's locations, whose stock alone can be collected there


@cached_rules
def offered(tx: Tx) -> dict[str, tuple[ShippingMethod, dict[str, PickupPoint]]]:
    """Active methods with their pickup points. Pickup locations with no method of their own get a free one."""
    home = profile.current(tx).address
    own = {
        code: PickupPoint(code, place.name, place.address or home, own=True)
        for code, place in locations.by_code(tx).items()
        if place.pickup and place.active
    }
    methods = dict(by_code(tx))
    if own and not any(method.pickup and not method.pickup_points for method in methods.values()):
        free = ShippingMethod(code="pickup", name="Pick up", prices=dict.fromkeys(exponents(), 0), pickup=True)
        methods.setdefault(free.code, free)

    def points(method: ShippingMethod) -> dict[str, PickupPoint]:
        if method.pickup_points:
            return {p.code: PickupPoint(p.code, p.name, p.address, own=False) for p in method.pickup_points}
        return {c: point for c, point in own.items() if method.pickup and method.location in (None, c)}

    return {code: (m, points(m)) for code, m in methods.items() if m.active and (points(m) or not m.pickup)}
