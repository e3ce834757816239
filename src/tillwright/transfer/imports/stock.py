"""Imports stock counts."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tillwright.catalog import stored_products
from tillwright.catalog.types import Variant
from tillwright.inventory import levels, locations
from tillwright.inventory.locations import Location
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.transfer.imports import places, plain, shopify
from tillwright.transfer.imports.drafts import option_columns
from tillwright.transfer.imports.files import Source
from tillwright.transfer.imports.identity import folded, skus_by_choices
from tillwright.transfer.imports.pacing import Pacer, batches
from tillwright.transfer.imports.report import ImportSummary, Progress, Report, counted, unreadable
from tillwright.transfer.imports.sheet import Layout, Row, Sheet, open_sheet

_SHOPIFY = Layout(
    "Shopify",
    ("handle, option1 value", "handle, location"),
    {"stock": "on hand, on hand current", "available": "available not editable", "committed": "committed not editable"},
)
_PLAIN = Layout(
    "Plain", ("sku, stock",), {"sku": plain.SKU_HEADERS, "stock": plain.STOCK_HEADERS, "location": "warehouse"}
)
_REMEDY = "Use Shopify's inventory export, or a sheet with the headers sku and stock, and optionally location."


class _Count(Struct, gc=False):
    row: int
    sku: str
    handle: str
    choices: tuple[str, ...]
    location: str
    on_hand: int


def import_stock(
    ctx: Context, source: Source, dry_run: bool = False, progress: Progress | None = None
) -> ImportSummary:
    """Sets the stock on hand, leaving holds and commitments alone. A variant that is counted becomes tracked."""
    report = Report(progress)
    sheet = open_sheet(source, (_SHOPIFY, _PLAIN), report, _REMEDY)
    with ctx.read() as tx:
        known = locations.by_code(tx)
    counts = _read(sheet, known)
    _locate(sheet, counts, known)
    changed, untracked, first_rows = list[_Count](), set[str](), dict[tuple[str, str], int]()
    for batch in batches(counts, report, "Checking"):
        with ctx.read() as tx:
            variants = _identify(tx, batch)
            before = levels.levels(tx, variants)
        for count in batch:
            if count.sku not in variants:
                name = " / ".join((count.handle, *count.choices)) if count.handle else count.sku
                sheet.error(count.row, "sku", f"The shop has no variant {name!r}. Import the products first.")
            elif variants[count.sku].gift_card:
                sheet.mention(count.row, "sku", "A gift card has no stock, so the row was left out.")
            elif (first := first_rows.setdefault((count.sku, count.location), count.row)) != count.row:
                sheet.error(count.row, "sku", f"Row {first} counts it at the same location. Keep one row.")
            elif (
                variants[count.sku].track_inventory
                and count.on_hand == before.get(count.sku, {}).get(count.location, levels.Level()).on_hand
            ):
                report.outcomes["unchanged"] += 1
            else:
                report.outcomes["updated"] += 1
                changed.append(count)
                untracked.update(() if variants[count.sku].track_inventory else (count.sku,))
    report.refuse_if_wrong()
    if untracked:
        report.notes.append(f"Stock is now tracked for {counted(len(untracked), 'variant')} that sold without limit.")
    if not dry_run:
        _write(ctx, changed, untracked, report)
    return report.summary(dry_run)


def _read(sheet: Sheet, known: Mapping[str, Location]) -> list[_Count]:
    sheet.present("sku", "handle", "location", "title", "committed")
    options, counts = option_columns(sheet, "option", "value"), list[_Count]()
    given = sheet.present("on hand new", "stock") or sheet.present("available")
    # Shopify's other layout has a column for each location.
    by_location = (
        {} if given else {c: sheet.header(c) for c in sheet.columns if places.location_named(sheet.header(c), known)}
    )
    if not given and not sheet.present(*by_location):
        raise unreadable(f"No column is headed On hand, or named after a location ({', '.join(known)}). {_REMEDY}")

    def take(row: Row) -> None:
        filled = next((column for column in given if row[column]), "stock")
        for column, location in (by_location or {filled: row.line("location")}).items():
            if row[column].lower() == "not stocked" or (on_hand := row.count(column)) is None:
                row.mention(column, "It has no count, so its stock is left alone.")
                continue
            choices = shopify.choices_of(row.line(value) for _, value in options)
            counts.append(_Count(row.number, row.code("sku"), row.slug("handle"), choices, location, on_hand))
            if sheet.layout is _SHOPIFY and column != "available" and (committed := row.count("committed")):
                row.mention("committed", f"The count includes {committed} owed to Shopify orders, which can sell here.")

    sheet.read(take)
    return counts


def _locate(sheet: Sheet, counts: Sequence[_Count], known: Mapping[str, Location]) -> None:
    codes = {name: places.location_named(name or locations.MAIN, known) for name in {c.location for c in counts}}
    if len(codes) == len(known) == 1 and None in codes.values():
        sheet.report.notes.append(f"{counts[0].location!r} was taken as the shop's only location.")
        codes = dict.fromkeys(codes, locations.MAIN)
    for count in counts:
        if count.location in codes and not codes[count.location]:
            del codes[count.location]
            sheet.error(count.row, "location", places.no_such_location(count.location, known))
        count.location = codes.get(count.location) or count.location


def _identify(tx: Tx, batch: Sequence[_Count]) -> dict[str, Variant]:
    """Settles each row's SKU, by handle and options where it has them. Returns the variants by SKU."""
    named = {product.slug: product.id for product in stored_products.by_slugs(tx, {count.handle for count in batch})}
    owners = stored_products.owners(tx, (count.sku for count in batch))
    products = stored_products.by_ids(tx, {*named.values(), *owners.values()})
    skus = {product.id: skus_by_choices(product) for product in products}
    for count in batch:
        # Shopify's SKUs can repeat, so one is not trusted over options that the product does not have.
        if count.handle and (product_id := named.get(count.handle) or owners.get(count.sku)):
            count.sku = skus[product_id].get(folded(count.choices), "" if count.choices else count.sku)
    return {variant.sku: variant for product in products for variant in product.variants}


def _write(ctx: Context, changed: Sequence[_Count], untracked: set[str], report: Report) -> None:
    pacer = Pacer(ctx)
    for batch in batches(changed, report, "Writing"):
        with pacer.write() as tx:
            stored_products.lock_catalog(tx)
            owners = stored_products.owners(tx, (count.sku for count in batch), lock=True)
            starting = untracked.intersection(owners)
            products = [
                replace(
                    p, variants=tuple(replace(v, track_inventory=True) if v.sku in starting else v for v in p.variants)
                )
                for p in stored_products.by_ids(tx, {owners[sku] for sku in starting})
            ]
            stored_products.save(tx, products)
            levels.set_on_hand(tx, {(c.sku, c.location): c.on_hand for c in batch if c.sku in owners}, "Import")
            if batch[-1] is changed[-1]:
                report.record(tx, "stock")
