"""What staff, banks and shoppers do to payments behind the shop's back."""

from collections.abc import Callable
from functools import partial

from tillwright.sandbox.account import Account
from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe import disputes, events, intents, refunds
from tillwright.sandbox.stripe.errors import NotFoundError, ParameterError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.records import CHARGE, DISPUTE, EVENT, INTENT, REFUND, SESSION
from tillwright.sandbox.stripe.tables import objects
from tillwright.sandbox.wire import Json

_KINDS = (SESSION, INTENT, CHARGE, REFUND, DISPUTE, EVENT)


class Dashboard:
    """Each action takes an id, returns the object it made or changed, and obeys the API's rules."""

    def __init__(self, account: Account[Ledger]) -> None:
        self._account = account

    def capture(self, pi: str, amount: int | None = None) -> Json:
        return self._act(INTENT, pi, partial(intents.capture, params=_amount("amount_to_capture", amount)))

    def void(self, pi: str) -> Json:
        return self._act(INTENT, pi, intents.void)

    def lapse(self, pi: str) -> Json:
        return self._act(INTENT, pi, intents.lapse)

    def settle_payment(self, pi: str, succeed: bool = True) -> Json:
        return self._act(INTENT, pi, partial(intents.settle, succeed=succeed))

    def refund(self, pi: str, amount: int | None = None) -> Json:
        return self._account.write(partial(refunds.create, params={INTENT: pi, **_amount("amount", amount)})).body

    def settle_refund(self, refund_id: str) -> Json:
        return self._act(REFUND, refund_id, refunds.settle)

    def fail_refund(self, refund_id: str) -> Json:
        return self._act(REFUND, refund_id, refunds.fail)

    def dispute(self, pi: str, amount: int | None = None, *, inquiry: bool = False) -> Json:
        disputed = _amount("amount", amount).get("amount")
        return self._act(INTENT, pi, partial(disputes.create, amount=disputed, inquiry=inquiry))

    def move_dispute(self, dispute_id: str, status: str) -> Json:
        return self._act(DISPUTE, dispute_id, partial(disputes.move, status=status))

    def close_dispute(self, dispute_id: str, won: bool) -> Json:
        return self._act(DISPUTE, dispute_id, partial(disputes.close, won=won))

    def balance(self, currency: str) -> int:
        """Captured, less refunds that have not failed and chargebacks that were not won."""
        charges = [each for each in self.objects(CHARGE) if each["currency"] == currency.lower()]
        disputed = [each for each in self.objects(DISPUTE) if each["currency"] == currency.lower()]
        kept: int = sum(charge["amount_captured"] - charge["amount_refunded"] for charge in charges)
        withdrawn: int = sum(each["amount"] for each in disputed if disputes.has_withdrawn_funds(each["status"]))
        return kept - withdrawn

    def objects(self, kind: str) -> list[Json]:
        """Every object of one kind, oldest first."""
        if kind not in _KINDS:
            raise ValueError(f"Unknown kind {kind!r}; choose from {_KINDS}.")
        self._account.meet_deadlines()
        if kind == EVENT:
            return self._account.read(events.oldest_first)
        query = Ledger.sql.records.where(objects.c.kind == kind).order_by(objects.c.seq)
        records = self._account.read(lambda ledger: ledger.remember(ledger.connection.execute(query)))
        return [record.body for record in records]

    def tamper(self, object_id: str, /, **fields: object) -> Json:
        """Overwrite top-level fields, with no checks and no event."""

        def overwrite(ledger: Ledger) -> Json:
            record = ledger.find(object_id)
            if record is None:
                raise NotFoundError("object", object_id)
            ledger.change(record, **fields)
            if "expires_at" in fields and record["status"] == "open":
                ledger.schedule(record, record["expires_at"])
            return record.body

        return self._account.write(overwrite)

    def _act(self, kind: str, object_id: str, action: Callable[[Ledger, Record], Record]) -> Json:
        return self._account.write(lambda ledger: action(ledger, ledger.get(kind, object_id))).body


def _amount(param: str, amount: int | None) -> dict[str, int]:
    if amount is None:
        return {}
    if amount < 1:
        raise ParameterError("This value must be greater than or equal to 1.", param=param)
    return {param: amount}
