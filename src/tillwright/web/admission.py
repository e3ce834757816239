"""Decides whose request this is, for taking turns and for the limits on work in progress."""

import time
from functools import lru_cache
from typing import Any

from tillwright.errors import Forbidden, NotSignedIn
from tillwright.runtime.throttle import client_key
from tillwright.web.caller import Caller
from tillwright.web.proxies import ip_address
from tillwright.web.site import Site

# This only chooses a queue. Rate limits check the key every time.
_TRUST_KEY_SECONDS = 60
_client_key = lru_cache(maxsize=4096)(client_key)


class Admission:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._trusted_until: dict[bytes, float] = {}

    async def admit(self, caller: Caller, scope: dict[str, Any], headers: dict[bytes, bytes]) -> None:
        sender = _client_key(self._site.proxies.sender(scope))
        key = headers.get(b"tillwright-storefront-key")
        shopper = ip_address(headers.get(b"tillwright-client-ip", b"").decode("latin-1")) if key else None
        if key is None or shopper is None:
            caller.count_as(sender)
            return
        if self._trusted_until.get(key, 0) <= time.monotonic():
            caller.count_as(sender)
            try:
                await self._site.run(lambda: self._site.api_key(key.decode("latin-1"), "pass_on_addresses"))
            except (NotSignedIn, Forbidden):
                return  # calls that have a rate limit say so
            self._trusted_until[key] = time.monotonic() + _TRUST_KEY_SECONDS
        caller.count_as(_client_key(str(shopper)))
