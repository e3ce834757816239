"""An order as it was placed. Its digests cover this as stored, so older versions are upgraded as they are read."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from tillwright.pricing import Quote, QuoteLine
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address


class Terms(Struct, frozen=True):
    """What was agreed at checkout. Holds nothing personal."""

    quote: Quote
    payment_method: str | None  # None where there is nothing to pay
    capture: Literal["dispatch", "checkout"]
    pickup: PickupPoint | None
    country: str  # whose tax was charged
    region: str
    version: int = 1


class Contact(Struct, frozen=True):
    email: str
    shipping_address: Address | None = None
    billing_address: Address | None = None
    note: str | None = None
    metadata: dict[str, str] = {}
    name: str | None = None  # who it is for, where no address says


HoldCode = Literal["refunded_outside", "charged_back"]


class ReviewReason(Struct, frozen=True):
    code: Literal["paid_late", "paid_twice", "promotion_over_limit", "test_payment", HoldCode]
    subject: str = ""  # the SKU, the promotion's name, the provider's, or the other order's number
    quantity: int = 0


# Format 0001 stored sentences, which its orders' digests cover.
ReviewReasons = tuple[ReviewReason | str, ...]


class Line(QuoteLine, frozen=True, kw_only=True):
    id: str


def lines_of(terms: Terms) -> dict[str, Line]:
    """By id, oldest first. A quote has each SKU once and shares its adjustments out by SKU, so that is their id."""
    return {line.sku: Line(*astuple(line), id=line.sku) for line in terms.quote.lines}
