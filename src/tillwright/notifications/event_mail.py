"""Which events send an email, and to whom. A writer returns None where there is nothing left to say."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import timedelta
from types import MappingProxyType
from typing import Any

from tillwright import profile
from tillwright.after_sale import views
from tillwright.after_sale.returns import records as returns
from tillwright.customers import records as customers
from tillwright.customers import tokens
from tillwright.fulfillment import shipments
from tillwright.notifications.letters import Letter, required_site
from tillwright.orders import access, loading
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.runtime.outbox.events import Event

ORDER_PLACED = "order.placed"
NEW_ORDER = "order.placed, told to the shop"  # no event has this type: it names a second email for the same one
# Whoever asked for a link longer ago than this is no longer waiting for it.
LINK_REQUEST_LASTS = timedelta(days=1)


def _about(tx: Tx, history: History, template: str, **values: Any) -> Letter:
    path = f"/orders/{history.id}" + (f"?key={access.key_of(tx, history.id)}" if history.customer_id else "")
    return Letter(template, history.contact.email, {"order": history, "order_path": path, **values}, history.currency)


def _units(history: History, portions: list[Portion]) -> list[tuple[str, str, int]]:
    """Title, variant and quantity. An exchanged unit is another variant than its line's, known only by SKU."""
    counted: Counter[tuple[str, str]] = Counter()
    for portion in portions:
        line = history.lines[portion.line]
        variant = " / ".join(line.options.values()) if portion.sku == line.sku else portion.sku
        counted[line.title, variant] += portion.quantity
    return [(title, variant, quantity) for (title, variant), quantity in counted.items()]


def confirmation(tx: Tx, history: History) -> Letter:
    """Says only what was so when the order was placed."""
    return _about(tx, history, "order_confirmation")


def _confirmation(ctx: Context, tx: Tx, event: Event) -> Letter:
    return confirmation(tx, loading.load(tx, event.subject))


def _parcel(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    history, shipment_id = loading.load(tx, event.subject), event.data["shipment_id"]
    shipment = next(s for s in shipments.of_orders(tx, [history.id]) if s.id == shipment_id)
    earlier = {
        e.type for e in events.about(tx, history.id) if e.id < event.id and e.data.get("shipment_id") == shipment_id
    }
    values = {"shipment": shipment, "units": _units(history, shipment.lines)}
    if event.type == "shipment.ready":  # which a parcel becomes again when its capture fails
        is_news = event.type not in earlier and shipment.state != "canceled"
        return _about(tx, history, "ready_for_pickup", **values) if is_news else None
    if event.type == "shipment.dispatched":
        return _about(tx, history, "dispatch", is_update=False, **values)
    on_its_way = "shipment.dispatched" in earlier and shipment.state == "dispatched"
    has_tracking = shipment.tracking_number or shipment.tracking_url
    return _about(tx, history, "dispatch", is_update=True, **values) if on_its_way and has_tracking else None


def _cancellation(ctx: Context, tx: Tx, event: Event) -> Letter:
    history = loading.load(tx, event.subject)
    credit = views.as_refund(history, event.data["refund_id"])
    moves = [move for move in history.unit_changes if move.reference == credit.id and move.target == "canceled"]
    is_all = history.state == "canceled" and credit.id == history.credit_notes[-1].id
    units = _units(history, [Portion(move.line, move.sku, move.quantity) for move in moves])
    return _about(tx, history, "cancellation", credit=credit, units=units, is_all=is_all)


def _refund(ctx: Context, tx: Tx, event: Event) -> Letter:
    history = loading.load(tx, event.subject)
    credit = views.as_refund(history, event.data["refund_id"])
    units = _units(history, [Portion(line.line, line.sku, line.quantity) for line in credit.lines])
    return _about(tx, history, "refund", credit=credit, units=units)


def _return(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    if event.data.get("by") == "staff":  # the shopper hears of it at its next step
        return None
    history = loading.load(tx, event.subject)
    returned = next(r for r in returns.of_orders(tx, [history.id]) if r.id == event.data["return_id"])
    step = event.type.removeprefix("return.")
    if step == "approved" and returned.state == "rejected":  # its reply is now the rejection's
        return None
    return _about(tx, history, "return", step=step, returned=returned, units=_units(history, returned.lines))


def _account_link(purpose: tokens.Purpose, template: str) -> "Writer":
    def write(ctx: Context, tx: Tx, event: Event) -> Letter | None:
        row = tx.get(customers.customers, event.subject)
        if row is None or (purpose == "verify" and row.email_verified) or event.at < tx.now - LINK_REQUEST_LASTS:
            return None
        site = required_site(ctx, profile.current(tx))
        link = f"{site}/account/{purpose}?token={tokens.issue(tx, customers.from_row(row), purpose)}"
        return Letter(template, row.email, {"link": link, "lifetime": tokens.LIFETIMES[purpose]})

    return write


def _to_the_shop(ctx: Context, tx: Tx, event: Event, template: str, **values: Any) -> Letter | None:
    # The back office is on this server, even where the storefront is not.
    office = ctx.settings.public_url and f"{ctx.settings.public_url.rstrip('/')}/admin"
    order, to = next(iter(loading.load_many(tx, [event.subject])), None), profile.current(tx).email
    values |= {"order": order, "office": office}
    return Letter(template, to, values, order.currency if order else None) if to else None


def _alert(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    return _to_the_shop(ctx, tx, event, "alert", kind=event.data["kind"], message=event.data["message"])


def _new_order(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    return _to_the_shop(ctx, tx, event, "new_order")


Writer = Callable[[Context, Tx, Event], Letter | None]
# These mint a token, and so need a transaction that can write.
WITH_TOKENS: Mapping[str, Writer] = MappingProxyType(
    {
        "customer.password_reset_requested": _account_link("reset", "password_reset"),
        "customer.verification_requested": _account_link("verify", "email_verification"),
    }
)
WRITERS: Mapping[str, Writer] = MappingProxyType(
    {
        ORDER_PLACED: _confirmation,
        "order.units_canceled": _cancellation,
        "refund.succeeded": _refund,
        "alert.raised": _alert,
        NEW_ORDER: _new_order,
        **{f"shipment.{step}": _parcel for step in ("ready", "dispatched", "tracking_changed")},
        **{f"return.{step}": _return for step in ("requested", "approved", "rejected", "received", "exchanged")},
        **WITH_TOKENS,
    }
)
