"""Why an order's total is what it is, and where its money went. Reads only the order's own records."""

import textwrap
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from functools import partial

from tillwright import profile
from tillwright.after_sale import views
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.runtime.context import Context
from tillwright.values.dates import format_date, format_moment
from tillwright.values.money import to_decimal

_LABEL_WIDTH = 64
_Entry = tuple[str, int | None]


def explain(ctx: Context, order_id: str) -> str:
    """An order's working and its money, as plain text."""
    with ctx.read() as tx:
        history, zone = loading.load(tx, order_id), profile.current(tx).zone()
    sections: dict[str, Callable[[History], Iterator[_Entry]]] = {
        "Why the total is what it is": _working,
        "What each line cost": _costs,
        "Credited since": partial(_credits, zone=zone),
        "Where the money went": partial(_money, zone=zone),
    }
    placed = format_moment(history.placed_at, zone, with_zone=True)
    out = [f"Order {history.number}, placed {placed}, in {history.currency}: {history.state}"]
    for title, section in sections.items():
        if entries := list(section(history)):
            out += ["", title]
            for label, amount in entries:
                figure = "" if amount is None else f"{to_decimal(amount, history.currency):,f}"
                first, *rest = textwrap.wrap(label, _LABEL_WIDTH, subsequent_indent="    ") or [""]
                out += [f"  {first:<{_LABEL_WIDTH}} {figure:>14}".rstrip(), *rest]
    return "\n".join(out) + "\n"


def _day(at: datetime, zone: tzinfo) -> str:
    return format_date(at, zone, length="medium")


def _working(history: History) -> Iterator[_Entry]:
    quote = history.terms.quote
    for line in quote.lines:
        rule = "" if line.price_rule == "regular" else f" ({line.price_rule} price)"
        each = to_decimal(line.unit_price, history.currency)
        yield f"{line.quantity} x {line.title} [{line.sku}] at {each:f}{rule}", line.subtotal
    yield "Subtotal", quote.totals.subtotal
    for adjustment in quote.adjustments:
        details = [
            adjustment.stage.replace("_", " "),
            adjustment.code and f"code {adjustment.code}",
            adjustment.percent and f"{adjustment.percent}%",
            adjustment.included and "already included",
        ]
        yield f"{adjustment.label} ({', '.join(detail for detail in details if detail)})", adjustment.amount
        for sku, share in adjustment.shares.items():
            yield f"    on {sku}: {to_decimal(share, history.currency):f}", None
        if adjustment.shipping_share and adjustment.shares:
            yield f"    on shipping: {to_decimal(adjustment.shipping_share, history.currency):f}", None
    yield "Total", quote.totals.total


def _costs(history: History) -> Iterator[_Entry]:
    for line in history.lines.values():
        yield f"{line.quantity} x {line.sku}, after discounts and with tax", line.total
    if charge := history.terms.quote.shipping:
        yield charge.name, charge.total


def _credits(history: History, zone: tzinfo) -> Iterator[_Entry]:
    for credit in history.credit_notes:
        refund = views.as_refund(history, credit.id)
        if refund.paid_out:
            how = "refund held by a dispute" if refund.held else f"refund {refund.state}"
        else:
            how = "not charged" if credit.amount else "nothing to pay back"
        yield f"{_day(credit.created_at, zone)} {credit.kind}, {how}. {refund.reason}", -credit.amount
        parts = [(f"{line.quantity} x {line.sku}", line.amount) for line in credit.lines]
        parts += [("shipping", credit.shipping), ("goodwill", credit.goodwill)]
        for label, amount in (*parts, ("fitted to what could be refunded", credit.amount - credit.worth)):
            if amount:
                yield f"    {label}: {to_decimal(amount, history.currency):f}", None


def _money(history: History, zone: tzinfo) -> Iterator[_Entry]:
    for payment in history.payments:
        yield (
            f"{payment.method} payment {payment.reference or ''}".rstrip() + f": {payment.state}",
            payment.amount,
        )
        for operation in history.operations:
            if operation.payment_id == payment.id:
                signed = -operation.amount if operation.kind == "refund" else operation.amount
                yield (
                    f"    {_day(operation.created_at, zone)} {operation.kind} {operation.state}",
                    signed or None,
                )
    for dispute in history.disputes:
        yield f"Dispute {dispute.id}: {dispute.state}", dispute.amount
    balance, money = history.balance, history.balance.money
    yield "Kept by the shop", money.captured - money.refunded - money.disputed
    if unpaid := sum(map(balance.unpaid, history.refunds)):
        yield "Promised back but not paid", unpaid
    if balance.overpaid:
        yield "Overpaid, and owed back", balance.overpaid
    yield "Still to be collected", money.outstanding
    yield "Still refundable", money.refundable
