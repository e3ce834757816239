"""What every stand-in's API does with a call: notes it, holds its key, and gives it to a worker."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

from tillwright.sandbox.faults import Faults
from tillwright.sandbox.idempotency import KeysInFlight
from tillwright.sandbox.wire import Json, Reply

_CALLS_KEPT = 1000


@dataclass(frozen=True, slots=True)
class Call:
    method: str
    path: str
    params: Json  # typed as the client was given them; left as strings if they were refused
    idempotency_key: str | None


class BaseApi:
    def __init__(self, faults: Faults, workers: Executor) -> None:
        self.calls: deque[Call] = deque(maxlen=_CALLS_KEPT)
        self._faults = faults
        self._workers = workers
        self._in_flight = KeysInFlight()

    async def _work(self, key: str | None, work: Callable[[], Reply]) -> Reply:
        with self._in_flight.claim(key):
            if self._faults.delay:
                await asyncio.sleep(self._faults.delay)
            return await asyncio.get_running_loop().run_in_executor(self._workers, work)
