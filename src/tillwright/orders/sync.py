"""Records what the provider says of a payment.

The provider is read outside the order's lock, so a reading may be older than the records. States therefore
only ever move forward.
"""

from msgspec.structs import asdict

from tillwright import alerts
from tillwright.orders import credits
from tillwright.orders.edit import Edit
from tillwright.orders.reasons import in_words
from tillwright.orders.types import Credit
from tillwright.payments.provider import RemoteDispute, RemotePayment, RemoteRefund
from tillwright.payments.records import Dispute, Payment, disputes
from tillwright.values.ids import new_id
from tillwright.values.money import format_money

_REFUND_PROGRESS = ("pending", "succeeded", "failed")  # a refund can fail weeks after succeeding


def record_payment(edit: Edit, remote: RemotePayment) -> None:
    payment = next(p for p in edit.book.payments if p.reference == remote.reference)
    if payment.state in ("pending", "authorized") and remote.state not in ("pending", payment.state):
        _advance(edit, payment, remote)
    if payment.state == "captured":
        for refund in remote.refunds:
            record_refund(edit, payment, refund)
        for dispute in remote.disputes:
            _record_dispute(edit, payment, dispute)


def _advance(edit: Edit, payment: Payment, remote: RemotePayment) -> None:
    book, owed = edit.book, edit.book.outstanding
    if remote.state == "authorized":
        edit.set_payment(payment, "authorized", remote.capture_before)
        return
    if remote.state == "captured":
        edit.record_capture(payment, remote.captured)
        edit.clear_alerts("capture_failed", "review_deadline", "void_failed")
    else:
        was_authorized = payment.state == "authorized"
        edit.set_payment(payment, remote.state)
        edit.event(f"payment.{remote.state}", payment_id=payment.id)
        edit.clear_alerts("void_failed")
        if was_authorized and owed and payment is book.payment:
            message = "The authorization lapsed or was voided. Record another payment, or cancel the order."
            edit.alert("authorization_lost", message, payment.id)
    if (asked := book.in_flight) and asked.payment_id == payment.id:
        if asked.kind == "void" and remote.state == "voided":
            edit.set_operation(asked, state="succeeded")
        else:
            record_refusal(edit, asked.id, f"The payment is already {remote.state}.")


def record_refusal(edit: Edit, operation_id: str, why: str) -> None:
    operation = edit.book.in_flight
    if operation is None or operation.id != operation_id:
        return
    edit.set_operation(operation, state="failed", note=why)
    if operation.kind == "refund":
        _refund_failed(edit, operation.id, operation.credit_id, operation.amount, why)
    else:
        edit.event(f"payment.{operation.kind}_failed", payment_id=operation.payment_id, reason=why)
        if operation.kind == "capture":
            edit.alert("capture_failed", f"The capture failed. {why}", operation.id)
        elif any(p.id == operation.payment_id and p.state == "authorized" for p in edit.book.payments):
            edit.alert("void_failed", f"The void failed. {why}", operation.id)


def record_refund(edit: Edit, payment: Payment, remote: RemoteRefund) -> None:
    book = edit.book
    ours = (o for o in book.operations if (o.reference or o.id) in (remote.reference, remote.operation_id))
    operation = next(ours, None)
    if operation is None:
        if remote.state == "failed":
            return
        credit = _credit_for_outside_refund(edit, remote.amount)
        operation = edit.add_operation("refund", payment, remote.amount, "unknown", credit_id=credit.id)
    # One with no reference is news even if marked failed: another attempt under its key got through.
    if operation.reference and _REFUND_PROGRESS.index(remote.state) <= _REFUND_PROGRESS.index(operation.state):
        return
    edit.set_operation(operation, state=remote.state, reference=remote.reference, note=remote.failure)
    if remote.state == "failed":
        _refund_failed(edit, operation.id, operation.credit_id, operation.amount, remote.failure or "")
    else:
        edit.event(f"refund.{remote.state}", refund_id=operation.credit_id, amount=operation.amount)


def _credit_for_outside_refund(edit: Edit, amount: int) -> Credit:
    """Staff who make good a failed refund in Stripe's dashboard have paid that one, and not a second."""
    book = edit.book
    if credit := next((credit for credit in book.unpaid_credits() if credit.paid_out == amount), None):
        credits.clear_failures(edit, credit)
        return credit
    reason = "Refunded in Stripe"
    credit = Credit(new_id("ref"), book.id, "external", (), 0, amount, amount, amount, reason, edit.tx.now)
    credits.write(edit, credit)
    return credit


def _refund_failed(edit: Edit, operation_id: str, credit_id: str | None, amount: int, why: str) -> None:
    edit.event("refund.failed", refund_id=credit_id, amount=amount, reason=why)
    message = f"A refund of {format_money(amount, edit.book.currency)} failed and is still owed. {in_words(why)}"
    edit.alert("refund_failed", message.strip(), operation_id)


def _record_dispute(edit: Edit, payment: Payment, remote: RemoteDispute) -> None:
    known = next((dispute for dispute in edit.book.disputes if dispute.id == remote.reference), None)
    if known is None:
        known = Dispute(
            remote.reference,
            edit.book.id,
            payment.id,
            remote.amount,
            "open",
            remote.reason,
            remote.blocks_refunds,
            edit.tx.now,
        )
        edit.tx.insert(disputes, **asdict(known))
        edit.book.disputes.append(known)
        edit.event("dispute.opened", dispute_id=known.id, amount=known.amount, reason=known.reason)
        sum_ = format_money(known.amount, edit.book.currency)
        message = f"{sum_} is disputed. {in_words(known.reason)} Answer it in Stripe's dashboard."
        edit.alert("dispute", message, known.id)
    closes = remote.state != known.state and remote.state != "open" and known.state != "won"
    if closes or (known.state == "open" and remote.blocks_refunds != known.blocks_refunds):
        known.state, known.blocks_refunds = remote.state, remote.blocks_refunds
        edit.tx.update(disputes, known.id, state=known.state, blocks_refunds=known.blocks_refunds)
    if closes:
        _close_dispute(edit, known)


def _close_dispute(edit: Edit, dispute: Dispute) -> None:
    book, lost_subject = edit.book, f"{dispute.id}:lost"
    edit.event(f"dispute.{dispute.state}", dispute_id=dispute.id, amount=dispute.amount)
    for subject in (dispute.id, lost_subject):  # a loss can be reversed
        alerts.clear_subject(edit.tx, subject)
    if dispute.state == "lost":
        message = f"A dispute was lost, and the bank gave the shopper {format_money(dispute.amount, book.currency)}."
        if unpaid := sum(credit.paid_out for credit in book.unpaid_credits()):
            sum_ = format_money(unpaid, book.currency)
            message += f" Refunds of {sum_} were never paid; pay another way whatever that does not cover."
        edit.alert("dispute", message, lost_subject)
