"""How Stripe signs a webhook."""

import hashlib
import hmac
import time
from typing import NamedTuple


class SignedEvent(NamedTuple):
    body: bytes
    signature: str  # the Stripe-Signature header


def sign(secret: str, body: bytes) -> SignedEvent:
    timestamp = int(time.time())
    digest = hmac.new(secret.encode(), b"%d.%b" % (timestamp, body), hashlib.sha256).hexdigest()
    return SignedEvent(body, f"t={timestamp},v1={digest}")


def headers(secret: str, body: bytes) -> dict[str, str]:
    return {"Stripe-Signature": sign(secret, body).signature}
