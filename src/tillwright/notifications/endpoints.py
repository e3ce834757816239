"""The addresses that receive the shop's events."""

import base64
import ipaddress
from typing import Annotated
from urllib.parse import urlsplit

from msgspec.structs import asdict, replace
from sqlalchemy import Table, select

from tillwright import profile
from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.notifications.posting import is_public
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import cached_rules, edit_rules
from tillwright.runtime.db.schema import Json, Key, Moment, column, metadata
from tillwright.runtime.outbox import events
from tillwright.runtime.paging import Cursor, Limit, Page, page_of_all
from tillwright.runtime.validation import Changes, PatchOf
from tillwright.values.fields import Instant, Label, Limits, Record, WebAddress
from tillwright.values.ids import new_id

MAX_ENDPOINTS = 50
Pattern = Annotated[
    str,
    Limits(max_length=100, pattern=r"^(\*|[a-z_]+\.(\*|[a-z_]+))$(?!\n)", examples=["order.placed", "refund.*", "*"]),
]


class NewWebhook(Record, frozen=True, kw_only=True):
    url: WebAddress
    events: Annotated[tuple[Pattern, ...], Limits(min_length=1, max_length=200)] = ("*",)
    description: Label = ""
    active: bool = True


class Webhook(NewWebhook, frozen=True, kw_only=True):
    id: str
    created_at: Instant

    def wants(self, event_type: str) -> bool:
        return any(name in self.events for name in ("*", event_type, f"{event_type.partition('.')[0]}.*"))


class CreatedWebhook(Webhook, frozen=True, kw_only=True):
    secret: str  # shown only here


webhook_endpoints = Table(
    "webhook_endpoints",
    metadata,
    column("id", Key, primary_key=True),
    column("spec", Json(Webhook)),
    column("resting_until", Moment, nullable=True),  # after a timeout
)
_ALL = select(webhook_endpoints.c.spec).order_by(webhook_endpoints.c.id)


@cached_rules
def by_id(tx: Tx) -> dict[str, Webhook]:
    return {endpoint.id: endpoint for endpoint in tx.scalars(_ALL)}


def require(tx: Tx, endpoint_id: str) -> Webhook:
    if (endpoint := by_id(tx).get(endpoint_id)) is None:
        raise NotFound("There is no such webhook.")
    return endpoint


def secret_of(tx: Tx, endpoint_id: str) -> str:
    return "whsec_" + base64.b64encode(profile.key_for(tx, f"webhook:{endpoint_id}").encode()).decode()


def create(ctx: Context, webhook: NewWebhook) -> CreatedWebhook:
    """Adds an endpoint. Its signing secret is shown only now."""
    _check_url(ctx, webhook.url)
    with ctx.write() as tx:
        edit_rules(tx)
        if len(by_id(tx)) >= MAX_ENDPOINTS:
            raise Conflict(f"A shop has at most {MAX_ENDPOINTS} webhooks.", code="too_many_webhooks")
        endpoint = Webhook(**asdict(webhook), id=new_id("wh"), created_at=tx.now)
        tx.insert(webhook_endpoints, id=endpoint.id, spec=endpoint, resting_until=None)
        events.record(tx, "webhook.created", endpoint.id)
        return CreatedWebhook(**asdict(endpoint), secret=secret_of(tx, endpoint.id))


def list_endpoints(ctx: Context, *, limit: Limit = 50, cursor: Cursor = None) -> Page[Webhook]:
    """Webhook endpoints, oldest first."""
    with ctx.read() as tx:
        return page_of_all(by_id(tx), limit, cursor)


def get(ctx: Context, endpoint_id: str) -> Webhook:
    """One webhook endpoint."""
    with ctx.read() as tx:
        return require(tx, endpoint_id)


def update(ctx: Context, endpoint_id: str, changes: Annotated[Changes, PatchOf(NewWebhook)]) -> Webhook:
    """Changes an endpoint. Deliveries still being retried go to its new address."""
    if "url" in changes:
        _check_url(ctx, changes["url"])
    with ctx.write() as tx:
        edit_rules(tx)
        endpoint = replace(require(tx, endpoint_id), **changes)
        tx.update(webhook_endpoints, endpoint_id, spec=endpoint, resting_until=None)
        events.record(tx, "webhook.updated", endpoint_id, fields=sorted(changes))
    return endpoint


def delete(ctx: Context, endpoint_id: str) -> None:
    """Removes an endpoint. Nothing more is sent to it."""
    with ctx.write() as tx:
        edit_rules(tx)
        tx.delete(webhook_endpoints, require(tx, endpoint_id).id)
        events.record(tx, "webhook.deleted", endpoint_id)


def _check_url(ctx: Context, url: str) -> None:
    """Refuses early what can be told without a look-up. The guard proper is in `posting`."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        if not (host and host.isprintable()) or parts.port == 0:
            raise ValueError(url)
    except ValueError:
        raise InvalidInput("The URL's host or port is not valid.", field="url") from None
    if parts.username is not None:
        raise InvalidInput("The URL may not hold a user or password. Verify the signature instead.", field="url")
    if ctx.settings.allow_private_webhooks:
        return
    try:
        private = not is_public(ipaddress.ip_address(host))
    except ValueError:
        private = host.rstrip(".").rpartition(".")[2] == "localhost"
    if private:
        message = "That address is private, and TILLWRIGHT_ALLOW_PRIVATE_WEBHOOKS is not set."
        raise InvalidInput(message, code="private_address", field="url")
    if parts.scheme != "https":
        raise InvalidInput("The URL must begin with https://, since an order's id opens the order.", field="url")
