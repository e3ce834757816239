"""Captures, voids and refunds. Each starts from the order as it is now, which alone names what to act on."""

from tillwright.errors import ProviderUnavailable
from tillwright.payments.paypal import amounts, reading
from tillwright.payments.paypal.connection import Connection, at
from tillwright.payments.paypal.resources import Linked, Order, Transaction
from tillwright.payments.provider import ProviderRefused, RemoteRefund
from tillwright.values.money import format_money

CAPTURES = "/v2/payments/captures"
_AUTHORIZATIONS = "/v2/payments/authorizations"


def capture(paypal: Connection, order: Order, amount: int, currency: str, operation_id: str) -> None:
    """Adds the capture to `order`, since a reading straight afterward may not show it yet."""
    first, latest = reading.authorizations(order)
    standing = [each for each in order.payments.captures if not reading.has_failed(each)]
    if any(each.final_capture for each in standing):  # by an earlier attempt, or by staff
        return
    if amount > (rest := first.amount.units - sum(each.amount.units for each in standing)):
        # PayPal itself would take up to 15% more than the shopper approved.
        raise ProviderRefused(f"Only {format_money(max(rest, 0), currency)} of the PayPal authorization is left.")
    asked = {"amount": amounts.to_paypal(amount, currency), "final_capture": True}
    made = paypal.post(at(_AUTHORIZATIONS, latest.id, "capture"), asked, Transaction, operation_id)
    if reading.has_failed(made):
        raise ProviderRefused("PayPal declined it.")
    made.final_capture = True
    order.payments.captures = [*(each for each in order.payments.captures if each.id != made.id), made]


def void(paypal: Connection, order: Order, operation_id: str) -> None:
    """Marks `order` as voided, for the same reason."""
    first, _ = reading.authorizations(order)
    paypal.post(at(_AUTHORIZATIONS, first.id, "void"), {}, Linked, operation_id)
    for authorization in order.payments.authorizations:
        authorization.status = "VOIDED"


def refund(paypal: Connection, order: Order, amount: int, currency: str, operation_id: str) -> RemoteRefund:
    """Looks for it by its label first, since PayPal forgets a request id after 45 days."""
    for known in map(reading.refund, order.payments.refunds):
        if known.operation_id == operation_id:
            return known
    label = reading.REFUND_LABEL + operation_id
    asked = {"amount": amounts.to_paypal(amount, currency), "custom_id": label, "invoice_id": label}
    made = paypal.post(at(CAPTURES, _to_refund(order, amount).id, "refund"), asked, Transaction, operation_id)
    made.custom_id = label
    return reading.refund(made)


def _to_refund(order: Order, amount: int) -> Transaction:
    """The shop makes one capture. There are more only where staff made some in PayPal's dashboard."""

    def left(capture: Transaction) -> int:
        own = (reading.refund(each) for each in order.payments.refunds if each.parent("captures") == capture.id)
        return capture.amount.units - sum(each.amount for each in own if each.state != "failed")

    if not (captures := reading.taken(order)):
        raise ProviderUnavailable("PayPal does not show this payment's capture yet.")
    if len(captures) == 1:
        return captures[0]
    if roomy := [capture for capture in captures if left(capture) >= amount]:
        return min(roomy, key=left)
    raise ProviderRefused("It is more than any one of this payment's captures has left. Refund them at PayPal.")
