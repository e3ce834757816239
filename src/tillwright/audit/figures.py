"""The audit's own arithmetic for one order.

It reads only stored records, and repeats on purpose what `orders` works out: shared code would share its mistakes.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from tillwright.orders.history import History
from tillwright.pricing import QuoteLine


class Counted(Protocol):
    @property
    def sku(self) -> str: ...
    @property
    def quantity(self) -> int: ...


def by_sku(entries: Iterable[Counted]) -> Counter[str]:
    counted: Counter[str] = Counter()
    for entry in entries:
        counted[entry.sku] += entry.quantity
    return counted


def worth_of(line: QuoteLine, before: int, quantity: int) -> tuple[int, int]:
    """The total and tax of some of a line's units, when `before` of them have been credited."""

    def share(cost: int, part: int) -> int:
        quotient, remainder = divmod(cost * part, line.quantity)
        return quotient + (remainder * 2 >= line.quantity)

    total, tax = (share(cost, before + quantity) - share(cost, before) for cost in (line.total, line.tax))
    return total, tax


def oldest_first(ids: Iterable[str]) -> list[str]:
    """Ids of any kind, which all begin with the time."""
    return sorted(ids, key=lambda key: key.partition("_")[2])


def price_changes(history: History) -> dict[str, int]:
    """What each edit charged and each credit note took off, by id and oldest first."""
    changes = {revision.id: revision.terms.quote.totals.total for revision in history.revisions}
    changes |= {note.id: note.in_error - note.amount for note in history.credit_notes}
    return {key: changes[key] for key in oldest_first(changes)}


@dataclass(frozen=True)
class Figures:
    cost: int  # as placed and edited, less credit notes
    captured: Counter[str]  # this and the next two are by payment
    refunded: Counter[str]
    held: Counter[str]  # captured, less refunds made or being asked for
    paid_out: Counter[str | None]  # by refund
    charged_back: Counter[str]
    places: Counter[tuple[str, str, str]]  # units by bucket, line and SKU

    @property
    def due(self) -> int:
        return max(0, self.cost - self.held.total())

    @property
    def excess(self) -> int:
        return max(0, self.held.total() - self.cost)

    @property
    def owed_back(self) -> int:
        return max(0, self.excess - self.charged_back.total())

    @property
    def buckets(self) -> set[str]:
        return {bucket for (bucket, _, _), quantity in self.places.items() if quantity}

    def of_line(self, line_id: str, *buckets: str) -> int:
        return sum(n for (bucket, line, _), n in self.places.items() if line == line_id and bucket in buckets)


def work_out(history: History) -> Figures:
    cost = max(0, history.terms.quote.totals.total + sum(price_changes(history).values()))
    figures = Figures(cost, Counter(), Counter(), Counter(), Counter(), Counter(), Counter())
    for each in history.operations:
        if (each.kind, each.state) == ("capture", "succeeded"):
            figures.captured[each.payment_id] += each.amount
            figures.held[each.payment_id] += each.amount
        elif each.kind == "refund" and each.state != "failed":
            figures.refunded[each.payment_id] += 0 if each.state == "unknown" else each.amount
            figures.held[each.payment_id] -= each.amount
            figures.paid_out[each.refund_id] += each.amount
    for dispute in history.disputes:
        figures.charged_back[dispute.payment_id] += dispute.amount if dispute.state == "lost" else 0
    figures.places.update({("open", line.id, line.sku): line.quantity for line in history.lines.values()})
    for move in history.unit_changes:
        figures.places[move.source, move.line, move.sku] -= move.quantity
        figures.places[move.target, move.line, move.becomes or move.sku] += move.quantity
    return figures
