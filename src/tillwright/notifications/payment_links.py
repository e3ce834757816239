"""Emailing the link by which a draft, or what an order lacks, is paid."""

from collections.abc import Collection

from sqlalchemy import select

from tillwright import profile
from tillwright.after_sale import views as order_views
from tillwright.after_sale.views import FullOrder
from tillwright.carts import stored_cart
from tillwright.drafts import manage as drafts
from tillwright.drafts import views as draft_views
from tillwright.drafts.views import Draft
from tillwright.errors import Conflict, InvalidInput
from tillwright.notifications import letters, mailing, order_letters, relay
from tillwright.notifications.amount_owed import Owed
from tillwright.notifications.letters import Letter
from tillwright.orders import access, loading
from tillwright.payments import registry
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.runtime.outbox import events, tasks
from tillwright.runtime.outbox.tasks import Task
from tillwright.values.fields import IdempotencyKey, Note

TASK = "mail.payment_link"
_t = tasks.tasks.c
_WAITING = select(_t.id, _t.payload).where(_t.lane == tasks.lane_of(TASK), _t.kind == TASK)


def send_for_order(
    ctx: Context, order_id: str, *, message: Note = "", idempotency_key: IdempotencyKey | None = None
) -> FullOrder:
    """Emails its shopper the link to pay what an order lacks, with your `message` above it."""
    with ctx.write() as tx:
        order = loading.load(tx, order_id, lock=True)
        once = Once(f"payment link:{order.id}", idempotency_key, message)
        if once.recall(tx) is None:
            if not order.balance.to_pay:
                raise Conflict("There is nothing to pay on this order.", code="nothing_to_pay")
            _queue(ctx, tx, once, order.contact.email, message, order_id=order.id)
            events.record(tx, "order.payment_link_requested", order.id, amount=order.balance.to_pay)
    return order_views.get(ctx, order.id)


def send_for_draft(
    ctx: Context, draft_id: str, *, message: Note = "", idempotency_key: IdempotencyKey | None = None
) -> Draft:
    """Emails a draft and its payment link to whom it is for, with your `message` above them."""
    once = Once(f"payment link:{draft_id}", idempotency_key, message)
    with ctx.write() as tx:
        cart = stored_cart.require_draft(tx, draft_id, lock=True)
        if once.recall(tx) is None:
            drafts.require_open(cart)
            _check_payable(ctx, tx, draft := draft_views.view(ctx, tx, cart))
            _queue(ctx, tx, once, draft.email, message, draft_id=draft.id)
            events.record(tx, "draft.payment_link_requested", draft.id)
    return drafts.get(ctx, draft_id)


def _check_payable(ctx: Context, tx: Tx, draft: Draft) -> None:
    if not draft.lines:
        raise Conflict("This draft has nothing in it to pay for.", code="nothing_to_pay")
    if short := [line.title for line in draft.lines if line.problem]:
        raise Conflict(f"Its link cannot be paid while this is not available: {', '.join(short)}.", code="out_of_stock")
    if all(registry.obstacles(ctx, profile.current(tx), draft.currency).values()):
        raise Conflict(f"The shop has no payment method for {draft.currency}.", code="no_payment_method")


def _queue(ctx: Context, tx: Tx, once: Once, to: str | None, message: str, **about: str) -> None:
    """The task carries the message, since an event outlives erasure and goes to webhooks."""
    shop = profile.current(tx)
    if not profile.storefront_url(ctx, shop):
        advice = "Set TILLWRIGHT_PUBLIC_URL, or the shop's storefront_url."
        raise Conflict(f"The shop does not know its own address, so there is no link. {advice}", code="no_shop_address")
    if not (shop.sandbox or relay.is_configured(ctx)):
        advice = "Set TILLWRIGHT_SMTP_URL, or copy the link and send it yourself."
        raise Conflict(f"The shop cannot send email. {advice}", code="email_not_configured")
    if not (to and letters.is_reachable(to)):
        raise InvalidInput("There is no email address to send the link to.", code="email_required", field="email")
    tasks.enqueue(tx, TASK, {"to": to, "message": message.strip(), **about})
    once.remember(tx, "queued")


def run_task(ctx: Context, task: Task) -> None:
    """Says how things stand now, since a retry may come days later. What is no longer owed is not asked for."""
    is_order = "order_id" in task.payload
    subject, write = task.payload["order_id" if is_order else "draft_id"], _about_order if is_order else _about_draft
    with ctx.read() as tx:
        letter = write(ctx, tx, subject, task.payload["message"])
    if letter and letter.to == task.payload["to"]:
        mailing.send(ctx, letter, task)
        with ctx.write() as tx:
            events.record(tx, "order.payment_link_sent" if is_order else draft_views.LINK_SENT, subject)


def _about_order(ctx: Context, tx: Tx, order_id: str, message: str) -> Letter | None:
    owed = Owed(order := loading.load(tx, order_id))
    letters.required_site(ctx, profile.current(tx))
    values = {"order": order, "owed": owed, "message": message, "link": access.payment_page(ctx, tx, order.id)}
    values["due"] = order_letters.due_now(ctx, tx, order)
    return Letter("payment_link", order.contact.email, values, order.currency) if owed.amount else None


def _about_draft(ctx: Context, tx: Tx, draft_id: str, message: str) -> Letter | None:
    cart = stored_cart.find(tx, draft_id)
    draft = draft_views.view(ctx, tx, cart) if cart else None
    if not (draft and draft.email and draft.lines):
        return None
    letters.required_site(ctx, profile.current(tx))
    return Letter("draft", draft.email, {"draft": draft, "message": message, "link": draft.payment_url}, draft.currency)


def forget(tx: Tx, email: str, ids: Collection[str]) -> None:
    """Drops the emails still waiting for this address, or about these orders and drafts."""
    for task_id, payload in tx.all(_WAITING):
        if payload["to"].lower() == email or (payload.get("order_id") or payload["draft_id"]) in ids:
            tx.delete(tasks.tasks, task_id)
