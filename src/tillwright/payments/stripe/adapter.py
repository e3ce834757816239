"""Stripe as a payment provider: the call that answers each of the shop's needs."""

import time
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tillwright.errors import ProviderUnavailable
from tillwright.payments.provider import (
    Capabilities,
    Prompt,
    Provider,
    ProviderRefused,
    RemoteDispute,
    RemotePayment,
    RemoteRefund,
    Session,
    SessionRequest,
)
from tillwright.payments.stripe import amounts, holds, page, reading, webhooks
from tillwright.payments.stripe.connection import Connection
from tillwright.payments.stripe.keys import Keys
from tillwright.pricing import Quote
from tillwright.profile import Profile
from tillwright.values.addresses import Address

if TYPE_CHECKING:
    from stripe import PaymentIntent, checkout, params

API_VERSION = "2026-12-16.endive"
RETRY_WAITS = (0.05, 0.4)
PAGE_SIZE = 100
_LONGEST_SESSION = timedelta(hours=1)
_CHARGE, _PAYMENT = "latest_charge", "payment_intent.latest_charge"


class StripeProvider(Provider):
    name, label, choice = "stripe", "Stripe", "Pay online, by card or another method"
    capabilities = Capabilities(closes_page=True, authorizes=True, captures_in_part=True, hold=holds.SHORTEST)
    signature_header = "stripe-signature"

    def __init__(
        self,
        secret_key: str,
        webhook_secret: str,
        *,
        shop: str,
        sandbox_url: Callable[[], str] | None = None,
        background_reads_per_second: float | None = 10,  # Stripe allows 25 for each endpoint
    ) -> None:
        self._keys = Keys(secret_key, webhook_secret)
        self._stripe = Connection(self._keys, API_VERSION, RETRY_WAITS, sandbox_url)
        self._shop = shop
        self._is_sandbox = sandbox_url is not None
        self._pause = 1 / background_reads_per_second if background_reads_per_second else 0

    def in_use(self, shop: Profile) -> bool:
        return bool(self._keys.secret_key or self._keys.webhook_secret)

    def obstacle(self, shop: Profile) -> str | None:
        return self._keys.obstacle()

    def can_connect(self) -> bool:
        return self._keys.obstacle() is None

    def warning(self) -> str | None:
        return None if self._is_sandbox else self._keys.warning()

    def maximum(self, currency: str) -> int:
        return 10**10 - 1  # twelve digits, even where Stripe wants hundredths that the currency does not have

    def step(self, currency: str) -> int:
        return amounts.step(currency)

    def minimum(self, currency: str) -> int:
        return amounts.minimum(currency)

    def pause(self) -> None:
        time.sleep(self._pause)

    def create_session(
        self, checkout_id: str, request: SessionRequest, quote: Quote, email: str, deliver_to: Address | None
    ) -> Session:
        asked = page.parameters(self._shop, checkout_id, request, quote, email, deliver_to)
        return self._session(page.create(self._stripe, asked, checkout_id))

    def session(self, session_id: str) -> Session:
        if self._keys.mode == "live" and session_id.startswith("cs_test_"):  # from before the shop went live
            return Session(session_id, "expired")
        return self._session(
            self._stripe.read(lambda client: client.v1.checkout.sessions.retrieve(session_id, {"expand": [_PAYMENT]}))
        )

    def close_session(self, session_id: str) -> Session:
        try:
            closed = self._stripe.write(
                lambda client: client.v1.checkout.sessions.expire(session_id, {"expand": [_PAYMENT]})
            )
        except ProviderRefused:  # complete or expired already; Stripe's error does not say which
            return self.session(session_id)
        return self._session(closed)

    def payment(self, reference: str, *, with_refunds: bool = False) -> RemotePayment:
        try:
            intent = self._stripe.read(
                lambda client: client.v1.payment_intents.retrieve(reference, {"expand": [_CHARGE]})
            )
        except ProviderUnavailable as error:
            # A test payment holds no money. Any other that is missing may only mean that the key is wrong.
            if self._keys.mode == "live" and "exists in test mode" in error.message:
                return RemotePayment(reference, "voided", currency="", amount=0, is_test=True)
            raise
        return self._payment(intent, with_refunds=with_refunds)

    def capture(self, reference: str, amount: int, currency: str, operation_id: str) -> RemotePayment:
        asked: params.PaymentIntentCaptureParams = {
            "amount_to_capture": amounts.to_stripe(amount, currency),
            "metadata": {reading.OPERATION: operation_id},
        }
        intent = self._stripe.write(
            lambda client: client.v1.payment_intents.capture(reference, asked, {"idempotency_key": operation_id})
        )
        return reading.payment(intent)

    def void(self, reference: str, operation_id: str) -> RemotePayment:
        intent = self._stripe.write(
            lambda client: client.v1.payment_intents.cancel(reference, options={"idempotency_key": operation_id})
        )
        return reading.payment(intent)

    def refund(self, reference: str, amount: int, currency: str, operation_id: str) -> RemoteRefund:
        asked: params.RefundCreateParams = {
            "payment_intent": reference,
            "amount": amounts.to_stripe(amount, currency),
            "metadata": {reading.OPERATION: operation_id},
        }
        made = self._stripe.write(lambda client: client.v1.refunds.create(asked, {"idempotency_key": operation_id}))
        return reading.refund(made)

    def describe(self, reference: str, order_number: int) -> None:
        asked: params.PaymentIntentUpdateParams = {
            "description": f"Order {order_number}",
            "metadata": {reading.ORDER: str(order_number)},
        }
        self._stripe.write(lambda client: client.v1.payment_intents.update(reference, asked))

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> Prompt | None:
        return webhooks.read(body, headers.get(self.signature_header, ""), self._keys.webhook_secret, self._shop)

    def prompts_since(self, since: datetime, *, with_authorizations: bool) -> Iterator[Prompt]:
        started: params.checkout.SessionListParams = {
            "status": "complete",
            "created": {"gte": int((since - _LONGEST_SESSION).timestamp())},
            "limit": PAGE_SIZE,
        }
        for session in self._stripe.read_all(lambda client: client.v1.checkout.sessions.list(started), self.pause):
            if prompt := reading.session_prompt(session, self._shop):
                yield prompt
        changed: params.EventListParams = {
            "types": list(reading.RECONCILED_EVENTS if with_authorizations else reading.PAYMENT_EVENTS),
            "created": {"gte": int(since.timestamp())},
            "limit": PAGE_SIZE,
        }
        for event in self._stripe.read_all(lambda client: client.v1.events.list(changed), self.pause):
            if prompt := reading.event_prompt(event, self._shop):
                yield prompt

    def _session(self, session: "checkout.Session") -> Session:
        intent = reading.submitted_intent(session)
        return reading.session(session, self._payment(intent) if intent else None)

    def _payment(self, intent: "PaymentIntent", *, with_refunds: bool = False) -> RemotePayment:
        charge = reading.charge_of(intent)
        return replace(
            reading.payment(intent),
            refunds=self._refunds(intent.id) if with_refunds or (charge and charge.amount_refunded) else (),
            disputes=self._disputes(intent.id) if charge and charge.disputed else (),
        )

    def _refunds(self, reference: str) -> tuple[RemoteRefund, ...]:
        query: params.RefundListParams = {"payment_intent": reference, "limit": PAGE_SIZE}
        newest_first = self._stripe.read_all(lambda client: client.v1.refunds.list(query), self.pause)
        return tuple(map(reading.refund, newest_first))[::-1]

    def _disputes(self, reference: str) -> tuple[RemoteDispute, ...]:
        query: params.DisputeListParams = {"payment_intent": reference, "limit": PAGE_SIZE}
        found = self._stripe.read_all(lambda client: client.v1.disputes.list(query), self.pause)
        return tuple(map(reading.dispute, found))
