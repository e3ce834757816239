"""Counts an order's units, and finds the ones that a request by SKU and quantity means. Pure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from msgspec.structs import astuple

from tillwright.errors import Conflict, InvalidInput
from tillwright.orders.history import History
from tillwright.orders.records import CreditedUnits, Portion, Whereabouts
from tillwright.values.fields import MAX_LINES, Label, Limits, Units


class LineUnits(Units, frozen=True, kw_only=True):
    line: Label | None = None  # its id; left out, the oldest line with the SKU goes first


class RefundedUnits(LineUnits, frozen=True, kw_only=True):
    where: Whereabouts | None = None  # left out, they are taken from wherever they are


Asked = dict[tuple[Whereabouts | None, str | None], Counter[str]]  # by where and on which line, if that is said
LineUnitList = Annotated[tuple[LineUnits, ...], Limits(max_length=MAX_LINES)]
RefundedUnitList = Annotated[tuple[RefundedUnits, ...], Limits(max_length=MAX_LINES)]


def as_given(lines: Iterable[Units] | None) -> list[Units] | None:
    """For an idempotency key's digest, which what was left out must not alter: keys outlive an upgrade."""
    if lines is None:
        return None
    return [each if any(astuple(each)[2:]) else Units(each.sku, each.quantity) for each in lines]


def unsent(lines: Iterable[LineUnits]) -> list[RefundedUnits]:
    return [RefundedUnits(sku=each.sku, quantity=each.quantity, line=each.line, where="unsent") for each in lines]


def count(lines: Iterable[Units | Portion | CreditedUnits]) -> Counter[str]:
    counted: Counter[str] = Counter()
    for line in lines:
        counted[line.sku] += line.quantity
    return counted


def by_line(portions: Iterable[Portion]) -> Counter[str]:
    return count(Units(portion.line, portion.quantity) for portion in portions)


def merged(portions: Iterable[Portion]) -> list[Portion]:
    counted: Counter[tuple[str, str]] = Counter()
    for portion in portions:
        counted[portion.line, portion.sku] += portion.quantity
    return [Portion(line, sku, quantity) for (line, sku), quantity in counted.items()]


def without(portions: Iterable[Portion], taken: Iterable[Portion]) -> list[Portion]:
    left = merged([*portions, *(Portion(p.line, p.sku, -p.quantity) for p in taken)])
    return [portion for portion in left if portion.quantity > 0]


def requested(history: History, lines: Iterable[Units]) -> Counter[str]:
    wanted = count(lines)
    if not wanted:
        raise InvalidInput("Name at least one line.", field="lines")
    known = {sku for _, _, sku in history.units()}
    for sku in wanted.keys() - known:
        raise InvalidInput(f"The order has no {sku!r}.", code="unknown_sku", field="lines", sku=sku)
    return wanted


def by_place_and_line(history: History, lines: Sequence[RefundedUnits]) -> Asked:
    """The most exact requests first, so that a vague one does not take their units."""
    if lines:
        requested(history, lines)
    groups: Asked = {}
    for each in sorted(lines, key=lambda each: (each.line is None, each.where is None)):
        if each.line is not None and each.line not in history.lines:
            raise InvalidInput(f"The order has no line {each.line!r}.", code="unknown_line", field="lines")
        groups.setdefault((each.where, each.line), Counter())[each.sku] += each.quantity
    return groups


def take(wanted: Counter[str], offered: Iterable[Portion], limits: Mapping[str, int] | None = None) -> list[Portion]:
    """Takes what it can, at most `limits` of each line, and lowers `wanted` by it."""
    room = None if limits is None else Counter(limits)
    taken = []
    for portion in offered:
        quantity = min(wanted[portion.sku], portion.quantity, portion.quantity if room is None else room[portion.line])
        if quantity > 0:
            wanted[portion.sku] -= quantity
            if room is not None:
                room[portion.line] -= quantity
            taken.append(Portion(portion.line, portion.sku, quantity))
    return taken


