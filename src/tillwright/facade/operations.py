"""Keeping the shop running."""

from contextlib import AbstractContextManager

from tillwright import alerts
from tillwright.after_sale import payment, transaction
from tillwright.after_sale.edits import lapse
from tillwright.checkout import link_deadlines
from tillwright.facade import notifying, reporting
from tillwright.facade.binding import Group, UseCase
from tillwright.jobs import reconcile, schedule
from tillwright.jobs.runner import Runner
from tillwright.runtime.context import Context
from tillwright.runtime.outbox import events, subscribers, tasks


class Alerts(Group):
    list = UseCase(alerts.list_open)
    for_order = UseCase(alerts.for_order)
    dismiss = UseCase(alerts.dismiss)


class Events(Group):
    feed = UseCase(events.feed)
    activity = UseCase(events.activity)


class Jobs(Group):
    status = UseCase(schedule.status)
    reconcile = UseCase(reconcile.reconcile)
    dead_tasks = UseCase(tasks.dead)
    retry_task = UseCase(tasks.retry)
    discard_task = UseCase(tasks.discard)
    skip_event = UseCase(subscribers.skip)

    def __init__(self, ctx: Context) -> None:
        super().__init__(ctx)
        handlers = {
            transaction.SETTLE_TASK: transaction.run_task,
            payment.DESCRIBE_TASK: payment.describe,
            lapse.TASK: link_deadlines.end_unpaid_addition,
            reconcile.RECHECK_TASK: reconcile.recheck,
            **notifying.HANDLERS,
        }
        subscribed = {
            **notifying.subscribers(ctx),
            **reporting.SUBSCRIBERS,
            "links": link_deadlines.close_outdated_pages,
        }
        self._runner = Runner(ctx, (*schedule.JOBS, *notifying.JOBS), handlers, subscribed)

    def run_due(self) -> None:
        """Does everything that is due now, on this thread, and returns."""
        self._runner.run_due()

    def running(self) -> AbstractContextManager[None]:
        """Keeps background work going, on threads, for as long as the block lasts."""
        return self._runner.running()
