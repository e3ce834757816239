"""Counting a variant's stock, and moving it between locations."""

from tillwright.catalog import skus, stored_products
from tillwright.catalog.skus import StockedVariant
from tillwright.errors import Conflict, InvalidInput, OutOfStock
from tillwright.inventory import levels, locations
from tillwright.inventory.levels import Level
from tillwright.inventory.movements import NewMovement
from tillwright.inventory.placement import Shortage
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.outbox import events
from tillwright.values.fields import Code, Count, IdempotencyKey, Label, Quantity, SignedCount


def adjust(
    ctx: Context,
    sku: str,
    *,
    location: Code = locations.MAIN,
    change: SignedCount | None = None,
    on_hand: Count | None = None,
    note: Label | None = None,
    idempotency_key: IdempotencyKey | None = None,
) -> StockedVariant:
    """Adds `change` to the stock on hand, or sets it to a counted `on_hand`. Holds are left alone."""
    if (change is None) == (on_hand is None):
        raise InvalidInput("Give either `change` or `on_hand`.", field="change")
    with ctx.write() as tx:
        if _is_new_request(tx, sku, idempotency_key, (location, change, on_hand, note)):
            locations.require(tx, location)
            events.record(tx, "stock.adjusted", sku, location=location, change=change, on_hand=on_hand)
            if on_hand is not None:
                levels.set_on_hand(tx, {(sku, location): on_hand}, note)
            elif change:
                there = _locked_level(tx, sku, location).on_hand
                if change < 0 and there + change < 0:
                    raise Conflict(f"Only {there} of {sku} are on hand at {location}.", code="exceeds_on_hand")
                levels.move(tx, [NewMovement("adjust", sku, location, change, note=note)])
        return skus.read(tx, sku)


def transfer(
    ctx: Context,
    sku: str,
    *,
    from_location: Code,
    to_location: Code,
    quantity: Quantity,
    note: Label | None = None,
    idempotency_key: IdempotencyKey | None = None,
) -> StockedVariant:
    """Moves available stock to another location. What checkouts and orders have claimed stays where it is."""
    if from_location == to_location:
        raise InvalidInput("Choose two different locations.", field="to_location")
    with ctx.write() as tx:
        if _is_new_request(tx, sku, idempotency_key, (from_location, to_location, quantity, note)):
            source = locations.require(tx, from_location, "from_location")
            locations.require(tx, to_location, "to_location")
            if (free := max(0, _locked_level(tx, sku, from_location).available)) < quantity:
                message = f"Only {free} of {sku} at {source.name} are free of checkouts and orders."
                raise OutOfStock(message, shortages=[Shortage(sku, quantity, free)])
            ends = {"from_location": from_location, "to_location": to_location}
            events.record(tx, "stock.transferred", sku, **ends, quantity=quantity)
            changes = ((from_location, -quantity), (to_location, quantity))
            levels.move(tx, [NewMovement("transfer", sku, location, change, note=note) for location, change in changes])
        return skus.read(tx, sku)


def _is_new_request(tx: Tx, sku: str, key: str | None, request: object) -> bool:
    """Locks the variant, which must be one whose stock is counted."""
    stored_products.owners(tx, [sku], lock=True)
    variant, once = skus.read(tx, sku), Once(f"sku:{sku}", key, request)
    if once.recall(tx):
        return False
    if not variant.track_inventory:
        raise Conflict(f"{sku} sells without limit. Turn on stock tracking for it first.", code="not_tracked")
    once.remember(tx, sku)
    return True


def _locked_level(tx: Tx, sku: str, location: str) -> Level:
    return levels.levels(tx, [sku], lock=True).get(sku, {}).get(location, Level())
