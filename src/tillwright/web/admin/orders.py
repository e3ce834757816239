"""Finding an order, reading it, and deciding about its review and address."""

from collections import Counter
from typing import Any, get_args

from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput
from tillwright.orders import access
from tillwright.orders.history import History
from tillwright.orders.records import State
from tillwright.orders.views import Order, OrderLine
from tillwright.runtime.paging import Page
from tillwright.web.admin import edit_words, notes, payments, refunds, returns, shipments, sold_cards, timeline, wording
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table, at
from tillwright.web.admin.fields import ADDRESS, Field, Group, Part, Section, check, choice, day, day_after, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.money_back import outcome
from tillwright.web.admin.office import Office, Reply, action, foreign_page, form_page, view
from tillwright.web.admin.order_forms import back_to, order_form, page_of
from tillwright.web.admin.order_units import history_of, unsettled_lost, with_shopper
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
            sum(line.quantity - line.units.get("canceled", 0) for line in order.lines),
            _total(office, order),
        )
        for order in found.items
    ]
    heads = ["Order", "Customer", "Placed", "Status", Right("Items"), Right("Total")]
    return Table(heads, rows, "No orders found.", title, found.next_cursor)


def order_page(office: Office) -> Reply:
    shop = office.shop
    order = shop.orders.get(office.key)
    history = history_of(office, order)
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
        shoppers_page=_shoppers_page(office, order),
        alerts=shop.alerts.for_order(order.id),
        review=_review_card(order),
        shipments=shipments.cards(office, order, history),
        returns=returns.cards(office, order, history),
        payment=payments.balance_card(office, order, history),
        left_to_pay=payments.left_to_pay_card(office, order, history),
        lines=[(line, _origin(order, line), _places(order, line)) for line in order.lines],
        since=_since_placed(office, order),
        notes=[(note, notes.removal(order.id, note.id)) for note in order.notes],
        tables=[
            sold_cards.table(office, order, history),
            payments.payment_table(office, order, history),
            payments.dispute_table(office, order),
            refunds.table(office, order, history),
        ],
        documents=shop.invoices.for_order(order.id),
        correct=Go("Correct address", f"{page_of(order.id)}/address") if _has(order, "open", "packed", "lost") else "",
        timeline=timeline.newest_first(office, order, history),
    )


def as_placed(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)
    history = history_of(office, order)
    return office.render(
        "order_as_placed.html",
        title=f"Order #{order.number} as placed",
        lead=f"Placed {office.when(order.placed_at)}. Nothing that was done since is shown here.",
        back=back_to(order),
        order=order,
        terms=history.terms,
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


def _total(office: Office, order: Order) -> Link | str:
    placed, now = (office.money(total, order.currency) for total in (order.totals.total, order.money.total))
    return placed if now == placed else Link(now, None, f"{placed} as placed")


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


def _shoppers_page(office: Office, order: Order) -> str:
    """With the order's own key, so it is not for read-only staff."""
    return at(f"/orders/{order.id}", key=access.key_of(office.shop.ctx, order.id))


def _origin(order: FullOrder, line: OrderLine) -> str:
    return f"Added by {edit_words.name(order, line.edit_id).lower()}" if line.edit_id else ""


def _places(order: FullOrder, line: OrderLine) -> Counter[str]:
    """Units that an edit took off are counted as canceled, and staff know them as removed."""
    edits = (edit for edit in order.edits if not edit.return_id)
    removed = sum(each.quantity for edit in edits for each in edit.removed if each.line == line.id)
    return Counter(line.units) - Counter(canceled=removed) + Counter(removed=removed)


def _since_placed(office: Office, order: FullOrder) -> dict[str, str]:
    """What takes the total as placed to what the order costs now."""
    steps = {edit_words.name(order, edit.id): edit.difference for edit in order.edits}
    if rest := order.money.total - order.totals.total - sum(steps.values()):
        steps["Canceled or refunded"] = rest
    return {name: edit_words.signed(office, order, amount) for name, amount in steps.items()}


def _has(order: Order, *places: str) -> bool:
    return any(place in line.units for line in order.lines for place in places)


def _actions(order: FullOrder, history: History) -> list[Action]:
    offered = {
        ("Edit order", "edit"): order.state != "canceled",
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
    *view("/admin/orders/{id:str}/placed", as_placed),
    *view("/admin/orders/{id:str}/explanation", explanation),
    *view("/admin/orders/{id:str}/document", document),
    *form_page("/admin/orders/{id:str}/address", correct_address),
    *action("/admin/orders/{id:str}/review", review),
)
