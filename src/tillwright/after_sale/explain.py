"""Why an order's total is what it is, and where its money went. Reads only the order's own records."""

import textwrap
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from functools import partial

from tillwright import profile
from tillwright.after_sale import views
from tillwright.after_sale.views import Payout
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.payments.records import Payment
from tillwright.pricing import Quote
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
        "Why the total is what it is": lambda history: _working(history, history.terms.quote),
        "Added since": partial(_edits, zone=zone),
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


def _working(history: History, quote: Quote) -> Iterator[_Entry]:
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
        for line_id, share in adjustment.shares.items():
            yield f"    on {history.lines[line_id].sku}: {to_decimal(share, history.currency):f}", None
        if adjustment.shipping_share and adjustment.shares:
            yield f"    on shipping: {to_decimal(adjustment.shipping_share, history.currency):f}", None
    yield "Total", quote.totals.total


def _edits(history: History, zone: tzinfo) -> Iterator[_Entry]:
    for revision in history.revisions:
        quote, kind = revision.terms.quote, "exchange" if revision.return_id else "edit"
        moved = ", with a new address" if revision.changed_address else ""
        yield f"{_day(revision.created_at, zone)} {kind}{moved}. {revision.reason}", None
        if quote.lines or quote.shipping:
            yield from ((f"    {label}", amount) for label, amount in _working(history, quote))


def _costs(history: History) -> Iterator[_Entry]:
    for line in history.lines.values():
        yield f"{line.quantity} x {line.sku}, after discounts and with tax", line.total
    for quote in history.quotes.values():
        if quote.shipping:
            yield quote.shipping.name, quote.shipping.total


def _credits(history: History, zone: tzinfo) -> Iterator[_Entry]:
    of_edits = {revision.credit_note_id for revision in history.revisions if revision.terms.quote.totals.total}
    for credit in history.credit_notes:
        refund = views.as_refund(history, credit.id)
        if refund.paid_out:
            how = "refund held by a dispute" if refund.held else f"refund {refund.state}"
        elif credit.id in of_edits:
            how = "set against what was added"
        else:
            how = "not charged" if credit.amount else "nothing to pay back"
        yield f"{_day(credit.created_at, zone)} {credit.kind}, {how}. {refund.reason}", -credit.amount
        parts = [(f"{line.quantity} x {line.sku}", line.amount) for line in credit.lines]
        parts += [("shipping", credit.shipping), ("goodwill", credit.goodwill)]
        for label, amount in (*parts, ("fitted to what could be refunded", credit.amount - credit.worth)):
            if amount:
                yield f"    {label}: {to_decimal(amount, history.currency):f}", None
        for payout in refund.paid_to if history.payments[1:] or any(each.card_id for each in refund.paid_to) else ():
            yield f"    paid to {_place(history, payout)}: {to_decimal(payout.amount, history.currency):f}", None


def _card(history: History, card_id: str) -> str:
    ending = next((share.ending for share in history.terms.gift_cards if share.id == card_id), None)
    return f"gift card ending in {ending}" if ending else "store credit"


def _place(history: History, payout: Payout) -> str:
    if payout.method == "store_credit":
        return "store credit"
    return _card(history, payout.card_id) if payout.card_id else payout.method


def _payment(history: History, payment: Payment) -> str:
    if payment.card_id:
        return _card(history, payment.card_id)
    return " ".join(
        filter(None, (payment.method, "payment", "by link" if payment.by_link else None, payment.reference))
    )


def _money(history: History, zone: tzinfo) -> Iterator[_Entry]:
    if history.revisions or history.credit_notes:
        yield "What the order costs now", history.balance.total
    for payment in history.payments:
        yield f"{_payment(history, payment)}: {payment.state}", payment.amount
        for operation in history.operations:
            if operation.payment_id == payment.id:
                signed = -operation.amount if operation.kind == "refund" else operation.amount
                refund = history.refund(operation.refund_id)
                to = ", as store credit" if refund and refund.card_id else ""
                yield f"    {_day(operation.created_at, zone)} {operation.kind} {operation.state}{to}", signed or None
    for dispute in history.disputes:
        yield f"Dispute {dispute.id}: {dispute.state}", dispute.amount
    balance, money = history.balance, history.balance.money
    yield "Kept by the shop", money.captured - money.refunded - money.disputed
    if unpaid := sum(map(balance.unpaid, history.refunds)):
        yield "Promised back but not paid", unpaid
    if balance.overpaid:
        yield "Overpaid, and owed back", balance.overpaid
    yield "Still to be collected", money.outstanding
    if 0 < money.to_pay < money.outstanding:
        yield "    of which the shopper has yet to pay", money.to_pay
    yield "Still refundable", money.refundable
