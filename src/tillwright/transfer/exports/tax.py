"""Tax by period, place and rate: what orders and edits were charged, less what was credited in that period."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal

from sqlalchemy import select

from tillwright.invoices import tax_by_rate
from tillwright.invoices.tax_by_rate import RateTax
from tillwright.orders.history import History
from tillwright.orders.loading import load_many
from tillwright.orders.records import CreditNote
from tillwright.orders.snapshot import RevisedTerms, Terms
from tillwright.orders.tables import credit_notes
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.transfer.exports.batches import ByTime, Cells, Span
from tillwright.transfer.exports.sales import EDITED, PLACED
from tillwright.transfer.kinds import Period
from tillwright.values.money import to_decimal

_c = credit_notes.c
_CREDITED = ByTime(select(_c.id, _c.order_id, _c.created_at), _c.created_at, _c.id)
_FIGURES = ("Taxable sales", "Tax charged", "Taxable credited", "Tax credited", "Net taxable", "Net tax")


def rows(ctx: Context, span: Span, period: Period) -> Iterator[Cells]:
    sums: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)

    def add(terms: Terms | RevisedTerms, at: datetime, rates: list[RateTax], figures: Sequence[str], sign: int) -> None:
        where = _first_day(at.astimezone(span.zone).date(), period), terms.quote.currency, terms.country, terms.region
        for rate in rates:
            sums[*where, rate.label, rate.percent or ""].update(
                {
                    figures[0]: rate.taxable,
                    figures[1]: rate.tax,
                    "Net taxable": sign * rate.taxable,
                    "Net tax": sign * rate.tax,
                }
            )

    yield "Period starting", "Currency", "Country", "Region", "Rate", "Percent", *_FIGURES
    for order in PLACED.walk(ctx, span, lambda _, found: found):
        add(order.terms, order.placed_at, tax_by_rate.of_quote(order.terms.quote), _FIGURES[:2], 1)
    for edit in EDITED.walk(ctx, span, lambda _, found: found):
        add(edit.terms, edit.created_at, tax_by_rate.of_quote(edit.terms.quote), _FIGURES[:2], 1)
    for history, credit in _CREDITED.walk(ctx, span, _with_orders):
        revised: dict[str | None, RevisedTerms] = {each.id: each.terms for each in history.revisions}
        for revision, rates in tax_by_rate.of_credit_by_revision(history, credit).items():
            add(revised.get(revision, history.terms), credit.created_at, rates, _FIGURES[2:4], -1)
    for (day, currency, *rate, percent), figures in sorted(sums.items()):
        amounts = (to_decimal(figures[name], currency) for name in _FIGURES)
        yield [date.fromisoformat(day), currency, *rate, Decimal(percent) if percent else None, *amounts]


def _with_orders(tx: Tx, found: Sequence[Row]) -> list[tuple[History, CreditNote]]:
    wanted, histories = {row.id for row in found}, load_many(tx, {row.order_id for row in found})
    return [(history, credit) for history in histories for credit in history.credit_notes if credit.id in wanted]


def _first_day(day: date, period: Period) -> str:
    month = {"quarter": (day.month - 1) // 3 * 3 + 1, "year": 1}.get(period, day.month)
    return (day if period == "day" else day.replace(month=month, day=1)).isoformat()
