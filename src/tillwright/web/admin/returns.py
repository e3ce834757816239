"""A return from its request to its refund."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args

from tillwright.after_sale.returns.records import ReturnState
from tillwright.after_sale.returns.views import Return
from tillwright.after_sale.views import FullOrder, Refund
from tillwright.errors import InvalidInput
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table
from tillwright.web.admin.fields import Field, Group, Part, Section, choice, optional, prose, whole
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.money_back import destination, destination_choice, outcome, preview_card
from tillwright.web.admin.office import Office, Reply, action, form_page, view
from tillwright.web.admin.order_forms import chosen, if_changed, order_form, page_of, quantities
from tillwright.web.admin.order_units import (
    asked_for,
    by_key,
    history_of,
    item_name,
    key_name,
    line_name,
    unsettled_on,
    with_shopper,
)
from tillwright.web.admin.refunds import shipping_choice
from tillwright.web.admin.stock import location_names
from tillwright.web.admin.submissions import Done

_OUTCOMES = (("restock", "Back in stock"), ("damaged", "Damaged"), ("wrong_item", "Wrong item"), ("missing", "Missing"))
_REPLY = prose("reply", "Message to the shopper", blank=None)


def return_list(office: Office) -> Reply:
    states = {"": "Any"} | {state: wording.label(state) for state in get_args(ReturnState)}
    filters = Form(Section("", [choice("state", "Status", states)]))
    found = office.shop.returns.list(**office.filter(filters), cursor=office.cursor, limit=30)
    numbers = office.shop.reports.order_numbers([returned.order_id for returned in found.items])
    rows = [
        (
            Link(f"#{numbers[r.order_id]}", f"{page_of(r.order_id)}#returns"),
            r.reason[:120],
            office.when(r.created_at),
            _status(r, held=r.refund_state == "pending" and office.shop.refunds.get(str(r.refund_id)).held),
            sum(line.quantity for line in r.lines),
        )
        for r in found.items
    ]
    heads = ["Order", "Reason", "Requested", "Status", Right("Items")]
    return office.page("Returns", Table(heads, rows, "No returns found.", cursor=found.next_cursor), filters=filters)


def cards(office: Office, order: FullOrder, history: History) -> list[Card]:
    found, refunds = [], {refund.id: refund for refund in order.refunds}
    for number, returned in enumerate(order.returns, 1):
        refund = refunds.get(returned.refund_id or "")
        fates = (
            f"{each.quantity} × {line_name(office, order, each.sku, each.line)}: {_fate(each.outcome, refund)}"
            for each in returned.outcomes
        )
        findings = (
            f"{each.quantity} × {item_name(office, order, each.sku)}: {dict(_OUTCOMES)[each.outcome]}"
            for each in returned.findings
        )
        facts = {
            "Status": _status(returned, held=bool(refund and refund.held)),
            "Reason": returned.reason,
            "Your reply": returned.reply,
            "Label": returned.label_url and Link("Postage label", returned.label_url),
            "Tracking": returned.tracking_number,
            "Found": "; ".join(findings),
        }
        text = "\n".join(fates) or _contents(office, order, returned)
        found.append(Card(f"Return {number}", text, facts, _actions(returned, history)))
    return found


def start(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)

    def save(values: Values) -> Done:
        office.shop.returns.create(
            order.id, chosen(order, values), reason=values["reason"], idempotency_key=office.visit.once
        )
        return Done(page_of(order.id), "Return started.")

    parts: list[Part] = [
        quantities(office, order, by_key(order, with_shopper(history_of(office, order))), "How many come back"),
        prose("reason", "Reason"),
    ]
    return order_form(office, order, "Start a return", Form(Section("", parts), button="Start return"), save)


def approve(office: Office) -> Reply:
    return _step(
        office, office.shop.returns.approve, "Approve", [optional("label_url", "Link to a postage label"), _REPLY]
    )


def reject(office: Office) -> Reply:
    return _step(office, office.shop.returns.reject, "Reject", [_REPLY])


def in_transit(office: Office) -> Reply:
    return _step(office, office.shop.returns.ship, "Track", [optional("tracking_number", "Tracking number")])


def receive(office: Office) -> Reply:
    returned, order = _load(office)
    office.shop.returns.receive(returned.id)
    return if_changed(office, order, Done(page_of(order.id), "Received. Inspect it next."))


def inspect(office: Office) -> Reply:
    returned, order = _load(office)
    expected = units.count(returned.lines)

    def save(values: Values) -> Done:
        office.shop.returns.inspect(returned.id, _findings(order, values, expected), location=values["location"])
        left = unsettled_on(history_of(office, order), returned.id)
        return Done(page_of(order.id), f"Inspected. Now {'refund or exchange' if left else 'close'} it.")

    hint = "Account for every item. Missing ones are not refunded."
    sound = {f"found.{sku}": {"restock": quantity} for sku, quantity in expected.items()}
    form = Form(
        Section("", _finding_parts(office, order, expected, _OUTCOMES), hint), start=sound, button="Save findings"
    )
    return order_form(office, order, "Inspect the return", form, save)


def refund(office: Office) -> Reply:
    returns, (returned, order) = office.shop.returns, _load(office)

    def save(values: Values) -> Done | None:
        asked: Values = {"lines": chosen(order, values, required=False), "shipping": values.get("shipping", False)}
        asked |= destination(values)
        # One that is past this step has nothing to preview: the answer is that it was done, or why it cannot be.
        if returned.state == "inspected" and not office.confirmed(
            form, values, preview_card(office, order, returns.preview_refund(returned.id, **asked), values.get("to"))
        ):
            return None
        return _settled(office, returns.refund(returned.id, **asked))

    history = history_of(office, order)
    back = by_key(order, unsettled_on(history, returned.id))
    parts: list[Part] = [
        quantities(office, order, back, "How many to refund"),
        *shipping_choice(office, history),
        *destination_choice(office, order, history),
    ]
    hint = "With nothing to refund, the return is closed."
    form = Form(Section("", parts, hint), start={"lines": back}, button="Preview")
    return order_form(office, order, "Refund the return", form, save)


def unannounced(office: Office) -> Reply:
    returns, order = office.shop.returns, office.shop.orders.get(office.key)
    history = history_of(office, order)
    out = by_key(order, with_shopper(history))

    def save(values: Values) -> Done | None:
        rest = {name: value for name, value in values.items() if not name.startswith("found.") and name != "to"}
        rest |= destination(values)
        findings, key = _findings(order, values, out), office.visit.once
        preview = preview_card(office, order, returns.preview_unannounced(order.id, findings, **rest), values.get("to"))
        if not office.confirmed(form, values, preview):
            return None
        return _settled(office, returns.receive_unannounced(order.id, findings, **rest, idempotency_key=key))

    parts = [
        *_finding_parts(office, order, out, _OUTCOMES[:-1]),
        *shipping_choice(office, history),
        *destination_choice(office, order, history),
        Field("reason", "Reason"),
    ]
    hint = "For a parcel that came back with no return. Its items are received, inspected and refunded in one step."
    form = Form(Section("", parts, hint), button="Preview")
    return order_form(office, order, "Unannounced parcel", form, save)


def _load(office: Office) -> tuple[Return, FullOrder]:
    returned = office.shop.returns.get(office.key)
    return returned, office.shop.orders.get(returned.order_id)


def _step(office: Office, step: Callable[..., Return], verb: str, parts: Sequence[Part]) -> Reply:
    returned, order = _load(office)

    def save(values: Values) -> Done:
        return Done(page_of(order.id), f"The return is {wording.label(step(returned.id, **values).state).lower()}.")

    form = Form(Section("", parts, _contents(office, order, returned)), button=f"{verb} return")
    return order_form(office, order, f"{verb} the return", form, save)


def _contents(office: Office, order: FullOrder, returned: Return) -> str:
    return "\n".join(f"{n} × {key_name(office, order, key)}" for key, n in by_key(order, returned.lines).items())


def _settled(office: Office, returned: Return) -> Done:
    lead = "The return is closed. " if returned.state == "closed" else ""
    return outcome(office, returned.order_id, returned.refund_id, lead)


def _status(returned: Return, *, held: bool = False) -> list[Badge]:
    """It reads as refunded only once the money for all of it has gone back."""
    money = (
        []
        if returned.refund_state in (None, "succeeded")
        else ["refund_held" if held else f"refund_{returned.refund_state}"]
    )
    if returned.state != "refunded":
        return [Badge(state) for state in (returned.state, *money)]
    is_whole = all(each.outcome == "refunded" for each in returned.outcomes)
    return [Badge(state) for state in money or ["refunded" if is_whole else "partly_refunded"]]


def _fate(outcome: str, refund: Refund | None) -> str:
    if outcome != "refunded":
        return "missing, so not refunded" if outcome == "missing" else wording.label(outcome).lower()
    if refund is None:
        return "refunded separately"
    if not refund.paid_out:
        return "taken off what the shopper owes" if refund.amount else "nothing to pay back"
    if refund.held:
        return "refund held until the dispute is decided"
    return {"succeeded": "refunded", "pending": "refund on its way", "failed": "refund failed and still owed"}[
        refund.state
    ]


def _finding_parts(
    office: Office, order: FullOrder, units: Mapping[str, int], outcomes: Sequence[tuple[str, str]]
) -> list[Part]:
    counts = [whole(*outcome) for outcome in outcomes]
    parts: list[Part] = [Group(f"found.{k}", f"{n} × {key_name(office, order, k)}", counts) for k, n in units.items()]
    return [*parts, choice("location", "Restock at", {"": "Where it was sent from"} | location_names(office))]


def _findings(order: FullOrder, values: Values, units: Mapping[str, int]) -> Any:
    findings = [
        asked_for(order, key, quantity) | {"outcome": found}
        for key in units
        for found, quantity in (values[f"found.{key}"] or {}).items()
        if quantity
    ]
    if not findings:
        raise InvalidInput("Give a quantity for at least one item.")
    return findings


def _actions(returned: Return, history: History) -> list[Action]:
    path = f"/admin/returns/{returned.id}"
    turn_down, arrived = Go("Reject", f"{path}/reject"), Do("Mark received", f"{path}/receive", "primary")
    by_state: dict[str, list[Action]] = {
        "requested": [Go("Approve", f"{path}/approve", "primary"), turn_down],
        "approved": [arrived, Go("Mark in transit", f"{path}/transit"), turn_down],
        "in_transit": [arrived, turn_down],
        "received": [Go("Inspect", f"{path}/inspect", "primary"), turn_down],
        "inspected": [Go("Refund return", f"{path}/refund", "primary"), Go("Exchange", f"{path}/exchange")],
    }
    if not unsettled_on(history, returned.id):
        by_state["inspected"] = [Go("Close return", f"{path}/refund", "primary")]
    return by_state.get(returned.state, [])


ROUTES = (
    *view("/admin/returns", return_list),
    *form_page("/admin/orders/{id:str}/return", start),
    *form_page("/admin/orders/{id:str}/unannounced", unannounced),
    *form_page("/admin/returns/{id:str}/approve", approve),
    *form_page("/admin/returns/{id:str}/reject", reject),
    *form_page("/admin/returns/{id:str}/transit", in_transit),
    *action("/admin/returns/{id:str}/receive", receive),
    *form_page("/admin/returns/{id:str}/inspect", inspect),
    *form_page("/admin/returns/{id:str}/refund", refund),
)
