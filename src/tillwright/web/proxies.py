"""Whose address a request comes from, once trusted proxies are passed over."""

import ipaddress
from collections.abc import Mapping
from typing import Any

from tillwright.errors import SetupError


class Proxies:
    def __init__(self, listed: str) -> None:
        try:
            self._networks = [ipaddress.ip_network(text, strict=False) for text in listed.replace(",", " ").split()]
        except ValueError as error:
            raise SetupError(f"TILLWRIGHT_TRUSTED_PROXIES is not valid: {error}") from None

    def sender(self, scope: Mapping[str, Any]) -> str:
        peer = scope.get("client")
        sender: str = peer[0] if peer else "unknown"
        if not self._networks:
            return sender
        # Each proxy appends whom it heard from, so only the end of the list can be believed.
        forwarded = b",".join(value for name, value in scope["headers"] if name == b"x-forwarded-for")
        hops = forwarded.decode("latin-1").split(",")
        while hops and self._is_trusted(sender) and (earlier := ip_address(hops.pop())):
            sender = str(earlier)
        return sender

    def _is_trusted(self, sender: str) -> bool:
        address = ip_address(sender)
        return address is not None and any(address in network for network in self._networks)


def ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
