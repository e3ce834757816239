"""Email, outgoing webhooks and invoices."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from types import MappingProxyType

from tillwright.facade.binding import Group, UseCase
from tillwright.invoices import printing, register
from tillwright.jobs.cleanup import delete_in_batches
from tillwright.jobs.schedule import Job
from tillwright.notifications import (
    cart_reminders,
    deliveries,
    endpoints,
    mailbox,
    mailing,
    opt_outs,
    payment_links,
    relay,
)
from tillwright.runtime.context import Context
from tillwright.runtime.outbox.events import Subscriber
from tillwright.runtime.outbox.tasks import Handler


def _forget_old(ctx: Context) -> None:
    now, mail, log = ctx.clock(), mailbox.sandbox_mail, deliveries.webhook_deliveries
    delete_in_batches(ctx, mail, mail.c.sent_at < now - mailbox.KEPT)
    delete_in_batches(ctx, log, log.c.created_at < now - deliveries.KEPT)
    reminders, too_old = cart_reminders.cart_reminders, now - cart_reminders.ONE_PER_ADDRESS_IN
    delete_in_batches(ctx, reminders, reminders.c.at < too_old, cart_reminders.CART_IS_GONE)


HANDLERS: Mapping[str, Handler] = MappingProxyType(
    {module.TASK: module.run_task for module in (mailing, cart_reminders, payment_links, deliveries)}
)
JOBS = (
    Job("cart_reminders", timedelta(minutes=15), cart_reminders.queue_due),
    Job("notification_cleanup", timedelta(hours=6), lambda ctx, _: _forget_old(ctx)),
)


def subscribers(ctx: Context) -> dict[str, Subscriber]:
    """Called as the shop opens, so that wrong mail settings are refused then."""
    mail = partial(mailing.queue, has_relay=relay.is_configured(ctx))
    return {"invoices": register.issue, "email": mail, "webhooks": deliveries.queue}


class Mail(Group):
    list = UseCase(mailbox.list_messages)
    list_redacted = UseCase(mailbox.list_redacted)
    get = UseCase(mailbox.get)
    is_configured = UseCase(relay.is_configured)
    unsubscribe = UseCase(opt_outs.unsubscribe)


class Webhooks(Group):
    create = UseCase(endpoints.create)
    list = UseCase(endpoints.list_endpoints)
    get = UseCase(endpoints.get)
    update = UseCase(endpoints.update)
    delete = UseCase(endpoints.delete)
    replay = UseCase(deliveries.replay)
    deliveries = UseCase(deliveries.list_deliveries)


class Invoices(Group):
    for_order = UseCase(register.for_order)
    html = UseCase(printing.html)
