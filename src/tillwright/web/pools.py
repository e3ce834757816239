"""Threads that clients take turns on."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable
from queue import Empty, SimpleQueue

Work = Callable[[], None]  # never raises
_IDLE_SECONDS = 60  # after which a thread ends


class FairPool:
    """Runs each client's work in order, and the clients in rotation. No client has more than `share` threads."""

    def __init__(self, name: str, threads: int, share: int) -> None:
        self._name = f"tillwright-{name}"
        self._idle: list[SimpleQueue[tuple[str, Work]]] = []  # each thread's own. An executor costs far more to hand to
        self._free, self._share = threads, share
        self._waiting: OrderedDict[str, deque[Work]] = OrderedDict()
        self._running: dict[str, int] = {}
        self._lock = threading.Lock()

    def submit(self, client: str, work: Work) -> bool:
        """False if the work has to wait for its turn."""
        with self._lock:
            self._waiting.setdefault(client, deque()).append(work)
            turn = self._next_turn()
            idle = self._idle.pop() if turn and self._idle else None
        if turn and idle:
            idle.put(turn)
        elif turn:
            threading.Thread(target=self._work_from, args=(turn,), name=self._name, daemon=True).start()
        return turn is not None and turn[1] is work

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
        inbox = SimpleQueue[tuple[str, Work]]()
        while turn:
            client, work = turn
            work()
            with self._lock:
                self._free += 1
                if others := self._running.pop(client) - 1:
                    self._running[client] = others
                if (turn := self._next_turn()) is None:
                    self._idle.append(inbox)
            del work  # or an idle thread would keep its last request alive
            turn = turn or self._wait(inbox)

    def _wait(self, inbox: SimpleQueue[tuple[str, Work]]) -> tuple[str, Work] | None:
        try:
            return inbox.get(timeout=_IDLE_SECONDS)
        except Empty:
            with self._lock:
                if inbox in self._idle:
                    self._idle.remove(inbox)
                    return None
            return inbox.get()  # it was chosen just then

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
