"""An order as it was placed, and its revisions. Digests cover them as stored, so old versions are upgraded as read."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from tillwright.gift_cards.types import Gift
from tillwright.pricing import Quote, QuoteLine
from tillwright.shipping import PickupPoint
from tillwright.values.addresses import Address
from tillwright.values.fields import Instant


class CardShare(Struct, frozen=True):
    """What one gift card, or store credit, pays of an order."""

    id: str
    ending: str | None  # of its code; a customer's store credit may have none
    amount: int


class Terms(Struct, frozen=True):
    """What was agreed at checkout. Holds nothing personal."""

    quote: Quote
    payment_method: str | None  # None where there is nothing to pay
    capture: Literal["dispatch", "checkout"]
    pickup: PickupPoint | None
    country: str  # whose tax was charged
    region: str
    version: int = 1
    gift_cards: tuple[CardShare, ...] = ()

    @property
    def to_pay(self) -> int:
        """By its payment method."""
        return self.quote.totals.total - sum(share.amount for share in self.gift_cards)


class Contact(Struct, frozen=True):
    email: str
    shipping_address: Address | None = None
    billing_address: Address | None = None
    note: str | None = None
    metadata: dict[str, str] = {}
    name: str | None = None  # who it is for, where no address says
    gifts: dict[str, tuple[Gift, ...]] = {}  # by line, whom each of its gift cards is for


HoldCode = Literal["refunded_outside", "charged_back", "test_payment_by_link"]


class ReviewReason(Struct, frozen=True):
    code: Literal["paid_late", "paid_twice", "promotion_over_limit", "test_payment", "card_short", HoldCode]
    subject: str = ""  # the SKU, the promotion's name, the provider's, or the other order's number
    quantity: int = 0


# Format 0001 stored sentences, which its orders' digests cover.
ReviewReasons = tuple[ReviewReason | str, ...]


class RevisedTerms(Struct, frozen=True):
    """What an edit charges for. Holds nothing personal."""

    quote: Quote  # the added goods, and the new shipping method if there is one
    pickup: PickupPoint | None  # of that method
    country: str  # whose tax was charged
    region: str
    swaps: dict[str, str] = {}  # an added line that keeps the worth of removed units: their line
    counted: tuple[str, ...] = ()  # the added SKUs whose stock it commits
    backorderable: tuple[str, ...] = ()  # those of them that may leave it short


class Revision(Struct, frozen=True):
    """One edit. What it takes off the order is on its credit note."""

    id: str
    order_id: str
    terms: RevisedTerms
    return_id: str | None  # of an exchange
    changed_address: bool
    reason: str
    created_at: Instant
    credit_note_id: str | None = None
    to_pay: int = 0  # what it left the shopper to pay
    pay_by: Instant | None = None
    lapsing: tuple[str, ...] = ()  # the lines that then come off if it is unpaid, its own and earlier edits'


class Line(QuoteLine, frozen=True, kw_only=True):
    id: str
    revision: str | None  # the one that added it


def line_id(revision: str, position: int) -> str:
    return f"{revision}.{position}"


def lines_of(quote: Quote, revision: str | None = None) -> dict[str, Line]:
    """By id, which is what its quote shares adjustments out by. An order as placed has each SKU once, as its id."""
    ids = (line_id(revision, n) if revision else line.sku for n, line in enumerate(quote.lines, 1))
    return {key: Line(*astuple(line), id=key, revision=revision) for key, line in zip(ids, quote.lines, strict=True)}
