"""Staff's view of single variants, with their stock."""

from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import asdict, replace
from sqlalchemy import bindparam, select

from tillwright.catalog import products, stored_products
from tillwright.catalog.tables import products as product_rows
from tillwright.catalog.tables import variants
from tillwright.catalog.types import Product, Variant
from tillwright.errors import Conflict, NotFound
from tillwright.inventory import levels, locations
from tillwright.inventory.levels import Level
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.paging import Cursor, Limit, Page, page_of
from tillwright.runtime.validation import Changes, PatchOf

_v = variants.c
_SKUS = select(_v.sku, _v.product_id, _v.spec, product_rows.c.title).join(product_rows)
_ONE = _SKUS.where(_v.sku == bindparam("sku"))
_PAGE = _SKUS.where(_v.sku > bindparam("after")).order_by(_v.sku).limit(bindparam("size"))


class StockedVariant(Variant, frozen=True, kw_only=True):
    product_id: str
    title: str
    stock: Level  # summed over locations; only those that sell have any available, and only if it is tracked
    locations: dict[str, Level]


def get(ctx: Context, sku: str) -> StockedVariant:
    """A variant with its stock."""
    with ctx.read() as tx:
        return read(tx, sku)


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
        return read(tx, sku)


def delete(ctx: Context, sku: str) -> None:
    """Removes a variant from its product."""
    with ctx.write() as tx:
        product = _locked_product(tx, sku)
        if len(product.variants) == 1:
            raise Conflict("A product needs a variant. Delete the product instead.", code="last_variant")
        products.save(tx, replace(product, variants=tuple(v for v in product.variants if v.sku != sku)))


def _locked_product(tx: Tx, sku: str) -> Product:
    stored_products.lock_catalog(tx)
    return products.require(tx, read(tx, sku).product_id)


def read(tx: Tx, sku: str) -> StockedVariant:
    for variant in _stocked(tx, tx.all(_ONE, sku=sku)):
        return variant
    raise NotFound("There is no such SKU.")


def _stocked(tx: Tx, rows: Sequence[Row]) -> list[StockedVariant]:
    stock = levels.levels(tx, [row.sku for row in rows])
    return [_with_stock(row, stock.get(row.sku, {}), locations.active_codes(tx)) for row in rows]


def _with_stock(row: Row, there: dict[str, Level], active: list[str]) -> StockedVariant:
    if not row.spec.track_inventory:  # it sells without limit, so a count kept for it says nothing of what is for sale
        there = {code: replace(level, available=0) for code, level in there.items()}
    whole = levels.total(there, active)
    return StockedVariant(**asdict(row.spec), product_id=row.product_id, title=row.title, stock=whole, locations=there)
