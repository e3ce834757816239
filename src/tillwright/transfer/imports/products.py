"""Imports products."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from tillwright import profile, tax
from tillwright.catalog import deleted, stored_products
from tillwright.catalog.types import Product
from tillwright.errors import Conflict, InvalidInput
from tillwright.inventory import levels, locations
from tillwright.profile.names import UNTAXED
from tillwright.runtime.context import Context
from tillwright.runtime.plain_words import in_plain_words
from tillwright.runtime.validation import checked
from tillwright.transfer.imports import plain, shopify, woocommerce
from tillwright.transfer.imports.drafts import ProductDraft
from tillwright.transfer.imports.files import Source
from tillwright.transfer.imports.identity import Identifier, folded
from tillwright.transfer.imports.merging import merged
from tillwright.transfer.imports.pacing import Pacer, batches
from tillwright.transfer.imports.report import ImportSummary, Progress, Report, counted, unreadable
from tillwright.transfer.imports.sheet import Sheet, open_sheet
from tillwright.transfer.imports.spelling import Speller
from tillwright.transfer.imports.unusable import leave_out_unusable

MAX_VARIANTS = 2_048
_REMEDY = (
    "Use a Shopify or WooCommerce product export with its headers in English (in WordPress, set your profile's "
    "language to English and export again), or a sheet with the headers sku, title and price."
)


def import_products(
    ctx: Context, source: Source, dry_run: bool = False, progress: Progress | None = None
) -> ImportSummary:
    """Creates and updates products from a Shopify, WooCommerce or plain file. Deletes nothing."""
    report = Report(progress)
    sheet = open_sheet(source, (shopify.LAYOUT, woocommerce.LAYOUT, plain.LAYOUT), report, _REMEDY)
    sheet.zone = profile.get(ctx).zone()
    drafts, check = _read(ctx, sheet), _Check(sheet, ctx.clock())
    with ctx.read() as tx:
        speller = Speller(tx, sheet)
    speller.spell(drafts)
    drafts = _identified(ctx, sheet, drafts)
    for batch in batches(drafts, report, "Checking", _rows):
        check.take(ctx, batch)
    report.refuse_if_wrong()
    report.notes[:0] = check.notes(ctx)
    if check.changed and not dry_run:
        _write(ctx, check.changed, speller, report)
    return report.summary(dry_run)


def _rows(draft: ProductDraft) -> int:
    return 1 + len(draft.variants)


def _read(ctx: Context, sheet: Sheet) -> list[ProductDraft]:
    with ctx.read() as tx:
        currency, places = profile.current(tx).currency, locations.by_code(tx)
    if "location" in sheet.columns and not any(column.startswith("price") for column in sheet.columns):
        raise unreadable("This file has counts by location, and no prices. Import it as stock.")
    if sheet.layout is plain.LAYOUT:
        return plain.read(sheet, currency, places)
    if sheet.layout is woocommerce.LAYOUT:
        return woocommerce.read(sheet, currency, locations.MAIN)
    return shopify.read(sheet, currency, locations.MAIN)


def _identified(ctx: Context, sheet: Sheet, drafts: list[ProductDraft]) -> list[ProductDraft]:
    """One draft for each product, where several rows turn out to be variants of the same one."""
    identifier = Identifier(sheet, drafts, by_options=sheet.layout is shopify.LAYOUT)
    for batch in batches(drafts, sheet.report, "Matching", _rows):
        with ctx.read() as tx:
            identifier.settle(tx, batch)
    by_id: dict[str, ProductDraft] = {}
    for draft in drafts:
        if (first := by_id.setdefault(draft.id, draft)) is not draft:
            first.variants += draft.variants
            for field in [f for f, value in draft.fields.items() if value and first.fields.get(f, value) != value]:
                del first.fields[field]
                sheet.mention(
                    draft.row, field, f"Row {first.row} is the same product and differs, so it is left alone."
                )
    return list(by_id.values())


class _Check:
    """Builds each product as it would be saved, to find what is wrong and what would change."""

    def __init__(self, sheet: Sheet, now: datetime) -> None:
        self.changed: list[ProductDraft] = []
        self._sheet, self._now = sheet, now
        self._tax_classes: Counter[str] = Counter()
        self._inactive = 0
        self._counts_stock = any(column.split()[:1] == ["stock"] for column in sheet.columns)
        self._untracked = 0

    def take(self, ctx: Context, batch: Sequence[ProductDraft]) -> None:
        with ctx.read() as tx:
            stored = {
                product.id: product for product in stored_products.by_ids(tx, (d.id for d in batch if not d.is_new))
            }
            stock = levels.levels(tx, (v.sku for d in batch if not d.is_new for v in d.variants if v.stock))
        built: list[Product] = []
        for draft in batch:
            existing = stored.get(draft.id)
            if draft.summary:
                self._place_summary(draft, existing)
            if not self._is_complete(draft, existing) or not (product := self._valid(draft, existing)):
                continue
            built.append(product)
            self._remark(draft, product)
            if existing and product != existing:
                self._remark_renamed(draft, existing)
            same = product == existing and all(
                count == stock.get(variant.sku, {}).get(code, levels.Level()).on_hand
                for variant in draft.variants
                for code, count in variant.stock.items()
            )
            self._sheet.report.outcomes["unchanged" if same else "updated" if existing else "created"] += 1
            if not same:
                self.changed.append(draft)
        self._check_new_skus(ctx, batch, built)

    def _check_new_skus(self, ctx: Context, batch: Sequence[ProductDraft], built: Sequence[Product]) -> None:
        ids = {product.id for product in built}
        rows = {variant.sku: variant.row for draft in batch if draft.id in ids for variant in draft.variants}
        with ctx.read() as tx:
            refused = deleted.obstacles(tx, built, rows.keys() - stored_products.owners(tx, rows).keys())
        for sku, reason in refused.items():
            self._sheet.error(rows[sku], "sku", reason)

    def _place_summary(self, draft: ProductDraft, existing: Product | None) -> None:
        if not (existing and existing.description):
            draft.fields["description"] = draft.summary
        elif not existing.description.startswith(draft.summary):
            message = "The file has no Description column, so the description is left alone."
            self._sheet.mention(draft.row, "short description", message)

    def _is_complete(self, draft: ProductDraft, existing: Product | None) -> bool:
        sheet, known = self._sheet, {variant.sku for variant in existing.variants} if existing else set()
        new = [variant for variant in draft.variants if variant.sku not in known]
        if not existing and "title" not in draft.fields:
            parent = ", or a variation whose parent is in the file" if sheet.layout is woocommerce.LAYOUT else ""
            sheet.error(draft.row, "title", f"This product is not in the shop yet, so it needs a title{parent}.")
        elif not (known or new) or any(not variant.prices for variant in new):
            sheet.error(
                new[0].row if new else draft.row, "price", "This is new to the shop, so it needs a price column."
            )
        elif len(known) + len(new) > MAX_VARIANTS:
            sheet.error(draft.row, None, f"A product can have at most {MAX_VARIANTS:,} variants.")
        else:
            if sheet.layout is plain.LAYOUT and not self._counts_stock:
                self._untracked += sum(not variant.fields.setdefault("track_inventory", False) for variant in new)
            return True
        return False

    def _valid(self, draft: ProductDraft, existing: Product | None) -> Product | None:
        product = merged(draft, existing)
        if product != existing and leave_out_unusable(self._sheet, draft, product, existing, self._now):
            product = merged(draft, existing)
        if product == existing:
            return product
        try:
            safe = stored_products.tidy(checked(product, Product), existing)
        except InvalidInput as error:
            self._sheet.error(*_cell_of(error, draft, product), in_plain_words(error))
            return None
        if draft.fields.get("description"):  # kept in the draft, so that it is made safe only once
            draft.fields["description"] = safe.description.strip()
            return merged(draft, existing) if existing else product
        return product

    def _remark(self, draft: ProductDraft, product: Product) -> None:
        self._inactive += not product.active
        variants = {variant.sku: variant for variant in product.variants}
        for given in draft.variants:
            variant = variants[given.sku]
            self._tax_classes[variant.tax_class] += 1
            if not variant.prices and given.prices:
                self._sheet.mention(given.row, "price", "It has no price, so it cannot be sold.")
            elif 0 in variant.prices.values() and 0 in given.prices.values():
                self._sheet.mention(given.row, "price", "The price is zero, so it is free whenever it is for sale.")
            if any(count < 0 for count in given.stock.values()):
                self._sheet.mention(given.row, "stock", "The count is below zero, and is kept as it is.")

    def _remark_renamed(self, draft: ProductDraft, existing: Product) -> None:
        """The row may instead have been meant as a new variant with a repeated SKU."""
        before = {variant.sku: variant.options.values() for variant in existing.variants}
        for given in draft.variants:
            if given.choices and (was := before.get(given.sku)) and folded(was) != folded(given.choices):
                self._sheet.mention(given.row, "sku", f"By its SKU, it updates the variant that was {' / '.join(was)}.")

    def notes(self, ctx: Context) -> list[str]:
        with ctx.read() as tx:
            settings, rated = profile.current(tx), {rate.tax_class for rate in tax.all_rates(tx)}
        products, variants = self._sheet.report.outcomes.total(), self._tax_classes.total()
        inactive = f", of which {counted(self._inactive, 'product')} inactive" if self._inactive else ""
        basis = "including" if settings.prices_include_tax else "excluding"
        notes = [
            f"The file holds {counted(products, 'product')} with {counted(variants, 'variant')}{inactive}.",
            f"Prices were taken as {basis} tax, as the shop's settings say, and in {settings.currency} "
            "unless their header names a currency.",
        ]
        if unrated := sorted(self._tax_classes.keys() - rated - {UNTAXED}):
            notes.append(f"No tax is charged until there is a tax rate for the class: {', '.join(unrated)}.")
        if self._untracked:
            notes.append(f"With no stock column, {counted(self._untracked, 'new variant')} will sell without limit.")
        return notes


def _cell_of(error: InvalidInput, draft: ProductDraft, product: Product) -> tuple[int, str]:
    """The row and column that a refusal of the merged product is about."""
    field, rows = error.field or "", {variant.sku: variant.row for variant in draft.variants}
    if field == "sale":
        return next((row for sku, row in rows.items() if f" {sku} " in error.message), draft.row), "sale ends"
    found = re.match(r"(?:variants\[(\d+)\]\.)?(\w*)", field)
    assert found is not None
    row = rows.get(product.variants[int(found[1])].sku, draft.row) if found[1] else draft.row
    return row, found[2].replace("_", " ")


def _write(ctx: Context, drafts: Sequence[ProductDraft], speller: Speller, report: Report) -> None:
    pacer = Pacer(ctx)
    for batch in batches(drafts, report, "Writing", _rows):
        products = [merged(draft, None) for draft in batch if draft.is_new]
        counts = {(v.sku, code): n for draft in batch for v in draft.variants for code, n in v.stock.items()}
        titles = {slug: title for draft in batch for slug, title in (draft.collections or {}).items()}
        known = {draft.id: draft for draft in batch if not draft.is_new}
        with pacer.write() as tx:
            stored_products.lock_catalog(tx)
            stored = stored_products.by_ids(tx, known)  # read again, so that an edit made since the check is not undone
            if len(stored) < len(known):
                raise Conflict("A product was deleted during the import. Import the file again to finish.")
            products += [new for old in stored if (new := merged(known[old.id], old)) != old]
            stored_products.owners(
                tx, (variant.sku for draft in known.values() for variant in draft.variants), lock=True
            )
            speller.save(tx)
            stored_products.save(tx, products, titles)
            levels.set_on_hand(tx, counts, "Import")
            if batch[-1] is drafts[-1]:
                report.record(tx, "products")
