"""The SMTP server and sender that the settings name."""

import ipaddress
from dataclasses import dataclass, field
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

from tillwright.errors import InvalidInput, SetupError
from tillwright.runtime.context import Context
from tillwright.runtime.settings import Settings
from tillwright.values.addresses import check_email


@dataclass(frozen=True)
class Relay:
    host: str
    port: int
    implicit_tls: bool
    user: str
    password: str = field(repr=False)
    sender_name: str
    sender: str

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def configured(settings: Settings) -> Relay | None:
    if not settings.smtp_url:
        return None
    try:
        url = urlsplit(settings.smtp_url)
        port = url.port or (465 if url.scheme == "smtps" else 587)
    except ValueError:
        url = None
    if not url or url.scheme not in ("smtp", "smtps") or not url.hostname or url.path.strip("/") or url.query:
        raise SetupError("TILLWRIGHT_SMTP_URL must be smtp://USER:PASSWORD@HOST:PORT or smtps://..., percent-encoded.")
    name, address = parseaddr(settings.mail_from or "")
    try:
        sender = check_email(address)
    except InvalidInput:
        raise SetupError("TILLWRIGHT_MAIL_FROM must be an address, such as `Shop <orders@example.com>`.") from None
    user, password = unquote(url.username or ""), unquote(url.password or "")
    if not (user + password).isascii():
        raise SetupError("The user and password in TILLWRIGHT_SMTP_URL must be ASCII.")
    return Relay(url.hostname, port, url.scheme == "smtps", user, password, name, sender)


def is_configured(ctx: Context) -> bool:
    """Whether an SMTP server is set. A sandbox shop never uses it."""
    return configured(ctx.settings) is not None
