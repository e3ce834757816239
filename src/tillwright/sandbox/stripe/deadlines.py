"""What time alone does to each kind of object."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe import intents, paying, refunds, sessions
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.records import INTENT, REFUND, SESSION


def meet(ledger: Ledger, record: Record) -> None:
    ledger.schedule(record, None)
    state = (record.kind, record["status"])
    if state == (SESSION, "open"):
        sessions.expire(ledger, record)
    elif state == (INTENT, "requires_capture"):
        intents.lapse(ledger, record)
    elif state == (INTENT, "requires_action"):
        paying.charge_for(ledger, record)
    elif state == (INTENT, "processing") and intents.card_of(record).slow:
        paying.approve(ledger, record)
    elif state == (INTENT, "processing"):
        intents.settle(ledger, record, succeed=intents.card_of(record).settles)
    elif state == (REFUND, "pending"):
        refunds.settle(ledger, record)
    elif state == (REFUND, "succeeded"):
        refunds.fail(ledger, record)
