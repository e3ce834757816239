"""The kinds of Stripe object, and their ids."""

import secrets

SESSION = "checkout.session"
INTENT = "payment_intent"
CHARGE = "charge"
REFUND = "refund"
DISPUTE = "dispute"
EVENT = "event"


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(14)}"
