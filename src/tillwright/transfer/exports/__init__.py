"""CSV exports, read a batch at a time so that memory stays flat and no transaction stays open."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import get_args

from tillwright import profile
from tillwright.errors import InvalidInput
from tillwright.runtime.context import Context
from tillwright.transfer.exports import catalog, customers, gift_cards, sales, tax
from tillwright.transfer.exports.batches import Span, as_csv
from tillwright.transfer.kinds import ExportKind, Period


def export_csv(
    ctx: Context,
    kind: ExportKind,
    since: date | datetime | str | None = None,
    until: date | datetime | str | None = None,
    period: Period = "month",
) -> Iterator[bytes]:
    """UTF-8 CSV in pieces. Dates are days in the shop's time zone and both are included; a time as `until` is not."""
    for field, value, choices in (("kind", kind, get_args(ExportKind)), ("period", period, get_args(Period))):
        if value not in choices:
            raise InvalidInput(f"{value!r} is not one of: {', '.join(choices)}.", field=field)
    zone = profile.get(ctx).zone()
    span = Span.of(since, until, zone)
    if kind == "tax":
        return as_csv(tax.rows(ctx, span, period), zone)
    if kind in ("products", "stock"):
        if since or until:
            raise InvalidInput(f"The {kind} export shows the present, and takes no dates.", field="since")
        return as_csv(catalog.product_rows(ctx) if kind == "products" else catalog.stock_rows(ctx), zone)
    rows = {
        "orders": sales.order_rows,
        "edits": sales.edit_rows,
        "payments": sales.payment_rows,
        "customers": customers.rows,
        "gift-cards": gift_cards.card_rows,
        "gift-card-ledger": gift_cards.ledger_rows,
    }[kind]
    return as_csv(rows(ctx, span), zone)
