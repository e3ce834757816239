"""The two things that PayPal lists: events and disputes. It has no list of orders or of payments."""

from collections.abc import Mapping
from datetime import datetime
from urllib.parse import urlencode

from sqlalchemy import select

from tillwright.sandbox.account import EVENT_RETENTION
from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import views
from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.paypal.ledger import DISPUTE, TABLES, Ledger
from tillwright.sandbox.wire import Json, from_json

Query = Mapping[str, str]
_NEWEST = 10**18


def events(ledger: Ledger, query: Query, url: str) -> Json:
    """Newest first. The link to the next page names where this one ended."""
    e, size = TABLES.events.c, _number(query, "page_size", 10, most=300)
    since = max(_seconds(query, "start_time", 0), ledger.now - EVENT_RETENTION)
    period = e.created.between(since, _seconds(query, "end_time", ledger.now))
    wanted = select(e.seq, e.body).where(period, e.seq < _number(query, "index_id", _NEWEST, most=_NEWEST))
    rows = ledger.connection.execute(wanted.order_by(e.seq.desc()).limit(size + 1)).all()
    links = [_next(url, query, index_id=rows[size - 1].seq)] if len(rows) > size else []
    return {"events": [from_json(row.body) for row in rows[:size]], "count": len(rows[:size]), "links": links}


def disputes(ledger: Ledger, query: Query, url: str) -> Json:
    size, page = _number(query, "page_size", 10, most=50), _number(query, "page", 1, most=50)
    if capture_id := query.get("disputed_transaction_id"):
        capture = ledger.find(capture_id)
        found = [each for each in ledger.all(capture, DISPUTE) if each["parent"] == capture_id] if capture else []
    else:
        found = every(ledger, DISPUTE)
    since = _seconds(query, "update_time_after", 0)
    found = [each for each in reversed(found) if each["updated"] >= since][(page - 1) * size :]
    items = [views.dispute_summary(ledger.order_of(each), each) for each in found[:size]]
    return {"items": items, "links": [_next(url, query, page=page + 1)] if len(found) > size else []}


def every(ledger: Ledger, kind: str) -> list[Record]:
    """Oldest first."""
    o = TABLES.objects.c
    return ledger.remember(ledger.connection.execute(ledger.sql.records.where(o.kind == kind).order_by(o.seq)))


def _next(url: str, query: Query, **position: int) -> Json:
    return views.link("next", f"{url}?{urlencode({**query, **position})}")


def _number(query: Query, name: str, default: int, most: int) -> int:
    text = query.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 0 < int(text) <= most):
        raise PayPalError("INVALID_PARAMETER_VALUE", 400, name)
    return int(text)


def _seconds(query: Query, name: str, default: int) -> int:
    try:
        return int(datetime.fromisoformat(query[name]).timestamp()) if name in query else default
    except ValueError:
        raise PayPalError("INVALID_PARAMETER_SYNTAX", 400, name) from None
