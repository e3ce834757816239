"""Which operation answers which request."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import bodies, lists, orders, payments
from tillwright.sandbox.paypal.errors import not_found
from tillwright.sandbox.paypal.ledger import AUTHORIZATION, CAPTURE, DISPUTE, ORDER, Ledger
from tillwright.sandbox.paypal.views import PATHS

ORDER_KEYS_KEPT, PAYMENT_KEYS_KEPT = 6 * 3600, 45 * 24 * 3600
TOKEN, VERIFY = "/v1/oauth2/token", "/v1/notifications/verify-webhook-signature"
LISTS = MappingProxyType({"/v1/notifications/webhooks-events": lists.events, PATHS[DISPUTE]: lists.disputes})


@dataclass(frozen=True, slots=True)
class Arguments:
    object_id: str
    body: Any
    site: str


@dataclass(frozen=True, slots=True)
class Change:
    pattern: str
    shape: type
    operation: Callable[[Ledger, Arguments], Record]
    keys_kept: int
    status: int = 201
    rejection: str = "TRANSACTION_REFUSED"  # for the `reject` fault


_CHANGES = (
    Change(PATHS[ORDER], bodies.NewOrder, lambda ledger, to: orders.create(ledger, to.body, to.site), ORDER_KEYS_KEPT),
    Change(
        rf"{PATHS[ORDER]}/(\w+)/authorize",
        bodies.Body,
        lambda ledger, to: orders.authorize(ledger, ledger.get(ORDER, to.object_id)),
        ORDER_KEYS_KEPT,
    ),
    Change(
        rf"{PATHS[AUTHORIZATION]}/(\w+)/capture",
        bodies.NewCapture,
        lambda ledger, to: payments.capture(ledger, ledger.get(AUTHORIZATION, to.object_id), to.body),
        PAYMENT_KEYS_KEPT,
    ),
    Change(
        rf"{PATHS[AUTHORIZATION]}/(\w+)/void",
        bodies.Body,
        lambda ledger, to: payments.void(ledger, ledger.get(AUTHORIZATION, to.object_id)),
        PAYMENT_KEYS_KEPT,
        status=200,
        rejection="CANNOT_BE_VOIDED",
    ),
    Change(
        rf"{PATHS[CAPTURE]}/(\w+)/refund",
        bodies.NewRefund,
        lambda ledger, to: payments.refund(ledger, ledger.get(CAPTURE, to.object_id), to.body),
        PAYMENT_KEYS_KEPT,
        rejection="REFUND_NOT_ALLOWED",
    ),
)


def change_at(path: str) -> tuple[Change, str]:
    """What a POST does, and the id in its path if it has one."""
    for change in _CHANGES:
        if match := re.fullmatch(change.pattern, path):
            return change, "".join(match.groups())
    raise not_found()


def object_at(path: str) -> tuple[str, str]:
    """The kind and id that a GET names."""
    collection, _, object_id = path.rpartition("/")
    for kind, known in PATHS.items():
        if known == collection:
            return kind, object_id
    raise not_found()
