"""Reads orders with their records, in a fixed number of statements for any number of orders."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Select, Table, bindparam, select

from tillwright.errors import NotFound
from tillwright.orders import tables
from tillwright.orders.history import History
from tillwright.orders.records import Amendment, CreditNote, StoredRefund, UnitChange
from tillwright.orders.snapshot import Revision
from tillwright.payments import records
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among

_o = tables.orders.c
ORDERS = select(_o.number, _o.id, _o.checkout_id, _o.customer_id, _o.placed_at, _o.review_reasons, _o.contact, _o.terms)
_BY_IDS = ORDERS.where(among(_o.id, "ids")).order_by(_o.number)
_BY_ID = ORDERS.where(_o.id == bindparam("order"))
_LOCKED = _BY_ID.with_for_update(key_share=True)
_ID_BY_NUMBER = select(_o.id).where(_o.number == bindparam("number"))


def records_of_orders(table: Table, record: type[Struct]) -> Select[Any]:
    """Selects a table's rows for the orders in `ids`, oldest first, in the record's field order."""
    columns = (table.c[name] for name in record.__struct_fields__)
    return select(*columns).where(among(table.c.order_id, "ids")).order_by(table.c.order_id, table.c.id)


_REVISIONS = records_of_orders(tables.revisions, Revision)
_RECORDS = tuple(
    (attribute, record, records_of_orders(table, record))
    for attribute, table, record in (
        ("unit_changes", tables.unit_changes, UnitChange),
        ("credit_notes", tables.credit_notes, CreditNote),
        ("refunds", tables.refunds, StoredRefund),
        ("amendments", tables.amendments, Amendment),
        ("payments", records.payments, records.Payment),
        ("operations", records.operations, records.Operation),
        ("disputes", records.disputes, records.Dispute),
    )
)


def with_records(tx: Tx, rows: Sequence[Row]) -> list[History]:
    """`rows` come from a statement built on `ORDERS`."""
    histories = {row.id: History(*row) for row in rows}
    for row in tx.all(_REVISIONS, ids=list(histories)) if histories else ():
        histories[row.order_id].revise(Revision(*row))
    for attribute, record, statement in _RECORDS if histories else ():
        for row in tx.all(statement, ids=list(histories)):
            getattr(histories[row.order_id], attribute).append(record(*row))
    return list(histories.values())


def load_many(tx: Tx, order_ids: Iterable[str]) -> list[History]:
    return with_records(tx, tx.all(_BY_IDS, ids=list(order_ids)))


def load(tx: Tx, order_id: str, *, lock: bool = False) -> History:
    """By id, or by number such as `1001` or `#1001`."""
    if (number := as_number(order_id)) is not None:
        order_id = tx.scalar(_ID_BY_NUMBER, number=number) or ""
    for history in with_records(tx, tx.all(_LOCKED if lock else _BY_ID, order=order_id)):
        return history
    raise NotFound("There is no such order.")


def as_number(text: str) -> int | None:
    digits = text.strip().removeprefix("#")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None


def require_row(tx: Tx, table: Table, record_id: str, noun: str) -> Row:
    """A shipment, return or credit note by its own id."""
    row = tx.get(table, record_id)
    if row is None:
        raise NotFound(f"There is no such {noun}.")
    return row
