"""Orders, their edits, and the money that moved for them."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Select, Table, select

from tillwright.after_sale import views
from tillwright.after_sale.edits.views import as_edit
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.loading import ORDERS, load_many, with_records
from tillwright.orders.snapshot import Revision
from tillwright.orders.tables import orders, refunds, revisions
from tillwright.payments.records import disputes, operations, payments
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.transfer.exports.batches import ByTime, Cells, Span
from tillwright.transfer.exports.customers import ADDRESS_COLUMNS, address_cells
from tillwright.values.money import to_decimal

PLACED = ByTime(ORDERS, orders.c.placed_at, orders.c.number, least=0)
EDITED = ByTime(select(revisions), revisions.c.created_at, revisions.c.id)


def _with_payment(table: Table) -> Select[Any]:
    return (
        select(table, orders.c.number, orders.c.currency, payments.c.method, payments.c.card_id)
        .add_columns(payments.c.reference.label("payment"))
        .join_from(table, payments, payments.c.id == table.c.payment_id)
        .join(orders, orders.c.id == table.c.order_id)
    )


_OPERATIONS = ByTime(
    _with_payment(operations)
    .add_columns(refunds.c.card_id.label("store_credit"))
    .outerjoin(refunds, refunds.c.id == operations.c.refund_id),
    operations.c.created_at,
    operations.c.id,
)
_DISPUTES = ByTime(_with_payment(disputes), disputes.c.created_at, disputes.c.id)


def order_rows(ctx: Context, span: Span) -> Iterator[Cells]:
    yield [
        *("Number", "Placed at", "State", "Email", "Currency"),
        *("Subtotal", "Discount", "Shipping", "Tax added", "Tax included", "Total"),
        *("Credited", "Captured", "Refunded", "Outstanding"),
        *("Payment method", "Shipping method", "Coupons", "Units", "Items", "Tax country", "Tax region"),
        *ADDRESS_COLUMNS,
        "Note",
        *("Added", "Total now", "Gift cards sold", "Paid by gift card", "Refunded to gift cards", "To pay"),
        "Items now",
    ]
    yield from map(_order, PLACED.walk(ctx, span, with_records))


def _order(history: History) -> Cells:
    terms, quote, money, totals = history.terms, history.terms.quote, history.balance.money, history.terms.quote.totals
    amounts = (
        *(totals.subtotal, totals.discount, totals.shipping, totals.tax_added, totals.tax_included, totals.total),
        *(sum(credit.amount for credit in history.credit_notes), money.captured, money.refunded, money.outstanding),
    )
    to_cards = (p.amount for refund in views.refunds_of(history) for p in refund.paid_to if p.card_id)
    since = (
        *(sum(each.terms.quote.totals.total for each in history.revisions), money.total, quote.in_gift_cards()),
        *(sum(history.balance.captured(p) for p in history.payments if p.card_id), sum(to_cards), money.to_pay),
    )
    standing = history.within("open", "packed", "shipped", "lost", "returning")
    return [
        *(
            history.number,
            history.placed_at.replace(microsecond=0),
            history.state,
            history.contact.email,
            quote.currency,
        ),
        *(to_decimal(amount, quote.currency) for amount in amounts),
        terms.payment_method,
        history.shipping.name if history.shipping else None,
        ", ".join(dict.fromkeys(adjustment.code for adjustment in quote.adjustments if adjustment.code)),
        sum(line.quantity for line in quote.lines),
        _items((line.sku, line.quantity) for line in quote.lines),
        *(terms.country, terms.region),
        *address_cells(history.shipping_address or history.contact.billing_address, name=history.name),
        history.contact.note,
        *(to_decimal(amount, quote.currency) for amount in since),
        _items(units.count(standing).items()),
    ]


def _items(counted: Iterable[tuple[str, int]]) -> str:
    return "; ".join(f"{quantity} x {sku}" for sku, quantity in counted)


def edit_rows(ctx: Context, span: Span) -> Iterator[Cells]:
    yield [
        *("Date", "Order", "Kind", "Currency", "Added", "Tax on added", "Credited", "Difference"),
        *("Items added", "Items removed", "Shipping method", "Tax country", "Tax region", "Reason"),
    ]
    for history, revision in EDITED.walk(ctx, span, _with_orders):
        edit, terms, totals = as_edit(history, revision, None), revision.terms, revision.terms.quote.totals
        amounts = (
            totals.total,
            totals.tax_added + totals.tax_included,
            totals.total - edit.difference,
            edit.difference,
        )
        yield [
            *(edit.created_at.replace(microsecond=0), history.number, "exchange" if edit.return_id else "edit"),
            history.currency,
            *(to_decimal(amount, history.currency) for amount in amounts),
            _items((line.sku, line.quantity) for line in edit.added),
            _items((each.sku, each.quantity) for line in edit.removed for each in line.units),
            *(edit.shipping.name if edit.shipping else None, terms.country, terms.region, revision.reason),
        ]


def _with_orders(tx: Tx, found: Sequence[Row]) -> list[tuple[History, Revision]]:
    histories = load_many(tx, {row.order_id for row in found})
    by_id = {revision.id: (history, revision) for history in histories for revision in history.revisions}
    return [by_id[row.id] for row in found]


def payment_rows(ctx: Context, span: Span) -> Iterator[Cells]:
    """`Net` is what the row did to the shop's money, so that the column sums to its takings.

    A gift card's money came in when it was bought, so spending it or refunding to it moves none.
    """
    yield [
        *("Date", "Order", "Kind", "State", "Currency", "Amount", "Net", "Method", "Payment", "Reference", "Note"),
        "Gift card",
    ]
    moved = _OPERATIONS.walk(ctx, span, lambda _, rows: rows)
    disputed = _DISPUTES.walk(ctx, span, lambda _, rows: rows)
    for row in heapq.merge(moved, disputed, key=lambda row: row.created_at):
        yield _movement(row._asdict())


def _movement(row: dict[str, Any]) -> Cells:
    kind, state, currency = row.get("kind", "dispute"), row["state"], row["currency"]
    signs = {
        ("capture", "succeeded"): 1,
        ("refund", "succeeded"): -1,
        ("refund", "pending"): -1,
        ("dispute", "lost"): -1,
    }
    by_hand = (kind, state) == ("refund", "succeeded") and not row["reference"]  # so not in the provider's payouts
    method = "manual" if by_hand else "store_credit" if row.get("store_credit") else row["method"]
    card_id = None if by_hand else row.get("store_credit") or row["card_id"]
    return [
        *(row["created_at"].replace(microsecond=0), row["number"], kind, state, currency),
        to_decimal(row["amount"], currency),
        to_decimal(0 if card_id else row["amount"] * signs.get((kind, state), 0), currency),
        *(method, row["payment"], row.get("reference") or row["id"], row.get("note") or row.get("reason")),
        card_id,
    ]
