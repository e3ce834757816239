"""An order's payments, captures and refunds against what it cost."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import get_args

from tillwright.audit.faults import Breach
from tillwright.audit.figures import Figures
from tillwright.orders.history import History
from tillwright.payments.provider import PaymentState, Provider
from tillwright.payments.records import OperationKind, OperationState


def breaches(
    history: History, own: Figures, providers: Mapping[str, Provider], alerts: Collection[str]
) -> Iterator[Breach]:
    for message in _charged(history, own, alerts):
        yield "quote_is_charge", message
    for message in chain(_payments(history, own, providers), _payouts(history, own), _replayed(history, own)):
        yield "money_adds_up", message


def step_of(history: History, providers: Mapping[str, Provider]) -> int | None:
    methods = {payment.method for payment in history.payments}
    if not methods <= providers.keys():
        return None
    return max((providers[method].step(history.currency) for method in methods), default=1)


def _charged(history: History, own: Figures, alerts: Collection[str]) -> Iterator[str]:
    total, payments = history.terms.quote.totals.total, history.payments
    if (asked := payments[0].amount if payments and total else 0) != total:
        yield f"Its total is {total}, but its payment is for {asked}."
    # Staff know of a part payment that they recorded themselves. One at a provider has that provider's reference.
    captured, promised = own.captured.total(), sum(refund.amount for refund in history.refunds)
    is_short = own.due and any(payment.reference and payment.state == "captured" for payment in payments)
    disputed = sum(dispute.amount for dispute in history.disputes)  # a chargeback takes the place of a refund
    if (is_short or captured > own.cost + promised + disputed) and "payment_mismatch" not in alerts:
        yield f"{captured} was captured and {own.cost + promised} was owed, and no alert says so."
    on_invoice = any(payment.state == "pending" and not payment.reference for payment in payments)
    if own.cost and own.due and not on_invoice and any(move.target == "shipped" for move in history.unit_changes):
        yield f"Goods have left, but {own.due} was never captured, and no payment is awaited."


def _payments(history: History, own: Figures, providers: Mapping[str, Provider]) -> Iterator[str]:
    times = Counter(o.payment_id for o in history.operations if (o.kind, o.state) == ("capture", "succeeded"))
    refunds = [o for o in history.operations if o.kind == "refund" and o.state in ("pending", "succeeded")]
    for payment in history.payments:
        captures, captured, provider = times[payment.id], own.captured[payment.id], providers.get(payment.method)
        if provider is None or provider.capabilities.captures_again:
            fits = payment.state == "authorized" or bool(captures) == (payment.state == "captured")
        else:
            fits = captures == (payment.state == "captured")
        if not fits or payment.state not in get_args(PaymentState):
            yield f"Payment {payment.id} is {payment.state}, with {captures} captures."
        if captured > payment.amount:
            yield f"Payment {payment.id} is for {payment.amount}, but {captured} was captured."
        # A provider gives its refunds a reference, and knows nothing of one that staff paid in its place.
        made = (o for o in refunds if o.payment_id == payment.id and (o.reference or not payment.reference))
        if (refunded := sum(operation.amount for operation in made)) > captured:
            yield f"Payment {payment.id} had {captured} captured, but {refunded} refunded."
    for operation in history.operations:
        if all(payment.id != operation.payment_id for payment in history.payments):
            yield f"Operation {operation.id} is on another order's payment."
        if operation.kind not in get_args(OperationKind) or operation.state not in get_args(OperationState):
            yield f"Operation {operation.id} is of an unknown kind or state."


def _payouts(history: History, own: Figures) -> Iterator[str]:
    failed = {operation.refund_id for operation in history.operations if operation.state == "failed"}
    # A dispute holds payouts back, and they are made one at a time.
    must_wait = history.disputes or any(operation.state == "unknown" for operation in history.operations)
    for refund in history.refunds:
        if (paid := own.paid_out[refund.id]) > refund.amount:
            yield f"Refund {refund.id} is for {refund.amount}, but is paid out more than once: {paid} in all."
        elif paid < refund.amount and own.owed_back and not must_wait and refund.id not in failed:
            yield f"Refund {refund.id} should pay out {refund.amount}, but its operations come to {paid}."
    for operation in history.operations:
        if operation.kind == "refund" and all(refund.id != operation.refund_id for refund in history.refunds):
            yield f"Operation {operation.id} pays out a refund that the order does not have."


def _replayed(history: History, own: Figures) -> Iterator[str]:
    """Follows the overpayment, or the debt, through each credit note and refund."""
    captures = {o.id: o.amount for o in history.operations if (o.kind, o.state) == ("capture", "succeeded")}
    notes, refunds = {note.id: note for note in history.credit_notes}, {r.id: r.amount for r in history.refunds}
    disputed = sum(dispute.amount for dispute in history.disputes)  # the bank may have given this much back
    cost = history.terms.quote.totals.total
    over, never_sent = -cost, 0
    for key in sorted({*captures, *notes, *refunds}, key=lambda key: key.partition("_")[2]):  # ids begin with the time
        before, note = over, notes.get(key)
        credited = note.amount if note else 0
        cost -= credited
        over += captures.get(key, 0) + credited - refunds.get(key, 0)
        # One made at the provider can stand in for earlier ones that were never paid.
        stands_in = max(0, min(min(0, before) - over, never_sent))
        over, never_sent = over + stands_in, never_sent - stands_in + refunds.get(key, 0) - own.paid_out[key]
        if note and note.goodwill and over > disputed:
            yield f"Credit note {key} lowers the price by {note.goodwill}, though {over} was overpaid."
        elif note and over > max(disputed, before):
            yield f"Credit note {key} calls for {over - max(0, before)} more than its refund gives back."
        elif cost and over < min(0, before):  # a provider's own refund cannot lower a price of nothing
            yield f"Refund {key} gives back {min(0, before) - over} that was neither credited nor overpaid."
