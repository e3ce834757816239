"""Importing a file, after a preview, and exporting."""

from collections.abc import Sequence
from itertools import chain
from types import MappingProxyType
from typing import Any

from tillwright.errors import InvalidInput, NotFound
from tillwright.transfer.imports import previews
from tillwright.transfer.imports.report import Finding, ImportSummary
from tillwright.web.admin.blocks import Card, Do, Go, Link, Table, at
from tillwright.web.admin.fields import Section, choice, day, day_after, upload
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, download, form_page, view
from tillwright.web.admin.submissions import Done

MAX_FINDINGS_SHOWN = 500
# What can be imported: its name, and the page that then shows it.
_IMPORTS = MappingProxyType(
    {
        "products": ("Products", "/admin/products"),
        "stock": ("Stock counts", "/admin/stock"),
        "tax_rates": ("Tax rates", "/admin/tax"),
        "customers": ("Customers", "/admin/customers"),
        "gift_cards": ("Gift cards", "/admin/gift-cards"),
    }
)
_EXPORTS = (
    ("products", "Products", "A row for each variant. It imports back unchanged.", False),
    ("stock", "Stock", "Counts at each location.", False),
    ("customers", "Customers", "Everyone with an account.", False),
    ("orders", "Orders", "Orders with their lines.", True),
    ("edits", "Order edits", "What each edit or exchange added and took off.", True),
    ("payments", "Payments and refunds", "Money in and out.", True),
    ("tax", "Tax", "Tax by rate, for a return.", True),
    ("gift-cards", "Gift cards", "Cards and store credit with their balances, and no codes.", False),
    ("gift-card-ledger", "Gift card ledger", "Every change to a balance.", True),
)


def preview_import(office: Office) -> Reply:
    def save(values: Values) -> Reply:
        kind, (content, *_) = values["kind"], values["file"]
        try:
            summary = _import(office, kind, content, dry_run=True)
        except InvalidInput as refusal:
            findings = refusal.fields.get("findings", ())
            if len(findings) > 1:
                form.preview = _table(findings, "What to correct")
                raise InvalidInput("Nothing was imported. Correct these rows and choose the file again.") from None
            raise
        actions: list[Do | Go] = [Go("Choose another file", at("/admin/imports", kind=kind))]
        if summary.created or summary.updated:
            kept = previews.keep(office.shop.ctx, content)
            actions.insert(0, Do("Import", at("/admin/imports/confirm", id=kept), "primary", fields={"kind": kind}))
        counts = {"Read as": summary.format, "New": summary.created, "Changed": summary.updated}
        facts = counts | {"Unchanged": summary.unchanged}
        card = Card(_IMPORTS[kind][0], "\n".join(summary.notes), facts, actions, tone="primary")
        rows = [_table(summary.findings, "Rows to know about")] if summary.findings else []
        back = Link("Import", "/admin/imports")
        return office.page("Preview of the import", card, *rows, lead="Nothing has been changed yet.", back=back)

    hint = (
        "A Shopify or WooCommerce export, or a sheet of your own, as CSV or xlsx. "
        "A sheet of products needs the columns sku, title and price, and may have stock. "
        "One of gift cards needs code and balance."
    )
    kinds = {kind: name for kind, (name, _) in _IMPORTS.items()}
    parts = [choice("kind", "What is in it", kinds), upload("file", "File", required=True)]
    start = {"kind": office.visit.query("kind")} if office.visit.query("kind") in kinds else None
    form = Form(Section("", parts, hint), start=start, button="Preview")
    return office.form("Import", form, save)


def confirm_import(office: Office) -> Reply:
    kind = office.visit.text("kind")
    summary = _import(office, kind, previews.read(office.shop.ctx, office.key), dry_run=False)
    previews.drop(office.shop.ctx, office.key)
    counts = f"{summary.created:,} new, {summary.updated:,} changed, {summary.unchanged:,} unchanged"
    return Done(_IMPORTS[kind][1], f"Imported: {counts}.")


def _period_form(office: Office) -> Form:
    zone = office.profile.zone()
    return Form(Section("", [day("since", "From", zone), day("until", "To", zone)]), button="Set period")


def exports(office: Office) -> Reply:
    filters = _period_form(office)
    period = {name: f"{value:%Y-%m-%d}" for name, value in office.filter(filters).items() if value}
    within = " ".join(f"{'from' if name == 'since' else 'to'} {value}" for name, value in period.items()) or "all time"
    rows = [
        (
            Link(name, None, about),
            within.capitalize() if dated else "As it is now",
            Go("Download", at("/admin/exports/download", id=kind, **period if dated else {}), reads=True),
        )
        for kind, name, about, dated in _EXPORTS
    ]
    table = Table(["Export", "Period", ""], rows)
    lead = f"CSV files that open in any spreadsheet. Days and times are in {office.profile.time_zone} time."
    return office.page("Export", table, filters=filters, lead=lead)


def download_export(office: Office) -> Reply:
    kind: Any = office.key
    period = office.filter(_period_form(office))
    chunks = office.shop.exports.csv(kind, since=period["since"], until=day_after(period["until"]))
    first = next(chunks, b"")  # so that a refusal is a page, and not a broken file
    return download(office, f"{kind}.csv", "text/csv", chain([first], chunks))


def _import(office: Office, kind: str, content: bytes, *, dry_run: bool) -> ImportSummary:
    if kind not in _IMPORTS:
        raise NotFound("There is no such import.")
    summary: ImportSummary = getattr(office.shop.imports, kind)(content, dry_run=dry_run)
    return summary


def _table(findings: Sequence[Finding], title: str) -> Table:
    rows = [(found.row, found.column, found.message) for found in findings[:MAX_FINDINGS_SHOWN]]
    if len(findings) > len(rows):
        title += f" (the first {len(rows)} of {len(findings):,})"
    return Table(["Row", "Column", "Why"], rows, title=title)


ROUTES = (
    *form_page("/admin/imports", preview_import, "heavy", files=True),
    *action("/admin/imports/confirm", confirm_import, "heavy"),
    *view("/admin/exports", exports),
    *view("/admin/exports/download", download_export, "heavy"),
)