def take_named(lines: Iterable[Units], offered: Sequence[Portion], can: str) -> list[list[Portion]]:
    """The portions for each of `lines`, or a refusal. Those that name a line go first, so that they find it."""
    named = [(each, each.line if isinstance(each, LineUnits) else None) for each in lines]
    taken: list[list[Portion]] = [[] for _ in named]
    left = [portion.quantity for portion in offered]
    for n, (each, line) in sorted(enumerate(named), key=lambda entry: entry[1][1] is None):
        wanted = each.quantity
        for at, portion in enumerate(offered):
            if portion.sku == each.sku and line in (None, portion.line) and (quantity := min(wanted, left[at])):
                wanted, left[at] = wanted - quantity, left[at] - quantity
                taken[n].append(Portion(portion.line, portion.sku, quantity))
        require_all(Counter({each.sku: wanted}), can)
    return taken


def take_as_asked(asked: Asked, where: Whereabouts, offered: Iterable[Portion]) -> list[Portion]:
    """Takes what it can of the units that are `where`, and lowers `asked` by it."""
    on_line: dict[str, list[Portion]] = {}
    for portion in offered:
        on_line.setdefault(portion.line, []).append(portion)
    taken: list[Portion] = []
    for (place, line), skus in asked.items():
        for line_id in ([line] if line else list(on_line)) if place in (None, where) else ():
            if found := take(skus, on_line.get(line_id, ())):
                on_line[line_id] = without(on_line[line_id], found)
                taken += found
    return taken


def require_all(wanted: Counter[str], can: str) -> None:
    """Refuses if anything is still wanted."""
    for sku, missing in (+wanted).items():
        raise Conflict(f"That is {missing} more of {sku} than can be {can}.", code="exceeds_quantity", sku=sku)


def credited(history: History) -> Counter[str]:
    """Units of each line that are on a credit note, whatever for."""
    return count(Units(line.line, line.quantity) for note in history.credit_notes for line in note.lines)


def credited_on(history: History, return_id: str) -> list[Portion]:
    return [
        Portion(line.line, each.sku, each.quantity)
        for note in history.credit_notes
        for line in note.lines
        for each in line.units
        if each.return_id == return_id
    ]


def uncredited_gone(history: History) -> Counter[str]:
    """Units of each line that have left the shop and are on no credit note."""
    ordered = Counter({line.id: line.quantity for line in history.lines.values()})
    return ordered - by_line(history.within("open", "packed")) - credited(history)


def uncredited_lost(history: History) -> list[Portion]:
    there = history.within("lost")
    return take(count(there), there, uncredited_gone(history))


def uncredited_received(history: History) -> Counter[str]:
    """The same without lost units, which keep their own claim to a refund or a replacement."""
    return uncredited_gone(history) - by_line(history.within("lost"))


def uncredited_on_returns(history: History) -> dict[str, list[Portion]]:
    """By return, those still on their way back first. Units that were exchanged or never came are not on it."""
    on_return: dict[str, list[Portion]] = {}
    for change in history.unit_changes:
        joins, leaves = change.target == "returning", (change.source, change.target) in _LEAVING_A_RETURN
        if joins or leaves:
            portion = Portion(change.line, change.sku, change.quantity if joins else -change.quantity)
            on_return.setdefault(str(change.reference), []).append(portion)
    room, found = uncredited_received(history), {}
    for return_id, portions in reversed(on_return.items()):
        there = without(portions, credited_on(history, return_id))
        found[return_id] = take(count(there), there, room)
        room -= by_line(found[return_id])
    return found


def uncredited_with_shopper(history: History) -> list[Portion]:
    on_returns = (portion for portions in uncredited_on_returns(history).values() for portion in portions)
    there = history.within("shipped")
    return take(count(there), there, uncredited_received(history) - by_line(on_returns))


_LEAVING_A_RETURN = (("returning", "shipped"), ("returned", "open"))
