"""One POST to an address that a user chose: never into the shop's own network, and never for long."""

import ipaddress
import socket
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import quote, urlsplit

from tillwright.notifications.deadline import Deadline
from tillwright.notifications.tls import verifying_context

TIMEOUT_SECONDS = 30.0  # a receiver that takes longer is sent the event again
_GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ipaddress.IPv4Network("192.0.0.0/24")  # mostly global to Python before 3.11.10


def is_public(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    if isinstance(address, ipaddress.IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
    if inner := address.ipv4_mapped or address.sixtofour or translated:
        return is_public(inner)
    return address in _GLOBAL_UNICAST and address.is_global


def post(url: str, headers: Mapping[str, str], body: bytes, *, allow_private: bool) -> int:
    """Returns the reply's status, or raises OSError. The reply's body is not read, nor a redirect followed."""
    parts, deadline = urlsplit(url), time.monotonic() + TIMEOUT_SECONDS
    host, secure = parts.hostname or "", parts.scheme == "https"
    connection = HTTPConnection(host, parts.port or (443 if secure else 80))
    connection.default_port = 443 if secure else 80
    target = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), safe="%/?:@!$&'()*+,;=[]")
    connection.sock = _connect(host, connection.port, deadline, allow_private)
    with closing(connection), closing(Deadline(connection.sock, deadline - time.monotonic())):
        try:
            if secure:
                connection.sock = verifying_context().wrap_socket(connection.sock, server_hostname=host)
            connection.request("POST", target, body, dict(headers))
            with connection.getresponse() as reply:
                _time_left(deadline)  # headers cut short by the deadline still parse
                return reply.status
        except (OSError, HTTPException) as error:
            _time_left(deadline)
            raise error if isinstance(error, OSError) else ConnectionError("The reply was not valid HTTP.") from None


def _connect(host: str, port: int, deadline: float, allow_private: bool) -> socket.socket:
    """Looks the name up once and connects to the very addresses it checked, so a second answer cannot differ."""
    found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not (allow_private or all(is_public(ipaddress.ip_address(address)) for address in found)):
        raise PermissionError("The host has a private address, and TILLWRIGHT_ALLOW_PRIVATE_WEBHOOKS is not set.")
    for address in found[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), _time_left(deadline) / 2)
    return socket.create_connection((found[-1], port), _time_left(deadline))


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError(f"No reply within {TIMEOUT_SECONDS:g} seconds.")
    return left
