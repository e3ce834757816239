"""What a shop's Stripe keys say of themselves. No message here quotes one."""

import re

_SECRET_KEY, _WEBHOOK_SECRET = "TILLWRIGHT_STRIPE_SECRET_KEY", "TILLWRIGHT_STRIPE_WEBHOOK_SECRET"


class Keys:
    def __init__(self, secret_key: str, webhook_secret: str) -> None:
        self.secret_key, self.webhook_secret = secret_key.strip(), webhook_secret.strip()
        shape = re.fullmatch(r"[sr]k_(test|live)_\w+", self.secret_key, re.ASCII)
        self.mode = shape[1] if shape else None

    def obstacle(self) -> str | None:
        given = {_SECRET_KEY: self.secret_key, _WEBHOOK_SECRET: self.webhook_secret}
        if missing := [name for name, value in given.items() if not value]:
            return f"Stripe needs {' and '.join(missing)}."
        if self.secret_key.startswith("pk_"):
            return f"{_SECRET_KEY} is a publishable key (pk_…). Use the secret key (sk_…) or a restricted one (rk_…)."
        if self.mode is None:
            return f"{_SECRET_KEY} is not a Stripe key. Copy it whole: it starts sk_live_ or rk_live_."
        if not re.fullmatch(r"whsec_[\w+/=]+", self.webhook_secret, re.ASCII):
            return f"{_WEBHOOK_SECRET} is not a webhook's signing secret. Copy it whole: it starts whsec_."
        return None

    def warning(self) -> str | None:
        if self.mode != "test":
            return None
        return f"{_SECRET_KEY} is a test key, so no real money is taken and each order paid with it is held for review."
