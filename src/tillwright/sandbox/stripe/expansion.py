"""`expand`: replacing ids with the objects they name."""

from types import MappingProxyType

from tillwright.sandbox.stripe import sessions
from tillwright.sandbox.stripe.errors import ParameterError
from tillwright.sandbox.stripe.ledger import Ledger
from tillwright.sandbox.stripe.paging import page_of_items
from tillwright.sandbox.stripe.records import CHARGE, DISPUTE, INTENT, REFUND, SESSION
from tillwright.sandbox.wire import Json

_DEEPEST = 4


def list_of(kind: str) -> str:
    return f"list of {kind}"


_LINKS = MappingProxyType(
    {
        (SESSION, "payment_intent"): INTENT,
        (SESSION, "line_items"): list_of("item"),
        (INTENT, "latest_charge"): CHARGE,
        (CHARGE, "payment_intent"): INTENT,
        (CHARGE, "refunds"): list_of(REFUND),
        **{(kind, link): link for kind in (REFUND, DISPUTE) for link in (CHARGE, INTENT)},
        **{(list_of(kind), "data"): kind for kind in (SESSION, INTENT, REFUND, DISPUTE)},
    }
)


def check(kind: str, paths: list[str]) -> None:
    """Done before the operation, so that a bad path cannot hide its effect."""
    for path in paths:
        steps = path.split(".")
        if len(steps) > _DEEPEST:
            raise ParameterError(f"You cannot expand more than {_DEEPEST} levels of a property ({path}).")
        reached = kind
        for step in steps:
            if (reached, step) not in _LINKS:
                raise ParameterError(f"This property cannot be expanded ({path}).", param="expand")
            reached = _LINKS[reached, step]


def expand(ledger: Ledger, body: Json, paths: list[str]) -> Json:
    for path in paths:
        body = _follow(ledger, body, path.split("."))
    return body


def _follow(ledger: Ledger, body: Json, steps: list[str]) -> Json:
    if not steps:
        return body
    step, *rest = steps
    if step == "data":
        return {**body, "data": [_follow(ledger, item, rest) for item in body["data"]]}
    target = body.get(step)
    if not isinstance(target, dict):
        target = _fetch(ledger, body, step)
    return {**body, step: target and _follow(ledger, target, rest)}


def _fetch(ledger: Ledger, body: Json, link: str) -> Json | None:
    if link == "line_items":
        items = sessions.line_items(ledger.get(SESSION, body["id"]))
        return page_of_items(items, {}, f"/v1/checkout/sessions/{body['id']}/line_items")
    if link == "refunds":
        relatives = ledger.relatives(ledger.get(CHARGE, body["id"]), REFUND)
        refunds = [refund.body for refund in relatives if refund["charge"] == body["id"]]
        return page_of_items(refunds, {}, f"/v1/charges/{body['id']}/refunds")
    return ledger.get(_LINKS[body["object"], link], body[link]).body if body[link] else None
