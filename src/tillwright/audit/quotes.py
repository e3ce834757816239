"""A stored quote's parts against its whole."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, Table

from tillwright.audit.faults import Breach, differences
from tillwright.pricing import Quote, Totals
from tillwright.runtime.db import Row


def totals_of(table: Table) -> list[Column[Any]]:
    return [table.c[name] for name in Totals.__struct_fields__]


def same_totals(row: Row, quote: Quote) -> bool:
    return all(getattr(row, name) == getattr(quote.totals, name) for name in Totals.__struct_fields__)


def quote_breaches(quote: Quote) -> Iterator[Breach]:
    if not quote.adds_up():
        yield "money_adds_up", "Its lines, shipping and shares do not sum to its totals."
    costs = Counter({line.sku: line.unit_price * line.quantity for line in quote.lines})
    if costs.total() != quote.totals.subtotal:
        yield "money_adds_up", "Its prices and quantities do not come to its subtotal."
    for adjustment in quote.adjustments:
        if not adjustment.included:
            costs.update(adjustment.shares)
    for message in differences("The cost", {line.sku: line.total for line in quote.lines}, costs):
        yield "money_adds_up", message
