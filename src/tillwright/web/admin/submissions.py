"""Makes any form safe to send twice, on any node: the first claims it, and the second is given its outcome."""

import hashlib
import time
from collections.abc import Callable
from typing import TypeVar

import msgspec

from tillwright.errors import Conflict, Refusal
from tillwright.runtime.context import Context
from tillwright.runtime.credentials import seal, unseal
from tillwright.runtime.db.idempotency import UNFINISHED, Once
from tillwright.web.pages import Tone

T = TypeVar("T")
WAIT_SECONDS = 30


class Done(msgspec.Struct, frozen=True):
    """A change was made: where to go next, and what to say there."""

    path: str
    notice: str = "Saved."
    secret: str = ""  # shown on a page of its own, never put in a cookie
    tone: Tone = "good"


def once(ctx: Context, submission: object, work: Callable[[], Done | T]) -> Done | T:
    """`submission` is all that was sent, with the session's token. Anything but `Done` may be tried again."""
    sent = msgspec.json.encode(submission)
    request = Once("back office", hashlib.sha256(sent).hexdigest(), None)
    if earlier := _claim(ctx, request):
        return _decrypt(earlier, sent)
    try:
        outcome = work()
    except Refusal:
        with ctx.write() as tx:
            request.release(tx)
        raise
    with ctx.write() as tx:
        if isinstance(outcome, Done):
            request.finish(tx, _encrypt(outcome, sent))
        else:
            request.release(tx)
    return outcome


def _claim(ctx: Context, request: Once) -> str | None:
    """None once it is ours to carry out; otherwise the outcome that it already had."""
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:
        with ctx.read() as tx:
            outcome = request.recall(tx)
        if outcome is None:
            with ctx.write() as tx:
                if request.claim(tx):
                    return None
        elif outcome != UNFINISHED:
            return outcome
        time.sleep(0.05)
    raise Conflict("This form was already sent and has not finished. Check its result before you send it again.")


def _encrypt(outcome: Done, sent: bytes) -> str:
    """After a double click the browser shows only the second answer, so a new API key must be kept for it.

    It is sealed with the submission, which holds the session's token and is never stored.
    """
    return seal(msgspec.json.encode(outcome), sent).hex()


def _decrypt(stored: str, sent: bytes) -> Done:
    return msgspec.json.decode(unseal(bytes.fromhex(stored), sent), type=Done)
