"""Which operation answers which request."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tillwright.sandbox.stripe import events, intents, labels, parameters, refunds, sessions
from tillwright.sandbox.stripe.errors import RefusalError
from tillwright.sandbox.stripe.expansion import list_of
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.listing import list_objects
from tillwright.sandbox.stripe.paging import page_of_items
from tillwright.sandbox.stripe.records import CHARGE, DISPUTE, EVENT, INTENT, REFUND, SESSION
from tillwright.sandbox.stripe.shapes import Shape
from tillwright.sandbox.wire import Json


@dataclass(frozen=True, slots=True)
class Arguments:
    path: str
    object_id: str
    params: Json
    public_url: str


Operation = Callable[[Ledger, Arguments], Json]


@dataclass(frozen=True, slots=True)
class Route:
    pattern: re.Pattern[str]
    shape: Shape
    returns: str
    operation: Operation


def _route(line: str, shape: Shape, returns: str, operation: Operation) -> Route:
    return Route(re.compile(line.replace("{id}", r"(\w+)")), shape, returns, operation)


def _retrieval(path: str, kind: str) -> Route:
    return _route(
        f"GET {path}/{{id}}",
        parameters.EXPAND_ONLY,
        kind,
        lambda ledger, to: ledger.get(kind, to.object_id).body,
    )


def _listing(path: str, kind: str, shape: Shape) -> Route:
    return _route(f"GET {path}", shape, list_of(kind), lambda ledger, to: list_objects(ledger, kind, to.params, path))


def _create_session(ledger: Ledger, given: Arguments) -> Json:
    return sessions.create(ledger, given.params, given.public_url).body


def _expire_session(ledger: Ledger, given: Arguments) -> Json:
    return sessions.expire(ledger, ledger.get(SESSION, given.object_id)).body


def _list_line_items(ledger: Ledger, given: Arguments) -> Json:
    return page_of_items(sessions.line_items(ledger.get(SESSION, given.object_id)), given.params, given.path)


def _update_intent(ledger: Ledger, given: Arguments) -> Json:
    return labels.update(ledger, ledger.get(INTENT, given.object_id), given.params).body


def _capture(ledger: Ledger, given: Arguments) -> Json:
    return intents.capture(ledger, ledger.get(INTENT, given.object_id), given.params).body


def _cancel(ledger: Ledger, given: Arguments) -> Json:
    intent = ledger.get(INTENT, given.object_id)
    return intents.void(ledger, intent, given.params.get("cancellation_reason")).body


def _create_refund(ledger: Ledger, given: Arguments) -> Json:
    return refunds.create(ledger, given.params).body


def _list_events(ledger: Ledger, given: Arguments) -> Json:
    return events.list_events(ledger, given.params, given.path)


def _retrieve_event(ledger: Ledger, given: Arguments) -> Json:
    return events.retrieve(ledger, given.object_id)


_ROUTES = (
    _route("POST /v1/checkout/sessions", parameters.CREATE_SESSION, SESSION, _create_session),
    _retrieval("/v1/checkout/sessions", SESSION),
    _listing("/v1/checkout/sessions", SESSION, parameters.LIST_SESSIONS),
    _route("POST /v1/checkout/sessions/{id}/expire", parameters.EXPAND_ONLY, SESSION, _expire_session),
    _route("GET /v1/checkout/sessions/{id}/line_items", parameters.LIST_LINE_ITEMS, "item", _list_line_items),
    _retrieval("/v1/payment_intents", INTENT),
    _listing("/v1/payment_intents", INTENT, parameters.LIST_INTENTS),
    _route("POST /v1/payment_intents/{id}", parameters.UPDATE_INTENT, INTENT, _update_intent),
    _route("POST /v1/payment_intents/{id}/capture", parameters.CAPTURE, INTENT, _capture),
    _route("POST /v1/payment_intents/{id}/cancel", parameters.CANCEL, INTENT, _cancel),
    _retrieval("/v1/charges", CHARGE),
    _route("POST /v1/refunds", parameters.CREATE_REFUND, REFUND, _create_refund),
    _retrieval("/v1/refunds", REFUND),
    _listing("/v1/refunds", REFUND, parameters.LIST_BY_PAYMENT),
    _retrieval("/v1/disputes", DISPUTE),
    _listing("/v1/disputes", DISPUTE, parameters.LIST_BY_PAYMENT),
    _route("GET /v1/events", parameters.LIST_EVENTS, list_of(EVENT), _list_events),
    _route("GET /v1/events/{id}", parameters.EXPAND_ONLY, EVENT, _retrieve_event),
)


def resolve(method: str, path: str) -> tuple[Route, str]:
    """The route, and the id in its path if it has one."""
    line = f"{method} {path}"
    for route in _ROUTES:
        if match := route.pattern.fullmatch(line):
            return route, "".join(match.groups())
    raise RefusalError(f"Unrecognized request URL ({method}: {path}).", status=404)
