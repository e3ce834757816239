"""Threads that clients take turns on."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

Work = Callable[[], None]  # never raises


class FairPool:
    """Runs each client's work in order, and the clients in rotation. No client has more than `share` threads."""

    def __init__(self, name: str, threads: int, share: int) -> None:
        self._executor = ThreadPoolExecutor(threads, f"tillwright-{name}")
        self._free, self._share = threads, share
        self._waiting: OrderedDict[str, deque[Work]] = OrderedDict()
        self._running: dict[str, int] = {}
        self._lock = threading.Lock()

    def submit(self, client: str, work: Work) -> None:
        with self._lock:
            self._waiting.setdefault(client, deque()).append(work)
            turn = self._next_turn()
        if turn:
            self._executor.submit(self._work_from, turn)

    def withdraw(self, client: str, work: Work) -> bool:
        """False if the work has begun."""
        with self._lock:
            queue = self._waiting.get(client)
            if queue is None or work not in queue:
                return False
            queue.remove(work)
            if not queue:
                del self._waiting[client]
            return True

    def _work_from(self, turn: tuple[str, Work] | None) -> None:
        while turn:
            client, work = turn
            work()
            with self._lock:
                self._free += 1
                if others := self._running.pop(client) - 1:
                    self._running[client] = others
                turn = self._next_turn()

    def _next_turn(self) -> tuple[str, Work] | None:
        # Only clients with work running are passed over, so the search is short.
        for client in self._waiting if self._free else ():
            if (running := self._running.get(client, 0)) < self._share:
                queue = self._waiting.pop(client)
                work = queue.popleft()
                if queue:
                    self._waiting[client] = queue
                self._running[client], self._free = running + 1, self._free - 1
                return client, work
        return None
