"""Emails about changes to an order: edits, exchanges, payments by link, and what its shopper does to it."""

from tillwright.after_sale import views
from tillwright.after_sale.edits.views import as_edit
from tillwright.after_sale.returns import records as returns
from tillwright.after_sale.returns.views import as_return
from tillwright.notifications.letters import Letter
from tillwright.notifications.order_letters import about, due_now, paid_to, to_the_shop
from tillwright.notifications.order_news import ReturnNews, credited_goods, standing
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.orders.snapshot import Revision
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.runtime.outbox.events import Event
from tillwright.values.ids import is_newer


def is_of_edit(history: History, refund_id: str) -> bool:
    """Then the edit's own email tells of it."""
    return any(revision.credit_note_id == refund_id for revision in history.revisions)


def edited(ctx: Context, tx: Tx, event: Event) -> Letter:
    history = loading.load(tx, event.subject)
    revision = next(each for each in history.revisions if each.id == event.data["edit_id"])
    credit = views.as_refund(history, revision.credit_note_id) if revision.credit_note_id else None
    returned = revision.return_id and as_return(history, returns.require(tx, revision.return_id))
    return about(
        tx,
        history,
        "order_changed",
        edit=as_edit(history, revision, None),
        total=_total_after(history, revision),
        removed=credited_goods(history, credit.lines) if credit else [],
        returned=ReturnNews(history, returned).outcomes if returned else [],
        credit=credit,
        standing=credit and standing(credit),
        paid_to=paid_to(tx, credit) if credit else [],
        due=due_now(ctx, tx, history) if revision.to_pay else None,
    )


def _total_after(history: History, revision: Revision) -> int:
    charged = history.terms.quote.totals.total
    charged += sum(each.terms.quote.totals.total for each in history.revisions if not is_newer(each.id, revision.id))
    notes = (n for n in history.credit_notes if n.id == revision.credit_note_id or is_newer(revision.id, n.id))
    return charged - sum(note.amount for note in notes)


def paid_by_link(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    history = loading.load(tx, event.subject)
    earlier = sum(each.type == event.type and each.id < event.id for each in events.about(tx, history.id))
    payment = [each for each in history.payments if each.by_link][earlier]
    if payment.state == "failed":  # since the event, and that has an email of its own
        return None
    return about(tx, history, "payment", payment=payment, due=due_now(ctx, tx, history))


def link_payment_failed(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    """One made at checkout cancels its order, whose email says why."""
    history = loading.load(tx, event.subject)
    if not (payment := history.payment(event.data["payment_id"])).by_link:
        return None
    return about(tx, history, "payment", payment=payment, due=due_now(ctx, tx, history))


def address_corrected(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    history = loading.load(tx, event.subject)
    is_news = event.data.get("by") == "shopper" and history.shipping_address
    return about(tx, history, "address_changed") if is_news else None


def shopper_moved(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    is_news = event.data.get("by") == "shopper"
    return to_the_shop(ctx, tx, event.subject, "shopper_change", canceled=False) if is_news else None


def shopper_canceled(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    note = loading.load(tx, event.subject).credit_note(event.data["refund_id"])
    is_news = note and note.cause == "by_shopper"
    return to_the_shop(ctx, tx, event.subject, "shopper_change", canceled=True) if is_news else None
