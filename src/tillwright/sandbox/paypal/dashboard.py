"""What staff, PayPal and shoppers do to payments behind the shop's back."""

from collections.abc import Callable
from functools import partial

from tillwright.sandbox.account import Account
from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import disputes, lists, money, payments, views
from tillwright.sandbox.paypal.bodies import NewCapture, NewRefund
from tillwright.sandbox.paypal.errors import not_found
from tillwright.sandbox.paypal.ledger import AUTHORIZATION, CAPTURE, DISPUTE, LAPSED, ORDER, REFUND, Ledger
from tillwright.sandbox.wire import Json


class Dashboard:
    """Each action takes the id of a PayPal order or a dispute, returns what it made or changed, and obeys the API."""

    def __init__(self, account: Account[Ledger]) -> None:
        self._account = account

    def capture(self, order_id: str, amount: int | None = None, *, final: bool = True) -> Json:
        def act(ledger: Ledger, held: Record) -> Record:
            return payments.capture(ledger, held, NewCapture(_money(ledger, held, amount), final))

        return self._act(AUTHORIZATION, order_id, act)

    def void(self, order_id: str) -> Json:
        return self._act(AUTHORIZATION, order_id, payments.void)

    def refund(self, order_id: str, amount: int | None = None) -> Json:
        def act(ledger: Ledger, taken: Record) -> Record:
            return payments.refund(ledger, taken, NewRefund(_money(ledger, taken, amount)))

        return self._act(CAPTURE, order_id, act)

    def dispute(self, order_id: str, amount: int | None = None, *, inquiry: bool = False) -> Json:
        return self._act(CAPTURE, order_id, partial(disputes.create, amount=amount, inquiry=inquiry))

    def escalate_dispute(self, dispute_id: str) -> Json:
        return self._act(DISPUTE, dispute_id, disputes.escalate)

    def close_dispute(self, dispute_id: str, won: bool, amount: int | None = None) -> Json:
        return self._act(DISPUTE, dispute_id, partial(disputes.close, won=won, amount=amount))

    def settle_dispute(self, dispute_id: str) -> Json:
        """Ends an inquiry by refunding what is disputed."""

        def act(ledger: Ledger, dispute: Record) -> Record:
            asked = NewRefund(_money(ledger, dispute, dispute["amount"]))
            payments.refund(ledger, ledger.get(CAPTURE, dispute["parent"]), asked)
            return disputes.close(ledger, dispute, won=False, refunded=True)

        return self._act(DISPUTE, dispute_id, act)

    def balance(self, currency: str) -> int:
        """Captured, less refunds that have not failed and chargebacks that were not won."""

        def add_up(ledger: Ledger) -> int:
            def every(kind: str) -> list[Record]:
                found = lists.every(ledger, kind)
                ledger.load_families({each.family for each in found})
                return [each for each in found if ledger.order_of(each)["currency"] == currency.upper()]

            taken = payments.standing([each for each in every(CAPTURE) if each["status"] != "PENDING"])
            return taken - payments.standing(every(REFUND)) - sum(map(disputes.withdrawn, every(DISPUTE)))

        self._account.meet_deadlines()
        return self._account.read(add_up)

    def objects(self, kind: str) -> list[Json]:
        """Every object of one kind, oldest first."""
        if (stored := ORDER if kind == "order" else kind) not in views.PATHS:
            raise ValueError(f"Unknown kind {kind!r}; choose from order, authorization, capture, refund, dispute.")

        def show(ledger: Ledger) -> list[Json]:
            found = [each for each in lists.every(ledger, stored) if each["status"] != LAPSED]
            ledger.load_families({each.family for each in found})
            return [views.show(ledger, each) for each in found]

        self._account.meet_deadlines()
        return self._account.read(show)

    def _act(self, kind: str, object_id: str, action: Callable[[Ledger, Record], Record]) -> Json:
        """On the object named, or else on its order's newest of that kind."""

        def act(ledger: Ledger) -> Json:
            named = ledger.find(object_id)
            found = ([named] if named.kind == kind else ledger.relatives(named, kind)) if named else []
            if not found:
                raise not_found()
            return views.show(ledger, action(ledger, found[0]))

        return self._account.write(act)


def _money(ledger: Ledger, record: Record, amount: int | None) -> money.Money | None:
    return None if amount is None else money.Money(**money.shown(amount, ledger.order_of(record)["currency"]))
