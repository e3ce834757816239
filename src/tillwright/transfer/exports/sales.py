"""Orders, and the money that moved for them."""

import heapq
from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from tillwright.orders.history import History
from tillwright.orders.loading import ORDERS, with_records
from tillwright.orders.tables import orders
from tillwright.payments.records import disputes, operations, payments
from tillwright.runtime.context import Context
from tillwright.transfer.exports.batches import ByTime, Cells, Span
from tillwright.transfer.exports.customers import ADDRESS_COLUMNS, address_cells
from tillwright.values.money import to_decimal

PLACED = ByTime(ORDERS, orders.c.placed_at, orders.c.number, least=0)
_OF_PAYMENT = (orders.c.number, orders.c.currency, payments.c.method, payments.c.reference.label("payment"))
_OPERATIONS, _DISPUTES = (
    ByTime(
        select(table, *_OF_PAYMENT)
        .join(payments, payments.c.id == table.c.payment_id)
        .join(orders, orders.c.id == table.c.order_id),
        table.c.created_at,
        table.c.id,
    )
    for table in (operations, disputes)
)


def order_rows(ctx: Context, span: Span) -> Iterator[Cells]:
    yield [
        *("Number", "Placed at", "State", "Email", "Currency"),
        *("Subtotal", "Discount", "Shipping", "Tax added", "Tax included", "Total"),
        *("Credited", "Captured", "Refunded", "Outstanding"),
        *("Payment method", "Shipping method", "Coupons", "Units", "Items", "Tax country", "Tax region"),
        *ADDRESS_COLUMNS,
        "Note",
    ]
    yield from map(_order, PLACED.walk(ctx, span, with_records))


def _order(history: History) -> Cells:
    terms, quote, money, totals = history.terms, history.terms.quote, history.balance.money, history.terms.quote.totals
    amounts = (
        *(totals.subtotal, totals.discount, totals.shipping, totals.tax_added, totals.tax_included, totals.total),
        *(sum(credit.amount for credit in history.credit_notes), money.captured, money.refunded, money.outstanding),
    )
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
        quote.shipping.name if quote.shipping else None,
        ", ".join(dict.fromkeys(adjustment.code for adjustment in quote.adjustments if adjustment.code)),
        sum(line.quantity for line in quote.lines),
        "; ".join(f"{line.quantity} x {line.sku}" for line in quote.lines),
        *(terms.country, terms.region),
        *address_cells(history.shipping_address or history.contact.billing_address, name=history.name),
        history.contact.note,
    ]


def payment_rows(ctx: Context, span: Span) -> Iterator[Cells]:
    """`Net` is what the row did to the shop's money, so that the column sums to its takings."""
    yield "Date", "Order", "Kind", "State", "Currency", "Amount", "Net", "Method", "Payment", "Reference", "Note"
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
    method = "manual" if by_hand else row["method"]
    return [
        *(row["created_at"].replace(microsecond=0), row["number"], kind, state, currency),
        to_decimal(row["amount"], currency),
        to_decimal(row["amount"] * signs.get((kind, state), 0), currency),
        *(method, row["payment"], row.get("reference") or row["id"], row.get("note") or row.get("reason")),
    ]
