"""What the shop says of an order, on its page and in lists, against the audit's own figures."""

from collections.abc import Iterator, Sequence

from tillwright.audit.faults import Breach
from tillwright.audit.figures import Figures
from tillwright.orders.history import History
from tillwright.runtime.db import Row


def breaches(history: History, own: Figures, row: Row | None, flags: Sequence[Row]) -> Iterator[Breach]:
    shown = history.balance.money
    for name, amount in _money(history, own).items():
        if getattr(shown, name) != amount:
            yield "money_adds_up", f"It shows {name} as {getattr(shown, name)}, but its records come to {amount}."
    status = _status(history, own)
    for name in ("state", "needs_review"):
        if (said := getattr(history, name)) != status[name]:
            yield "order_never_changes", f"It shows {name} as {said}, but by its records that is {status[name]}."
    if row is None:
        yield "order_never_changes", "It has no status row, so lists leave it out."
    elif wrong := [name for name, value in status.items() if getattr(row, name) != value]:
        yield "order_never_changes", f"Its status row disagrees with its records on: {', '.join(wrong)}."
    if status["needs_review"] and not any(flag.kind == "needs_review" and not flag.resolved_at for flag in flags):
        yield "nothing_sold_twice", "It needs review, but no alert tells staff so."


def _money(history: History, own: Figures) -> dict[str, int]:
    blocked = {each.payment_id for each in history.disputes if each.blocks_refunds and each.state != "won"}
    free = own.held - own.charged_back
    unpaid = sum(refund.amount - own.paid_out[refund.id] for refund in history.refunds)
    unpromised = own.held.total() - own.charged_back.total() - min(unpaid, own.excess)
    withheld = sum(each.amount for each in history.disputes if each.state == "open" and each.blocks_refunds)
    refused = {each.payment_id for each in history.operations if (each.kind, each.state) == ("capture", "failed")}
    coming = sum(
        each.amount - own.captured[each.id]
        for each in history.payments
        if (each.state == "authorized" and each.id not in refused) or (each.state == "pending" and each.reference)
    )
    return {
        "total": own.cost,
        "authorized": sum(each.amount for each in history.payments if each.state in ("authorized", "captured")),
        "captured": own.captured.total(),
        "refunded": own.refunded.total(),
        "refundable": max(0, min(unpromised, sum(amount for key, amount in free.items() if key not in blocked))),
        "outstanding": own.due,
        "owed_back": own.owed_back,
        "disputed": own.charged_back.total() + withheld,
        "to_pay": max(0, own.due - coming),
    }


def _status(history: History, own: Figures) -> dict[str, object]:
    state, is_held, pickup = _state(history, own), bool(history.reasons_at_checkout), history.terms.pickup
    for revision in history.revisions:
        pickup = revision.terms.pickup if revision.terms.quote.shipping else pickup
    for amendment in history.amendments:
        is_held = {"hold": True, "review": False}.get(amendment.kind, is_held)
    is_held &= state != "canceled"
    has_goods = any(
        line.requires_shipping and own.of_line(key, "open", "packed") for key, line in history.lines.items()
    )
    return {
        "state": state,
        "needs_review": is_held,
        "to_ship": has_goods and state != "pending_payment" and not is_held and not (pickup and pickup.own),
        "owed_back": own.owed_back > 0,
        "email": history.contact.email.lower(),
        "name": (history.name or "").lower(),
        "customer_id": history.customer_id,
    }


def _state(history: History, own: Figures) -> str:
    live = own.buckets - {"canceled", "written_off"}
    secured = sum(each.amount - own.captured[each.id] for each in history.payments if each.state == "authorized")
    for state, applies in (
        ("canceled", not live),
        ("pending_payment", own.due > secured),
        ("paid", all(move.target != "shipped" for move in history.unit_changes)),
        ("returned", live == {"returned"}),
        ("fulfilled", live <= {"shipped", "returning", "returned"}),
    ):
        if applies:
            return state
    return "partially_fulfilled"
