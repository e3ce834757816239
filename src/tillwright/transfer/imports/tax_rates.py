"""Imports tax rates."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from tillwright import tax
from tillwright.errors import InvalidInput
from tillwright.profile.names import TAX_CLASS, Names
from tillwright.runtime.context import Context
from tillwright.runtime.db.rules import edit_rules
from tillwright.runtime.db.schema import replacing
from tillwright.runtime.plain_words import in_plain_words
from tillwright.runtime.validation import checked
from tillwright.tax import TaxRate
from tillwright.transfer.imports.files import Source
from tillwright.transfer.imports.places import country_named
from tillwright.transfer.imports.report import ImportSummary, Progress, Report
from tillwright.transfer.imports.sheet import CellError, Layout, Row, Sheet, open_sheet
from tillwright.transfer.imports.woocommerce import tax_class_of
from tillwright.values.addresses.areas import in_area
from tillwright.values.ids import new_id

_ALIASES = {
    "country": "country code",
    "region": "state code, state, province",
    "postcodes": "zip postcode, postcode zip, postcode, postal code, zip",
    "cities": "city",
    "percent": "rate, tax rate, rate percent",
    "name": "tax name",
    "on shipping": "shipping",
    "tax class": "class",
}
_WOOCOMMERCE = Layout("WooCommerce", ("country code, state code, rate, tax name",), _ALIASES)
_PLAIN = Layout("Plain", ("country, percent",), _ALIASES)
_REMEDY = "Use WooCommerce's tax rate export with its headers in English, or the headers name, country and percent."
_SAVE = replacing(tax.tax_rates)
_Given = tuple[int, TaxRate, tuple[str, ...]]  # its row, the rate, and the fields that the file gives


def import_tax_rates(
    ctx: Context, source: Source, dry_run: bool = False, progress: Progress | None = None
) -> ImportSummary:
    """Creates and updates tax rates, which are known by their area, class and name. Deletes nothing."""
    report = Report(progress)
    sheet = open_sheet(source, (_WOOCOMMERCE, _PLAIN), report, _REMEDY)
    sheet.present(*_ALIASES, "priority", "compound")
    given: list[_Given] = []
    with ctx.read() as tx:
        classes = Names(tx, TAX_CLASS)
    sheet.read(lambda row: given.append(_rate(row, classes)))
    # One transaction, because half a table of rates would charge the wrong tax.
    with ctx.read() if dry_run else ctx.write() as tx:
        if not dry_run:
            edit_rules(tx)
        changed = _changed(sheet, given, tax.all_rates(tx))
        report.refuse_if_wrong()
        if changed and not dry_run:
            classes.save(tx)
            tx.many(_SAVE, [tax.row_of(rate) for rate in changed])
            report.record(tx, "tax_rates")
    return report.summary(dry_run)


def _rate(row: Row, classes: Names) -> _Given:
    is_woocommerce, percent = row.sheet.layout is _WOOCOMMERCE, row.percent("percent")
    if percent is None:
        raise CellError("percent", "The rate is missing.")
    if not (row["country"] or is_woocommerce):
        raise CellError("country", "The country is missing. Write * for every country.")
    optional = {
        "compound": row.flag("compound"),
        "on_shipping": row.flag("on shipping"),
        "priority": row.count("priority"),
    }
    fields: dict[str, Any] = {field: value for field, value in optional.items() if value is not None}
    rate = TaxRate(
        id=new_id("tax"),
        name=row.line("name") or "Tax",
        percent=f"{percent.normalize():f}",
        country=country_named(row["country"]) or "*",
        region=row.code("region").strip("*") or None,
        postcodes=_listed(row.code("postcodes")),
        cities=_listed(row.line("cities")),
        tax_class=tax_class_of(row.line("tax class")) if is_woocommerce else row.line("tax class") or "standard",
        **fields,
    )
    try:
        rate = replace(tax.tidy(checked(rate, TaxRate)), tax_class=tax.class_for_rate(classes, rate.tax_class))
    except InvalidInput as error:
        raise CellError((error.field or "").partition("[")[0].replace("_", " "), in_plain_words(error)) from None
    if rate.country == "US" and any(code.isdigit() and len(code) < 5 for code in rate.postcodes):
        raise CellError("postcodes", "A ZIP code has five digits. Put back the zeros that a spreadsheet dropped.")
    for field, reason, _ in in_area(rate):
        row.mention(field, f"{reason} It is kept as it is, for you to correct.")
    return row.number, rate, ("percent", *fields, *(["name"] if row["name"] else []))


def _listed(text: str) -> tuple[str, ...]:
    return tuple(item for item in map(str.strip, re.split("[;,]", text)) if item not in ("", "*"))


def _changed(sheet: Sheet, given: Sequence[_Given], stored: Sequence[TaxRate]) -> list[TaxRate]:
    in_file, in_shop = dict[object, list[_Given]](), dict[object, list[TaxRate]]()
    for entry in given:
        in_file.setdefault(tax.scope(entry[1]), []).append(entry)
    for rate in stored:
        in_shop.setdefault(tax.scope(rate), []).append(rate)
    return [rate for scope, rows in in_file.items() for rate in _changed_in_scope(sheet, rows, in_shop.get(scope, []))]


def _changed_in_scope(sheet: Sheet, given: Sequence[_Given], stored: Sequence[TaxRate]) -> list[TaxRate]:
    """All of these have one area and class."""
    unmatched, pairs = list(stored), list[tuple[int, TaxRate, TaxRate | None]]()
    for row, rate, fields in _distinct(sheet, given):
        is_only = len(unmatched) == 1 and "name" not in fields
        namesakes = [old for old in unmatched if is_only or old.name.casefold() == rate.name.casefold()]
        if old := max(namesakes, key=lambda old: old.priority == rate.priority, default=None):
            unmatched.remove(old)
            rate = replace(old, **{field: getattr(rate, field) for field in fields})
        pairs.append((row, rate, old))
    changed, settled = [], [*unmatched, *(rate for _, rate, old in pairs if rate == old)]
    for row, rate, old in pairs:
        known = tax.repeated(old, settled) if old else {}
        if reasons := [reason for other, reason in tax.repeated(rate, settled).items() if other not in known]:
            sheet.mention(row, "name", f"{reasons[0]} The row was left out.")
            settled += [old] if old else []
            continue
        sheet.report.outcomes["unchanged" if rate == old else "updated" if old else "created"] += 1
        if rate != old:
            changed.append(rate)
            settled.append(rate)
        for other in () if old else unmatched:
            message = f"The shop's rate {other.name!r} has the same area and class. Delete it unless both apply."
            sheet.mention(row, "name", message)
    return changed


def _distinct(sheet: Sheet, given: Sequence[_Given]) -> Iterator[_Given]:
    firsts: dict[object, _Given] = {}
    for entry in given:
        row, rate, _ = entry
        first_row, first, _ = firsts.setdefault((rate.name.casefold(), rate.priority), entry)
        if first_row == row:
            yield entry
        elif replace(rate, id=first.id, name=first.name) == first:
            sheet.mention(row, "name", f"Row {first_row} is the same rate, so this one was left out.")
        else:
            sheet.error(row, "name", f"Row {first_row} has the same name, area and class. Remove or rename one.")
