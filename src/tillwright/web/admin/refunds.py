"""Canceling and refunding, each previewed before it is confirmed."""

from collections import Counter
from dataclasses import replace

from tillwright.after_sale.views import FullOrder, Refund
from tillwright.errors import InvalidInput
from tillwright.orders.history import History
from tillwright.orders.reasons import in_words
from tillwright.web.admin import sold_cards, wording
from tillwright.web.admin.blocks import Action, Badge, Do, Go, Link, Right, Table
from tillwright.web.admin.fields import Field, Group, Part, Section, amount, check, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.money_back import (
    credited_units,
    destination,
    destination_choice,
    outcome,
    paid_to,
    pays_earlier_refunds,
    preview_card,
)
from tillwright.web.admin.office import Office, Reply, action, form_page
from tillwright.web.admin.order_forms import chosen, if_changed, order_form, page_of, quantities
from tillwright.web.admin.order_units import by_key, history_of, refundable, unsent
from tillwright.web.admin.submissions import Done


def table(office: Office, order: FullOrder, history: History) -> Table:
    """What an edit credits goes first toward what it adds, so only the money that went back is listed."""
    of_edits = {edit.refund_id for edit in order.edits}
    rows = [
        (
            Link(_purpose(history, refund), None, _details(office, order, refund)),
            office.when(refund.created_at),
            Badge(("held" if refund.held else refund.state) if refund.paid_out else "not_charged"),
            office.money(refund.paid_out if refund.id in of_edits else refund.amount, order.currency),
            _ways_to_pay(refund) if refund.state == "failed" else "",
        )
        for refund in order.refunds
        if refund.paid_out or refund.id not in of_edits
    ]
    return Table(["For", "When", "Status", Right("Amount"), ""], rows, title="Cancellations and refunds")


def cancel(office: Office) -> Reply:
    orders = office.shop.orders
    order = orders.get(office.key)
    waiting = by_key(order, unsent(history_of(office, order)))

    def save(values: Values) -> Done | None:
        lines = chosen(order, values)
        preview = preview_card(office, order, orders.preview_cancellation(order.id, lines=lines))
        if not office.confirmed(form, values, preview):
            return None
        credit = orders.cancel(order.id, lines=lines, reason=values["reason"], idempotency_key=office.visit.once)
        return outcome(office, order.id, credit.id, "Canceled. ")

    parts: list[Part] = [quantities(office, order, waiting, "How many to cancel"), Field("reason", "Reason")]
    form = Form(Section("", parts), start={"lines": waiting}, button="Preview")
    return order_form(office, order, "Cancel items", form, save)


def refund(office: Office) -> Reply:
    refunds, order = office.shop.refunds, office.shop.orders.get(office.key)
    history = history_of(office, order)

    def save(values: Values) -> Done | None:
        cards = values.get("gift_cards", ())
        lines = chosen(order, values, required=False) + sold_cards.lines_for(office, order, cards)
        lines += [
            line | {"where": where}
            for where in wording.WHEREABOUTS
            for line in chosen(order, values, where, required=False)
        ]
        asked: Values = {
            "lines": lines,
            "amount": values["amount"] or 0,
            "shipping": values.get("shipping", False),
            "reason": values["reason"],
            "gift_cards": cards,
            **destination(values),
        }
        if not (asked["lines"] or asked["amount"] or asked["shipping"]):
            raise InvalidInput("Choose items, shipping or a goodwill amount to refund.")
        preview = preview_card(office, order, refunds.preview(order.id, **asked), values.get("to"))
        if not office.confirmed(form, values, preview):
            return None
        return outcome(office, order.id, refunds.create(order.id, **asked, idempotency_key=office.visit.once).id)

    parts: list[Part] = [
        *_units_to_refund(office, order, history),
        *sold_cards.refund_choice(office, order, history),
        *shipping_choice(office, history),
        amount("amount", "Goodwill", order.currency, "On top of any items and shipping"),
        *destination_choice(office, order, history),
        Field("reason", "Reason"),
    ]
    hint = "Items that have not been sent are canceled. To put sent items back in stock, start a return instead."
    form = Form(Section("", parts, hint), button="Preview")
    return order_form(office, order, "Refund", form, save)


