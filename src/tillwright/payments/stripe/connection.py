"""Makes a call through the SDK, retries it, and tells a refusal from an unknown outcome."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from tillwright.errors import ProviderUnavailable
from tillwright.payments.provider import ProviderBusy, ProviderRefused
from tillwright.payments.stripe.keys import Keys
from tillwright.runtime.logs import log

if TYPE_CHECKING:  # the SDK is imported on first use, to keep start-up quick
    from stripe import ListObject, StripeClient, StripeError, StripeObject

T = TypeVar("T")
Listed = TypeVar("Listed", bound="StripeObject")

# The shop has these codes too. Only Stripe knows the limits after conversion to the account's currency.
_SHARED_CODES = ("amount_too_small", "amount_too_large")
_BAD_KEY = "Stripe does not accept this shop's API key, or the key lacks a permission."


class StripeRefused(ProviderRefused):
    def __init__(self, message: str, stripe_code: str | None, param: str | None) -> None:
        super().__init__(f"Stripe refused: {message}", code=stripe_code if stripe_code in _SHARED_CODES else None)
        self.stripe_code, self.param = stripe_code, param


class Connection:
    def __init__(
        self, keys: Keys, api_version: str, retry_waits: Sequence[float], sandbox_url: Callable[[], str] | None
    ) -> None:
        self._keys, self._api_version = keys, api_version
        self._retry_waits, self._sandbox_url = retry_waits, sandbox_url
        self._clients: dict[str | None, StripeClient] = {}

    def write(self, call: Callable[["StripeClient"], T]) -> T:
        """Retried here because the SDK does not retry a plain 429, so `call` must be safe to repeat."""
        import stripe

        waits = iter(self._retry_waits)
        while True:
            try:
                return call(self._client())
            except stripe.StripeError as error:
                if not _is_passing(error) or (wait := next(waits, None)) is None:
                    raise _meaning(error) from error
                time.sleep(wait)

    def read(self, call: Callable[["StripeClient"], T]) -> T:
        try:
            return self.write(call)
        except StripeRefused as refusal:  # a read that is refused has told us nothing either
            hint = " Is the API key for the same Stripe account and mode as before?"
            missing = refusal.stripe_code == "resource_missing"
            raise ProviderUnavailable(refusal.message + (hint if missing else "")) from refusal

    def read_all(
        self, call: Callable[["StripeClient"], "ListObject[Listed]"], pause: Callable[[], None]
    ) -> Iterator[Listed]:
        """Turns the pages one by one, since `auto_paging_iter` can neither pause nor go on after a 429."""
        page = self.read(call)
        yield from page
        while page.has_more:
            pause()
            page = self._page_after(page)
            yield from page

    def _page_after(self, page: "ListObject[Listed]") -> "ListObject[Listed]":
        return self.read(lambda _: page.next_page())

    def _client(self) -> "StripeClient":
        if self._keys.mode is None:  # it may be some other secret, and the error for a bad header would quote it
            log.error("stripe.key_refused", cause=self._keys.obstacle())
            raise ProviderUnavailable(_BAD_KEY)
        base = self._sandbox_url() if self._sandbox_url else None
        if base not in self._clients:
            import stripe

            from tillwright.payments.stripe.transport import Transport

            stripe.enable_telemetry = False  # it would write an id under the user's home
            self._clients[base] = stripe.StripeClient(
                self._keys.secret_key,
                stripe_version=self._api_version,
                base_addresses={"api": base} if base else None,
                http_client=Transport(is_local=base is not None),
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
        return StripeRefused(str(error.user_message), error.code, error.param)
    if error.http_status == 409:
        return ProviderBusy("Stripe is still working on this request.")
    # None of the rest is a no: an earlier attempt may have taken effect, and a key can be put right.
    if isinstance(error, stripe.AuthenticationError | stripe.PermissionError):
        log.error("stripe.key_refused", cause=error.user_message)  # it names the account, so shoppers do not see it
        return ProviderUnavailable(_BAD_KEY)
    if isinstance(error, stripe.IdempotencyError):
        return ProviderUnavailable("Stripe already has a different request under this idempotency key.")
    cause = f"HTTP {error.http_status}" if error.http_status else "no reply"
    return ProviderUnavailable(f"Stripe is not answering ({cause}). Try again.")
