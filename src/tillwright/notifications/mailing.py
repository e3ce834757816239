"""From events to tasks, and from a task to the relay or the sandbox's mailbox."""

import hashlib
from collections.abc import Sequence
from urllib.parse import quote

from msgspec.structs import replace

from tillwright import profile
from tillwright.errors import SetupError
from tillwright.gift_cards.ledger import SEND_REQUESTED
from tillwright.notifications import event_mail, letters, mailbox, relay
from tillwright.notifications.letters import Letter
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.logs import log
from tillwright.runtime.outbox import events, tasks
from tillwright.runtime.outbox.events import Event
from tillwright.runtime.outbox.tasks import Task

TASK = "mail.send"
ONE_CLICK_PATH = "/api/store/unsubscribe"


def queue(tx: Tx, published: Sequence[Event], *, has_relay: bool) -> None:
    """A subscriber."""
    if not (due := [event for event in published if event.type in event_mail.AUTHORS]):
        return
    shop = profile.current(tx)
    if not shop.email:
        due = [event for event in due if event.type != "alert.raised"]
    elif shop.new_order_emails:
        seconds = [replace(event, type=event.type + event_mail.TO_THE_SHOP) for event in due]
        due += [event for event in seconds if event.type in event_mail.AUTHORS]
    if shop.sandbox:
        if placed := [event.subject for event in due if event.type == event_mail.ORDER_PLACED]:
            mailbox.keep_confirmations(tx, placed)
        due = [event for event in due if event.type != event_mail.ORDER_PLACED]
    elif due and not has_relay:
        log.warning("mail.not_sent", count=len(due), cause="TILLWRIGHT_SMTP_URL is not set")
        # Nobody else has a gift card's code, so its email waits for a server, and staff see it if none comes.
        due = [event for event in due if event.type == SEND_REQUESTED]
    tasks.enqueue_many(tx, TASK, [{"event_id": e.id, "type": e.type, "subject": e.subject} for e in due])


def run_task(ctx: Context, task: Task) -> None:
    if task.payload["type"] == SEND_REQUESTED and not profile.get(ctx).sandbox:
        _server(ctx)  # before a code is made that could not be sent
    with ctx.write() if task.payload["type"] in event_mail.WITH_TOKENS else ctx.read() as tx:
        row = tx.get(events.events, task.payload["event_id"])
        letter = event_mail.AUTHORS[task.payload["type"]](ctx, tx, Event(*row)) if row else None
    if letter:
        send(ctx, letter, task)


def send(ctx: Context, letter: Letter, task: Task) -> None:
    if not letters.is_reachable(letter.to):
        return
    shop = profile.get(ctx)
    content = letters.render(ctx, shop, letter)
    if shop.sandbox:
        with ctx.write() as tx:
            mailbox.keep(tx, letter, content)
        return
    server = _server(ctx)
    from tillwright.notifications import smtp

    key = hashlib.sha256(f"{task.id} {task.created_at.timestamp()} {task.payload}".encode()).hexdigest()[:32]
    headers = _unsubscribe_headers(ctx, shop, letter.unsubscribe_token) if letter.unsubscribe_token else {}
    smtp.send(server, shop, letter.to, content, key=key, at=ctx.clock(), headers=headers)


def _server(ctx: Context) -> relay.Relay:
    if (server := relay.configured(ctx.settings)) is None:
        raise SetupError("TILLWRIGHT_SMTP_URL is not set for this process.")
    return server


def _unsubscribe_headers(ctx: Context, shop: profile.Profile, token: str) -> dict[str, str]:
    """One click (RFC 8058) needs an address on this server, since a page's form has CSRF protection."""
    if ctx.settings.public_url:
        link = f"{ctx.settings.public_url.rstrip('/')}{ONE_CLICK_PATH}?token={token}"
        one_click = {"List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    else:
        link, one_click = letters.unsubscribe_page(ctx, shop, token), {}
    return {"List-Unsubscribe": f"<{quote(link, safe=':/?=%[]')}>", **one_click}
