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
_ISSUED = select(_d.order_id, _d.kind, _d.credit_id, _d.revision_id).where(among(_d.order_id, "ids"))
_behind_from = select(_b.position).where(_b.subscriber == "invoices").scalar_subquery()
_UNSEEN = select(_e.subject, _e.type, _e.data).where(
    among(_e.subject, "ids"),
    (_e.type == "order.placed") | (_e.type == "order.edited") | (_e.type == "refund.created"),
    _e.position.is_(None) | (_e.position >= _behind_from),
)


class Register:
    """The documents of some orders, counting those that background work has yet to issue."""

    def __init__(self, tx: Tx, ids: Sequence[str]) -> None:
        self._issued = grouped(tx.all(_ISSUED, ids=ids), "order_id")
        self._unseen = grouped(tx.all(_UNSEEN, ids=ids), "subject")

    def breaches(self, history: History, own: Figures) -> Iterator[Breach]:
        amounts: dict[tuple[str, str | None], int] = {("invoice", None): history.terms.quote.totals.total}
        amounts |= {("invoice", each.id): each.terms.quote.totals.total for each in history.revisions}
        amounts |= {("credit_note", note.id): -note.amount for note in history.credit_notes}
        entered = Counter((row.kind, row.credit_id or row.revision_id) for row in self._issued[history.id])
        for kind, source in entered.keys() - amounts.keys():
            yield "money_adds_up", f"It has a document ({kind}) for {source}, which is not among its records."
        for event in self._unseen[history.id]:
            is_credit = event.type == "refund.created"
            key = ("credit_note", event.data["refund_id"]) if is_credit else ("invoice", event.data.get("edit_id"))
            entered[key] = entered[key] or 1
        net = sum(amounts.get(key, 0) * times for key, times in entered.items())
        if net != (sold := own.held.total() - own.excess + own.due):
            charged = "invoices" if history.revisions else "invoice"
            yield "money_adds_up", f"Its {charged} less its credit notes is {net}, but the shop kept or is owed {sold}."
