"""What the API and the pages share: the shop, threads to call it on, and who is calling."""

from collections.abc import AsyncIterator, Callable, Iterator
from functools import lru_cache
from typing import Any, Literal, TypeVar

from litestar import Request

from tillwright.errors import Forbidden, InvalidInput
from tillwright.shop import Shop
from tillwright.staff.keys import ApiKey
from tillwright.staff.permissions import Permission, allows
from tillwright.web import caller
from tillwright.web.pools import FairPool
from tillwright.web.proxies import Proxies, ip_address

T = TypeVar("T")
AnyRequest = Request[Any, Any, Any]
# `provider` is for whatever may wait on a payment provider, and `heavy` for passwords, images and files.
Pool = Literal["quick", "provider", "heavy"]
# Threads in all, and for one client. One client's shares add up to less than the usual 10 database connections.
THREADS: dict[Pool, tuple[int, int]] = {"quick": (6, 2), "provider": (128, 4), "heavy": (3, 2)}


class Site:
    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self.acting_as = lru_cache(maxsize=64)(shop.acting_as)
        self.proxies = Proxies(shop.ctx.settings.trusted_proxies)
        self._pools = {
            name: FairPool(name, threads, share if shop.ctx.throttle.enabled else threads)
            for name, (threads, share) in THREADS.items()
        }

    async def run(self, work: Callable[[], T], pool: Pool = "quick") -> T:
        """Runs blocking work off the event loop. Separate pools keep a slow provider from holding up carts."""
        return await caller.current.get().run(work, self._pools[pool])

    async def stream(self, pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
        """Makes each piece of a download off the event loop."""
        while (piece := await self.run(lambda: next(pieces, None), "heavy")) is not None:
            yield piece

    def api_key(self, token: str, needs: Permission) -> ApiKey:
        """Reads the database, so call it inside `run`."""
        key = self.shop.keys.authenticate(token)
        if not allows(key.scope, needs):
            raise Forbidden(f"A {key.scope} key may not do this.")
        return key

    def client(self, request: AnyRequest) -> str:
        """The shopper's address, for throttles. May read the database, so call it inside `run`."""
        if (key := request.headers.get("tillwright-storefront-key")) is None:
            return self.proxies.sender(request.scope)
        self.api_key(key, "pass_on_addresses")
        if (passed_on := ip_address(request.headers.get("tillwright-client-ip", ""))) is None:
            raise InvalidInput("Tillwright-Client-IP must be the shopper's IP address.")
        return str(passed_on)
