"""Access tokens and webhook signatures. Both are worked out from the secret, so any process can check them."""

import base64
import hmac
import time
import uuid
import zlib

from tillwright.sandbox.paypal import views
from tillwright.sandbox.paypal.bodies import Verification
from tillwright.sandbox.wire import Json

CLIENT_ID, WEBHOOK_ID = "sandbox", "SANDBOXWEBHOOK"
TOKEN_LASTS = 9 * 3600


class Credentials:
    def __init__(self, secret: str) -> None:
        self._secret = secret

    def knows_client(self, authorization: str) -> bool:
        return _same(authorization, f"Basic {base64.b64encode(f'{CLIENT_ID}:{self._secret}'.encode()).decode()}")

    def issue_token(self, now: int) -> Json:
        return {"access_token": self._token(str(now + TOKEN_LASTS)), "token_type": "Bearer", "expires_in": TOKEN_LASTS}

    def knows_token(self, authorization: str, now: int) -> bool:
        expires = authorization.removeprefix("Bearer ").partition(".")[0]
        return _same(authorization, f"Bearer {self._token(expires)}") and now < int(expires)

    def sign(self, body: bytes) -> dict[str, str]:
        transmission, sent_at = str(uuid.uuid4()), views.moment(int(time.time()))
        return {
            "PAYPAL-TRANSMISSION-ID": transmission,
            "PAYPAL-TRANSMISSION-TIME": sent_at,
            "PAYPAL-TRANSMISSION-SIG": self._signature(transmission, sent_at, WEBHOOK_ID, body),
            "PAYPAL-CERT-URL": "https://sandbox.invalid/no-certificate",
            "PAYPAL-AUTH-ALGO": "HMACSHA256",
        }

    def verify(self, asked: Verification) -> Json:
        signed = (asked.transmission_id, asked.transmission_time, asked.webhook_id, bytes(asked.webhook_event))
        is_right = _same(asked.transmission_sig, self._signature(*signed))
        return {"verification_status": "SUCCESS" if is_right else "FAILURE"}

    def _token(self, expires: str) -> str:
        return f"{expires}.{self._digest(f'token {expires}')}"

    def _signature(self, transmission: str, sent_at: str, webhook_id: str, body: bytes) -> str:
        return self._digest(f"{transmission}|{sent_at}|{webhook_id}|{zlib.crc32(body)}")

    def _digest(self, text: str) -> str:
        return hmac.new(self._secret.encode(), text.encode(), "sha256").hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
