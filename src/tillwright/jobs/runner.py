"""Runs the outbox and the periodic jobs: once, or on threads until told to stop."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from tillwright.errors import Refusal
from tillwright.jobs import schedule
from tillwright.jobs.lane import Lane
from tillwright.jobs.schedule import Job
from tillwright.runtime.context import Context
from tillwright.runtime.logs import log
from tillwright.runtime.outbox import tasks
from tillwright.runtime.outbox.events import Subscriber
from tillwright.runtime.outbox.subscribers import publish
from tillwright.runtime.outbox.tasks import Handler

IDLE_SECONDS = 0.5
SHUTDOWN_SECONDS = 10
_TASK_THREADS = 4
_MAX_ROUNDS = 1_000

Step = Callable[[], bool | None]  # true if there is more to do at once


@dataclass(frozen=True)
class Runner:
    ctx: Context
    jobs: Sequence[Job]
    handlers: Mapping[str, Handler]
    subscribers: Mapping[str, Subscriber]

    def run_due(self) -> None:
        """Does everything that is due now, on this thread, and returns."""
        schedule.run_if_due(self.ctx, list(self.jobs))
        lanes = self._lanes()
        for _ in range(_MAX_ROUNDS):
            if not any([self._publish(), *map(_work_here, lanes)]):
                return

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keeps background work going for as long as the block lasts."""
        stop = threading.Event()
        steps: list[Step] = [self._publish]
        for lane in {job.lane for job in self.jobs}:
            steps.append(partial(schedule.run_if_due, self.ctx, [job for job in self.jobs if job.lane == lane]))
        periodic = [_start(_repeat, step, stop) for step in steps]
        working = [_start(_work_on_threads, lane, stop) for lane in self._lanes()]
        try:
            yield
        finally:
            stop.set()
            for thread in periodic:
                thread.join(SHUTDOWN_SECONDS)
            for thread in working:  # each task has a time limit, and one left half done would be repeated
                thread.join()

    def _lanes(self) -> list[Lane]:
        return [Lane(self.ctx, name, self.handlers) for name in sorted(set(map(tasks.lane_of, self.handlers)))]

    def _publish(self) -> bool:
        return publish(self.ctx, self.subscribers)


def _work_here(lane: Lane) -> bool:
    if not (due := lane.take()):
        return False
    done = threading.Event()
    saving = _start(_keep_saving, lane, done)
    try:
        for task in due:
            lane.attempt(task)
    finally:
        done.set()
        saving.join()
        lane.save()
    return True


def _keep_saving(lane: Lane, done: threading.Event) -> None:
    while not done.wait(IDLE_SECONDS):
        _try(lane.save)


def _work_on_threads(lane: Lane, stop: threading.Event) -> None:
    """A slow task keeps its own thread, while the others go on to further tasks."""
    pool, begun = ThreadPoolExecutor(_TASK_THREADS, f"tillwright-{lane.name}"), set[Future[None]]()

    def step() -> bool:
        lane.save()
        begun.update(pool.submit(lane.attempt, task) for task in lane.take())
        is_busy = bool(begun)
        begun.difference_update(wait(begun, IDLE_SECONDS).done)
        return is_busy

    _repeat(step, stop)
    pool.shutdown(wait=False, cancel_futures=True)
    while wait([future for future in begun if not future.cancelled()], IDLE_SECONDS).not_done:
        _try(lane.save)
    _try(lane.release)


def _start(target: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, name="tillwright-job", daemon=True)
    thread.start()
    return thread


def _repeat(step: Step, stop: threading.Event) -> None:
    while not stop.is_set():
        if not _try(step):
            stop.wait(IDLE_SECONDS)


def _try(step: Step) -> bool | None:
    try:
        return step()
    except Exception as error:
        cause = str(error.__cause__ or error)
        log.warning("worker.step_failed", cause=cause, exc_info=not isinstance(error, Refusal))
        return False
