"""The register of invoices and credit notes against the money that each order came to."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import select

from tillwright.audit.faults import Breach, grouped
from tillwright.audit.figures import Figures
from tillwright.invoices.register import documents
from tillwright.orders.history import History
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among
from tillwright.runtime.outbox.events import events
from tillwright.runtime.outbox.subscribers import backlogs

_d, _e, _b = documents.c, events.c, backlogs.c
_ISSUED = select(_d.order_id, _d.kind, _d.credit_id).where(among(_d.order_id, "ids"))
_behind_from = select(_b.position).where(_b.subscriber == "invoices").scalar_subquery()
_UNSEEN = select(_e.subject, _e.type, _e.data).where(
    among(_e.subject, "ids"),
    (_e.type == "order.placed") | (_e.type == "refund.created"),
    _e.position.is_(None) | (_e.position >= _behind_from),
)


class Register:
    """The documents of some orders, counting those that background work has yet to issue."""

    def __init__(self, tx: Tx, ids: Sequence[str]) -> None:
        self._issued = grouped(tx.all(_ISSUED, ids=ids), "order_id")
        self._unseen = grouped(tx.all(_UNSEEN, ids=ids), "subject")

    def breaches(self, history: History, own: Figures) -> Iterator[Breach]:
        amounts: dict[tuple[str, str | None], int] = {("invoice", None): history.terms.quote.totals.total}
        amounts |= {("credit_note", note.id): -note.amount for note in history.credit_notes}
        entered = Counter((row.kind, row.credit_id) for row in self._issued[history.id])
        for kind, note_id in entered.keys() - amounts.keys():
            yield "money_adds_up", f"It has a document ({kind}) for {note_id}, which is not among its records."
        for event in self._unseen[history.id]:
            key = ("invoice", None) if event.type == "order.placed" else ("credit_note", event.data["refund_id"])
            entered[key] = entered[key] or 1
        net = sum(amounts.get(key, 0) * times for key, times in entered.items())
        if net != (sold := own.held.total() - own.excess + own.due):
            yield "money_adds_up", f"Its invoice less its credit notes is {net}, but the shop kept or is owed {sold}."
