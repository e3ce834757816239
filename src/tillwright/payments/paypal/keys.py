"""What a shop has been given to call PayPal with. No message here quotes any of it."""

import re
from typing import Literal

Mode = Literal["live", "sandbox", "local"]  # `sandbox` is PayPal's own, and `local` the stand-in


class Keys:
    def __init__(self, client_id: str, client_secret: str, webhook_id: str, mode: Mode) -> None:
        self.client_id, self.client_secret = client_id.strip(), client_secret.strip()
        self.webhook_id, self.mode = webhook_id.strip(), mode
        self.obstacle = self._obstacle()

    def _obstacle(self) -> str | None:
        given = {
            "TILLWRIGHT_PAYPAL_CLIENT_ID": self.client_id,
            "TILLWRIGHT_PAYPAL_CLIENT_SECRET": self.client_secret,
            "TILLWRIGHT_PAYPAL_WEBHOOK_ID": self.webhook_id,
        }
        if missing := [name for name, value in given.items() if not value]:
            return f"PayPal needs {' and '.join(missing)}."
        for name, value in given.items():
            if not re.fullmatch(r"[A-Za-z0-9]+" if name.endswith("WEBHOOK_ID") else r"[!-~]+", value):
                return f"{name} has characters that PayPal's never do. Copy it again from PayPal's dashboard."
        return None

    def warning(self) -> str | None:
        if self.mode != "sandbox":
            return None
        return "TILLWRIGHT_PAYPAL_MODE is sandbox, so no real money is taken and each order paid is held for review."
