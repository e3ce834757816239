"""The record of a return, and the steps it may take."""

from collections.abc import Iterable
from types import MappingProxyType
from typing import Annotated, Any, Literal

from msgspec import Struct
from sqlalchemy import Index, Table, Text

from tillwright.errors import WrongState
from tillwright.orders import units
from tillwright.orders.loading import records_of_orders, require_row
from tillwright.orders.records import Portion
from tillwright.orders.tables import of_order
from tillwright.orders.writer import Writer
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import fingerprint
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata
from tillwright.values.fields import MAX_LINES, Instant, Limits, Units

ReturnState = Literal[
    "requested", "approved", "rejected", "in_transit", "received", "inspected", "refunded", "exchanged", "closed"
]
SETTLED = ("refunded", "exchanged", "closed")  # `closed` is settled with nothing paid back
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


Condition = Literal["restock", "damaged", "wrong_item", "missing"]


class Finding(Units, frozen=True, kw_only=True):
    """Only `restock` units are sold again. `missing` ones were not in the parcel, and are not refunded."""

    outcome: Condition


class UnannouncedUnits(units.LineUnits, frozen=True, kw_only=True):
    """A finding that may also name its line, since no return has."""

    outcome: Condition


Findings = Annotated[tuple[Finding, ...], Limits(min_length=1, max_length=4 * MAX_LINES)]
Unannounced = Annotated[tuple[UnannouncedUnits, ...], Limits(min_length=1, max_length=4 * MAX_LINES)]


class ReturnDetails(Struct, kw_only=True):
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


class StoredReturn(ReturnDetails, kw_only=True):
    request: str | None = None  # a digest of the one that brought it to its state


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
    column("request", Text, nullable=True),
    Index(None, "state", "id"),
)
_OF_ORDERS = records_of_orders(returns, StoredReturn)


def of_orders(tx: Tx, order_ids: Iterable[str]) -> list[StoredReturn]:
    return [StoredReturn(**row._asdict()) for row in tx.all(_OF_ORDERS, ids=list(order_ids))]


def came_back(returned: ReturnDetails) -> list[Portion]:
    """Its units, less those that inspection found missing."""
    missing = units.count(finding for finding in returned.findings if finding.outcome == "missing")
    return units.take(units.count(returned.lines) - missing, returned.lines)


def require(tx: Tx, return_id: str) -> StoredReturn:
    return StoredReturn(**require_row(tx, returns, return_id, "return")._asdict())


def is_new_request(tx: Tx, returned: StoredReturn, state: ReturnState, request: object) -> bool:
    """False for a repeat of the request that brought it to that state. Any other that comes too late is refused."""
    now, asked = returned.state.replace("_", " "), fingerprint(request)
    if returned.state in REACHED_FROM[state]:
        tx.update(returns, returned.id, request=asked)
        return True
    if state != ("refunded" if returned.state == "closed" else returned.state):
        raise WrongState(f"This return is {now}, so it cannot become {state.replace('_', ' ')}.", state=returned.state)
    if returned.request not in (None, asked):
        raise WrongState(
            f"This return is already {now}, with other details. Nothing was changed.", state=returned.state
        )
    return False


def step(order: Writer, returned: StoredReturn, state: ReturnState, **changes: Any) -> None:
    for name, value in (changes | {"state": state}).items():
        setattr(returned, name, value)
    order.tx.update(returns, returned.id, state=state, **changes)
    order.event(f"return.{state}", return_id=returned.id)
