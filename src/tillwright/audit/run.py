"""Runs every pass in short read transactions, so that the shop goes on selling and memory stays flat."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from tillwright.audit import checkouts, coupons, gift_cards, orders, stock
from tillwright.audit.faults import BATCH, Fault, Pass
from tillwright.errors import Unavailable
from tillwright.runtime.context import Context

MAX_LISTED = 10_000


class Report(Struct, frozen=True):
    ok: bool
    faults: list[Fault]
    checked: dict[str, int]  # how many records of each kind
    unlisted: int  # faults beyond the first `MAX_LISTED`


def run(ctx: Context) -> Report:
    """Checks stock, coupons, gift cards, orders and money against each other. Changes nothing."""
    checked: Counter[str] = Counter()
    found = find_faults(ctx, checked)
    faults = list(islice(found, MAX_LISTED))
    unlisted = sum(1 for _ in found)
    return Report(not faults, faults, dict(checked), unlisted)


def find_faults(ctx: Context, checked: Counter[str]) -> Iterator[Fault]:
    for each in (orders.pass_for(ctx.providers), checkouts.PASS, stock.PASS, coupons.PASS, gift_cards.PASS):
        checked[each.counted_as], after = 0, ""
        while True:
            try:
                keys = _next_keys(ctx, each, after)
            except Exception as error:
                yield _unreadable(
                    f"{each.noun} after {after!r}", "An id cannot be read, so the rest were skipped", error
                )
                break
            if not keys:
                break
            yield from _examine(ctx, each, keys)
            checked[each.counted_as] += len(keys)
            after = keys[-1]
    if not checked[gift_cards.PASS.counted_as]:  # many shops have none
        del checked[gift_cards.PASS.counted_as]


def _next_keys(ctx: Context, each: Pass, after: str) -> list[str]:
    with ctx.read() as tx:
        keys = {key for statement in each.keys for key in tx.scalars(statement, after=after)}
    return sorted(keys, key=str.encode)[:BATCH]


def _examine(ctx: Context, each: Pass, keys: Sequence[str]) -> list[Fault]:
    """A damaged row can fail in any way. Halving the batch finds it, and still checks its neighbors."""
    try:
        with ctx.read() as tx:
            return [Fault(promise, f"{each.noun} {key}", message) for key, promise, message in each.examine(tx, keys)]
    except Exception as error:
        fault = _unreadable(f"{each.noun} {keys[0]}", "It, or a record of it, cannot be read", error)
    half = len(keys) // 2
    return _examine(ctx, each, keys[:half]) + _examine(ctx, each, keys[half:]) if half else [fault]


def _unreadable(record: str, what: str, error: Exception) -> Fault:
    """Raises the error again if it is an outage, which says nothing of the record."""
    cause = error.__cause__ if isinstance(error, Unavailable) else error
    if cause is not error and "Could not decode" not in str(cause):  # sqlite3's words for text that is not UTF-8
        raise error
    why = str(cause).partition(" with text ")[0].partition("\n")[0][:200]
    return Fault("records_are_readable", record, f"{what} ({type(cause).__name__}: {why}).")
