"""Calls to Stripe."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tillwright.errors import InvalidInput, ProviderUnavailable
from tillwright.payments.provider import (
    Capabilities,
    Prompt,
    Provider,
    ProviderBusy,
    ProviderRefused,
    RemotePayment,
    RemoteRefund,
    Session,
    SessionRequest,
)
from tillwright.payments.stripe import amounts, reading
from tillwright.payments.stripe.lines import line_items
from tillwright.payments.stripe.reading import Json
from tillwright.pricing import Quote
from tillwright.profile import Profile
from tillwright.runtime.logs import log
from tillwright.values.addresses import Address

if TYPE_CHECKING:  # the SDK is imported on first use, to keep start-up quick
    from stripe import StripeClient, StripeError

API_VERSION = "2026-12-16.endive"
TIMEOUT_SECONDS = (5, 25)  # to connect, to answer
RETRY_WAITS = (0.05, 0.4)
# The shop has these codes too. Only Stripe knows the limits after conversion to the account's currency.
_SHARED_CODES = ("amount_too_small", "amount_too_large")
SIGNATURE_TOLERANCE_SECONDS = 300
_LONGEST_SESSION = timedelta(hours=1)
_SESSIONS, _INTENTS, _REFUNDS = "/v1/checkout/sessions", "/v1/payment_intents", "/v1/refunds"
_WITH_CHARGE = {"expand": ["latest_charge"]}
_WITH_PAYMENT = {"expand": ["payment_intent.latest_charge"]}


class StripeProvider(Provider):
    name, label, choice = "stripe", "Stripe", "Pay by card"
    capabilities = Capabilities(closes_page=True, authorizes=True, captures_in_part=True)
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
        self._stripe = _Connection(secret_key, sandbox_url)
        self._webhook_secret = webhook_secret.strip()
        self._shop = shop
        self._has_keys = bool(secret_key.strip() and self._webhook_secret)
        self._pause = 1 / background_reads_per_second if background_reads_per_second else 0

    def obstacle(self, shop: Profile) -> str | None:
        return (
            None
            if self._has_keys
            else "Stripe needs TILLWRIGHT_STRIPE_SECRET_KEY and TILLWRIGHT_STRIPE_WEBHOOK_SECRET."
        )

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
        metadata = {reading.SHOP: self._shop, reading.CHECKOUT: checkout_id}
        params: Json = {
            "mode": "payment",
            "line_items": line_items(quote),
            "client_reference_id": checkout_id,
            "success_url": request.success_url,
            "cancel_url": request.cancel_url,
            "expires_at": int(request.expires_at.timestamp()),
            "metadata": metadata,
            "payment_intent_data": {"metadata": metadata},
            "automatic_tax": {"enabled": False},
            "adaptive_pricing": {"enabled": False},
            "managed_payments": {"enabled": False},  # new accounts have it on, and it refuses these sessions
        }
        params["payment_method_options"] = {"card": {"capture_method": "manual"}}
        try:
            return self._session(self._create_session(params, email, checkout_id))
        except _StripeRefused as refusal:  # otherwise only the shopper would hear of it
            log.warning("stripe.session_refused", checkout=checkout_id, cause=refusal.message)
            raise

    def session(self, session_id: str) -> Session:
        if self._stripe.is_live and session_id.startswith("cs_test_"):  # from before the shop went live
            return Session(session_id, "expired")
        return self._session(self._read(f"{_SESSIONS}/{session_id}", _WITH_PAYMENT))

    def close_session(self, session_id: str) -> Session:
        try:
            return self._session(self._stripe.post(f"{_SESSIONS}/{session_id}/expire", _WITH_PAYMENT))
        except _StripeRefused:  # complete or expired already; Stripe's error does not say which
            return self.session(session_id)

    def payment(self, reference: str, *, with_refunds: bool = False) -> RemotePayment:
        try:
            intent = self._read(f"{_INTENTS}/{reference}", _WITH_CHARGE)
        except ProviderUnavailable as error:
            # A test payment holds no money. Any other that is missing may only mean that the key is wrong.
            if self._stripe.is_live and "exists in test mode" in error.message:
                return RemotePayment(reference, "voided", currency="", amount=0)
            raise
        return self._payment(intent, with_refunds)

    def capture(self, reference: str, amount: int, currency: str, operation_id: str) -> RemotePayment:
        params = {
            "amount_to_capture": amounts.to_stripe(amount, currency),
            "metadata": {reading.OPERATION: operation_id},
        }
        return reading.payment(self._stripe.post(f"{_INTENTS}/{reference}/capture", params, operation_id))

    def void(self, reference: str, operation_id: str) -> RemotePayment:
        return reading.payment(self._stripe.post(f"{_INTENTS}/{reference}/cancel", {}, operation_id))

    def refund(self, reference: str, amount: int, currency: str, operation_id: str) -> RemoteRefund:
        params = {
            "payment_intent": reference,
            "amount": amounts.to_stripe(amount, currency),
            "metadata": {reading.OPERATION: operation_id},
        }
        return reading.refund(self._stripe.post(_REFUNDS, params, operation_id))

    def read_webhook(self, body: bytes, headers: Mapping[str, str]) -> Prompt | None:
        import stripe

        signature = headers.get(self.signature_header, "")
        try:
            stripe.WebhookSignature.verify_header(body, signature, self._webhook_secret, SIGNATURE_TOLERANCE_SECONDS)
            return reading.event_prompt(json.loads(body), self._shop)
        except stripe.SignatureVerificationError:
            raise InvalidInput("The Stripe signature is wrong or too old.", code="invalid_signature") from None
        except (ValueError, KeyError, TypeError):
            raise InvalidInput("That is not a Stripe snapshot event.", code="invalid_event") from None

    def prompts_since(self, since: datetime, *, with_authorizations: bool) -> Iterator[Prompt]:
        started = {"status": "complete", "created": {"gte": int((since - _LONGEST_SESSION).timestamp())}}
        for session in self._pages(_SESSIONS, started):
            if prompt := reading.session_prompt(session, self._shop):
                yield prompt
        types = reading.RECONCILED_EVENTS if with_authorizations else reading.PAYMENT_EVENTS
        changed = {"types": list(types), "created": {"gte": int(since.timestamp())}}
        for event in self._pages("/v1/events", changed):
            if prompt := reading.event_prompt(event, self._shop):
                yield prompt

    def _create_session(self, params: Json, email: str, key: str) -> Json:
        try:
            return self._stripe.post(_SESSIONS, params | {"customer_email": email}, key)
        except _StripeRefused as refusal:
            if refusal.stripe_code != "email_invalid":
                raise
        return self._stripe.post(_SESSIONS, params, f"{key}:no-email")  # Stripe's page then asks for one

    def _session(self, session: Json) -> Session:
        currency, intent = session["currency"].upper(), reading.submitted_intent(session)
        return Session(
            id=session["id"],
            state=session["status"],
            url=session.get("url"),
            currency=currency,
            total=amounts.from_stripe(session["amount_total"], currency),
            payment=self._payment(intent, False) if intent else None,
        )

    def _payment(self, intent: Json, with_refunds: bool) -> RemotePayment:
        charge, query = intent.get("latest_charge") or {}, {"payment_intent": intent["id"]}
        refunds = self._pages(_REFUNDS, query) if with_refunds or charge.get("amount_refunded") else ()
        disputes = self._pages("/v1/disputes", query) if charge.get("disputed") else ()
        return replace(
            reading.payment(intent),
            refunds=tuple(map(reading.refund, refunds))[::-1],
            disputes=tuple(map(reading.dispute, disputes)),
        )

    def _pages(self, path: str, query: Json) -> Iterator[Json]:
        params = query | {"limit": 100}
        while True:
            page = self._read(path, params)
            yield from page["data"]
            if not page["has_more"]:
                return
            params["starting_after"] = page["data"][-1]["id"]
            self.pause()

    def _read(self, path: str, params: Json) -> Json:
        try:
            return self._stripe.get(path, params)
        except _StripeRefused as refusal:  # a read that is refused has told us nothing either
            hint = " Is the API key for the same Stripe account and mode as before?"
            missing = refusal.stripe_code == "resource_missing"
            raise ProviderUnavailable(refusal.message + (hint if missing else "")) from refusal


class _StripeRefused(ProviderRefused):
    def __init__(self, message: str, stripe_code: str | None) -> None:
        super().__init__(f"Stripe refused: {message}", code=stripe_code if stripe_code in _SHARED_CODES else None)
        self.stripe_code = stripe_code


class _Connection:
    """Sends a request, retries it, and tells a refusal from an unknown outcome."""

    def __init__(self, secret_key: str, sandbox_url: Callable[[], str] | None) -> None:
        self._secret_key = secret_key.strip()  # the error for a newline in a header would quote the key
        self._sandbox_url = sandbox_url
        self._clients: dict[str | None, StripeClient] = {}
        self.is_live = self._secret_key.startswith(("sk_live_", "rk_live_"))

    def get(self, path: str, params: Json) -> Json:
        return self._request("get", path, params)

    def post(self, path: str, params: Json, idempotency_key: str | None = None) -> Json:
        return self._request("post", path, params | {"idempotency_key": idempotency_key})

    def _request(self, method: str, path: str, params: Json) -> Json:
        """Retried here because the SDK does not retry a plain 429. Writes repeat under their idempotency key."""
        import stripe

        waits = iter(RETRY_WAITS)
        while True:
            try:  # raw, because building the SDK's objects from a reply is a third of the cost of a call
                reply: Json = self._client().raw_request(method, path, **params).data
                return reply
            except stripe.StripeError as error:
                if not _is_passing(error) or (wait := next(waits, None)) is None:
                    raise _meaning(error) from error
                time.sleep(wait)

    def _client(self) -> "StripeClient":
        base = self._sandbox_url() if self._sandbox_url else None
        if base not in self._clients:
            import requests
            import stripe

            stripe.enable_telemetry = False  # it would write an id under the user's home
            connections = requests.Session()
            connections.trust_env = base is None  # the sandbox is never behind a proxy
            for scheme in ("http://", "https://"):
                connections.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=256))
            self._clients[base] = stripe.StripeClient(
                self._secret_key,
                stripe_version=API_VERSION,
                base_addresses={"api": base} if base else None,
                http_client=stripe.RequestsClient(timeout=TIMEOUT_SECONDS, session=connections),
            )
        return self._clients[base]


def _is_passing(error: "StripeError") -> bool:
    import stripe

    if advice := (error.headers or {}).get("stripe-should-retry"):
        return advice == "true"
    return isinstance(error, stripe.APIConnectionError | stripe.RateLimitError) or (error.http_status or 0) >= 500


def _meaning(error: "StripeError") -> ProviderRefused | ProviderUnavailable:
    import stripe

    if isinstance(error, stripe.InvalidRequestError | stripe.CardError) and not _is_passing(error):
        return _StripeRefused(str(error.user_message), error.code)
    if error.http_status == 409:
        return ProviderBusy("Stripe is still working on this request.")
    # None of the rest is a no: an earlier attempt may have taken effect, and a key can be put right.
    if isinstance(error, stripe.AuthenticationError | stripe.PermissionError):
        log.error("stripe.key_refused", cause=error.user_message)  # it names the account, so shoppers do not see it
        return ProviderUnavailable("Stripe does not accept this shop's API key, or the key lacks a permission.")
    if isinstance(error, stripe.IdempotencyError):
        return ProviderUnavailable("Stripe already has a different request under this idempotency key.")
    cause = f"HTTP {error.http_status}" if error.http_status else "no reply"
    return ProviderUnavailable(f"Stripe is not answering ({cause}). Try again.")
