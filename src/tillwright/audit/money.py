"""An order's payments, captures and refunds against what it cost."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import get_args

from tillwright.audit.faults import Breach
from tillwright.audit.figures import Figures, oldest_first, price_changes
from tillwright.orders.history import History
from tillwright.orders.snapshot import Revision
from tillwright.payments.provider import PaymentState, Provider
from tillwright.payments.records import OperationKind, OperationState


def breaches(
    history: History, own: Figures, providers: Mapping[str, Provider], alerts: Collection[str]
) -> Iterator[Breach]:
    for message in chain(_charged(history, own, alerts), _sent_unpaid(history, own)):
        yield "quote_is_charge", message
    for message in chain(_payments(history, own, providers), _payouts(history, own), _replayed(history, own)):
        yield "money_adds_up", message


def step_of(history: History, providers: Mapping[str, Provider]) -> int | None:
    methods = {payment.method for payment in history.payments}
    if not methods <= providers.keys():
        return None
    return max((providers[method].step(history.currency) for method in methods), default=1)


def _charged(history: History, own: Figures, alerts: Collection[str]) -> Iterator[str]:
    total, shares = history.terms.quote.totals.total, sum(share.amount for share in history.terms.gift_cards)
    payments = [payment for payment in history.payments if not payment.card_id]
    if (asked := payments[0].amount if payments and total != shares else 0) != total - shares:
        on_cards = f", of which {shares} is on gift cards" if shares else ""
        yield f"Its total is {total}{on_cards}, but its payment is for {asked}."
    # Staff know of a part payment that they recorded themselves. One at a provider has that provider's reference.
    captured, promised = own.captured.total(), sum(refund.amount for refund in history.refunds)
    online = [payment for payment in payments if payment.reference]
    taken = [payment for payment in online if payment.state == "captured"]
    is_another_short = len(taken) < len(online) and all(own.captured[each.id] == each.amount for each in taken)
    lacking_on_cards = shares - sum(payment.amount for payment in history.payments if payment.card_id)
    is_short = own.due > _added(history, history.revisions) + lacking_on_cards and taken and not is_another_short
    disputed = sum(dispute.amount for dispute in history.disputes)  # a chargeback takes the place of a refund
    if (is_short or captured > own.cost + promised + disputed) and "payment_mismatch" not in alerts:
        yield f"{captured} was captured and {own.cost + promised} was owed, and no alert says so."


def _added(history: History, revisions: Iterable[Revision]) -> int:
    """What these edits raised its cost by, each beyond its own credit note."""
    changes = price_changes(history)
    return sum(max(0, changes[each.id] + changes.get(each.credit_note_id or "", 0)) for each in revisions)


def _sent_unpaid(history: History, own: Figures) -> Iterator[str]:
    sent = {move.line for move in history.unit_changes if move.target == "shipped"}
    by_staff = {payment.state for payment in history.payments if not payment.reference}
    if not (own.cost and own.due and sent) or "pending" in by_staff:
        return
    # An edit may have come after the goods left, unless its own or a later one's are among them.
    newest_sent = max(line.revision or "" for key, line in history.lines.items() if key in sent)
    excused = _added(history, (revision for revision in history.revisions if revision.id > newest_sent))
    if "voided" in by_staff:  # sent on invoice, and then paid by link
        excused += sum(payment.amount - own.captured[payment.id] for payment in history.payments if payment.by_link)
    if own.due > excused:
        yield f"Goods have left, but {own.due} was never captured, and no payment is awaited."


def _payments(history: History, own: Figures, providers: Mapping[str, Provider]) -> Iterator[str]:
    times = Counter(o.payment_id for o in history.operations if (o.kind, o.state) == ("capture", "succeeded"))
    refunds = [o for o in history.operations if o.kind == "refund" and o.state in ("pending", "succeeded")]
    as_credit = {refund.id for refund in history.refunds if refund.card_id}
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
        # A provider gives its refunds a reference, and knows nothing of one that staff or store credit paid.
        made = [o for o in refunds if o.payment_id == payment.id]
        if payment.reference:
            made = [o for o in made if o.reference and not (o.refund_id in as_credit and o.reference == o.id)]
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
    for n, refund in enumerate(history.refunds, 1):
        # A later one, made at the provider, can have taken the place of its rest and then have failed.
        is_owed = own.owed_back and own.excess > sum(r.amount - own.paid_out[r.id] for r in history.refunds[n:])
        if (paid := own.paid_out[refund.id]) > refund.amount:
            yield f"Refund {refund.id} is for {refund.amount}, but is paid out more than once: {paid} in all."
        elif paid < refund.amount and is_owed and not must_wait and refund.id not in failed:
            yield f"Refund {refund.id} should pay out {refund.amount}, but its operations come to {paid}."
    for operation in history.operations:
        if operation.kind == "refund" and all(refund.id != operation.refund_id for refund in history.refunds):
            yield f"Operation {operation.id} pays out a refund that the order does not have."


def _replayed(history: History, own: Figures) -> Iterator[str]:
    """Follows the overpayment, or the debt, through each edit, credit note and refund."""
    captures = {o.id: o.amount for o in history.operations if (o.kind, o.state) == ("capture", "succeeded")}
    notes, refunds = {note.id: note for note in history.credit_notes}, {r.id: r.amount for r in history.refunds}
    disputed = sum(dispute.amount for dispute in history.disputes)  # the bank may have given this much back
    cost, changes = history.terms.quote.totals.total, price_changes(history)
    over, never_sent, replaced = -cost, 0, 0
    for key in oldest_first({*captures, *changes, *refunds}):
        before, note, change = over, notes.get(key), changes.get(key, 0)
        cost += change
        over += captures.get(key, 0) - change - refunds.get(key, 0)
        # One made at the provider can stand in for earlier ones that were never paid.
        stands_in = max(0, min(min(0, before) - over, never_sent)) if key in refunds else 0
        over, never_sent = over + stands_in, never_sent - stands_in + refunds.get(key, 0) - own.paid_out[key]
        replaced += stands_in  # a later overpayment is owed under those refunds, and so is already promised
        if note and note.goodwill and over > disputed + replaced:
            yield f"Credit note {key} lowers the price by {note.goodwill}, though {over} was overpaid."
        elif note and over > max(disputed, before):
            yield f"Credit note {key} calls for {over - max(0, before)} more than its refund gives back."
        elif key in refunds and cost and over < min(0, before):  # a provider cannot lower a price of nothing
            yield f"Refund {key} gives back {min(0, before) - over} that was neither credited nor overpaid."
