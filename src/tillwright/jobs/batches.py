from collections.abc import Callable, Iterable
from typing import TypeVar

from tillwright.errors import Refusal, Unavailable
from tillwright.runtime.context import Context
from tillwright.runtime.logs import log

T = TypeVar("T")


def each(ctx: Context, items: Iterable[T], work: Callable[[Context, T], object], patience: int | None = None) -> int:
    """A failure is logged, and stops the rest only if there have been `patience` of them. Returns how many failed."""
    failures = 0
    for item in items:
        try:
            work(ctx, item)
        except Exception as error:
            failures += 1
            expected = isinstance(error, Refusal)
            log.warning("job.item_failed", work=work.__name__, cause=str(error), exc_info=not expected)
            if failures == patience:
                break
    return failures


def all_of(ctx: Context, items: Iterable[T], work: Callable[[Context, T], object]) -> None:
    """Like `each`, and then fails if any item did, so that the job is not shown as having succeeded."""
    if failures := each(ctx, items, work):
        raise Unavailable(f"It failed for {failures} of its records. The log has the causes, as job.item_failed.")
