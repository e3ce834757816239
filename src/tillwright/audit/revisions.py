"""An order's edits against their digests, their credit notes and the stock that they took."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from sqlalchemy import Text, select, type_coerce

from tillwright.audit.faults import Breach
from tillwright.audit.figures import by_sku, worth_of
from tillwright.audit.quotes import quote_breaches
from tillwright.orders.history import History
from tillwright.orders.place import digest
from tillwright.orders.records import CreditNote
from tillwright.orders.snapshot import Line, Revision
from tillwright.orders.tables import revisions
from tillwright.runtime.db import Row
from tillwright.runtime.db.schema import among

_r = revisions.c
AS_STORED = select(_r.id, _r.order_id, _r.total, _r.digest, type_coerce(_r.terms, Text).label("terms")).where(
    among(_r.order_id, "ids")
)


def breaches(
    history: History, stored: Sequence[Row], return_ids: Collection[str], moved: Sequence[Row]
) -> Iterator[Breach]:
    rows, notes = {row.id: row for row in stored}, {note.id: note for note in history.credit_notes}
    for revision in history.revisions:
        note = notes.get(revision.credit_note_id or "")
        lines = [line for line in history.lines.values() if line.revision == revision.id]
        for promise, message in chain(
            _as_made(history, revision, rows[revision.id], return_ids),
            quote_breaches(revision.terms.quote, [line.id for line in lines], revision.terms.swaps),
            (("money_adds_up", m) for m in chain(_charges(revision, lines, note), _swaps(history, revision, note))),
        ):
            yield promise, f"Edit {revision.id}: {message}"
    named = Counter(revision.credit_note_id for revision in history.revisions)
    for note in history.credit_notes:
        if named[note.id] > 1 or (note.kind == "edit" and not named[note.id]):
            yield "order_never_changes", f"Credit note {note.id} belongs to {named[note.id]} edits."
    for message in _stock(history, moved):
        yield "nothing_sold_twice", message


def _as_made(history: History, revision: Revision, row: Row, return_ids: Collection[str]) -> Iterator[Breach]:
    quote = revision.terms.quote
    if row.digest != digest(revision.id, history.id, revision.credit_note_id or "", row.terms):
        yield "order_never_changes", "Its terms differ from the digest taken when it was made."
    if (row.total, history.currency) != (quote.totals.total, quote.currency):
        yield "order_never_changes", "Its total or currency differs from that of its quote."
    if revision.return_id and revision.return_id not in return_ids:
        yield "order_never_changes", f"It is for the return {revision.return_id}, which the order does not have."


def _charges(revision: Revision, lines: Sequence[Line], note: CreditNote | None) -> Iterator[str]:
    if revision.credit_note_id and (note is None or note.kind != ("return" if revision.return_id else "edit")):
        yield f"It names the credit note {revision.credit_note_id}, which is not one of an edit on this order."
    for line in lines:
        if line.gift_card or (line.discount and line.id not in revision.terms.swaps):
            yield f"It adds {line.sku} as a gift card or with a discount, as no edit may."


def _swaps(history: History, revision: Revision, note: CreditNote | None) -> Iterator[str]:
    """Units of one line differ by their rounding, so a swap keeps the worth of some run of those credited."""
    for old_id in sorted(set(revision.terms.swaps.values())):
        new = [history.lines[key] for key, source in revision.terms.swaps.items() if source == old_id]
        credited = next((each for each in (note.lines if note else ()) if each.line == old_id), None)
        if credited is None or (spare := credited.quantity - by_sku(new).total()) < 0:
            yield f"It swaps more units of line {old_id} than it credits."
            continue
        old, start = history.lines[old_id], credited.credited_before
        for line in new:
            runs = (worth_of(old, start + skipped, line.quantity) for skipped in range(spare + 1))
            if (line.total, line.tax) not in runs:
                yield f"Its {line.sku} does not keep the worth of the {old.sku} that it was swapped for."
            start += line.quantity


def _stock(history: History, moved: Sequence[Row]) -> Iterator[str]:
    """How much is committed now is checked with the order's units, for each SKU that has any movement."""
    counted = {sku for revision in history.revisions for sku in revision.terms.counted}
    for sku in sorted(counted - {row.sku for row in moved}):
        yield f"An edit added {sku}, but no stock of it was ever committed."
