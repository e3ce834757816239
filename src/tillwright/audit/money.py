"""An order's credits, captures and refunds against what it cost."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain
from typing import get_args

from tillwright.audit.faults import Breach, grouped
from tillwright.orders import picking
from tillwright.orders.book import Book
from tillwright.payments.provider import PaymentState
from tillwright.payments.records import OperationKind, OperationState
from tillwright.payments.stripe import amounts
from tillwright.values.money import worth


def breaches(book: Book, alerts: Collection[str]) -> Iterator[Breach]:
    for message in _charged(book, alerts):
        yield "quote_is_charge", message
    for message in chain(_credited_once(book), _credit_amounts(book), _payments(book), _payouts(book)):
        yield "money_adds_up", message


def _charged(book: Book, alerts: Collection[str]) -> Iterator[str]:
    total = book.terms.quote.totals.total
    if (asked := book.payments[0].amount if book.payments else 0) != total:
        yield f"Its total is {total}, but its payment is for {asked}."
    owed = total - sum(credit.amount - credit.paid_out for credit in book.credits)
    captured = book.money.captured
    if (captured or book.is_captured) and captured != owed and "payment_mismatch" not in alerts:
        yield f"{captured} was captured and {owed} was owed, and no alert says so."
    by_card = book.payment and book.payment.method == "stripe"
    if by_card and book.outstanding and any(move.target == "shipped" for move in book.unit_moves):
        yield "Goods have left, but its payment was never captured."


def _credited_once(book: Book) -> Iterator[str]:
    credited: Counter[str] = Counter()
    entries = ((credit.id, entry) for credit in book.credits for entry in credit.lines)
    for credit_id, entry in sorted(entries, key=lambda each: each[1].credited_before):
        line, before = book.lines.get(entry.sku), credited[entry.sku]
        if line is None or entry.quantity <= 0 or entry.credited_before != before:
            yield f"Refund {credit_id} credits units of {entry.sku} that were not there to credit."
        elif [entry.amount, entry.tax] != [
            worth(c, line.quantity, before, entry.quantity) for c in (line.total, line.tax)
        ]:
            yield f"Refund {credit_id} does not credit {entry.sku} at what its units were worth."
        credited[entry.sku] += entry.quantity
    if not (credited or book.unit_moves):
        return
    waiting = picking.by_line(book.within("open", "packed"))
    given_up = picking.by_line(book.within("canceled", "written_off"))
    for sku, line in book.lines.items():
        if credited[sku] > line.quantity - waiting[sku]:
            yield f"{credited[sku]} of {sku} are credited, but only {line.quantity - waiting[sku]} can have been."
        if credited[sku] < given_up[sku]:
            yield f"{given_up[sku]} of {sku} are canceled or written off, but only {credited[sku]} are credited."


def _credit_amounts(book: Book) -> Iterator[str]:
    if not book.credits:
        return
    quote = book.terms.quote
    if sum(credit.shipping for credit in book.credits) > (quote.shipping.total if quote.shipping else 0):
        yield "More shipping is credited than was charged."
    for credit in book.credits:
        if credit.paid_out not in (0, credit.amount) or min(credit.shipping, credit.goodwill) < 0:
            yield f"Refund {credit.id} has parts that do not fit its amount."
    given, due = sum(credit.amount for credit in book.credits), sum(credit.worth for credit in book.credits)
    # A credit falls short only by the odd units Stripe cannot move, or when there is no money left to draw on.
    step = amounts.step(book.currency) if book.terms.payment_method == "stripe" else 1
    capped = book.disputes or not (book.money.refundable or book.outstanding)
    if given > due or (due - given >= step and not capped):
        yield f"Its refunds come to {given}, but what they are for is worth {due}."


def _payments(book: Book) -> Iterator[str]:
    of_payment = grouped(book.operations, "payment_id")
    for payment in book.payments:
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
    for operation in book.operations:
        if operation.kind not in get_args(OperationKind) or operation.state not in get_args(OperationState):
            yield f"Operation {operation.id} is of an unknown kind or state."


def _payouts(book: Book) -> Iterator[str]:
    of_credit = grouped((operation for operation in book.operations if operation.kind == "refund"), "credit_id")
    for credit in book.credits:
        payouts = of_credit.pop(credit.id, [])
        forgotten = credit.paid_out and not payouts and not book.disputes  # a dispute holds a payout back
        if forgotten or any(payout.amount != credit.paid_out for payout in payouts):
            yield f"Refund {credit.id} should pay out {credit.paid_out}, but its operations do not."
        if sum(payout.state != "failed" for payout in payouts) > 1:
            yield f"Refund {credit.id} is paid out more than once."
    for operation in chain(*of_credit.values()):
        yield f"Operation {operation.id} pays out a refund that the order does not have."
