"""How much a process has in progress, and when it takes no more."""

from dataclasses import dataclass

from tillwright.errors import TooManyAttempts, Unavailable


@dataclass(slots=True)
class Amount:
    requests: int = 0
    body_bytes: int = 0

    def exceeds(self, limit: "Amount") -> bool:
        return self.requests > limit.requests or self.body_bytes > limit.body_bytes


PER_CLIENT = Amount(500, 128 * 2**20)  # room for the largest import
PER_PROCESS = Amount(5000, 512 * 2**20)
# Allowed even past the process's limit, so that the few clients who filled it cannot shut out the rest.
ONE_SHOPPER = Amount(6, 2**16)


class Load:
    """Used only on the event loop, so it needs no lock."""

    def __init__(self, *, limit_clients: bool) -> None:
        self._limit_clients = limit_clients
        self._total = Amount()
        self._by_client: dict[str, Amount] = {}

    def add(self, client: str, requests: int, body_bytes: int) -> None:
        """Adds nothing if it refuses."""
        own = self._change(client, requests, body_bytes)
        too_many = self._limit_clients and own.exceeds(PER_CLIENT)
        if too_many or (self._total.exceeds(PER_PROCESS) and own.exceeds(ONE_SHOPPER)):
            self.remove(client, requests, body_bytes)
            if too_many:
                message = "Too many requests from your address are in progress. Try again shortly."
                raise TooManyAttempts(message, code="too_many_requests", retry_after=1)
            raise Unavailable("The shop is very busy. Try again shortly.", code="overloaded")

    def remove(self, client: str, requests: int, body_bytes: int) -> None:
        if not self._change(client, -requests, -body_bytes).requests:
            del self._by_client[client]

    def _change(self, client: str, requests: int, body_bytes: int) -> Amount:
        own = self._by_client.setdefault(client, Amount())
        for amount in (own, self._total):
            amount.requests += requests
            amount.body_bytes += body_bytes
        return own
