"""A stored Stripe object."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from tillwright.sandbox.wire import Json

SESSION = "checkout.session"
INTENT = "payment_intent"
CHARGE = "charge"
REFUND = "refund"
DISPUTE = "dispute"
EVENT = "event"


@dataclass(slots=True)
class Record:
    id: str
    kind: str
    family: str
    body: Json
    notes: Json = field(default_factory=dict)
    due_at: int | None = None
    seq: int | None = None  # None until it is stored

    def __getitem__(self, name: str) -> Any:
        return self.body[name]


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(14)}"
