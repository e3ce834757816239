"""One worker's share of an outbox lane: the tasks it has leased, until their outcomes are stored."""

from collections.abc import Mapping
from datetime import datetime

from tillwright.errors import Refusal
from tillwright.runtime.context import Context
from tillwright.runtime.logs import log
from tillwright.runtime.outbox import tasks
from tillwright.runtime.outbox.tasks import Handler, Task

BATCH = 16
_RENEW_AFTER = tasks.LEASE / 5


class Lane:
    """Any number of threads may `attempt` at once. Only one at a time may call the other methods."""

    def __init__(self, ctx: Context, name: str, handlers: Mapping[str, Handler]) -> None:
        self.name = name
        self._ctx = ctx
        self._handlers = handlers
        self._held: dict[int, tuple[Task, datetime]] = {}  # with when its lease began
        self._outcomes: dict[int, Exception | None] = {}

    def take(self) -> list[Task]:
        """Leases due tasks, so as to hold up to a batch."""
        now, room = self._ctx.clock(), BATCH - len(self._held)
        leased = tasks.lease(self._ctx, self.name, room)
        fresh = [task for task in leased if task.id not in self._held]  # a lease of its own may have run out
        self._held |= {task.id: (task, now) for task in leased}
        return fresh

    def attempt(self, task: Task) -> None:
        try:
            self._handlers[task.kind](self._ctx, task)
        except Exception as error:
            unexpected = not isinstance(error, Refusal | OSError)
            log.warning("task.failed", kind=task.kind, task=task.id, cause=type(error).__name__, exc_info=unexpected)
            self._outcomes[task.id] = error
        else:
            self._outcomes[task.id] = None

    def save(self) -> None:
        """Stores the outcomes so far, and renews the other leases, so that no other worker repeats a slow task."""
        now, ended = self._ctx.clock(), self._outcomes.copy()
        aging = [t for t, since in self._held.values() if t.id not in ended and now - since >= _RENEW_AFTER]
        if not (ended or aging):
            return
        with self._ctx.write() as tx:
            for task_id, error in ended.items():
                tasks.finish(tx, self._held[task_id][0], error)
            tasks.renew(tx, aging)
        self._held |= {task.id: (task, now) for task in aging}
        for task_id in ended:
            del self._held[task_id], self._outcomes[task_id]

    def release(self) -> None:
        """Call once no attempt is under way. The tasks that were never begun fall due again at once."""
        self.save()
        if self._held:
            with self._ctx.write() as tx:
                tasks.give_back(tx, [task for task, _ in self._held.values()])
            self._held.clear()
