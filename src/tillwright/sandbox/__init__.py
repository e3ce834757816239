"""Local stand-ins for outside services, a folder each, and the machinery that they share."""

from tillwright.sandbox.calls import Call
from tillwright.sandbox.errors import (
    CardDeclinedError,
    PaymentError,
    SandboxError,
    SessionExpiredError,
    UnusableCardError,
)
from tillwright.sandbox.facade import Sandbox
from tillwright.sandbox.stripe.errors import RefusalError

__all__ = [
    "Call",
    "CardDeclinedError",
    "PaymentError",
    "RefusalError",
    "Sandbox",
    "SandboxError",
    "SessionExpiredError",
    "UnusableCardError",
]
