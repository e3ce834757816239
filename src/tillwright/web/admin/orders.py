"""Finding an order, reading it, and deciding about its review and address."""

from functools import partial
from typing import Any, get_args

from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput
from tillwright.orders.history import History
from tillwright.orders.records import State
from tillwright.orders.views import Order
from tillwright.runtime.paging import Page
from tillwright.web.admin import payments, refunds, returns, shipments, wording
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table, at
from tillwright.web.admin.fields import ADDRESS, Field, Group, Part, Section, check, choice, day, day_after, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.money_back import outcome
from tillwright.web.admin.office import Office, Reply, action, foreign_page, form_page, view
from tillwright.web.admin.order_forms import back_to, order_form, page_of
from tillwright.web.admin.order_units import history_of, item_name, unsettled_lost, with_shopper
from tillwright.web.admin.submissions import Done
from tillwright.web.forms import whole_number


def order_list(office: Office) -> Reply:
    states = {"": "Any"} | {state: wording.label(state) for state in get_args(State)} | {"paid": "Nothing sent yet"}
    parts = [
        optional("q", "Number, email or name"),
        choice("state", "Status", states),
        day("placed_from", "From", office.profile.zone()),
        day("until", "To", office.profile.zone()),
        check("to_ship", "To ship", blank=None),
        check("needs_review", "Needs review", blank=None),
        check("owed_back", "Owed back", blank=None),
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
    history, name_of = history_of(office, order), partial(item_name, office, order)
    timeline = [
        (wording.order_event(e, order, office.money, name_of), e) for e in reversed(shop.orders.timeline(order.id))
    ]
    # An order taken away from an account keeps an id that names no customer.
    has_account = order.customer_id and not order.customer_id.startswith("former_")
    customer = at("/admin/customers/edit", id=order.customer_id) if has_account else None
    return office.render(
        "order.html",
        title=f"Order #{order.number}",
        lead=f"Placed {office.when(order.placed_at)}",
        back=Link("Orders", "/admin/orders"),
        badges=_badges(order),
        actions=_actions(order, history),
        order=order,
        customer=Link(order.email, customer or at("/admin/orders", q=order.email)),
        alerts=shop.alerts.for_order(order.id),
        review=_review_card(order),
        shipments=shipments.cards(office, order, history),
        returns=returns.cards(office, order, history),
        payment=payments.balance_card(office, order, history),
        tables=[
            payments.payment_table(office, order, history),
            payments.dispute_table(office, order),
            refunds.table(office, order),
        ],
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


def review(office: Office) -> Reply:
    decision: Any = office.visit.text("decision")
    orders = office.shop.orders
    before = orders.get(office.key)
    orders.resolve_review(before.id, decision, reasons_seen=whole_number(office.visit.text("seen")))
    earlier = {refund.id for refund in before.refunds}
    for refund in orders.get(before.id).refunds:
        if refund.kind == "cancellation" and refund.id not in earlier:
            return outcome(office, before.id, refund.id, "Canceled. ")
    return Done(page_of(before.id), "The review is resolved.")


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
    flags = {
        state: True,
        "needs_review": order.needs_review,
        "disputed": order.money.disputed,
        "owed_back": order.money.owed_back,
    }
    return [Badge(state) for state, shown in flags.items() if shown]


def _has(order: Order, *places: str) -> bool:
    return any(place in line.units for line in order.lines for place in places)


def _actions(order: FullOrder, history: History) -> list[Action]:
    offered = {
        ("Cancel items", "cancel"): _has(order, "open", "packed"),
        ("Refund", "refund"): order.money.refundable or unsettled_lost(history),
        ("Start a return", "return"): with_shopper(history),
        ("Unannounced parcel", "unannounced"): with_shopper(history),
    }
    return [Go(text, f"{page_of(order.id)}/{step}") for (text, step), possible in offered.items() if possible]


def _review_card(order: FullOrder) -> Card | None:
    path, seen = f"{page_of(order.id)}/review", str(len(order.review_reasons))
    choices = [
        Do("Accept order", path, "primary", fields={"decision": "accept", "seen": seen}),
        Do(
            "Cancel order",
            path,
            "danger",
            "Whatever is unsent is canceled, and the shopper does not pay for it.",
            {"decision": "cancel", "seen": seen},
        ),
    ]
    card = Card("This order needs review", " ".join(order.review_reasons), actions=choices, tone="danger")
    return card if order.needs_review else None


ROUTES = (
    *view("/admin/orders", order_list),
    *view("/admin/orders/{id:str}", order_page),
    *view("/admin/orders/{id:str}/explanation", explanation),
    *view("/admin/orders/{id:str}/document", document),
    *form_page("/admin/orders/{id:str}/address", correct_address),
    *action("/admin/orders/{id:str}/review", review),
)
