"""Reading the event log."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from sqlalchemy import Connection, func, select

from tillwright.sandbox.account import EVENT_RETENTION
from tillwright.sandbox.stripe.errors import NotFoundError, ParameterError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.paging import Window, list_body
from tillwright.sandbox.stripe.records import EVENT
from tillwright.sandbox.stripe.tables import events
from tillwright.sandbox.wire import Json, from_json

_SELECT = select(*events.c["created", "seq", "body", "due_at"])


def retrieve(ledger: Ledger, event_id: str) -> Json:
    query = _SELECT.where(events.c.id == event_id, events.c.created >= ledger.now - EVENT_RETENTION)
    row = ledger.connection.execute(query).first()
    if row is None:
        raise NotFoundError(EVENT, event_id)
    return _body(row)


def list_events(ledger: Ledger, params: Json, url: str) -> Json:
    kept = events.c.created >= ledger.now - EVENT_RETENTION
    window = Window.of(ledger.connection, events, params, kept)
    recent = _SELECT.where(kept)
    types = _types_asked(ledger.connection, params)
    # One index range per type stays quick however common or rare each type is.
    queries = [recent] if types is None else [recent.where(events.c.type == name) for name in types]
    rows = [row for query in queries for row in window.fetch(ledger.connection, events, query)]
    page, has_more = window.cut(sorted(rows, key=lambda row: (row.created, row.seq), reverse=True))
    return list_body(url, [_body(row) for row in page], has_more)


def oldest_first(ledger: Ledger) -> list[Json]:
    query = _SELECT.where(events.c.created >= ledger.now - EVENT_RETENTION).order_by(events.c.seq)
    return [_body(row) for row in ledger.connection.execute(query)]


def _body(row: Any) -> Json:
    return {**from_json(row.body), "pending_webhooks": int(row.due_at is not None)}


def _types_asked(connection: Connection, params: Json) -> set[str] | None:
    if "type" in params and "types" in params:
        message = "You may only specify one of these parameters: type, types."
        raise ParameterError(message, code="parameters_exclusive")
    if "*" in params.get("type", ""):
        pattern = re.sub(r"[?\[]", r"[\g<0>]", params["type"])
        return {name for name in _types_logged(connection) if fnmatchcase(name, pattern)}
    names = [params["type"]] if "type" in params else params.get("types")
    return None if names is None else {name for name in names if name.isprintable()}


def _types_logged(connection: Connection) -> Iterator[str]:
    """Hops along the index from one type to the next, where DISTINCT would read all of it."""
    name: str | None = ""
    while name := connection.scalar(select(func.min(events.c.type)).where(events.c.type > name)):
        yield name
