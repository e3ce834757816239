"""The record of a return, and the steps it may take."""

from collections.abc import Iterable
from types import MappingProxyType
from typing import Annotated, Any, Literal

from msgspec import Struct
from sqlalchemy import Index, Table, Text

from tillwright.errors import WrongState
from tillwright.orders import picking
from tillwright.orders.edit import Edit
from tillwright.orders.loading import records_of_orders
from tillwright.orders.tables import of_order
from tillwright.orders.types import Portion
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata
from tillwright.values.fields import MAX_LINES, Instant, Limits, Units

ReturnState = Literal[
    "requested", "approved", "rejected", "in_transit", "received", "inspected", "refunded", "exchanged"
]
REACHED_FROM = MappingProxyType(
    {
        "approved": ("requested",),
        "rejected": ("requested", "approved", "in_transit", "received"),
        "in_transit": ("approved",),
        "received": ("approved", "in_transit"),
        "inspected": ("received",),
        "refunded": ("inspected",),
        "exchanged": ("inspected",),
    }
)


class Finding(Units, frozen=True, kw_only=True):
    """Only `restock` units are sold again. `missing` ones were not in the parcel, and are not refunded."""

    outcome: Literal["restock", "damaged", "wrong_item", "missing"]


Findings = Annotated[tuple[Finding, ...], Limits(min_length=1, max_length=4 * MAX_LINES)]


class Return(Struct, kw_only=True):
    id: str
    order_id: str
    state: ReturnState
    lines: list[Portion]
    reason: str
    requested_by: Literal["shopper", "staff"]
    reply: str | None = None  # to the shopper, with the approval or rejection
    label_url: str | None = None
    tracking_number: str | None = None
    findings: tuple[Finding, ...] = ()
    refund_id: str | None = None
    created_at: Instant


returns = Table(
    "returns",
    metadata,
    column("id", Key, primary_key=True),
    of_order(),
    column("state", Text),
    column("lines", Json(list[Portion])),
    column("reason", Text),
    column("requested_by", Text),
    column("reply", Text, nullable=True),
    column("label_url", Text, nullable=True),
    column("tracking_number", Text, nullable=True),
    column("findings", Json(tuple[Finding, ...])),
    column("refund_id", Key, nullable=True),
    column("created_at", Moment),
    Index(None, "state", "id"),
)
_OF_ORDERS = records_of_orders(returns, Return)


def of_orders(tx: Tx, order_ids: Iterable[str]) -> list[Return]:
    return [Return(**row._asdict()) for row in tx.all(_OF_ORDERS, ids=list(order_ids))]


def came_back(returned: Return) -> list[Portion]:
    """Its units, less those that inspection found missing."""
    missing = picking.count(finding for finding in returned.findings if finding.outcome == "missing")
    return picking.take(picking.count(returned.lines) - missing, returned.lines)


def can_step(returned: Return, state: ReturnState) -> bool:
    """False if it is there already, so that a repeated request changes nothing."""
    if returned.state != state and returned.state not in REACHED_FROM[state]:
        now, wanted = returned.state.replace("_", " "), state.replace("_", " ")
        raise WrongState(f"This return is {now}, so it cannot become {wanted}.", state=returned.state)
    return returned.state != state


def step(edit: Edit, returned: Return, state: ReturnState, **changes: Any) -> None:
    for name, value in (changes | {"state": state}).items():
        setattr(returned, name, value)
    edit.tx.update(returns, returned.id, state=state, **changes)
    edit.event(f"return.{state}", return_id=returned.id)
