"""Finding an order, reading it, and deciding about its payment and address."""

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, get_args

from tillwright.after_sale.views import FullOrder, Refund
from tillwright.errors import InvalidInput
from tillwright.orders.reasons import in_words
from tillwright.orders.records import State
from tillwright.orders.views import Order
from tillwright.runtime.paging import Page
from tillwright.web.admin import returns, shipments, wording
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table, at
from tillwright.web.admin.fields import ADDRESS, Field, Group, Part, Section, check, choice, day, day_after, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, foreign_page, form_page, view
from tillwright.web.admin.order_forms import back_to, item_name, order_form, page_of, with_shopper
from tillwright.web.admin.submissions import Done

_ADVICE: Mapping[tuple[str, str], str] = MappingProxyType(
    {
        ("stripe", "authorized"): "The money is reserved on the shopper's card. Dispatching takes it.",
        ("stripe", "pending"): "The shopper's bank has not paid yet, which can take days. If it fails, "
        "whatever is unsent is canceled.",
        ("manual", "pending"): "Watch for the money, and mark it as paid when it arrives.",
    }
)


def order_list(office: Office) -> Reply:
    states = {"": "Any"} | {state: wording.label(state) for state in get_args(State)}
    parts = [
        optional("q", "Number, email or name"),
        choice("state", "Status", states),
        day("placed_from", "From", office.profile.zone()),
        day("until", "To", office.profile.zone()),
        check("needs_review", "Needs review", blank=None),
    ]
    filters = Form(Section("", parts))
    wanted = office.filter(filters)
    before = day_after(wanted.pop("until"))
    found = office.shop.orders.list(**wanted, placed_before=before, cursor=office.cursor, limit=30)
    export = [Go("Export", "/admin/exports", reads=True)]
    return office.page("Orders", order_table(office, found), filters=filters, actions=export)


def order_table(office: Office, found: Page[Order], title: str = "") -> Table:
    rows = [
        (
            Link(f"#{order.number}", page_of(order.id)),
            _customer(order),
            office.when(order.placed_at),
            _badges(order),
            sum(line.quantity for line in order.lines),
            office.money(order.totals.total, order.currency),
        )
        for order in found.items
    ]
    heads = ["Order", "Customer", "Placed", "Status", Right("Items"), Right("Total")]
    return Table(heads, rows, "No orders found.", title, found.next_cursor)


def order_page(office: Office) -> Reply:
    shop = office.shop
    order = shop.orders.get(office.key)
    name_of = partial(item_name, office, order)
    timeline = [
        (wording.order_event(e, order, office.money, name_of), e) for e in reversed(shop.orders.timeline(order.id))
    ]
    customer = at("/admin/customers/edit", id=order.customer_id) if order.customer_id else None
    return office.render(
        "order.html",
        title=f"Order #{order.number}",
        lead=f"Placed {office.when(order.placed_at)}",
        back=Link("Orders", "/admin/orders"),
        badges=_badges(order),
        actions=_actions(order),
        order=order,
        customer=Link(order.email, customer or at("/admin/orders", q=order.email)),
        alerts=shop.alerts.for_order(order.id),
        review=_review_card(order),
        parcels=shipments.cards(office, order),
        returns=returns.cards(office, order),
        payment=_payment_card(office, order),
        refunds=_refund_table(office, order),
        documents=shop.invoices.for_order(order.id),
        correct=Go("Correct address", f"{page_of(order.id)}/address") if _has(order, "open", "packed", "lost") else "",
        timeline=timeline,
    )


def explanation(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)
    working = Card("", verbatim=office.shop.orders.explain(order.id))
    return office.page("How the total was worked out", working, back=back_to(order))


def document(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)
    return foreign_page(office.shop.invoices.html(order.id, office.visit.query("document")))


def mark_paid(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)

    def save(values: Values) -> Done:
        office.shop.orders.mark_paid(order.id, **values)
        return Done(page_of(order.id), "Marked as paid.")

    hint = f"Record that {office.money(order.money.outstanding, order.currency)} arrived outside Stripe."
    parts = [optional("note", "How it was paid", "Such as the reference of a bank transfer")]
    return order_form(office, order, "Mark as paid", Form(Section("", parts, hint), button="Mark as paid"), save)


def capture(office: Office) -> Reply:
    order = office.shop.orders.capture(office.key)
    return Done(page_of(order.id), "Waiting for Stripe's answer." if order.money.outstanding else "Payment captured.")


def review(office: Office) -> Reply:
    decision: Any = office.visit.text("decision")
    return Done(page_of(office.shop.orders.resolve_review(office.key, decision).id), "The review is resolved.")


