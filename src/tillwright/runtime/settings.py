"""What an operator sets for a process, from tillwright_* variables. The merchant's choices are in `profile`."""

import os
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

from tillwright.errors import SetupError


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    database_url: str = "sqlite:///tillwright.db"
    database_connections: Annotated[int, msgspec.Meta(ge=2, le=200)] = 10
    public_url: Annotated[str, msgspec.Meta(pattern=r"^https?://\S+$")] | None = None
    stripe_secret_key: str | None = None
    stripe_webhook_secret: str | None = None
    paypal_client_id: str | None = None
    paypal_client_secret: str | None = None
    paypal_webhook_id: str | None = None
    paypal_mode: Literal["live", "sandbox"] = "live"
    sandbox_url: str | None = None
    sandbox_delay: float = 0
    redis_url: str | None = None
    client_limits: Literal["on", "off"] = "on"
    trusted_proxies: str = ""
    smtp_url: str | None = None
    mail_from: str | None = None
    allow_private_webhooks: bool = False
    templates: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        values = {}
        for field in msgspec.structs.fields(cls):
            variable = f"TILLWRIGHT_{field.name.upper()}"
            if text := environ.get(variable, "").strip():
                try:
                    values[field.name] = msgspec.convert(text, field.type, strict=False)
                except msgspec.ValidationError as error:
                    raise SetupError(f"{variable} is not valid: {error}") from None
        return cls(**values)

    def __repr__(self) -> str:
        return "Settings(...)"  # most fields can hold a secret
