"""Makes a call with a current access token, retries it, and tells a refusal from an unknown outcome."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

import msgspec
import requests

from tillwright.errors import ProviderUnavailable
from tillwright.payments.paypal.keys import Keys
from tillwright.payments.paypal.resources import Error, Issue, Linked, Token
from tillwright.payments.provider import ProviderBusy, ProviderRefused
from tillwright.runtime.logs import log

T = TypeVar("T")
Page = TypeVar("Page", bound=Linked)

RETRY_WAITS = (0.05, 0.4)
_TIMEOUT_SECONDS = (5, 25)  # to connect, to answer
_RENEW_AHEAD_SECONDS = 60
_IN_PROGRESS = ("PREVIOUS_REQUEST_IN_PROGRESS", "DUPLICATE_REQUEST_ID")
_BAD_KEYS = "PayPal does not accept this shop's client id and secret. Are they for this TILLWRIGHT_PAYPAL_MODE?"


class PayPalRefused(ProviderRefused):
    def __init__(self, found: Issue) -> None:
        words = found.description or f"{found.issue.replace('_', ' ').capitalize()}."
        code = "amount_too_large" if found.issue == "MAX_VALUE_EXCEEDED" else None
        super().__init__(f"PayPal refused: {words}", code=code)
        self.issue, self.about = found.issue, found.field


class Missing(ProviderUnavailable):
    """Which may only mean that the keys are another account's."""


class Forbidden(ProviderUnavailable):
    """The app lacks a feature, or the record is not its own."""


def at(path: str, identifier: str, action: str = "") -> str:
    return f"{path}/{quote(identifier, safe='')}{action and '/'}{action}"


class Connection:
    def __init__(self, keys: Keys, address: Callable[[], str], pause: Callable[[], None]) -> None:
        self._keys, self._address, self._pause = keys, address, pause
        self._token = ("", 0.0)  # and when to renew it. Threads that find it old each fetch one, and none waits
        self._http = requests.Session()
        self._http.trust_env = keys.mode != "local"  # the stand-in is never behind a proxy
        for scheme in ("http://", "https://"):
            self._http.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=256))

    def post(self, path: str, body: object, shape: type[T], request_id: str | None = None) -> T:
        """It is retried, so it must have a `request_id` or be safe to repeat."""
        headers = {"Content-Type": "application/json", "Prefer": "return=representation"}
        if request_id:
            headers["PayPal-Request-Id"] = request_id
        return self._call("POST", path, shape, headers, msgspec.json.encode(body))

    def get(self, path: str, shape: type[T]) -> T:
        try:
            return self._call("GET", path, shape, {}, None)
        except PayPalRefused as refusal:  # a read that is refused has told us nothing either
            raise ProviderUnavailable(refusal.message) from refusal

    def pages(self, path: str, query: Mapping[str, object], shape: type[Page]) -> Iterator[Page]:
        """Takes only the query of the link to the next page, so that the token goes nowhere else."""
        asked, seen = urlencode(query), set[str]()
        while asked and asked not in seen:
            if seen:
                self._pause()
            seen.add(asked)
            yield (page := self.get(f"{path}?{asked}", shape))
            asked = urlsplit(page.link("next") or "").query

    def _call(self, method: str, path: str, shape: type[T], headers: Mapping[str, str], body: bytes | None) -> T:
        for renew in (False, True):
            reply = self._send(method, path, _Bearer(self._access_token(renew)), headers=headers, data=body)
            if reply.status_code != 401:
                break
        if reply.status_code >= 300:
            raise _meaning(reply)
        return _decode(reply, shape)

    def _access_token(self, renew: bool) -> str:
        token, renew_at = self._token
        if renew or time.monotonic() >= renew_at:
            if self._keys.obstacle:
                raise ProviderUnavailable(self._keys.obstacle)
            client = (self._keys.client_id, self._keys.client_secret)
            reply = self._send("POST", "/v1/oauth2/token", client, data={"grant_type": "client_credentials"})
            if reply.status_code != 200:
                raise _bad_keys(reply)
            issued = _decode(reply, Token)
            token, _ = self._token = (issued.access_token, time.monotonic() + issued.expires_in - _RENEW_AHEAD_SECONDS)
        return token

    def _send(self, method: str, path: str, auth: Any, **parts: Any) -> requests.Response:
        url, cause = self._address() + path, ""
        for wait in (0, *RETRY_WAITS):
            time.sleep(wait)
            try:
                reply = self._http.request(
                    method, url, auth=auth, timeout=_TIMEOUT_SECONDS, allow_redirects=False, **parts
                )
            except requests.RequestException as error:  # not chained, since its words name the order
                cause = f"no reply: {type(error).__name__}"
                continue
            if reply.status_code < 500 and reply.status_code not in (408, 429):
                return reply
            cause = f"HTTP {reply.status_code}"
        raise ProviderUnavailable(f"PayPal is not answering ({cause}). Try again.")


class _Bearer(requests.auth.AuthBase):
    """As a plain header, it would be replaced by whatever a .netrc file holds."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def _decode(reply: requests.Response, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(reply.content or b"{}", type=shape)
    except ValueError as error:  # it may well have acted
        raise ProviderUnavailable(f"PayPal's reply could not be read: {error}") from None


def _meaning(reply: requests.Response) -> ProviderRefused | ProviderUnavailable:
    status = reply.status_code
    if status == 401:
        return _bad_keys(reply)
    if status == 403:
        return Forbidden("PayPal does not let this app do that. Check the app's features in PayPal's dashboard.")
    if status == 404:
        return Missing("PayPal has no such record. Are the keys for the same PayPal account and mode as before?")
    error = _decode(reply, Error)
    found = error.details[0] if error.details else Issue(error.name)
    if status == 409 or found.issue in _IN_PROGRESS:
        return ProviderBusy("PayPal is still working on this request.")
    if status in (400, 422) and found.issue:
        return PayPalRefused(found)
    return ProviderUnavailable(f"PayPal is not answering (HTTP {status}). Try again.")


def _bad_keys(reply: requests.Response) -> ProviderUnavailable:
    """Not a no: an earlier attempt may have taken effect, and keys can be put right."""
    log.error("paypal.keys_refused", status=reply.status_code, debug_id=reply.headers.get("paypal-debug-id"))
    return ProviderUnavailable(_BAD_KEYS)
