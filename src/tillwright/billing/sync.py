"""Records what a provider says of a payment.

The provider is read outside the order's lock, so a reading may be older than the records. States therefore
only ever move forward.
"""

from tillwright.billing import capture, disputes, refunds
from tillwright.orders.writer import Writer
from tillwright.payments.provider import RemotePayment
from tillwright.payments.records import Payment


def record(order: Writer, payment_id: str, remote: RemotePayment) -> None:
    payment = order.history.payment(payment_id)
    if payment.state in ("pending", "authorized") and remote.state != "pending":
        _advance(order, payment, remote)
    if order.history.balance.captured(payment):
        for refund in remote.refunds:
            refunds.record(order, payment, refund)
        for dispute in remote.disputes:
            disputes.record(order, payment, dispute)


def record_refusal(order: Writer, operation_id: str, why: str, *, too_small: bool = False) -> None:
    operation = order.history.in_flight
    if operation is None or operation.id != operation_id:
        return
    order.set_operation(operation, state="failed", note=why)
    if operation.kind == "refund":
        refunds.record_failure(order, operation, why)
        return
    payment = order.history.payment(operation.payment_id)
    was_part = operation.kind == "capture" and operation.amount < order.history.balance.capturable(payment)
    if was_part and (too_small or payment.full_capture_only):  # which only the provider could know
        order.set_payment(payment, full_capture_only=True)
        capture.start(order, payment)
        return
    order.event(f"payment.{operation.kind}_failed", payment_id=payment.id, reason=why)
    if operation.kind == "capture":
        order.alert("capture_failed", f"The capture failed. {why}", operation.id)
    elif payment.state == "authorized":
        order.alert("void_failed", f"The void failed. {why}", operation.id)


def _advance(order: Writer, payment: Payment, remote: RemotePayment) -> None:
    history, was_authorized = order.history, payment.state == "authorized"
    if remote.state == "authorized" and (not was_authorized or remote.full_capture_only > payment.full_capture_only):
        lapses = capture.hold_ends(order.provider(payment), remote, order.tx.now)
        order.set_payment(payment, state="authorized", due_at=lapses, full_capture_only=remote.full_capture_only)
    if (newly_taken := remote.captured - history.balance.captured(payment)) > 0:
        capture.record_at_provider(order, payment, newly_taken, is_last=remote.state != "authorized")
        order.clear_alerts("capture_failed", "review_deadline", "void_failed")
    elif remote.state != "authorized":
        _end(order, payment, has_failed=remote.state == "failed" and not was_authorized)
    if payment.state != "authorized" and (asked := history.in_flight) and asked.payment_id == payment.id:
        if asked.kind == "void" and newly_taken <= 0 and remote.state != "failed":
            order.set_operation(asked, state="succeeded")
        elif asked.kind != "refund":
            record_refusal(order, asked.id, f"The payment is already {remote.state}.")


def _end(order: Writer, payment: Payment, *, has_failed: bool) -> None:
    """Nothing more will be taken. One that had a part captured ends as `captured`."""
    balance = order.history.balance
    # One that never went through cancels its order. Any other ending is left to staff.
    ending = "failed" if has_failed else "voided"
    order.set_payment(payment, state="captured" if balance.captured(payment) else ending, due_at=None)
    order.event(f"payment.{ending}", payment_id=payment.id)
    order.clear_alerts("void_failed")
    if not balance.is_secured and not order.history.was_never_paid:
        message = "The payment lapsed, failed or was voided. Send a payment link, record a payment, or cancel."
        order.alert("authorization_lost", message, payment.id)