def correct_address(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)

    def save(values: Values) -> Done:
        if values["address"] is None:
            raise InvalidInput("Give the address to deliver to.")
        office.shop.orders.correct_address(order.id, **values)
        return Done(page_of(order.id), "Address corrected.")

    parts: list[Part] = [Group("address", "Deliver to", ADDRESS), Field("note", "Why")]
    form = Form(Section("", parts), start={"address": order.shipping_address}, button="Correct address")
    return order_form(office, order, "Correct the address", form, save)


def _customer(order: Order) -> Link | str:
    return Link(order.name, None, order.email) if order.name else order.email


def _badges(order: Order) -> list[Badge]:
    state = "to_collect" if order.state == "paid" and order.pickup and order.pickup.own else order.state
    flags = {state: True, "needs_review": order.needs_review, "disputed": order.money.disputed}
    return [Badge(state) for state, shown in flags.items() if shown]


def _has(order: Order, *places: str) -> bool:
    return any(place in line.units for line in order.lines for place in places)


def _actions(order: FullOrder) -> list[Action]:
    offered = {
        ("Cancel items", "cancel"): _has(order, "open", "packed"),
        ("Refund", "refund"): order.money.refundable or _has(order, "lost"),
        ("Start a return", "return"): with_shopper(order),
        ("Unannounced parcel", "unannounced"): with_shopper(order),
    }
    return [Go(text, f"{page_of(order.id)}/{step}") for (text, step), possible in offered.items() if possible]


def _review_card(order: FullOrder) -> Card | None:
    path = f"{page_of(order.id)}/review"
    choices = [
        Do("Accept order", path, "primary", fields={"decision": "accept"}),
        Do("Cancel order", path, "danger", "The shopper gets all their money back.", {"decision": "cancel"}),
    ]
    card = Card("This order needs review", " ".join(order.review_reasons), actions=choices, tone="danger")
    return card if order.needs_review else None


def _payment_card(office: Office, order: FullOrder) -> Card:
    if not order.payments:
        return Card("Payment", "There was nothing to pay.")
    payment, money, path = order.payments[-1], order.money, page_of(order.id)
    sums = {
        "Received": money.captured,
        "Refunded": money.refunded,
        "Disputed": money.disputed,
        "To collect": money.outstanding,
    }
    facts: Values = {wording.label(payment.method): Badge(payment.state)}
    facts |= {name: office.money(value, order.currency) for name, value in sums.items() if value}
    if money.outstanding and payment.due_at:
        facts["Reserved until" if payment.state == "authorized" else "Due by"] = office.when(payment.due_at)
    actions: list[Action] = []
    declined = any((operation.kind, operation.state) == ("capture", "failed") for operation in order.operations)
    standing = payment.method == "stripe" and payment.state in ("pending", "authorized")
    if money.outstanding and payment.state == "authorized" and not order.needs_review:
        actions.append(Do("Capture now", f"{path}/capture"))
    if money.outstanding and (declined or not standing):
        actions.append(Go("Mark as paid", f"{path}/paid", "primary"))
    advice = _ADVICE.get((payment.method, payment.state), "") if money.outstanding else ""
    return Card("Payment", advice, facts, actions, footnote=payment.reference or "")


def _why(refund: Refund) -> str:
    return in_words(refund.failure) if refund.failure else "" if refund.kind == "return" else refund.reason


def _ways_to_pay(refund: Refund) -> list[Action]:
    path = f"/admin/refunds/{refund.id}"
    return [Do("Reissue", f"{path}/reissue", "primary"), Go("Paid another way", f"{path}/paid")]


def _refund_table(office: Office, order: FullOrder) -> Table:
    rows = [
        (
            Link(wording.label(refund.kind), None, _why(refund)),
            office.when(refund.created_at),
            Badge(("held" if refund.held else refund.state) if refund.paid_out else "not_charged"),
            office.money(refund.amount, order.currency),
            _ways_to_pay(refund) if refund.state == "failed" else "",
        )
        for refund in order.refunds
    ]
    return Table(["For", "When", "Status", Right("Amount"), ""], rows, title="Cancellations and refunds")


ROUTES = (
    *view("/admin/orders", order_list),
    *view("/admin/orders/{id:str}", order_page),
    *view("/admin/orders/{id:str}/explanation", explanation),
    *view("/admin/orders/{id:str}/document", document),
    *form_page("/admin/orders/{id:str}/paid", mark_paid),
    *form_page("/admin/orders/{id:str}/address", correct_address),
    *action("/admin/orders/{id:str}/capture", capture),
    *action("/admin/orders/{id:str}/review", review),
)
