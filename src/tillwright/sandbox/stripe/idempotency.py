"""Stripe's rules for an idempotency key: the first reply is given again, to the same request only."""

import hashlib

import msgspec

from tillwright.sandbox.idempotency import Saved, SavedReplies
from tillwright.sandbox.stripe.errors import RefusalError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.tables import TABLES
from tillwright.sandbox.wire import Json, Reply

KEY_RETENTION = 24 * 3600
LONGEST_KEY = 255

_REPLIES = SavedReplies(TABLES.saved_replies)


def in_use(key: str) -> RefusalError:
    message = f"There is currently another in-progress request using this idempotency key ({key})."
    return RefusalError(message, status=409, code="idempotency_key_in_use")


def fingerprint(path: str, params: Json) -> str:
    return hashlib.sha256(msgspec.json.encode([path, params], order="sorted")).hexdigest()


def replay(ledger: Ledger, key: str, request_fingerprint: str) -> Reply | None:
    if (saved := _REPLIES.find(ledger, key, KEY_RETENTION)) is None:
        return None
    if saved.fingerprint != request_fingerprint:
        raise RefusalError(
            "Keys for idempotent requests can only be used with the same parameters they were first used "
            f"with. Try using a key other than '{key}' if you meant to execute a different request.",
            category="idempotency_error",
        )
    return Reply(saved.status, saved.body, (("idempotent-replayed", "true"), ("stripe-should-retry", "false")))


def save(ledger: Ledger, key: str, request_fingerprint: str, reply: Reply) -> None:
    _REPLIES.save(ledger, key, Saved(request_fingerprint, reply.status, reply.body))
