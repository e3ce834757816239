"""Which events send an email, and to whom. An author returns None where there is nothing left to say."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from types import MappingProxyType
from typing import Any

from tillwright import profile
from tillwright.after_sale import views
from tillwright.after_sale.returns import records as returns
from tillwright.after_sale.returns.views import as_return
from tillwright.after_sale.views import Refund
from tillwright.customers import records as customers
from tillwright.customers import tokens
from tillwright.fulfillment import shipments
from tillwright.gift_cards.ledger import SEND_REQUESTED
from tillwright.gift_cards.types import Gift
from tillwright.invoices import settlement
from tillwright.notifications import change_mail, gift_card_mail
from tillwright.notifications.letters import Letter, required_site
from tillwright.notifications.order_letters import about, due, due_now, paid_to, to_the_shop
from tillwright.notifications.order_news import ReturnNews, credited_goods, goods, return_address, standing
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.runtime.outbox.events import Event

ORDER_PLACED = "order.placed"
# Follows an event's type to name a second email for it, to the shop.
TO_THE_SHOP = ", told to the shop"
# Whoever asked for a link longer ago than this is no longer waiting for it.
LINK_REQUEST_LASTS = timedelta(days=1)


def confirmation(ctx: Context, tx: Tx, history: History) -> Letter:
    """Says only what was so when the order was placed."""
    paid = settlement.of_order(history)
    return about(
        tx,
        history,
        "order_confirmation",
        paid=paid,
        due=due(ctx, tx, history, paid.to_pay) if paid.to_pay else None,
        gifts=[
            (line.unit_price, gift)
            for line in history.terms.quote.lines
            if line.gift_card
            for gift in (*history.contact.gifts.get(line.sku, ()), *[Gift()] * line.quantity)[: line.quantity]
        ],
        placed_unpaid=paid.to_pay > 0,
        paid_by_hand=paid.by_hand,
    )


def _confirmation(ctx: Context, tx: Tx, event: Event) -> Letter:
    return confirmation(ctx, tx, loading.load(tx, event.subject))


def _shipment(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    history, shipment_id = loading.load(tx, event.subject), event.data["shipment_id"]
    shipment = next(s for s in shipments.of_orders(tx, [history.id]) if s.id == shipment_id)
    earlier = {
        e.type for e in events.about(tx, history.id) if e.id < event.id and e.data.get("shipment_id") == shipment_id
    }
    values = {"shipment": shipment, "units": goods(history, shipment.lines)}
    if event.type == "shipment.ready":  # which a shipment becomes again when its capture fails
        is_news = event.type not in earlier and shipment.state != "canceled" and history.pickup
        return about(tx, history, "ready_for_pickup", **values) if is_news else None
    if event.type == "shipment.dispatched":
        return about(tx, history, "dispatch", is_update=False, **values)
    on_its_way = "shipment.dispatched" in earlier and shipment.state == "dispatched"
    has_tracking = shipment.tracking_number or shipment.tracking_url
    return about(tx, history, "dispatch", is_update=True, **values) if on_its_way and has_tracking else None


def _canceled_by(history: History, refund_id: str) -> list[Portion]:
    changes = (each for each in history.unit_changes if (each.reference, each.target) == (refund_id, "canceled"))
    return [Portion(change.line, change.sku, change.quantity) for change in changes]


def _cancellation(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    history = loading.load(tx, event.subject)
    credit = views.as_refund(history, event.data["refund_id"])
    if change_mail.is_of_edit(history, credit.id):
        return None
    cause = next(note.cause for note in history.credit_notes if note.id == credit.id)
    return about(
        tx,
        history,
        "cancellation",
        credit=credit,
        standing=standing(credit),
        units=goods(history, _canceled_by(history, credit.id)),
        is_all=history.state == "canceled" and credit.id == history.credit_notes[-1].id,
        cause=cause,
        payment_failed=cause == "payment_failed",
        paid_to=paid_to(tx, credit),
        due=due_now(ctx, tx, history) if cause == "addition_lapsed" else None,
    )


def _about_refund(tx: Tx, history: History, template: str, credit: Refund, **values: Any) -> Letter:
    units = [] if change_mail.is_of_edit(history, credit.id) else credited_goods(history, credit.lines)
    return about(tx, history, template, credit=credit, units=units, paid_to=paid_to(tx, credit), **values)


def _refund(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    history = loading.load(tx, event.subject)
    credit = views.as_refund(history, event.data["refund_id"])
    if credit.state == "failed":  # since the event, and that has an email of its own
        return None
    if change_mail.is_of_edit(history, credit.id) and not _was_stuck(tx, credit):
        return None
    return _about_refund(tx, history, "refund", credit, by_hand=event.type == "refund.marked_paid")


def _was_stuck(tx: Tx, credit: Refund) -> bool:
    setbacks = (each for each in events.about(tx, credit.order_id) if each.type in ("refund.failed", "refund.held"))
    return any(each.data["refund_id"] == credit.id for each in setbacks)


def _unpaid_refund(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    history = loading.load(tx, event.subject)
    credit = views.as_refund(history, event.data["refund_id"])
    is_told = _canceled_by(history, credit.id) or change_mail.is_of_edit(history, credit.id)
    if (event.type == "refund.held" and is_told) or standing(credit) not in ("held", "failed"):
        return None
    return _about_refund(tx, history, "refund_unpaid", credit, amount=event.data["amount"], held=credit.held)


def _refunds_overtaken(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    """Those that waited for a dispute, which the shopper has now won."""
    history = loading.load(tx, event.subject)
    earlier = [each for each in events.about(tx, history.id) if each.id < event.id]
    made = {each.data["refund_id"] for each in earlier if each.type == "refund.created"}
    overtaken = [each for each in views.refunds_of(history) if each.failure == "charged_back" and each.id in made]
    if not overtaken:
        return None
    amount = sum(each.paid_out for each in overtaken)
    return about(tx, history, "refund_unpaid", credit=overtaken[0], units=[], amount=amount, held=False)


def _return(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    if event.data.get("by") == "staff":  # the shopper hears of it at its next step
        return None
    history = loading.load(tx, event.subject)
    returned = as_return(history, returns.require(tx, event.data["return_id"]))
    step, news = event.type.removeprefix("return."), ReturnNews(history, returned)
    if step == "approved" and returned.state == "rejected":  # its reply is now the rejection's
        return None
    if (step == "refunded" and news.is_told_by_its_refund) or (step == "exchanged" and returned.edit_id):
        return None
    template = "return_closed" if step in ("refunded", "closed") else "return"
    units = news.outcomes if step in returns.SETTLED else goods(history, returned.lines)
    return about(tx, history, template, step=step, returned=returned, units=units, return_address=return_address(tx))


def _account_link(purpose: tokens.Purpose, template: str) -> "Author":
    def write(ctx: Context, tx: Tx, event: Event) -> Letter | None:
        row = tx.get(customers.customers, event.subject)
        if row is None or (purpose == "verify" and row.email_verified) or event.at < tx.now - LINK_REQUEST_LASTS:
            return None
        site = required_site(ctx, profile.current(tx))
        link = f"{site}/account/{purpose}?token={tokens.issue(tx, customers.from_row(row), purpose)}"
        return Letter(template, row.email, {"link": link, "lifetime": tokens.LIFETIMES[purpose]})

    return write


def _alert(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    return to_the_shop(ctx, tx, event.subject, "alert", kind=event.data["kind"], message=event.data["message"])


def _new_order(ctx: Context, tx: Tx, event: Event) -> Letter | None:
    return to_the_shop(ctx, tx, event.subject, "new_order")


Author = Callable[[Context, Tx, Event], Letter | None]
# These mint a token, and so need a transaction that can write.
WITH_TOKENS: Mapping[str, Author] = MappingProxyType(
    {
        "customer.password_reset_requested": _account_link("reset", "password_reset"),
        "customer.verification_requested": _account_link("verify", "email_verification"),
        SEND_REQUESTED: gift_card_mail.delivery,
    }
)
AUTHORS: Mapping[str, Author] = MappingProxyType(
    {
        ORDER_PLACED: _confirmation,
        "order.units_canceled": _cancellation,
        "refund.succeeded": _refund,
        "refund.marked_paid": _refund,
        "refund.failed": _unpaid_refund,
        "refund.held": _unpaid_refund,
        "dispute.lost": _refunds_overtaken,
        "alert.raised": _alert,
        "order.edited": change_mail.edited,
        "order.address_corrected": change_mail.address_corrected,
        "payment.made_by_link": change_mail.paid_by_link,
        "payment.failed": change_mail.link_payment_failed,
        ORDER_PLACED + TO_THE_SHOP: _new_order,
        "order.address_corrected" + TO_THE_SHOP: change_mail.shopper_moved,
        "order.units_canceled" + TO_THE_SHOP: change_mail.shopper_canceled,
        **{f"shipment.{step}": _shipment for step in ("ready", "dispatched", "tracking_changed")},
        **{f"return.{step}": _return for step in ("requested", "approved", "rejected", "received", *returns.SETTLED)},
        **WITH_TOKENS,
    }
)
