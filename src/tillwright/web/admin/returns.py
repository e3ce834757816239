"""A return from its request to its refund or exchange."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, get_args

from tillwright.after_sale.returns.records import ReturnState, came_back
from tillwright.after_sale.returns.views import Return
from tillwright.after_sale.views import FullOrder
from tillwright.errors import InvalidInput, NotFound
from tillwright.orders import units
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table
from tillwright.web.admin.fields import Field, Group, Part, Section, choice, optional, prose, whole
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page, view
from tillwright.web.admin.order_forms import (
    chosen,
    contents,
    item_name,
    order_form,
    page_of,
    preview_card,
    quantities,
    with_shopper,
)
from tillwright.web.admin.refunds import outcome, shipping_choice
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
            Badge(r.state),
            sum(line.quantity for line in r.lines),
        )
        for r in found.items
    ]
    heads = ["Order", "Reason", "Requested", "Status", Right("Items")]
    return office.page("Returns", Table(heads, rows, "No returns found.", cursor=found.next_cursor), filters=filters)


def cards(office: Office, order: FullOrder) -> list[Card]:
    return [
        Card(
            f"Return {number}",
            contents(office, order, returned.lines),
            {
                "Status": Badge(returned.state),
                "Reason": returned.reason,
                "Your reply": returned.reply,
                "Label": returned.label_url and Link("Postage label", returned.label_url),
                "Tracking": returned.tracking_number,
                "Found": "; ".join(f"{f.quantity} × {f.sku}: {dict(_OUTCOMES)[f.outcome]}" for f in returned.findings),
            },
            _actions(returned),
        )
        for number, returned in enumerate(order.returns, 1)
    ]


def start(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)

    def save(values: Values) -> Done:
        office.shop.returns.create(order.id, chosen(values), reason=values["reason"], idempotency_key=office.visit.once)
        return Done(page_of(order.id), "Return started.")

    parts: list[Part] = [
        quantities(office, order, with_shopper(order), "How many come back"),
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
    return Done(page_of(office.shop.returns.receive(office.key).order_id), "Received. Inspect it next.")


def inspect(office: Office) -> Reply:
    returned, order = _load(office)
    expected = units.count(returned.lines)

    def save(values: Values) -> Done:
        office.shop.returns.inspect(returned.id, _findings(values, expected), location=values["location"])
        return Done(page_of(order.id), "Inspected. Now refund or exchange it.")

    hint = "Account for every item. Missing ones are not refunded."
    sound = {f"found.{sku}": {"restock": quantity} for sku, quantity in expected.items()}
    form = Form(
        Section("", _finding_parts(office, order, expected, _OUTCOMES), hint), start=sound, button="Save findings"
    )
    return order_form(office, order, "Inspect the return", form, save)


def refund(office: Office) -> Reply:
    returns, (returned, order) = office.shop.returns, _load(office)

    def save(values: Values) -> Done | None:
        asked = values | {"lines": chosen(values, required=False)}
        if not office.confirmed(
            form, values, preview_card(office, order, returns.preview_refund(returned.id, **asked))
        ):
            return None
        return _settled(office, order, returns.refund(returned.id, **asked))

    back = units.count(came_back(returned))
    parts: list[Part] = [quantities(office, order, back, "How many to refund"), *shipping_choice(order)]
    form = Form(Section("", parts), start={"lines": back}, button="Preview")
    return order_form(office, order, "Refund the return", form, save)


def exchange(office: Office) -> Reply:
    returns, (returned, order) = office.shop.returns, _load(office)
    back = units.count(came_back(returned))

    def save(values: Values) -> Done | None:
        swaps = [line | {"for_sku": values[f"for.{line['sku']}"]} for line in chosen(values)]
        rest = chosen({"lines": back - Counter({swap["sku"]: swap["quantity"] for swap in swaps})}, required=False)
        if rest and not office.confirmed(
            form, values, preview_card(office, order, returns.preview_refund(returned.id, lines=rest))
        ):
            return None
        settled = returns.exchange(returned.id, lines=tuple(swaps))
        return _settled(office, order, settled, "Exchanged. Pack the replacement. ")

    parts: list[Part] = [quantities(office, order, back, "How many to exchange")]
    parts += [
        choice(f"for.{sku}", f"Replace {item_name(office, order, sku)} with", _variants_beside(office, sku))
        for sku in back
    ]
    hint = "A replacement is the same product at the same price. Whatever is not exchanged is refunded."
    form = Form(Section("", parts, hint), start={"lines": back}, button="Exchange")
    return order_form(office, order, "Exchange the return", form, save)


def unannounced(office: Office) -> Reply:
    returns, order = office.shop.returns, office.shop.orders.get(office.key)
    out = with_shopper(order)

    def save(values: Values) -> Done | None:
        rest = {name: value for name, value in values.items() if not name.startswith("found.")}
        findings, key = _findings(values, out), office.visit.once
        preview = preview_card(office, order, returns.preview_unannounced(order.id, findings, **rest))
        if not office.confirmed(form, values, preview):
            return None
        return _settled(office, order, returns.receive_unannounced(order.id, findings, **rest, idempotency_key=key))

    parts = [*_finding_parts(office, order, out, _OUTCOMES[:-1]), *shipping_choice(order), Field("reason", "Reason")]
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

    form = Form(Section("", parts, contents(office, order, returned.lines)), button=f"{verb} return")
    return order_form(office, order, f"{verb} the return", form, save)


def _settled(office: Office, order: FullOrder, returned: Return, lead: str = "") -> Done:
    return outcome(office, order, office.shop.refunds.get(returned.refund_id) if returned.refund_id else None, lead)


def _finding_parts(
    office: Office, order: FullOrder, units: Mapping[str, int], outcomes: Sequence[tuple[str, str]]
) -> list[Part]:
    counts = [whole(*outcome) for outcome in outcomes]
    parts: list[Part] = [Group(f"found.{s}", f"{n} × {item_name(office, order, s)}", counts) for s, n in units.items()]
    return [*parts, choice("location", "Restock at", {"": "Where it was sent from"} | location_names(office))]


def _findings(values: Values, units: Mapping[str, int]) -> Any:
    findings = [
        {"sku": sku, "quantity": quantity, "outcome": found}
        for sku in units
        for found, quantity in (values[f"found.{sku}"] or {}).items()
        if quantity
    ]
    if not findings:
        raise InvalidInput("Give a quantity for at least one item.")
    return findings


def _variants_beside(office: Office, sku: str) -> dict[str, str]:
    choices = {"": "The same again"}
    with suppress(NotFound):  # it may have left the catalog since
        for variant in office.shop.products.get(office.shop.skus.get(sku).product_id).variants:
            if variant.active and variant.sku != sku:
                choices[variant.sku] = ", ".join([*variant.options.values(), variant.sku])
    return choices


def _actions(returned: Return) -> list[Action]:
    path = f"/admin/returns/{returned.id}"
    turn_down, arrived = Go("Reject", f"{path}/reject"), Do("Mark received", f"{path}/receive", "primary")
    by_state: dict[str, list[Action]] = {
        "requested": [Go("Approve", f"{path}/approve", "primary"), turn_down],
        "approved": [arrived, Go("Mark in transit", f"{path}/transit"), turn_down],
        "in_transit": [arrived, turn_down],
        "received": [Go("Inspect", f"{path}/inspect", "primary"), turn_down],
        "inspected": [Go("Refund return", f"{path}/refund", "primary"), Go("Exchange", f"{path}/exchange")],
    }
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
    *form_page("/admin/returns/{id:str}/exchange", exchange),
)
