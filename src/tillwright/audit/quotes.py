"""A stored quote's parts against its whole."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Column, Table

from tillwright.audit.faults import Breach, differences
from tillwright.pricing import Quote, QuoteLine, ShippingCharge, Totals
from tillwright.runtime.db import Row


def totals_of(table: Table) -> list[Column[Any]]:
    return [table.c[name] for name in Totals.__struct_fields__]


def same_totals(row: Row, quote: Quote) -> bool:
    return all(getattr(row, name) == getattr(quote.totals, name) for name in Totals.__struct_fields__)


def quote_breaches(quote: Quote, line_ids: Sequence[str] = (), swaps: Collection[str] = ()) -> Iterator[Breach]:
    """An edit's quote shares its adjustments out by `line_ids`, and any other by SKU."""
    lines = dict(zip(line_ids or [line.sku for line in quote.lines], quote.lines, strict=True))
    if not _adds_up(quote, lines, swaps):
        yield "money_adds_up", "Its lines, shipping and shares do not sum to its totals."
    costs = Counter({key: line.unit_price * line.quantity for key, line in lines.items()})
    if costs.total() != quote.totals.subtotal:
        yield "money_adds_up", "Its prices and quantities do not come to its subtotal."
    for adjustment in quote.adjustments:
        if not adjustment.included:
            costs.update(adjustment.shares)
    for message in differences("The cost", {key: line.total for key, line in lines.items()}, costs):
        yield "money_adds_up", message


def _adds_up(quote: Quote, lines: Mapping[str, QuoteLine], swaps: Collection[str]) -> bool:
    """A swap's total and tax are each rounded, which can leave its discount at -1."""
    totals, carriage = quote.totals, quote.shipping or ShippingCharge("", "", 0, 0, 0, 0)
    return (
        totals.subtotal - totals.discount + totals.shipping + totals.tax_added == totals.total
        and sum(line.total for line in lines.values()) + carriage.total == totals.total
        and all(line.total >= 0 and line.discount >= -(key in swaps) for key, line in lines.items())
        and min(carriage.total, carriage.discount) >= 0
        and all(sum(a.shares.values()) + a.shipping_share == a.amount for a in quote.adjustments)
    )
