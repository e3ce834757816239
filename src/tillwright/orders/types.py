"""What is stored of an order. None of it is ever rewritten, except to erase a customer."""

from typing import Literal

from msgspec import Struct

from tillwright.payments.records import Method
from tillwright.pricing import Quote
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant

State = Literal["pending_payment", "paid", "partially_fulfilled", "fulfilled", "canceled", "returned"]
# Where a unit is. `written_off` is lost and settled; `shipped` includes delivered.
Bucket = Literal["open", "packed", "shipped", "lost", "written_off", "returning", "returned", "canceled"]
CreditKind = Literal["cancellation", "return", "refund", "external"]


class Terms(Struct, frozen=True):
    """What was agreed at checkout. Holds nothing personal."""

    quote: Quote
    payment_method: Method | None  # None where there is nothing to pay
    capture: Literal["dispatch", "checkout"]
    pickup: PickupPoint | None
    country: str  # whose tax was charged
    region: str
    version: int = 1  # of this snapshot, whose digest covers it as it was written


class Contact(Struct, frozen=True):
    email: str
    shipping_address: Address | None = None
    billing_address: Address | None = None
    note: str | None = None
    metadata: dict[str, str] = {}
    name: str | None = None  # who it is for, where no address says


class ReviewReason(Struct, frozen=True):
    code: Literal["paid_late", "promotion_over_limit"]
    subject: str  # the SKU, or the promotion's name
    quantity: int = 0


# Format 0001 stored sentences, which its orders' digests cover.
ReviewReasons = tuple[ReviewReason | str, ...]


class Portion(Struct, frozen=True):
    """Units of an order line. `sku` is what is physically sent, which an exchange can change."""

    line: str
    sku: str
    quantity: int


class UnitMove(Struct, frozen=True):
    """One entry in an order's ledger of units. Every unit starts `open`."""

    order_id: str
    line: str
    sku: str
    quantity: int
    source: Bucket
    target: Bucket
    becomes: str | None  # the SKU it is exchanged for
    reference: str | None  # the shipment, return or credit
    at: Instant


class CreditLine(Struct, frozen=True):
    sku: str
    quantity: int
    amount: int
    tax: int
    credited_before: int  # units of this line


class Credit(Struct, frozen=True):
    """Lowers what the order costs: by a smaller capture, or once captured by a refund."""

    id: str
    order_id: str
    kind: CreditKind
    lines: tuple[CreditLine, ...]
    shipping: int
    goodwill: int
    amount: int  # their sum, capped at what was left
    paid_out: int  # 0 where it only lowered a later capture
    reason: str
    created_at: Instant

    @property
    def worth(self) -> int:
        return sum(line.amount for line in self.lines) + self.shipping + self.goodwill


class Amendment(Struct, frozen=True):
    order_id: str
    kind: Literal["address", "review"]
    address: Address | None
    note: str
    at: Instant
