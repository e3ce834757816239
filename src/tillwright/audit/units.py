"""An order's ledger of units against itself, its stock movements, its shipments and its returns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import get_args

from tillwright.after_sale.returns.records import ReturnState, StoredReturn
from tillwright.audit.faults import Breach, differences, grouped
from tillwright.audit.figures import Figures, by_sku
from tillwright.fulfillment.shipments import UNSENT, Shipment, ShipmentState
from tillwright.orders.history import History
from tillwright.orders.records import Bucket, UnitChange
from tillwright.runtime.db import Row

_BUCKETS = frozenset(get_args(Bucket))
_IN_A_PARCEL = (*UNSENT, "dispatching")
_INSPECTED = ("inspected", "refunded", "exchanged", "closed")


def breaches(
    history: History, own: Figures, shipments: Sequence[Shipment], returns: Sequence[StoredReturn], moved: Sequence[Row]
) -> Iterator[Breach]:
    for message in _against_stock(history, own, shipments, returns, moved):
        yield "nothing_sold_twice", message
    by_reference = grouped(history.unit_changes, "reference")
    for message in chain(
        _conserved(history, {s.id for s in shipments} | {r.id for r in returns} | {c.id for c in history.credit_notes}),
        *(_shipment(shipment, by_reference[shipment.id]) for shipment in shipments),
        *(_return(history, returned, by_reference[returned.id]) for returned in returns),
    ):
        yield "order_never_changes", message


def _conserved(history: History, references: set[str]) -> Iterator[str]:
    units = Counter({("open", line.id, line.sku): line.quantity for line in history.lines.values()})
    for move in history.unit_changes:
        what = f"Its ledger moves {move.quantity} of {move.sku} from {move.source} to {move.target}"
        if not (0 < move.quantity <= units[move.source, move.line, move.sku] and move.target in _BUCKETS):
            yield f"{what}, which cannot be done."
        if move.reference not in references and (move.reference, move.target) != (None, "shipped"):
            yield f"{what} for {move.reference}, which is not among its records."
        units[move.source, move.line, move.sku] -= move.quantity
        units[move.target, move.line, move.becomes or move.sku] += move.quantity


def _between(moves: Iterable[UnitChange], sources: Sequence[str], target: str) -> Counter[str]:
    return by_sku(move for move in moves if move.target == target and move.source in sources)


def _left_in(moves: Iterable[UnitChange], bucket: str) -> Counter[str]:
    left: Counter[str] = Counter()
    for move in moves:
        left[move.sku] += move.quantity * ((move.target == bucket) - (move.source == bucket))
    return left


def _against_stock(
    history: History, own: Figures, shipments: Sequence[Shipment], returns: Sequence[StoredReturn], moved: Sequence[Row]
) -> Iterator[str]:
    """Only SKUs whose stock is tracked have movements."""
    committed: Counter[str] = Counter()
    unpacked: Counter[tuple[str, str]] = Counter()
    of_kind: dict[str, Counter[str]] = {kind: Counter() for kind in ("dispatch", "write_off", "restock")}
    for row in moved:
        committed[row.sku] += row.committed
        unpacked[row.sku, row.location] += row.committed
        if row.kind in of_kind:
            of_kind[row.kind][row.sku] += row.quantity
        if row.held:
            yield f"It holds {row.held} of {row.sku}, as only a checkout may."
    unsent: Counter[str] = Counter()
    for (bucket, _, sku), quantity in own.places.items():
        unsent[sku] += quantity if bucket in ("open", "packed") else 0
    restocked = (finding for each in returns for finding in each.findings if finding.outcome == "restock")
    for what, found, expected in (
        ("Units committed", committed, unsent),
        ("Units taken from stock", of_kind["dispatch"], _between(history.unit_changes, ("open", "packed"), "shipped")),
        ("Units written off", of_kind["write_off"], _between(history.unit_changes, ("shipped",), "lost")),
        ("Units restocked", of_kind["restock"], by_sku(restocked)),
    ):
        yield from differences(what, found, {sku: units for sku, units in expected.items() if sku in committed})
    for shipment in shipments:
        for portion in shipment.lines if shipment.state in _IN_A_PARCEL else ():
            unpacked[portion.sku, shipment.location] -= portion.quantity
    for (sku, location), left in unpacked.items():
        if left < 0 and sku in committed:
            yield f"It has {-left} fewer of {sku} committed at {location} than it has packed or released there."


def _shipment(shipment: Shipment, moves: Sequence[UnitChange]) -> Iterator[str]:
    if shipment.state not in get_args(ShipmentState):
        yield f"Shipment {shipment.id} has the unknown state {shipment.state!r}."
    for what, found, states in (
        ("packed", _left_in(moves, "packed"), _IN_A_PARCEL),
        ("sent", _between(moves, ("packed",), "shipped"), ("dispatched", "delivered", "lost")),
        ("lost", _between(moves, ("shipped",), "lost"), ("lost",)),
    ):
        expected = by_sku(shipment.lines if shipment.state in states else ())
        yield from differences(f"Shipment {shipment.id} is {shipment.state}. Units {what}", found, expected)


def _return(history: History, returned: StoredReturn, moves: Sequence[UnitChange]) -> Iterator[str]:
    name, lines, inspected = f"Return {returned.id}", by_sku(returned.lines), returned.state in _INSPECTED
    if returned.state not in get_args(ReturnState):
        yield f"{name} has the unknown state {returned.state!r}."
    arrived = by_sku(finding for finding in returned.findings if finding.outcome != "missing")
    for what, found, expected in (
        ("asked for", _between(moves, ("shipped",), "returning"), lines),
        (
            "on their way",
            _left_in(moves, "returning"),
            Counter() if inspected or returned.state == "rejected" else lines,
        ),
        ("inspected", by_sku(returned.findings), lines if inspected else Counter()),
        ("taken back", _between(moves, ("returning",), "returned"), arrived),
    ):
        yield from differences(f"{name} is {returned.state}. Units {what}", found, expected)
    if returned.refund_id and all(credit.id != returned.refund_id for credit in history.credit_notes):
        yield f"{name} names the refund {returned.refund_id}, which the order does not have."
