"""An order's money, summed over all its payments. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from tillwright.orders.records import CreditNote, StoredRefund
from tillwright.orders.snapshot import Revision
from tillwright.payments.provider import RefundState
from tillwright.payments.records import Dispute, Operation, OperationKind, Payment

_STANDING = ("unknown", "pending", "succeeded")


class Money(Struct, frozen=True):
    total: int  # what the order costs now
    authorized: int
    captured: int
    refunded: int
    refundable: int
    outstanding: int  # still to be captured or paid
    owed_back: int  # overpaid, or in refunds that failed or are held
    disputed: int
    to_pay: int  # the part of `outstanding` that no payment stands for


class Progress(Struct, frozen=True):
    state: RefundState
    failure: str | None = None
    held: bool = False  # pending until a dispute is decided


@dataclass(frozen=True, slots=True)
class Balance:
    as_placed: int
    revisions: Sequence[Revision]
    credit_notes: Sequence[CreditNote]
    refunds: Sequence[StoredRefund]
    payments: Sequence[Payment]
    operations: Sequence[Operation]
    disputes: Sequence[Dispute]

    def _moved(self, kind: OperationKind, states: Sequence[str], payment: Payment | None = None) -> int:
        chosen = (o for o in self.operations if o.kind == kind and o.state in states)
        return sum(o.amount for o in chosen if payment is None or o.payment_id == payment.id)

    def failed(self, kind: OperationKind, payment: Payment | None = None) -> list[Operation]:
        found = (operation for operation in self.operations if (operation.kind, operation.state) == (kind, "failed"))
        return [operation for operation in found if payment is None or operation.payment_id == payment.id]

    # What the shopper owes

    @property
    def total(self) -> int:
        charged = self.as_placed + sum(revision.terms.quote.totals.total for revision in self.revisions)
        return max(0, charged - sum(note.amount - note.in_error for note in self.credit_notes))

    def captured(self, payment: Payment | None = None) -> int:
        return self._moved("capture", ("succeeded",), payment)

    def received(self, payment: Payment | None = None) -> int:
        """Captured, less the refunds that have not failed."""
        return self.captured(payment) - self._moved("refund", _STANDING, payment)

    @property
    def outstanding(self) -> int:
        return max(0, self.total - self.received())

    def capturable(self, payment: Payment) -> int:
        return payment.amount - self.captured(payment) if payment.state == "authorized" else 0

    @property
    def is_secured(self) -> bool:
        return self.outstanding <= sum(map(self.capturable, self.payments))

    @property
    def processing(self) -> int:
        """In payments that a provider has yet to accept or refuse."""
        return sum(payment.amount for payment in self.payments if payment.state == "pending" and payment.reference)

    @property
    def to_pay(self) -> int:
        """What the shopper must still pay. An authorization that could not be captured stands for none of it."""
        usable = sum(self.capturable(payment) for payment in self.payments if not self.failed("capture", payment))
        return max(0, self.outstanding - usable - self.processing)

    # What the shop owes

    def charged_back(self, payment: Payment | None = None) -> int:
        lost = (dispute for dispute in self.disputes if dispute.state == "lost")
        return sum(dispute.amount for dispute in lost if payment is None or dispute.payment_id == payment.id)

    @property
    def owed_back(self) -> int:
        return max(0, self.received() - self.charged_back() - self.total)

    def payouts(self, refund: StoredRefund) -> list[Operation]:
        return [operation for operation in self.operations if operation.refund_id == refund.id]

    def unsent(self, refund: StoredRefund) -> int:
        """The part of it that no payout stands for."""
        return max(0, refund.amount - sum(payout.amount for payout in self.payouts(refund) if payout.state != "failed"))

    def unpaid(self, refund: StoredRefund) -> int:
        """The same, as far as it is still owed. Refunds made at the provider, or a debt, cancel the oldest first."""
        if not (unsent := self.unsent(refund)):
            return 0
        newer = sum(map(self.unsent, self.refunds[self.refunds.index(refund) + 1 :]))
        return max(0, min(unsent, self.received() - self.total - newer))

    @property
    def kept(self) -> int:
        """Received, and neither promised back nor charged back. An open dispute takes none of it."""
        return max(0, self.received() - self.charged_back() - sum(map(self.unpaid, self.refunds)))

    @property
    def overpaid(self) -> int:
        """What is owed back that no refund has been made for."""
        return max(0, self.kept - self.total)

    @property
    def shortfall(self) -> int:
        """The part of the price that the shop does not have: outstanding, or charged back."""
        return max(0, self.total - self.kept)

    def is_blocked(self, payment: Payment) -> bool:
        """Whether a dispute stops its provider from refunding it."""
        return any(d.payment_id == payment.id and d.state != "won" and d.blocks_refunds for d in self.disputes)

    def room(self, payment: Payment) -> int:
        """What its provider could refund now."""
        return 0 if self.is_blocked(payment) else max(0, self.received(payment) - self.charged_back(payment))

    @property
    def refundable(self) -> int:
        return min(self.kept, sum(map(self.room, self.payments)))

    def progress(self, refund: StoredRefund) -> Progress:
        payouts, unpaid = self.payouts(refund), self.unpaid(refund)
        if not self.owed_back and unpaid < refund.amount:  # a chargeback covered the rest of it
            unpaid = 0
        latest = {payout.payment_id: payout for payout in payouts}.values()
        if unpaid and (failed := [payout for payout in latest if payout.state == "failed"]):
            return Progress("failed", failed[-1].note)
        if unpaid and self.charged_back():
            return Progress("failed", "charged_back")
        if unpaid:
            return Progress("pending", held=not any(map(self.room, self.payments)))
        return Progress("pending" if any(payout.state in ("unknown", "pending") for payout in payouts) else "succeeded")

    @property
    def money(self) -> Money:
        open_disputes = (dispute for dispute in self.disputes if dispute.state == "open" and dispute.blocks_refunds)
        return Money(
            total=self.total,
            authorized=sum(p.amount for p in self.payments if p.state in ("authorized", "captured")),
            captured=self.captured(),
            refunded=self._moved("refund", ("pending", "succeeded")),
            refundable=self.refundable,
            outstanding=self.outstanding,
            owed_back=self.owed_back,
            disputed=self.charged_back() + sum(dispute.amount for dispute in open_disputes),
            to_pay=self.to_pay,
        )
