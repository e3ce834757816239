"""PayPal as a payment provider: what it declares. `calls` has the rest, and is imported on first use."""

import time
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from tillwright.payments.paypal import amounts
from tillwright.payments.paypal.keys import Keys
from tillwright.payments.paypal.terms import HONOR_PERIOD
from tillwright.payments.provider import (
    Capabilities,
    Prompt,
    Provider,
    RemotePayment,
    RemoteRefund,
    Session,
    SessionRequest,
)
from tillwright.pricing import Quote
from tillwright.profile import Profile
from tillwright.runtime.clock import Clock, system_clock
from tillwright.values.addresses import Address

if TYPE_CHECKING:
    from tillwright.payments.paypal.calls import Calls

_LIVE, _SANDBOX = "https://api-m.paypal.com", "https://api-m.sandbox.paypal.com"


class PayPalProvider(Provider):
    name, label, choice = "paypal", "PayPal", "Pay with PayPal"
    capabilities = Capabilities(
        accepts=True, authorizes=True, captures_in_part=True, lists_changes=False, hold=HONOR_PERIOD
    )

    def __init__(
        self,
        keys: Keys,
        *,
        shop: str,
        address: Callable[[], str] | None = None,
        clock: Clock = system_clock,
        background_reads_per_second: float | None = 5,  # PayPal states no limit, and throttles what looks heavy
    ) -> None:
        self._keys, self._shop, self._clock = keys, shop, clock
        self._pause = 1 / background_reads_per_second if background_reads_per_second else 0
        self._address = address or (lambda: _LIVE if keys.mode == "live" else _SANDBOX)

    def in_use(self, shop: Profile) -> bool:
        return shop.paypal

    def obstacle(self, shop: Profile) -> str | None:
        return self._keys.obstacle if shop.paypal else "PayPal is switched off."

    def can_connect(self) -> bool:
        return self._keys.obstacle is None

    def warning(self) -> str | None:
        return self._keys.warning()

    def takes(self, currency: str) -> bool:
        return currency in amounts.CURRENCIES

    def step(self, currency: str) -> int:
        return amounts.step(currency)

    def pause(self) -> None:
        time.sleep(self._pause)

    def create_session(
        self, checkout_id: str, request: SessionRequest, quote: Quote, email: str, deliver_to: Address | None
    ) -> Session:
        return self._calls.create_session(checkout_id, request, quote, deliver_to)

    def session(self, session_id: str) -> Session:
        return self._calls.session(session_id)

    def accept(self, session_id: str, checkout_id: str) -> Session:
        return self._calls.accept(session_id, checkout_id)

    def payment(self, reference: str, *, with_refunds: bool = False) -> RemotePayment:
        return self._calls.payment(reference)

    def capture(self, reference: str, amount: int, currency: str, operation_id: str) -> RemotePayment:
        return self._calls.capture(reference, amount, currency, operation_id)

    def void(self, reference: str, operation_id: str) -> RemotePayment:
        return self._calls.void(reference, operation_id)

    def refund(self, reference: str, amount: int, currency: str, operation_id: str) -> RemoteRefund:
        return self._calls.refund(reference, amount, currency, operation_id)

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> Prompt | None:
        return self._calls.news().from_webhook(body, headers)

    def prompts_since(self, since: datetime, *, with_authorizations: bool) -> Iterator[Prompt]:
        return self._calls.news().since(since, self._clock())

    @cached_property
    def _calls(self) -> "Calls":
        from tillwright.payments.paypal.calls import Calls  # here, so that a shop without PayPal starts no slower

        return Calls(self._keys, self._shop, self._address, self.pause)
