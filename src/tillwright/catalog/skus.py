"""Staff's view of single variants, with their stock."""

from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, select

from tillwright.catalog import products, store
from tillwright.catalog.tables import products as product_rows
from tillwright.catalog.tables import variants
from tillwright.catalog.types import Product, Variant
from tillwright.context import Context
from tillwright.db import Row, Tx
from tillwright.db.idempotency import Once
from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.fields import Code, Count, IdempotencyKey, Label, SignedCount
from tillwright.inventory import levels, locations, movements
from tillwright.inventory.levels import Level
from tillwright.outbox import events
from tillwright.paging import Cursor, Limit, Page, page_of
from tillwright.validation import Changes, PatchOf

_v = variants.c
_SKUS = select(_v.sku, _v.product_id, _v.spec, product_rows.c.title).join(product_rows)
_ONE = _SKUS.where(_v.sku == bindparam("sku"))
_PAGE = _SKUS.where(_v.sku > bindparam("after")).order_by(_v.sku).limit(bindparam("size"))


class StockedVariant(Variant, frozen=True, kw_only=True):
    product_id: str
    title: str
    stock: Level  # summed over locations
    locations: dict[str, Level]


def get(ctx: Context, sku: str) -> StockedVariant:
    """A variant with its stock."""
    with ctx.read() as tx:
        return _read(tx, sku)


def list_skus(ctx: Context, *, limit: Limit = 50, cursor: Cursor = None) -> Page[StockedVariant]:
    """Variants with their stock, by SKU."""
    with ctx.read() as tx:
        rows = tx.all(_PAGE, after=cursor or "", size=limit + 1)
        return page_of(rows, limit, "sku", lambda shown: _stocked(tx, shown))


def update(ctx: Context, sku: str, changes: Annotated[Changes, PatchOf(Variant, ("sku",))]) -> StockedVariant:
    """Changes a variant. `prices` replaces the whole list of currencies."""
    with ctx.write() as tx:
        product = _locked_product(tx, sku)
        changed = tuple(replace(v, **changes) if v.sku == sku else v for v in product.variants)
        products.save(tx, replace(product, variants=changed))
        return _read(tx, sku)


def delete(ctx: Context, sku: str) -> None:
    """Removes a variant from its product."""
    with ctx.write() as tx:
        product = _locked_product(tx, sku)
        if len(product.variants) == 1:
            raise Conflict("A product needs a variant. Delete the product instead.", code="last_variant")
        products.save(tx, replace(product, variants=tuple(v for v in product.variants if v.sku != sku)))


def adjust_stock(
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
    once = Once(f"sku:{sku}", idempotency_key, (location, change, on_hand, note))
    with ctx.write() as tx:
        if not store.owners(tx, [sku], lock=True):
            raise NotFound("There is no such SKU.")
        locations.require(tx, location)
        if not once.recall(tx):
            once.remember(tx, sku)
            events.record(tx, "stock.adjusted", sku, location=location, change=change, on_hand=on_hand)
            if on_hand is not None:
                levels.set_on_hand(tx, {(sku, location): on_hand}, note)
            elif change:
                _add(tx, sku, location, change, note)
        return _read(tx, sku)


def _add(tx: Tx, sku: str, location: str, change: int, note: str | None) -> None:
    there = levels.levels(tx, [sku], lock=True).get(sku, {}).get(location, Level()).on_hand
    if change < 0 and there + change < 0:
        raise Conflict(f"Only {there} of {sku} are on hand at {location}.", code="exceeds_on_hand")
    movements.apply(tx, [movements.Move("adjust", sku, location, change, note=note)])


def _locked_product(tx: Tx, sku: str) -> Product:
    store.lock_catalog(tx)
    return products.require(tx, _read(tx, sku).product_id)


def _read(tx: Tx, sku: str) -> StockedVariant:
    for variant in _stocked(tx, tx.all(_ONE, sku=sku)):
        return variant
    raise NotFound("There is no such SKU.")


def _stocked(tx: Tx, rows: Sequence[Row]) -> list[StockedVariant]:
    stock = levels.levels(tx, [row.sku for row in rows])
    return [
        StockedVariant(
            **asdict(row.spec),
            product_id=row.product_id,
            title=row.title,
            stock=levels.total(stock.get(row.sku, {})),
            locations=stock.get(row.sku, {}),
        )
        for row in rows
    ]
