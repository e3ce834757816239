"""An order's credits, captures and refunds against what it cost."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain
from typing import get_args

from tillwright.audit.faults import Breach, grouped
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.payments.provider import PaymentState
from tillwright.payments.records import OperationKind, OperationState
from tillwright.payments.stripe import amounts
from tillwright.values.money import worth


def breaches(history: History, alerts: Collection[str]) -> Iterator[Breach]:
    for message in _charged(history, alerts):
        yield "quote_is_charge", message
    for message in chain(_credited_once(history), _credit_amounts(history), _payments(history)):
        yield "money_adds_up", message


def _charged(history: History, alerts: Collection[str]) -> Iterator[str]:
    total = history.terms.quote.totals.total
    if (asked := history.payments[0].amount if history.payments else 0) != total:
        yield f"Its total is {total}, but its payment is for {asked}."


def _credited_once(history: History) -> Iterator[str]:
    credited: Counter[str] = Counter()
    entries = ((credit.id, entry) for credit in history.credit_notes for entry in credit.lines)
    for credit_id, entry in sorted(entries, key=lambda each: each[1].credited_before):
        line, before = history.lines.get(entry.sku), credited[entry.sku]
        if line is None or entry.quantity <= 0 or entry.credited_before != before:
            yield f"Refund {credit_id} credits units of {entry.sku} that were not there to credit."
        elif [entry.amount, entry.tax] != [
            worth(c, line.quantity, before, entry.quantity) for c in (line.total, line.tax)
        ]:
            yield f"Refund {credit_id} does not credit {entry.sku} at what its units were worth."
        credited[entry.sku] += entry.quantity
    if not (credited or history.unit_changes):
        return
    waiting = units.by_line(history.within("open", "packed"))
    given_up = units.by_line(history.within("canceled", "written_off"))
    for sku, line in history.lines.items():
        if credited[sku] > line.quantity - waiting[sku]:
            yield f"{credited[sku]} of {sku} are credited, but only {line.quantity - waiting[sku]} can have been."
        if credited[sku] < given_up[sku]:
            yield f"{given_up[sku]} of {sku} are canceled or written off, but only {credited[sku]} are credited."


def _credit_amounts(history: History) -> Iterator[str]:
    if not history.credit_notes:
        return
    quote = history.terms.quote
    if sum(credit.shipping for credit in history.credit_notes) > (quote.shipping.total if quote.shipping else 0):
        yield "More shipping is credited than was charged."
    for credit in history.credit_notes:
        if min(credit.shipping, credit.goodwill) < 0:
            yield f"Refund {credit.id} has parts that do not fit its amount."
    given, due = (
        sum(credit.amount for credit in history.credit_notes),
        sum(credit.worth for credit in history.credit_notes),
    )
    # A credit falls short only by the odd units Stripe cannot move, or when there is no money left to draw on.
    step = amounts.step(history.currency) if history.terms.payment_method == "stripe" else 1
    capped = history.disputes or not (history.balance.money.refundable or history.balance.outstanding)
    if given > due or (due - given >= step and not capped):
        yield f"Its refunds come to {given}, but what they are for is worth {due}."


def _payments(history: History) -> Iterator[str]:
    of_payment = grouped(history.operations, "payment_id")
    for payment in history.payments:
        operations = of_payment.pop(payment.id, [])
        captures = [o.amount for o in operations if (o.kind, o.state) == ("capture", "succeeded")]
        refunded = sum(o.amount for o in operations if o.kind == "refund" and o.state in ("pending", "succeeded"))
        if payment.state not in get_args(PaymentState) or len(captures) != (payment.state == "captured"):
            yield f"Payment {payment.id} is {payment.state}, with {len(captures)} captures."
        if sum(captures) > payment.amount:
            yield f"Payment {payment.id} is for {payment.amount}, but {sum(captures)} was captured."
        if refunded > sum(captures):
            yield f"Payment {payment.id} had {sum(captures)} captured, but {refunded} refunded."
    for operation in chain(*of_payment.values()):
        yield f"Operation {operation.id} is on another order's payment."
    for operation in history.operations:
        if operation.kind not in get_args(OperationKind) or operation.state not in get_args(OperationState):
            yield f"Operation {operation.id} is of an unknown kind or state."
