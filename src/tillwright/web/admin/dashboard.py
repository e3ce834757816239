"""The first page: sales, and one list of what needs attention."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from types import MappingProxyType

from tillwright.errors import NotFound
from tillwright.reports.attention import MAX_COUNTED, Concern
from tillwright.reports.sales import Day
from tillwright.runtime.outbox.subscribers import Backlog
from tillwright.values.money import divide
from tillwright.web.admin import going_live, wording
from tillwright.web.admin.blocks import Action, Do, Go, at
from tillwright.web.admin.office import Office, Reply, action, view
from tillwright.web.admin.submissions import Done

_PERIODS = (7, 30, 90)
# By kind of alert: its heading, and what its link to the order says.
_ALERTS = MappingProxyType(
    {
        "needs_review": ("Order needs review", "Review"),
        "review_deadline": ("Review is running out of time", "Review"),
        "payment_without_order": ("Payment without an order", "Open order"),
        "payment_mismatch": ("Wrong amount received", "Check payment"),
        "authorization_lost": ("Authorization lost", "Settle payment"),
        "capture_failed": ("Capture failed", "Settle payment"),
        "captured_early": ("Captured before dispatch", "Ship"),
        "void_failed": ("Authorization not released", "Check payment"),
        "refund_failed": ("Refund failed", "Reissue"),
        "outcome_unknown": ("No answer from the payment provider", "Check payment"),
        "dispute": ("Payment disputed", "Open order"),
        "parcel_lost": ("Parcel lost", "Reship or refund"),
        "payment_overdue": ("Payment overdue", "Settle payment"),
    }
)
# By the state it waits in: its heading, its button, and the page that opens.
_WAITING = MappingProxyType(
    {
        "requested": ("Return requested", "Decide", "/admin/orders/{order}#returns"),
        "received": ("Return to inspect", "Inspect", "/admin/returns/{id}/inspect"),
        "inspected": ("Return to settle", "Refund or exchange", "/admin/orders/{order}#returns"),
        "paid": ("Not shipped yet", "Ship", "/admin/orders/{order}"),
        "partially_fulfilled": ("Only partly shipped", "Ship the rest", "/admin/orders/{order}"),
        "ready": ("Not collected yet", "Open order", "/admin/orders/{order}"),
        "pending_payment": ("Still unpaid", "Settle payment", "/admin/orders/{order}"),
        "to_collect": ("Not set aside yet", "Set aside", "/admin/orders/{order}"),
        "owed_back": ("Owed back", "Pay back", "/admin/orders/{order}"),
    }
)
# By subscriber: what has stopped, and what is lost if it skips an event.
_STOPPED = MappingProxyType(
    {
        "invoices": ("Invoices are not being issued", "Its invoice or credit note will never be issued."),
        "email": ("Emails are not being written", "Its emails will never be sent."),
        "webhooks": ("Webhooks are not being sent", "No webhook will be told of it."),
        "sales": ("Sales figures are not being updated", "It will be missing from the sales figures."),
        "links": ("Outdated payment pages are not being closed", "Its order's page will stay open until it expires."),
    }
)


@dataclass(frozen=True)
class Item:
    title: str
    detail: str
    actions: Sequence[Action]
    urgent: bool = True
    since: datetime | None = None
    order: int | None = None


def dashboard(office: Office) -> Reply:
    reports = office.shop.reports
    days = next((period for period in _PERIODS if str(period) == office.visit.query("days")), 30)
    sales = reports.sales(days=2 * days)
    currency = office.visit.query("currency") if office.visit.query("currency") in sales else office.profile.currency
    before, shown = sales[currency][:days], sales[currency][days:]
    now, then = _figures(shown), _figures(before)
    tiles = [
        (name, f"{value:,}" if name == "Orders" else office.money(value, currency), _change(value, then[name]))
        for name, value in now.items()
    ]
    waiting = reports.count_to_ship()
    items, more = _attention(office, 5)
    return office.render(
        "dashboard.html",
        title="Dashboard",
        tiles=tiles,
        to_ship=f"{waiting:,}{'+' if waiting == MAX_COUNTED else ''}",
        days=shown,
        top=_round_up(max(day.ordered for day in shown)),
        periods=_PERIODS,
        currency=currency,
        currencies=list(sales),
        items=items,
        more=more,
        steps_left=going_live.steps_before_selling(office),
    )


def attention(office: Office) -> Reply:
    items, more = _attention(office, 100)
    lead = "These are the oldest 100 of each sort. More appear as you deal with them." if more else ""
    return office.render("attention.html", title="Needs attention", items=items, more=False, lead=lead)


def dismiss_alert(office: Office) -> Reply:
    office.shop.alerts.dismiss(office.key)
    return Done("/admin", "Dismissed.")


def retry_task(office: Office) -> Reply:
    office.shop.jobs.retry_task(office.key)
    return Done("/admin", "It will be tried again.")


def discard_task(office: Office) -> Reply:
    office.shop.jobs.discard_task(office.key)
    return Done("/admin", "Discarded.")


def skip_event(office: Office) -> Reply:
    if not (event := office.visit.query("event")).isdecimal() or len(event) > 18:
        raise NotFound("There is no such event.")
    office.shop.jobs.skip_event(office.key, int(event))
    return Done("/admin", "Skipped.")


def _attention(office: Office, limit: int) -> tuple[list[Item], bool]:
    jobs, found = office.shop.jobs.status(), office.shop.reports.attention(limit=limit)
    look = [Go("See jobs", "/admin/go-live", reads=True)]
    items = [Item(f"Job failing: {job.name}", job.last_error, look) for job in jobs.jobs if job.last_error]
    if not jobs.running:
        advice = "Holds are not released, no email is sent and sales figures lag. Run “tillwright worker”."
        items.insert(0, Item("Background jobs are not running", advice, look))
    stopped = [backlog for backlog in jobs.backlogs if backlog.last_error]
    subjects = [b.subject for b in stopped] + [c.order_id for c in found.concerns if c.order_id]
    numbers = office.shop.reports.order_numbers(subjects)
    items += [_stopped(backlog, numbers.get(backlog.subject)) for backlog in stopped]
    return items + [_item(c, numbers.get(c.order_id or "")) for c in found.concerns], found.more


def _stopped(backlog: Backlog, number: int | None) -> Item:
    title, loss = _STOPPED[backlog.subscriber]
    detail = f"This keeps failing on an event ({backlog.event_type}), and later ones are waiting. {backlog.last_error}"
    skip = Do("Skip event", at("/admin/tasks/skip-event", id=backlog.subscriber, event=backlog.event_id), warning=loss)
    return Item(title, detail, [skip], since=backlog.since, order=number)


def _item(concern: Concern, number: int | None) -> Item:
    actions: list[Action] = []
    if concern.source == "alert":
        title, verb = _ALERTS.get(concern.kind, (wording.label(concern.kind), "Open order"))
        if concern.order_id:
            actions.append(Go(verb, f"/admin/orders/{concern.order_id}", reads=True))
        if concern.kind != "needs_review":
            warning = "Dismiss it only once it is dealt with. It will not come back."
            actions.append(Do("Dismiss", at("/admin/alerts/dismiss", id=concern.id), warning=warning))
    elif concern.source == "task":
        title = f"Gave up on a task: {concern.kind}"
        if concern.order_id:
            actions.append(Go("Open order", f"/admin/orders/{concern.order_id}", reads=True))
        actions.append(Do("Retry", at("/admin/tasks/retry", id=concern.id)))
        actions.append(Do("Discard", at("/admin/tasks/discard", id=concern.id), warning="It will never be done."))
    else:
        title, verb, path = _WAITING[concern.kind]
        actions.append(Go(verb, path.format(id=concern.id, order=concern.order_id), reads=True))
    is_urgent = concern.source in ("alert", "task") or concern.kind == "owed_back"
    return Item(title, concern.detail, actions, is_urgent, concern.since, number)


def _figures(days: Sequence[Day]) -> dict[str, int]:
    orders, ordered = sum(day.orders for day in days), sum(day.ordered for day in days)
    return {
        "Sales": ordered,
        "Orders": orders,
        "Average order": divide(ordered, orders or 1),
        "Canceled and refunded": sum(day.credited for day in days),
    }


def _change(now: int, then: int) -> str:
    return f"{divide(100 * (now - then), then):+,}% on the period before" if then else ""


def _round_up(peak: int) -> int:
    """The top of the chart: a round number that divides into four round steps."""
    tops: Iterator[int] = (n * 10**power for power in count(2) for n in (4, 6, 8, 12, 20, 28))
    return next(top for top in tops if top >= peak)


ROUTES = (
    *view("/admin", dashboard),
    *view("/admin/attention", attention),
    *action("/admin/alerts/dismiss", dismiss_alert),
    *action("/admin/tasks/retry", retry_task),
    *action("/admin/tasks/discard", discard_task),
    *action("/admin/tasks/skip-event", skip_event),
)
