"""What is appended to an order. None of it is ever rewritten, except to erase a customer."""

from typing import Literal

from msgspec import Struct

from tillwright.values.addresses import Address
from tillwright.values.fields import Instant

State = Literal["pending_payment", "paid", "partially_fulfilled", "fulfilled", "canceled", "returned"]
# Where a unit is. `written_off` is lost and settled; `shipped` includes delivered.
Bucket = Literal["open", "packed", "shipped", "lost", "written_off", "returning", "returned", "canceled"]
Whereabouts = Literal["unsent", "with_shopper", "lost", "on_return"]
CreditKind = Literal["cancellation", "return", "refund", "external", "edit"]
Cause = Literal["not_paid_in_time", "payment_failed", "failed_review", "by_shopper", "addition_lapsed"]


class Portion(Struct, frozen=True):
    """Units of an order line, by the line's id. `sku` is what is physically sent, which an exchange can change."""

    line: str
    sku: str
    quantity: int


class UnitChange(Struct, frozen=True):
    """One entry in an order's ledger of units. Every unit starts `open`."""

    order_id: str
    line: str
    sku: str
    quantity: int
    source: Bucket
    target: Bucket
    becomes: str | None  # the SKU it is exchanged for
    new_options: dict[str, str] | None  # of that variant
    reference: str | None  # the shipment, return or credit note
    at: Instant


class CreditedUnits(Struct, frozen=True):
    sku: str
    quantity: int
    where: Whereabouts
    return_id: str | None = None
    card_id: str | None = None  # for a gift card that had been issued
    voided: int = 0  # what was left on it, which is all that it is worth


class CreditLine(Struct, frozen=True):
    line: str
    sku: str
    quantity: int
    amount: int
    tax: int
    credited_before: int  # units of this line
    units: tuple[CreditedUnits, ...]  # which ones they were


class CreditNote(Struct, frozen=True):
    """Lowers what the order costs. It moves no money."""

    id: str
    order_id: str
    kind: CreditKind
    lines: tuple[CreditLine, ...]
    shipping: int
    goodwill: int
    amount: int  # their sum, capped at what was left
    reason: str  # as staff typed it
    cause: Cause | None  # where it was not staff who canceled
    created_at: Instant
    in_error: int = 0  # of `amount`: an overpayment that format 0001 gave back as goodwill. It lowered no price

    @property
    def worth(self) -> int:
        return sum(line.amount for line in self.lines) + self.shipping + self.goodwill


class StoredRefund(Struct, frozen=True):
    """Money promised back, which operations then move. One that a credit note calls for has that note's id."""

    id: str
    order_id: str
    amount: int
    reason: str
    created_at: Instant
    card_id: str | None = None  # the store credit that it is paid to, and not back
    payment_id: str | None = None  # that staff chose to pay it back to


class Amendment(Struct, frozen=True):
    """A new address, a hold for review whose `note` is its code, or the decision that ends a review."""

    order_id: str
    kind: Literal["address", "hold", "review"]
    address: Address | None
    note: str
    at: Instant
