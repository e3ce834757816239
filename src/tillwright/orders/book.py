"""An order with every record made since. Its state and balances are worked out here, and stored nowhere."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from msgspec import Struct

from tillwright.orders.types import Amendment, Bucket, Contact, Credit, Portion, ReviewReasons, State, Terms, UnitMove
from tillwright.payments.records import Dispute, Operation, OperationKind, Payment
from tillwright.pricing import QuoteLine
from tillwright.values.addresses import Address


class Money(Struct, frozen=True):
    authorized: int
    captured: int
    refunded: int
    refundable: int
    outstanding: int  # still to be captured or paid
    disputed: int


@dataclass
class Book:
    number: int
    id: str
    checkout_id: str
    customer_id: str | None
    placed_at: datetime
    review_reasons: ReviewReasons
    contact: Contact
    terms: Terms
    unit_moves: list[UnitMove] = field(default_factory=list)
    credits: list[Credit] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)

    @property
    def currency(self) -> str:
        return self.terms.quote.currency

    @cached_property
    def lines(self) -> dict[str, QuoteLine]:
        return {line.sku: line for line in self.terms.quote.lines}

    @property
    def shipping_address(self) -> Address | None:
        corrected = [amendment.address for amendment in self.amendments if amendment.kind == "address"]
        return corrected[-1] if corrected else self.contact.shipping_address

    @property
    def name(self) -> str | None:
        address = self.shipping_address or self.contact.billing_address
        return self.contact.name or (address.name if address else None)

    @property
    def collected_in_person(self) -> bool:
        return self.terms.pickup is not None and self.terms.pickup.own

    @property
    def needs_review(self) -> bool:
        undecided = self.review_reasons and all(amendment.kind != "review" for amendment in self.amendments)
        return bool(undecided) and self.state != "canceled"

    # Units

    def units(self) -> Counter[tuple[Bucket, str, str]]:
        """By bucket, line and physical SKU."""
        units: Counter[tuple[Bucket, str, str]] = Counter()
        for sku, line in self.lines.items():
            units["open", sku, sku] = line.quantity
        for move in self.unit_moves:
            units[move.source, move.line, move.sku] -= move.quantity
            units[move.target, move.line, move.becomes or move.sku] += move.quantity
        return units

    def within(self, *buckets: Bucket) -> list[Portion]:
        found: Counter[tuple[str, str]] = Counter()
        for (bucket, line, sku), quantity in self.units().items():
            if quantity and bucket in buckets:
                found[line, sku] += quantity
        return [Portion(line, sku, quantity) for (line, sku), quantity in found.items()]

    def credited(self) -> Counter[str]:
        """Units of each line already paid back, whatever for."""
        units: Counter[str] = Counter()
        for credit in self.credits:
            for line in credit.lines:
                units[line.sku] += line.quantity
        return units

    def uncredited_gone(self) -> Counter[str]:
        """Units of each line that have left the shop and not been paid back."""
        units = Counter({sku: line.quantity for sku, line in self.lines.items()})
        for portion in self.within("open", "packed"):
            units[portion.line] -= portion.quantity
        return units - self.credited()

    def uncredited_received(self) -> Counter[str]:
        """The same without lost units, which keep their own claim to a refund or a replacement."""
        units = self.uncredited_gone()
        for portion in self.within("lost"):
            units[portion.line] -= portion.quantity
        return +units

    @property
    def has_shipped(self) -> bool:
        return any(move.target == "shipped" for move in self.unit_moves)

    # Money

    @property
    def payment(self) -> Payment | None:
        """The one in force."""
        return self.payments[-1] if self.payments else None

    @property
    def in_flight(self) -> Operation | None:
        return next((operation for operation in self.operations if operation.state == "unknown"), None)

    def _moved(self, kind: OperationKind, *states: str) -> int:
        return sum(o.amount for o in self.operations if o.kind == kind and o.state in states)

    @property
    def is_captured(self) -> bool:
        return self.payment is not None and self.payment.state == "captured"

    @property
    def outstanding(self) -> int:
        if self.is_captured:
            return 0
        return max(0, self.terms.quote.totals.total - sum(credit.amount for credit in self.credits))

    @property
    def is_secured(self) -> bool:
        return self.outstanding == 0 or (self.payment is not None and self.payment.state == "authorized")

    @property
    def refunds_blocked(self) -> bool:
        """Whether a dispute stops the provider from refunding the payment in force."""
        blocked = {d.payment_id for d in self.disputes if d.state != "won" and d.blocks_refunds}
        return self.payment is not None and self.payment.id in blocked

    @property
    def charged_back(self) -> int:
        return sum(dispute.amount for dispute in self.disputes if dispute.state == "lost")

    @property
    def _kept(self) -> int:
        refunds = self._moved("refund", "unknown", "pending", "succeeded")
        return self._moved("capture", "succeeded") - refunds - self.charged_back

    @property
    def held_by_provider(self) -> int:
        """What a refund could draw on, were none set aside for failed refunds."""
        return 0 if self.refunds_blocked else self._kept

    @property
    def creditable(self) -> int:
        """Captured money that is not yet promised back. An open dispute delays its payout and takes none of it."""
        promised = sum(credit.paid_out for credit in self.credits)
        return max(0, min(self._moved("capture", "succeeded") - promised - self.charged_back, self._kept))

    def credit(self, credit_id: str) -> Credit:
        return next(credit for credit in self.credits if credit.id == credit_id)

    def payouts(self, credit: Credit) -> list[Operation]:
        return [operation for operation in self.operations if operation.credit_id == credit.id]

    def unpaid_credits(self) -> list[Credit]:
        """Promised to the shopper, but failed or held by a dispute."""
        standing = {operation.credit_id for operation in self.operations if operation.state != "failed"}
        return [credit for credit in self.credits if credit.paid_out and credit.id not in standing]

    @property
    def money(self) -> Money:
        payment = self.payment
        return Money(
            authorized=payment.amount if payment and payment.state in ("authorized", "captured") else 0,
            captured=self._moved("capture", "succeeded"),
            refunded=self._moved("refund", "pending", "succeeded"),
            refundable=0 if self.refunds_blocked else self.creditable,
            outstanding=self.outstanding,
            disputed=self.charged_back + sum(d.amount for d in self.disputes if d.state == "open" and d.blocks_refunds),
        )

    @property
    def state(self) -> State:
        found = {bucket for (bucket, _, _), quantity in self.units().items() if quantity}
        found -= {"canceled", "written_off"}
        if not found:
            return "canceled"
        if not self.is_secured:
            return "pending_payment"
        if not self.has_shipped:
            return "paid"
        if found & {"open", "packed", "lost"}:
            return "partially_fulfilled"
        return "returned" if found == {"returned"} else "fulfilled"
