"""Per-client rate limits: in memory, or shared between nodes through Redis or Valkey."""

import ipaddress
import math
import threading
import time
from types import MappingProxyType
from typing import TYPE_CHECKING

from tillwright.errors import TooManyAttempts, Unavailable
from tillwright.runtime.settings import Settings

if TYPE_CHECKING:
    from limits.strategies import RateLimiter

# Action: (attempts, seconds).
RATES = MappingProxyType(
    {
        "new_cart": (120, 600),
        "checkout": (60, 600),
        "unknown_code": (20, 600),
        "payment_check": (30, 60),  # counted for each checkout, to spare the provider's rate limit
        "sign_in": (30, 600),
        "account_email": (10, 3600),
    }
)
# Shoppers can go on filling carts, and finish paying, while the counters are unreachable.
_ALLOWED_UNCHECKED = frozenset({"new_cart", "unknown_code", "payment_check"})


def client_key(client: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        address = ipaddress.IPv6Address(client)
    except ValueError:
        return client
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


class Throttle:
    def __init__(self, settings: Settings) -> None:
        self.enabled = settings.client_limits == "on"
        self._url = settings.redis_url
        self._built: RateLimiter | None = None
        self._building = threading.Lock()

    @property
    def _limiter(self) -> "RateLimiter":
        """Built on first use, and only once: a second would count in a memory of its own."""
        if self._built is None:
            with self._building:
                self._built = self._built or _new_limiter(self._url)
        return self._built

    def probe(self) -> None:
        """Refuses if Redis will not count an attempt."""
        if self._url is None or not self.enabled:
            return
        from limits import RateLimitItemPerSecond
        from limits.errors import StorageError

        try:
            self._limiter.hit(RateLimitItemPerSecond(1, namespace="tillwright"), "probe")
        except StorageError as error:
            raise _unavailable() from error.storage_error

    def count(self, action: str, client: str | None) -> None:
        """Counts an attempt, and refuses it past the limit. No client means trusted code."""
        self._ask(action, client, spend=True)

    def check(self, action: str, client: str | None) -> None:
        """Refuses if the limit is reached, without counting."""
        self._ask(action, client, spend=False)

    def _ask(self, action: str, client: str | None, *, spend: bool) -> None:
        if client is None or not self.enabled:
            return
        from limits import RateLimitItemPerSecond
        from limits.errors import StorageError

        key = (RateLimitItemPerSecond(*RATES[action], namespace="tillwright"), action, client_key(client))
        try:
            if self._limiter.hit(*key) if spend else self._limiter.test(*key):
                return
            wait = self._limiter.get_window_stats(*key).reset_time - time.time()
        except StorageError as error:
            if action in _ALLOWED_UNCHECKED:
                return
            raise _unavailable() from error.storage_error
        raise TooManyAttempts("Too many attempts. Try again later.", retry_after=max(1, math.ceil(wait)))


def _new_limiter(url: str | None) -> "RateLimiter":
    from limits.storage import MemoryStorage, RedisStorage
    from limits.strategies import FixedWindowRateLimiter

    if url is None:
        return FixedWindowRateLimiter(MemoryStorage())
    url = url.replace("valkey", "redis", 1) if url.startswith("valkey") else url
    return FixedWindowRateLimiter(
        RedisStorage(url, wrap_exceptions=True, socket_timeout=0.5, socket_connect_timeout=0.5)
    )


def _unavailable() -> Unavailable:
    return Unavailable("Rate limits cannot be checked just now. Try again shortly.", code="throttle_unavailable")
