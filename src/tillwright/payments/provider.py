"""What the shop needs of a way to pay. Amounts are in ISO 4217 minor units."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from tillwright.errors import Conflict, ProviderUnavailable
from tillwright.pricing import Quote
from tillwright.profile import Profile
from tillwright.values.addresses import Address
from tillwright.values.fields import MAX_TOTAL

PaymentState = Literal["pending", "authorized", "captured", "voided", "failed"]
RefundState = Literal["pending", "succeeded", "failed"]
DisputeStage = Literal["inquiry", "chargeback", "appeal"]


class ProviderRefused(Conflict):
    """A definite no. Any other failure of a write leaves its outcome unknown."""

    code = "provider_refused"


class ProviderBusy(ProviderUnavailable):
    """The same request is still in flight."""


class Capabilities(Struct, frozen=True, kw_only=True):
    payment_page: bool = True  # without one, the order is placed unpaid, and the provider is never waited for
    closes_page: bool = False  # can stop a page from being paid
    accepts: bool = False  # the shopper only approves on its page, and no money moves until the shop accepts
    authorizes: bool = False  # can hold money, to be captured later
    captures_in_part: bool = False
    captures_again: bool = False  # a payment stays authorized for the rest after a part is captured
    lists_changes: bool = True  # `prompts_since` misses nothing, so unsettled payments need not be read one by one
    hold: timedelta = timedelta(days=7)  # how long an authorization lasts, where its payment does not say


class SessionRequest(Struct, frozen=True):
    """Stored with the checkout, because a retry under one idempotency key must be the same request."""

    success_url: str
    cancel_url: str
    expires_at: datetime


class RemoteRefund(Struct, frozen=True):
    reference: str
    operation_id: str | None  # None if it was made outside this shop
    amount: int
    state: RefundState
    failure: str | None = None


class RemoteDispute(Struct, frozen=True):
    reference: str
    amount: int
    state: Literal["open", "won", "lost"]
    reason: str
    blocks_refunds: bool
    stage: DisputeStage = "chargeback"


class RemotePayment(Struct, frozen=True):
    reference: str
    state: PaymentState
    currency: str
    amount: int
    captured: int = 0  # in all, so far
    capture_before: datetime | None = None
    refunds: tuple[RemoteRefund, ...] = ()
    disputes: tuple[RemoteDispute, ...] = ()
    full_capture_only: bool = False  # this one, although the provider can capture others in part
    is_test: bool = False  # no real money stands behind it


class Session(Struct, frozen=True):
    id: str
    state: Literal["open", "approved", "complete", "expired"]
    url: str | None = None
    currency: str = ""
    total: int = 0
    payment: RemotePayment | None = None  # once the shopper has submitted one

    @property
    def paid(self) -> RemotePayment | None:
        """The payment, if money has been or is being taken."""
        return self.payment if self.payment and self.payment.state not in ("voided", "failed") else None


class Prompt(Struct, frozen=True):
    """A hint that something changed. The shop acts only on what it then reads."""

    checkout_id: str | None = None
    session_id: str | None = None
    payment: str | None = None
    news: PaymentState | None = None  # nothing to read if the payment is known to be in this state


class Provider:
    """Subclass it, and write the calls that its `capabilities` promise. docs/providers.md has the rules."""

    name: str  # the `payment_method`, and the end of its webhook's address
    label: str  # for staff
    choice = "Pay online"  # for shoppers
    capabilities = Capabilities()
    signature_header = "signature"  # in lower case

    def in_use(self, shop: Profile) -> bool:
        """Whether the merchant means to use it, ready or not."""
        return True

    def obstacle(self, shop: Profile) -> str | None:
        """What stops it being offered, in words for the merchant."""
        return None

    def can_connect(self) -> bool:
        """Whether it has what it needs to call its service. One that is no longer offered is still heard from."""
        return True

    def warning(self) -> str | None:
        """Why a shop should not go live with it as it is set up."""
        return None

    def takes(self, currency: str) -> bool:
        return True

    def step(self, currency: str) -> int:
        """Every amount must be a multiple of this."""
        return 1

    def minimum(self, currency: str) -> int:
        return 1

    def maximum(self, currency: str) -> int:
        return MAX_TOTAL

    def create_session(
        self, checkout_id: str, request: SessionRequest, quote: Quote, email: str, deliver_to: Address | None
    ) -> Session:
        """Makes one session for a checkout's id, however often it is called."""
        raise NotImplementedError

    def session(self, session_id: str) -> Session:
        raise NotImplementedError

    def close_session(self, session_id: str) -> Session:
        """Expires it if it is open, and returns how it ended."""
        raise NotImplementedError

    def accept(self, session_id: str, checkout_id: str) -> Session:
        """Takes or authorizes an `approved` session's payment, once. It is `open` again if that was declined."""
        raise NotImplementedError

    def payment(self, reference: str, *, with_refunds: bool = False) -> RemotePayment:
        """`with_refunds` lists refunds even where none stands, to find those that failed."""
        raise NotImplementedError

    def capture(self, reference: str, amount: int, currency: str, operation_id: str) -> RemotePayment:
        raise NotImplementedError

    def void(self, reference: str, operation_id: str) -> RemotePayment:
        raise NotImplementedError

    def refund(self, reference: str, amount: int, currency: str, operation_id: str) -> RemoteRefund:
        raise NotImplementedError

    def describe(self, reference: str, order_number: int) -> None:
        """Labels a payment with its order, so that staff can trace it from the provider's side."""

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> Prompt | None:
        """Checks that it is genuine. Header names are in lower case."""
        return None

    def prompts_since(self, since: datetime, *, with_authorizations: bool) -> Iterator[Prompt]:
        """From the provider's own records, slowly enough to keep within its rate limits."""
        return iter(())

    def pause(self) -> None:
        """Called between background reads, for the same reason."""
