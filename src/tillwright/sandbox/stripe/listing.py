"""Lists of sessions, payments, refunds and disputes."""

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.paging import Window, list_body
from tillwright.sandbox.stripe.records import CHARGE, INTENT, SESSION
from tillwright.sandbox.stripe.tables import objects
from tillwright.sandbox.wire import Json


def list_objects(ledger: Ledger, kind: str, params: Json, url: str) -> Json:
    of_kind = objects.c.kind == kind
    window = Window.of(ledger.connection, objects, params, of_kind)
    if INTENT in params or CHARGE in params:
        found = [each for each in _of_payment(ledger, kind, params) if window.admits(each["created"], each.seq)]
        records, has_more = window.cut(found)
    else:
        query = Ledger.sql.records.where(of_kind)
        if "status" in params:
            query = query.where(objects.c.status == params["status"])
        rows = list(window.fetch(ledger.connection, objects, query))
        rows, has_more = window.cut(rows[::-1] if window.backwards else rows)
        records = ledger.remember(rows)
        if "expand" in params:
            ledger.load_families({record.family for record in records})
    return list_body(url, [record.body for record in records], has_more)


def _of_payment(ledger: Ledger, kind: str, params: Json) -> list[Record]:
    filters = {name: params[name] for name in (INTENT, CHARGE, "status") if name in params}
    parent = INTENT if INTENT in params else CHARGE
    payment = ledger.find(params[parent]) if kind == SESSION else ledger.get(parent, params[parent], parent)
    relatives = ledger.relatives(payment, kind) if payment else []
    return [each for each in relatives if all(each[name] == value for name, value in filters.items())]