def overpayment(office: Office) -> Reply:
    refunds, order = office.shop.refunds, office.shop.orders.get(office.key)
    history = history_of(office, order)
    overpaid = history.balance.overpaid

    def save(values: Values) -> Done | None:
        if values["amount"] > overpaid:  # the rest would be goodwill, and lower the price
            most = f"Only {office.money(overpaid, order.currency)}" if overpaid else "Nothing"
            raise InvalidInput(f"{most} is overpaid now.", field="amount")
        asked: Values = {"amount": values["amount"], "reason": values["reason"], **destination(values)}
        preview = preview_card(office, order, refunds.preview(order.id, **asked), values.get("to"))
        if not office.confirmed(form, values, preview):
            return None
        return outcome(office, order.id, refunds.create(order.id, **asked, idempotency_key=office.visit.once).id)

    parts = [
        replace(amount("amount", "Give back", order.currency), required=True),
        *destination_choice(office, order, history),
        Field("reason", "Reason"),
    ]
    hint = "The order's price stays as it is, so no credit note is issued."
    form = Form(Section("", parts, hint), start={"amount": overpaid or None}, button="Preview")
    return order_form(office, order, "Give back an overpayment", form, save)


def reissue(office: Office) -> Reply:
    before = office.shop.orders.get(office.shop.refunds.get(office.key).order_id)
    return if_changed(office, before, outcome(office, before.id, office.shop.refunds.reissue(office.key).id))


def mark_paid(office: Office) -> Reply:
    order = office.shop.orders.get(office.shop.refunds.get(office.key).order_id)
    history = history_of(office, order)
    stored = history.refund(office.key)
    unpaid = office.money(history.balance.unpaid(stored) if stored else 0, order.currency)

    def save(values: Values) -> Done:
        office.shop.refunds.mark_paid(office.key, **values)
        paid = office.shop.orders.get(order.id).money.refunded - order.money.refunded
        return Done(page_of(order.id), f"Recorded that {office.money(paid, order.currency)} was paid back.")

    hint = f"Do this once you have paid the shopper {unpaid} yourself. No money is moved, and no email is sent."
    form = Form(Section("", [optional("note", "How it was paid")], hint), button="Mark as paid")
    return order_form(office, order, "Refund paid another way", form, save)


def shipping_choice(office: Office, history: History) -> list[Field]:
    is_offered = history.uncredited_shipping > 0 or "shipping" in (office.typed or ())
    return [check("shipping", "Refund shipping too")] if is_offered else []


def _units_to_refund(office: Office, order: FullOrder, history: History) -> list[Group]:
    """An item whose units are in several places has a box for each place."""
    places = {where: by_key(order, portions) for where, portions in refundable(history).items()}
    spread = Counter(key for keys in places.values() for key in keys)
    together = {key: where for where, keys in places.items() for key in keys if spread[key] == 1}
    most = {key: places[where][key] for key, where in together.items()}
    notes = {key: wording.WHEREABOUTS[where].lower() for key, where in together.items()}
    groups = [quantities(office, order, most, "How many to refund", notes=notes)]
    for where, keys in places.items():
        apart = {key: quantity for key, quantity in keys.items() if key not in together}
        groups.append(quantities(office, order, apart, f"{wording.WHEREABOUTS[where]}: how many to refund", where))
    return groups


def _purpose(history: History, refund: Refund) -> str:
    if pays_earlier_refunds(history, refund):
        return "Earlier refunds, paid at the payment provider"
    return wording.label(refund.kind)


def _details(office: Office, order: FullOrder, refund: Refund) -> str:
    what = (credited_units(office, order, line) for line in refund.lines)
    why = in_words(refund.failure) if refund.failure else refund.reason
    notes = (o.note for o in order.operations if o.refund_id == refund.id and o.state == "succeeded")
    return " · ".join(filter(None, (*what, why, *paid_to(office, order, refund.paid_to), *notes)))


def _ways_to_pay(refund: Refund) -> list[Action]:
    path = f"/admin/refunds/{refund.id}"
    again: list[Action] = [] if refund.failure == "charged_back" else [Do("Reissue", f"{path}/reissue", "primary")]
    return [*again, Go("Paid another way", f"{path}/paid")]


ROUTES = (
    *form_page("/admin/orders/{id:str}/cancel", cancel),
    *form_page("/admin/orders/{id:str}/refund", refund),
    *form_page("/admin/orders/{id:str}/overpayment", overpayment),
    *action("/admin/refunds/{id:str}/reissue", reissue),
    *form_page("/admin/refunds/{id:str}/paid", mark_paid),
)
