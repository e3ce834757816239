"""Writes in short transactions, leaving the database free for shoppers in between."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.transfer.imports.report import Report

T = TypeVar("T")
BATCH = 2_000  # rows
# A writer in another process polls SQLite's lock: every 25 ms at most, then less often the longer it has
# waited, and at last every 100 ms. A shorter pause than its own would let it be passed over again and again.
_PAUSE_SECONDS = (0.03, 0.11)


def batches(
    items: Sequence[T], report: Report, stage: str, rows: Callable[[T], int] = lambda _: 1
) -> Iterator[list[T]]:
    batch, size = list[T](), 0
    for done, item in enumerate(items, 1):
        batch.append(item)
        size += rows(item)
        if size >= BATCH or done == len(items):
            yield batch
            report.progress(stage, done, len(items))
            batch, size = [], 0


class Pacer:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._free_until = 0.0

    @contextmanager
    def write(self) -> Iterator[Tx]:
        time.sleep(max(0.0, self._free_until - time.monotonic()))
        with self._ctx.write() as tx:
            began = time.monotonic()
            yield tx
        if self._ctx.db.is_sqlite:
            ended, (least, most) = time.monotonic(), _PAUSE_SECONDS
            self._free_until = ended + min(most, max(least, (ended - began) / 3))
