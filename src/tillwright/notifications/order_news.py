"""What a shopper is told has become of an order. Its page and its emails both read this, so that they agree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, NamedTuple

from tillwright import profile
from tillwright.after_sale import views
from tillwright.after_sale.returns import records as returns
from tillwright.after_sale.returns.records import StoredReturn
from tillwright.after_sale.returns.views import Return, UnitOutcome, as_return
from tillwright.after_sale.views import Refund
from tillwright.billing import awaiting
from tillwright.fulfillment import shipments
from tillwright.fulfillment.shipments import Shipment
from tillwright.inventory import locations
from tillwright.orders import loading, units
from tillwright.orders.history import History
from tillwright.orders.records import CreditedUnits, CreditLine, Portion
from tillwright.payments.manual import MANUAL
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.addresses import Address

# The worst first. `credited` only lowered what is to be paid.
Standing = Literal["failed", "held", "pending", "refunded", "credited", "nothing"]
STANDINGS = MappingProxyType[Standing, str](
    {
        "failed": "The refund did not go through",
        "held": "The refund is on hold while your bank's dispute is open",
        "pending": "The refund is on its way",
        "refunded": "Refunded",
        "credited": "Taken off what you are charged",
        "nothing": "Nothing to pay back",
    }
)
_UNPAID = MappingProxyType({"not_refunded": "Not refunded", "missing": "Not in the parcel, so not refunded"})


class Goods(NamedTuple):
    title: str
    variant: str
    quantity: int


class Outcome(NamedTuple):
    title: str
    variant: str
    quantity: int
    words: str


def standing(refund: Refund) -> Standing:
    if not refund.paid_out:
        return "credited" if refund.credited else "nothing"
    return "held" if refund.held else "refunded" if refund.state == "succeeded" else refund.state


def goods(history: History, portions: Iterable[Portion]) -> list[Goods]:
    """Named as the variants they really are, which after an exchange are not their lines'."""
    return [Goods(history.lines[p.line].title, _variant(history, p), p.quantity) for p in units.merged(portions)]


def credited_goods(history: History, lines: Iterable[CreditLine]) -> list[Goods]:
    return goods(history, (Portion(line.line, each.sku, each.quantity) for line in lines for each in line.units))


def _variant(history: History, portion: Portion) -> str:
    named = " / ".join(history.options_of(portion.line, portion.sku).values())
    return named or ("" if portion.sku == history.lines[portion.line].sku else portion.sku)


def return_address(tx: Tx) -> Address | None:
    """The shop's own, or else that of its first location that has one."""
    places = (place.address for place in locations.by_code(tx).values() if place.active and place.address)
    return profile.current(tx).address or next(places, None)


@dataclass(frozen=True)
class ReturnNews:
    history: History
    details: Return

    @property
    def stage(self) -> str:
        """Its state, but for one that was settled by a refund: that is how the money stands, or `partly_refunded`."""
        if self.details.state != "refunded":
            return self.details.state
        refunded = [each for each in self.details.outcomes if each.outcome == "refunded"]
        worst = _worst(self._standing(each) for each in refunded)
        if not refunded:  # its shipping alone
            worst = standing(views.as_refund(self.history, str(self.details.refund_id)))
        is_whole = len(refunded) == len(self.details.outcomes)
        return "partly_refunded" if worst == "refunded" and not is_whole else worst

    @property
    def is_told_by_its_refund(self) -> bool:
        """Whether the email about its refund leaves nothing to add."""
        details = self.details
        return details.refund_state is not None and all(each.outcome == "refunded" for each in details.outcomes)

    @property
    def outcomes(self) -> list[Outcome]:
        """What became of each unit, once it is settled."""
        history, told = self.history, []
        for each in self.details.outcomes:
            if each.outcome != "exchanged":
                told.append((Portion(each.line, each.sku, each.quantity), self._words(each)))
        for swap in history.unit_changes:
            if (swap.reference, swap.source) == (self.details.id, "returned"):
                new = Portion(swap.line, swap.becomes or swap.sku, swap.quantity)
                other = new.sku != swap.sku and (_variant(history, new) or history.lines[new.line].title)
                words = f"Exchanged for {other}" if other else "Exchanged for the same again"
                told.append((Portion(swap.line, swap.sku, swap.quantity), words))
        if self.details.edit_id and (note := history.credit_note(self.details.refund_id)):
            for line in note.lines:
                told += [(Portion(line.line, u.sku, u.quantity), "Exchanged for other items") for u in line.units]
        return [Outcome(*goods(history, [portion])[0], words) for portion, words in told]

    def _words(self, outcome: UnitOutcome) -> str:
        if outcome.outcome in _UNPAID:
            return _UNPAID[outcome.outcome]
        found = self._standing(outcome)
        return "Already paid back" if (found, self.details.state) == ("refunded", "closed") else STANDINGS[found]

    def _standing(self, outcome: UnitOutcome) -> Standing:
        """Of the refunds that paid for these units: on this return, or else before the shopper sent them."""
        credited: list[tuple[str, CreditedUnits]] = [
            (note.id, each)
            for note in self.history.credit_notes
            for line in note.lines
            for each in line.units
            if line.line == outcome.line
        ]
        paying = [(note_id, e) for note_id, e in credited if (e.return_id, e.sku) == (self.details.id, outcome.sku)]
        if sum(each.quantity for _, each in paying) < outcome.quantity:
            paying += [(note_id, each) for note_id, each in credited if each.where == "with_shopper"]
        return _worst(standing(views.as_refund(self.history, note_id)) for note_id, _ in paying)


