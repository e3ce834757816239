"""Makes any form safe to send twice, on any node: the first claims it, and the second is given its outcome."""

import hashlib
import time
from collections.abc import Callable
from typing import TypeVar

import msgspec
from sqlalchemy import bindparam, select

from tillwright.errors import Conflict, Refusal
from tillwright.runtime.context import Context
from tillwright.runtime.db.idempotency import idempotency_keys
from tillwright.runtime.db.schema import upsert

T = TypeVar("T")
WAIT_SECONDS = 30
_SCOPE = "back office"
_this = (idempotency_keys.c.scope == _SCOPE) & (idempotency_keys.c.key == bindparam("submission"))
_CLAIM = upsert(idempotency_keys).on_conflict_do_nothing()
_OUTCOME = select(idempotency_keys.c.result).where(_this)
_FINISH = idempotency_keys.update().where(_this)
_RELEASE = idempotency_keys.delete().where(_this)


class Done(msgspec.Struct, frozen=True):
    """A change was made: where to go next, and what to say there."""

    path: str
    notice: str = "Saved."
    secret: str = ""  # shown on a page of its own, never put in a cookie


def once(ctx: Context, submission: object, work: Callable[[], Done | T]) -> Done | T:
    """`submission` is all that was sent, with the session's token. Anything but `Done` may be tried again."""
    sent = msgspec.json.encode(submission)
    key = hashlib.sha256(sent).hexdigest()
    if earlier := _claim(ctx, key):
        return msgspec.json.decode(_masked(bytes.fromhex(earlier), sent), type=Done)
    try:
        outcome = work()
    except Refusal:
        _release(ctx, key)
        raise
    if isinstance(outcome, Done):
        with ctx.write() as tx:
            tx.run(_FINISH, submission=key, result=_masked(msgspec.json.encode(outcome), sent).hex())
    else:
        _release(ctx, key)
    return outcome


def _claim(ctx: Context, key: str) -> str | None:
    """None once it is ours to carry out; otherwise the outcome that it already had."""
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        with ctx.read() as tx:
            outcome: str | None = tx.scalar(_OUTCOME, submission=key)
        if outcome:
            return outcome
        if outcome is None:
            with ctx.write() as tx:
                if tx.run(_CLAIM, scope=_SCOPE, key=key, fingerprint="", result="", created_at=tx.now):
                    return None
        time.sleep(0.05)
    raise Conflict("This form was already sent and has not finished. Check its result before you send it again.")


def _release(ctx: Context, key: str) -> None:
    with ctx.write() as tx:
        tx.run(_RELEASE, submission=key)


def _masked(outcome: bytes, sent: bytes) -> bytes:
    """An outcome can hold a new API key, so it is stored under a pad that only the same submission gives."""
    pad = hashlib.shake_256(sent).digest(len(outcome))
    return bytes(a ^ b for a, b in zip(outcome, pad, strict=True))
