"""The parts of PayPal's replies and events that the shop reads."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct, field

from tillwright.payments.paypal.amounts import from_paypal


class Money(Struct):
    currency_code: str
    value: Decimal

    @property
    def units(self) -> int:
        return from_paypal(self.value, self.currency_code)


class Link(Struct):
    rel: str
    href: str


class Linked(Struct, kw_only=True):
    links: list[Link] = []

    def link(self, *relations: str) -> str | None:
        return next((link.href for link in self.links if link.rel in relations), None)

    def parent(self, collection: str) -> str | None:
        """The id of what it belongs to, if that is one of these."""
        _, found, identifier = (self.link("up") or "").rpartition(f"/{collection}/")
        return identifier if found else None


class Details(Struct):
    reason: str = ""


class Transaction(Linked):
    """An authorization, a capture or a refund."""

    id: str
    status: str
    amount: Money
    status_details: Details = field(default_factory=Details)
    custom_id: str = ""
    invoice_id: str = ""
    final_capture: bool = False
    create_time: datetime | None = None


class Payments(Struct):
    authorizations: list[Transaction] = []
    captures: list[Transaction] = []
    refunds: list[Transaction] = []


class PurchaseUnit(Struct):
    amount: Money | None = None  # left out of some replies to `authorize`
    payments: Payments = field(default_factory=Payments)


class Order(Linked):
    id: str
    status: str
    purchase_units: list[PurchaseUnit] = []

    @property
    def unit(self) -> PurchaseUnit:
        return self.purchase_units[0] if self.purchase_units else PurchaseUnit()

    @property
    def payments(self) -> Payments:
        return self.unit.payments


class Outcome(Struct):
    outcome_code: str = ""
    amount_refunded: Money | None = None


class Disputed(Struct):
    seller_transaction_id: str = ""


class Dispute(Struct):
    dispute_id: str
    status: str
    dispute_amount: Money
    create_time: datetime
    update_time: datetime
    reason: str = "OTHER"
    dispute_life_cycle_stage: str = "CHARGEBACK"
    dispute_outcome: Outcome = field(default_factory=Outcome)


class Listed(Struct):
    dispute_id: str


class DisputePage(Linked):
    items: list[Listed] = []


class Related(Struct):
    order_id: str | None = None


class Supplementary(Struct):
    related_ids: Related = field(default_factory=Related)


class Labeled(Struct):
    custom_id: str = ""


class Subject(Linked):
    """Whatever an event is about, as far as it leads to an order."""

    id: str = ""
    custom_id: str = ""
    purchase_units: list[Labeled] = []
    supplementary_data: Supplementary = field(default_factory=Supplementary)
    disputed_transactions: list[Disputed] = []

    @property
    def order_id(self) -> str | None:
        return self.supplementary_data.related_ids.order_id or self.parent("orders")


class Event(Struct):
    event_type: str
    resource: object = None  # of any shape, since the app may be sent events that the shop has no use for


class EventPage(Linked):
    events: list[Event] = []


class Verdict(Struct):
    verification_status: str


class Token(Struct):
    access_token: str
    expires_in: int


class Issue(Struct):
    issue: str = ""
    field: str = ""
    description: str = ""


class Error(Struct):
    name: str = ""
    details: list[Issue] = []
