"""Reading and counting stock."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import select

from tillwright.errors import OutOfStock
from tillwright.inventory import movements, shortfalls
from tillwright.inventory.movements import NewMovement
from tillwright.inventory.placement import on_offer
from tillwright.inventory.tables import stock
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among

_s = stock.c
_LEVELS = select(stock).where(among(_s.sku, "skus")).order_by(_s.sku, _s.location)
_LOCKED_LEVELS = _LEVELS.with_for_update()


class Level(Struct, frozen=True):
    on_hand: int = 0
    held: int = 0
    committed: int = 0
    available: int = 0


def levels(tx: Tx, skus: Iterable[str], *, lock: bool = False) -> dict[str, dict[str, Level]]:
    """By SKU and location. A SKU that never had stock is left out."""
    found: dict[str, dict[str, Level]] = {}
    for sku, location, on_hand, held, committed in tx.all(_LOCKED_LEVELS if lock else _LEVELS, skus=list(skus)):
        found.setdefault(sku, {})[location] = Level(on_hand, held, committed, on_hand - held - committed)
    return found


def available(tx: Tx, skus: Iterable[str], *, lock: bool = False) -> dict[str, dict[str, int]]:
    found = levels(tx, skus, lock=lock)
    return {sku: {code: level.available for code, level in there.items()} for sku, there in found.items()}


def claim(tx: Tx, moves: Sequence[NewMovement], seen: Mapping[str, Mapping[str, int]]) -> None:
    """Applies holds or commitments, given what was `seen` to be available when they were placed.

    Each conditional move guards its own location. Where another location is short, the shop as a whole is guarded too.
    """
    _guard_whole_shop(tx, moves, _claimed(moves), seen)
    movements.apply(tx, moves)


def _claimed(moves: Sequence[NewMovement]) -> Counter[str]:
    """How many fewer these leave available, of each SKU that they must not leave short."""
    guarded, fewer = {each.sku for each in moves if each.conditional}, Counter[str]()
    for each in (each for each in moves if each.sku in guarded):
        on_hand, held, committed = movements.EFFECTS[each.kind]
        fewer[each.sku] += (held + committed - on_hand) * each.quantity
    return +fewer


def _guard_whole_shop(
    tx: Tx, moves: Sequence[NewMovement], claimed: Mapping[str, int], seen: Mapping[str, Mapping[str, int]]
) -> None:
    if any(count < 0 for sku in claimed for count in seen.get(sku, {}).values()):
        locked = available(tx, {each.sku for each in moves}, lock=True)
        if any(sum(locked.get(sku, {}).values()) < quantity for sku, quantity in claimed.items()):
            raise OutOfStock("There is not enough stock.", shortages=[])


def move(tx: Tx, moves: Sequence[NewMovement]) -> None:
    """Applies any movements, and tells staff where a change to the stock on hand leaves orders short."""
    if claimed := _claimed(moves):
        _guard_whole_shop(tx, moves, claimed, available(tx, claimed))
    movements.apply(tx, moves)
    fewer = [each for each in moves if movements.EFFECTS[each.kind][0] * each.quantity < 0]
    after = levels(tx, {each.sku for each in fewer}) if fewer else {}
    for each in fewer:
        sku, location, level = each.sku, each.location, after[each.sku][each.location]
        if each.kind == "dispatch":
            if level.on_hand < 0:
                shortfalls.report(tx, sku, location, f"{-level.on_hand} more {sku} left {location} than were counted.")
        elif (short := min(-level.available, level.held + level.committed)) > 0:
            shortfalls.report(tx, sku, location, f"Orders at {location} are now {short} short of {sku}.")


def total(by_location: Mapping[str, Level], active: Iterable[str]) -> Level:
    """Stock at a location that is switched off is on hand, but not available."""
    whole = Level(*(sum(getattr(level, name) for level in by_location.values()) for name in Level.__struct_fields__))
    return replace(whole, available=on_offer({code: level.available for code, level in by_location.items()}, active))


def set_on_hand(tx: Tx, counts: Mapping[tuple[str, str], int], note: str | None = None) -> int:
    """Records counts by (SKU, location), leaving holds and commitments alone. Returns how many differed.

    The caller holds the locks of the SKUs' variants, which covers stock rows that do not exist yet.
    """
    before = levels(tx, {sku for sku, _ in counts}, lock=True)
    differences = (
        (sku, location, count - before.get(sku, {}).get(location, Level()).on_hand)
        for (sku, location), count in counts.items()
    )
    moves = [NewMovement("count", sku, place, change, note=note) for sku, place, change in differences if change]
    move(tx, moves)
    return len(moves)