def _worst(standings: Iterable[Standing]) -> Standing:
    return min(standings, key=list(STANDINGS).index, default="nothing")


@dataclass(frozen=True)
class OrderNews:
    history: History
    shipments: Sequence[Shipment]
    stored_returns: Sequence[StoredReturn]
    return_address: Address | None

    @property
    def stage(self) -> str:
        """Its state, told apart further by where its shipments are."""
        history, state = self.history, self.history.state
        found = {shipment.state for shipment in self.shipments} - {"lost", "canceled"}
        if state in ("paid", "partially_fulfilled") and history.needs_review:
            return "in_review"
        if state in ("paid", "partially_fulfilled") and "ready" in found:
            return "ready"
        if state == "partially_fulfilled" and history.collected_in_person and "delivered" in found:
            return "partly_collected"
        if state == "partially_fulfilled" and not found & {"dispatched", "delivered"}:
            return "paid"  # all that has gone was lost, or needed no shipment
        if state == "fulfilled" and found == {"delivered"}:
            return "collected" if history.collected_in_person else "delivered"
        return "sent" if state == "fulfilled" and found else state

    @property
    def payment(self) -> Literal["settled", "reserved", "processing", "awaited", "lapsed"]:
        """How what the order still owes stands."""
        history = self.history
        if not history.balance.outstanding:
            return "settled"
        if history.balance.is_secured:
            return "reserved"
        if awaiting.from_staff(history):
            return "awaited"
        return "processing" if any(payment.state == "pending" for payment in history.payments) else "lapsed"

    @property
    def is_paid_by_hand(self) -> bool:
        """Whether the shop's own payment instructions apply."""
        awaited = awaiting.from_staff(self.history)
        return awaited is not None and awaited.method == MANUAL

    @property
    def returns(self) -> list[ReturnNews]:
        return [ReturnNews(self.history, as_return(self.history, each)) for each in self.stored_returns]

    @property
    def refunds(self) -> list[tuple[Refund, Standing]]:
        return [(refund, standing(refund)) for refund in views.refunds_of(self.history) if refund.amount]

    def paid_out(self, *standings: Standing) -> int:
        return sum(refund.paid_out for refund, found in self.refunds if found in standings)

    def goods(self, portions: Iterable[Portion]) -> list[Goods]:
        return goods(self.history, portions)

    def variant(self, line_id: str, sku: str) -> str:
        return _variant(self.history, Portion(line_id, sku, 1))

    def line_of(self, sku: str) -> str:
        """The first line that has had units of this SKU."""
        return next(line for _, line, found in self.history.units() if found == sku)


def of_orders(ctx: Context, order_ids: Collection[str]) -> dict[str, OrderNews]:
    """By id. The caller has checked that the shopper may read them."""
    sent: dict[str, list[Shipment]] = defaultdict(list)
    sent_back: dict[str, list[StoredReturn]] = defaultdict(list)
    with ctx.read() as tx:
        for shipment in shipments.of_orders(tx, order_ids):
            sent[shipment.order_id].append(shipment)
        for returned in returns.of_orders(tx, order_ids):
            sent_back[returned.order_id].append(returned)
        histories, address = loading.load_many(tx, order_ids), return_address(tx)
    return {each.id: OrderNews(each, sent[each.id], sent_back[each.id], address) for each in histories}
