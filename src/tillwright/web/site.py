"""What the API and the pages share: the shop, threads to call it on, and who is calling."""

import asyncio
import contextvars
import ipaddress
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, Literal, TypeVar

from litestar import Request

from tillwright.errors import Forbidden, InvalidInput, SetupError
from tillwright.shop import Shop
from tillwright.staff.keys import ApiKey
from tillwright.staff.permissions import Permission, allows

T = TypeVar("T")
AnyRequest = Request[Any, Any, Any]
# `provider` is for whatever may wait on Stripe, and `heavy` for passwords, images and files.
Pool = Literal["quick", "provider", "heavy"]
PROVIDER_THREADS = 128


class Site:
    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self.acting_as = lru_cache(maxsize=64)(shop.acting_as)
        sizes = {"quick": 6, "provider": PROVIDER_THREADS, "heavy": 2}
        self._pools = {name: ThreadPoolExecutor(size, f"tillwright-{name}") for name, size in sizes.items()}
        try:
            listed = shop.ctx.settings.trusted_proxies.replace(",", " ").split()
            self._proxies = [ipaddress.ip_network(network, strict=False) for network in listed]
        except ValueError as error:
            raise SetupError(f"TILLWRIGHT_TRUSTED_PROXIES is not valid: {error}") from None

    async def run(self, work: Callable[[], T], pool: Pool = "quick") -> T:
        """Runs blocking work off the event loop. Separate pools keep a slow Stripe from holding up carts."""
        context = contextvars.copy_context()
        return await asyncio.get_running_loop().run_in_executor(self._pools[pool], context.run, work)

    def api_key(self, token: str, needs: Permission) -> ApiKey:
        """Reads the database, so call it inside `run`."""
        key = self.shop.keys.authenticate(token)
        if not allows(key.scope, needs):
            raise Forbidden(f"A {key.scope} key may not do this.")
        return key

    def client(self, request: AnyRequest) -> str:
        """The shopper's address, for throttles. May read the database, so call it inside `run`."""
        headers = request.headers
        if (key := headers.get("tillwright-storefront-key")) is not None:
            self.api_key(key, "pass_on_addresses")
            if (passed_on := _address(headers.get("tillwright-client-ip", ""))) is None:
                raise InvalidInput("Tillwright-Client-IP must be the shopper's IP address.")
            return str(passed_on)
        peer = request.scope.get("client")
        client = peer[0] if peer else "unknown"
        # Each proxy appends whom it heard from, so only the end of the list can be believed.
        hops = ",".join(headers.getall("x-forwarded-for", [])).split(",") if self._proxies else []
        while hops and self._is_proxy(client) and (earlier := _address(hops.pop())):
            client = str(earlier)
        return client

    def _is_proxy(self, client: str) -> bool:
        address = _address(client)
        return address is not None and any(address in network for network in self._proxies)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
