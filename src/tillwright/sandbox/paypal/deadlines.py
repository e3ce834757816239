"""What time alone does to each kind of object."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import payments
from tillwright.sandbox.paypal.fundings import funding_of
from tillwright.sandbox.paypal.ledger import CAPTURE, LAPSED, ORDER, REFUND, Ledger


def meet(ledger: Ledger, record: Record) -> None:
    if record.kind == ORDER:
        ledger.update(record, LAPSED)
    elif record.kind == CAPTURE:
        payments.move_capture(ledger, record, funding_of(ledger.order_of(record)).capture[-1])
    elif record.kind == REFUND:
        payments.move_refund(ledger, record, funding_of(ledger.order_of(record)).refund[-1])
    elif record["status"] == "PENDING":
        payments.end_review(ledger, record)
    else:
        payments.void(ledger, record)
