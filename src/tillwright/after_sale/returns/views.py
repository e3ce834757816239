"""A return, with what became of each of its units."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from tillwright.after_sale.returns import records
from tillwright.after_sale.returns.records import ReturnDetails, StoredReturn
from tillwright.orders import units
from tillwright.orders.history import History
from tillwright.orders.records import Portion
from tillwright.payments.provider import RefundState

Outcome = Literal["refunded", "exchanged", "not_refunded", "missing"]


class UnitOutcome(Struct, frozen=True):
    line: str
    sku: str
    quantity: int
    outcome: Outcome


class Return(ReturnDetails, kw_only=True):
    outcomes: list[UnitOutcome]  # once it is settled
    edit_id: str | None  # of an exchange for other goods
    refund_state: RefundState | None  # of the money sent back when it was settled


def as_return(history: History, returned: StoredReturn) -> Return:
    details, refund = asdict(returned), history.refund(returned.refund_id)
    del details["request"]
    outcomes = _outcomes(history, returned) if returned.state in records.SETTLED else {}
    return Return(
        **details,
        outcomes=[
            UnitOutcome(p.line, p.sku, p.quantity, name) for name, portions in outcomes.items() for p in portions
        ],
        edit_id=next((each.id for each in history.revisions if each.return_id == returned.id), None),
        refund_state=history.balance.progress(refund).state if refund else None,
    )


def _outcomes(history: History, returned: StoredReturn) -> dict[Outcome, list[Portion]]:
    back = records.came_back(returned)
    swaps = (c for c in history.unit_changes if (c.reference, c.source) == (returned.id, "returned"))
    exchanged = units.merged(Portion(change.line, change.sku, change.quantity) for change in swaps)
    unpaid = units.uncredited_on_returns(history).get(returned.id, [])
    if (note := history.credit_note(returned.refund_id)) and not note.amount:  # there was nothing left to credit
        unpaid = units.without(back, exchanged)
    edits, canceled = (
        {r.id for r in history.revisions if r.return_id == returned.id},
        units.by_line(history.within("canceled")),
    )
    if any(
        line.revision in edits and canceled[line.id] < line.quantity for line in history.lines.values()
    ):  # their credit went toward other goods
        exchanged = units.merged(
            [*exchanged, *(Portion(c.line, u.sku, u.quantity) for c in (note.lines if note else ()) for u in c.units)]
        )
    return {
        "refunded": units.without(back, [*exchanged, *unpaid]),
        "exchanged": exchanged,
        "not_refunded": unpaid,
        "missing": units.without(returned.lines, back),
    }
