"""An order with every record made since. Its state is worked out here, and stored nowhere. Pure."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import cast, get_args

from tillwright.customers import erased
from tillwright.orders.balance import Balance
from tillwright.orders.records import Amendment, Bucket, CreditNote, Portion, State, StoredRefund, UnitChange
from tillwright.orders.snapshot import Contact, HoldCode, Line, ReviewReason, ReviewReasons, Revision, Terms, lines_of
from tillwright.payments.records import Dispute, Operation, Payment
from tillwright.pricing import Quote, ShippingCharge
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address


@dataclass
class History:
    number: int
    id: str
    checkout_id: str
    customer_id: str | None
    placed_at: datetime
    reasons_at_checkout: ReviewReasons
    contact: Contact
    terms: Terms
    revisions: list[Revision] = field(default_factory=list)
    unit_changes: list[UnitChange] = field(default_factory=list)
    credit_notes: list[CreditNote] = field(default_factory=list)
    refunds: list[StoredRefund] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)
    lines: dict[str, Line] = field(init=False)  # by id
    balance: Balance = field(init=False)  # over the same lists, so it follows what is appended

    def __post_init__(self) -> None:
        self.lines = lines_of(self.terms.quote)
        for revision in self.revisions:
            self.lines |= lines_of(revision.terms.quote, revision.id)
        money = (self.revisions, self.credit_notes, self.refunds, self.payments, self.operations, self.disputes)
        self.balance = Balance(self.terms.quote.totals.total, *money)

    def revise(self, revision: Revision) -> None:
        self.revisions.append(revision)
        self.lines |= lines_of(revision.terms.quote, revision.id)

    @property
    def currency(self) -> str:
        return self.terms.quote.currency

    @property
    def quotes(self) -> dict[str | None, Quote]:
        """All that has been charged for, by revision. The order as placed has none."""
        return {None: self.terms.quote} | {revision.id: revision.terms.quote for revision in self.revisions}

    def added_at(self, line: Line) -> datetime:
        return next((each.created_at for each in self.revisions if each.id == line.revision), self.placed_at)

    @property
    def shipping(self) -> ShippingCharge | None:
        """The method it goes by now."""
        return next((quote.shipping for quote in reversed(self.quotes.values()) if quote.shipping), None)

    @property
    def uncredited_shipping(self) -> int:
        """A change of method credits the old one, so this is all of the latest or none of it."""
        charged = sum(quote.shipping.total for quote in self.quotes.values() if quote.shipping)
        return charged - sum(note.shipping for note in self.credit_notes)

    @property
    def pickup(self) -> PickupPoint | None:
        changes = [revision.terms for revision in self.revisions if revision.terms.quote.shipping]
        return changes[-1].pickup if changes else self.terms.pickup

    @property
    def shipping_address(self) -> Address | None:
        corrected = [amendment.address for amendment in self.amendments if amendment.kind == "address"]
        return None if self.pickup else corrected[-1] if corrected else self.contact.shipping_address

    @property
    def name(self) -> str | None:
        address = self.shipping_address or self.contact.billing_address or self.contact.shipping_address
        return self.contact.name or (address.name if address else None)

    @property
    def collected_in_person(self) -> bool:
        return (pickup := self.pickup) is not None and pickup.own

    @property
    def review_reasons(self) -> ReviewReasons:
        holds = (ReviewReason(cast(HoldCode, each.note)) for each in self.amendments if each.kind == "hold")
        return (*self.reasons_at_checkout, *holds)

    @property
    def needs_review(self) -> bool:
        steps = [amendment.kind for amendment in self.amendments if amendment.kind != "address"]
        undecided = steps[-1] == "hold" if steps else bool(self.reasons_at_checkout)
        return undecided and self.state != "canceled"

    def units(self) -> Counter[tuple[Bucket, str, str]]:
        """By bucket, line and physical SKU."""
        units: Counter[tuple[Bucket, str, str]] = Counter()
        for line in self.lines.values():
            units["open", line.id, line.sku] = line.quantity
        for change in self.unit_changes:
            units[change.source, change.line, change.sku] -= change.quantity
            units[change.target, change.line, change.becomes or change.sku] += change.quantity
        return units

    def within(self, *buckets: Bucket) -> list[Portion]:
        """The oldest line first."""
        found: dict[str, Counter[str]] = {line_id: Counter() for line_id in self.lines}
        for (bucket, line_id, sku), quantity in self.units().items():
            if quantity and bucket in buckets:
                found[line_id][sku] += quantity
        return [Portion(line_id, sku, quantity) for line_id, skus in found.items() for sku, quantity in skus.items()]

    def to_ship(self, *buckets: Bucket) -> list[Portion]:
        return [portion for portion in self.within(*buckets) if self.lines[portion.line].requires_shipping]

    def options_of(self, line_id: str, sku: str) -> dict[str, str]:
        """Of the line's own variant, or of one that it was exchanged for."""
        if sku == self.lines[line_id].sku:
            return self.lines[line_id].options
        return next((change.new_options for change in self.unit_changes if change.becomes == sku), None) or {}

    @property
    def has_shipped(self) -> bool:
        return any(change.target == "shipped" for change in self.unit_changes)

    @property
    def in_flight(self) -> Operation | None:
        return next((operation for operation in self.operations if operation.state == "unknown"), None)

    @property
    def has_sent_goods(self) -> bool:
        """As `has_shipped`, leaving out what needs no shipment."""
        return any(change.source == "packed" and change.target == "shipped" for change in self.unit_changes)

    @property
    def has_goods(self) -> bool:
        """Whether anything that needs a shipment is still on it, sent or not."""
        return bool(self.to_ship(*(bucket for bucket in get_args(Bucket) if bucket != "canceled")))

    @property
    def is_erased(self) -> bool:
        return erased.is_stand_in(self.contact.email)

    @property
    def was_never_paid(self) -> bool:
        """Whether the payment made at checkout failed, and nothing has been paid since."""
        return bool(self.payments) and self.payments[-1].state == "failed" and not self.payments[-1].by_link

    def payment(self, payment_id: str) -> Payment:
        return next(payment for payment in self.payments if payment.id == payment_id)

    def credit_note(self, note_id: str | None) -> CreditNote | None:
        return next((note for note in self.credit_notes if note.id == note_id), None)

    def refund(self, refund_id: str | None) -> StoredRefund | None:
        return next((refund for refund in self.refunds if refund.id == refund_id), None)

    @property
    def state(self) -> State:
        found = {bucket for (bucket, _, _), quantity in self.units().items() if quantity}
        found -= {"canceled", "written_off"}
        if not found:
            return "canceled"
        if not self.balance.is_secured:
            return "pending_payment"
        if not self.has_shipped:
            return "paid"
        if found & {"open", "packed", "lost"}:
            return "partially_fulfilled"
        return "returned" if found == {"returned"} else "fulfilled"
