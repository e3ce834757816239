"""Why an order's total is what it is, and where its money went. Reads only the order's own records."""

import textwrap
from collections.abc import Callable, Iterator
from datetime import tzinfo
from functools import partial

from tillwright import profile
from tillwright.orders import credits, loading
from tillwright.orders.book import Book
from tillwright.runtime.context import Context
from tillwright.values.money import to_decimal

_LABEL_WIDTH = 64
_Entry = tuple[str, int | None]


def explain(ctx: Context, order_id: str) -> str:
    """An order's working and its money, as plain text."""
    with ctx.read() as tx:
        book, zone = loading.load(tx, order_id), profile.current(tx).zone()
    sections: dict[str, Callable[[Book], Iterator[_Entry]]] = {
        "Why the total is what it is": _working,
        "What each line cost": _costs,
        "Credited since": partial(_credits, zone=zone),
        "Where the money went": partial(_money, zone=zone),
    }
    placed = book.placed_at.astimezone(zone)
    out = [f"Order {book.number}, placed {placed:%Y-%m-%d %H:%M %Z}, in {book.currency}: {book.state}"]
    for title, section in sections.items():
        if entries := list(section(book)):
            out += ["", title]
            for label, amount in entries:
                figure = "" if amount is None else f"{to_decimal(amount, book.currency):,f}"
                first, *rest = textwrap.wrap(label, _LABEL_WIDTH, subsequent_indent="    ") or [""]
                out += [f"  {first:<{_LABEL_WIDTH}} {figure:>14}".rstrip(), *rest]
    return "\n".join(out) + "\n"


def _working(book: Book) -> Iterator[_Entry]:
    quote = book.terms.quote
    for line in quote.lines:
        rule = "" if line.price_rule == "regular" else f" ({line.price_rule} price)"
        each = to_decimal(line.unit_price, book.currency)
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
            yield f"    on {sku}: {to_decimal(share, book.currency):f}", None
        if adjustment.shipping_share and adjustment.shares:
            yield f"    on shipping: {to_decimal(adjustment.shipping_share, book.currency):f}", None
    yield "Total", quote.totals.total


def _costs(book: Book) -> Iterator[_Entry]:
    for line in book.lines.values():
        yield f"{line.quantity} x {line.sku}, after discounts and with tax", line.total
    if charge := book.terms.quote.shipping:
        yield charge.name, charge.total


def _credits(book: Book, zone: tzinfo) -> Iterator[_Entry]:
    for credit in book.credits:
        refund = credits.as_refund(book, credit)
        if credit.paid_out:
            how = "refund held by a dispute" if refund.held else f"refund {refund.state}"
        else:
            how = "not charged" if credit.amount else "nothing to pay back"
        yield f"{credit.created_at.astimezone(zone):%Y-%m-%d} {credit.kind}, {how}. {credit.reason}", -credit.amount
        parts = [(f"{line.quantity} x {line.sku}", line.amount) for line in credit.lines]
        parts += [("shipping", credit.shipping), ("goodwill", credit.goodwill)]
        for label, amount in (*parts, ("fitted to what could be refunded", credit.amount - credit.worth)):
            if amount:
                yield f"    {label}: {to_decimal(amount, book.currency):f}", None


def _money(book: Book, zone: tzinfo) -> Iterator[_Entry]:
    for payment in book.payments:
        yield (
            f"{payment.method} payment {payment.reference or ''}".rstrip() + f": {payment.state}",
            payment.amount,
        )
        for operation in book.operations:
            if operation.payment_id == payment.id:
                signed = -operation.amount if operation.kind == "refund" else operation.amount
                yield (
                    f"    {operation.created_at.astimezone(zone):%Y-%m-%d} {operation.kind} {operation.state}",
                    signed or None,
                )
    for dispute in book.disputes:
        yield f"Dispute {dispute.id}: {dispute.state}", dispute.amount
    money = book.money
    yield "Kept by the shop", money.captured - money.refunded - money.disputed
    if unpaid := sum(credit.paid_out for credit in book.unpaid_credits()):
        yield "Promised back but not paid", unpaid
    yield "Still to be collected", money.outstanding
    yield "Still refundable", money.refundable
