"""An order's credit notes against the units and shipping that they are for."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from tillwright.audit.faults import Breach, differences
from tillwright.audit.figures import Figures, by_sku, price_changes, worth_of
from tillwright.orders.history import History
from tillwright.orders.records import CreditLine
from tillwright.orders.snapshot import Line


def breaches(history: History, own: Figures, step: int | None) -> Iterator[Breach]:
    """`step` is the least that its payments can move, or None where their provider is not set up here."""
    for message in chain(
        _lines(history, own), _given_up(history), _on_returns(history), _shipping(history), _amounts(history, own, step)
    ):
        yield "money_adds_up", message


def _lines(history: History, own: Figures) -> Iterator[str]:
    credited: Counter[str] = Counter()
    entries = ((note.id, entry) for note in history.credit_notes for entry in note.lines)
    for note_id, entry in sorted(entries, key=lambda each: each[1].credited_before):
        line, before = history.lines.get(entry.line), credited[entry.line]
        credited[entry.line] = after = before + entry.quantity
        if line is None or after <= before or entry.credited_before != before:
            yield f"Credit note {note_id} credits units of {entry.sku} that were not there to credit."
        elif (entry.amount, entry.tax) != _worth(line, entry):
            yield f"Credit note {note_id} does not credit {entry.sku} at what its units were worth."
        if (named := by_sku(entry.units).total()) != entry.quantity:
            yield f"Credit note {note_id} credits {entry.quantity} of {entry.sku}, but says where {named} were."
    for key, line in history.lines.items():
        if credited[key] > (gone := line.quantity - own.of_line(key, "open", "packed")):
            yield f"{credited[key]} of {line.sku} are credited, but only {gone} can have been."
        if credited[key] < (given_up := own.of_line(key, "canceled", "written_off")):
            yield f"{given_up} of {line.sku} are canceled or written off, but only {credited[key]} are credited."


def _worth(line: Line, entry: CreditLine) -> tuple[int, int]:
    """A gift card that was issued is worth what was left on it."""
    if not line.gift_card:
        return worth_of(line, entry.credited_before, entry.quantity)
    return sum(each.voided if each.card_id else each.quantity * line.unit_price for each in entry.units), 0


def _given_up(history: History) -> Iterator[str]:
    for note in history.credit_notes:
        for where, bucket in (("unsent", "canceled"), ("lost", "written_off")):
            named = by_sku(each for line in note.lines for each in line.units if each.where == where)
            moved = by_sku(move for move in history.unit_changes if (move.reference, move.target) == (note.id, bucket))
            yield from differences(f"Credit note {note.id}: {where} units", named, moved)


def _on_returns(history: History) -> Iterator[str]:
    """A unit on a return is refunded once, or else exchanged."""
    there: Counter[tuple[str | None, str, str]] = Counter()
    credited: Counter[tuple[str | None, str, str]] = Counter()
    for move in history.unit_changes:
        sign = (move.target == "returning") - (move.source == "returned")
        there[move.reference, move.line, move.sku] += sign * move.quantity
    for line in (line for note in history.credit_notes for line in note.lines):
        for each in line.units:
            credited[each.return_id, line.line, each.sku] += each.quantity if each.where == "on_return" else 0
    for key, quantity in credited.items():
        if quantity > there[key]:
            yield f"Return {key[0]} has {there[key]} of {key[2]} to refund, but {quantity} are credited."


def _shipping(history: History) -> Iterator[str]:
    quotes = (history.terms.quote, *(revision.terms.quote for revision in history.revisions))
    charges = [quote.shipping.total for quote in quotes if quote.shipping]
    credited = sum(note.shipping for note in history.credit_notes)
    if credited > sum(charges):
        yield "More shipping is credited than was charged."
    if credited < (earlier := sum(charges[:-1])):
        yield f"Its shipping was charged again, but only {credited} of the earlier {earlier} is credited."


def _amounts(history: History, own: Figures, step: int | None) -> Iterator[str]:
    notes = history.credit_notes
    for note in notes:
        if min(note.shipping, note.goodwill, note.amount) < 0:
            yield f"Credit note {note.id} has parts that do not fit its amount."
    given = sum(note.amount - note.in_error for note in notes)
    due = sum(note.shipping + note.goodwill + sum(line.amount for line in note.lines) for note in notes)
    # They fall short only by the odd units that a provider cannot move, or when there is no money left to draw on.
    is_spent = 0 < own.captured.total() <= sum(refund.amount for refund in history.refunds)
    is_capped = _reached_its_floor(history) or is_spent or history.disputes
    if given > due or (step and due - given >= step and not is_capped):
        yield f"Its credit notes come to {given}, but what they are for is worth {due}."


def _reached_its_floor(history: History) -> bool:
    """Whether a credit note left nothing but standing gift cards, and what its own edit added at a new price."""
    on_cards = {line.id: line.total for line in history.lines.values() if line.gift_card}
    added = {
        revision.credit_note_id: revision.terms.quote.totals.total
        - sum(history.lines[line].total for line in revision.terms.swaps)
        for revision in history.revisions
    }
    cost, standing = history.terms.quote.totals.total, sum(on_cards.values())
    notes = {note.id: note for note in history.credit_notes}
    for record, change in price_changes(history).items():
        cost += change
        if note := notes.get(record):
            standing -= sum(line.amount for line in note.lines if line.line in on_cards)
            if cost <= standing + added.get(record, 0):
                return True
    return False
