"""Outgoing webhooks and their delivery log."""

from tillwright.notifications.endpoints import Webhook
from tillwright.web.admin.blocks import Badge, Do, Link, Right, Table, at
from tillwright.web.admin.fields import Field, Section, check, commas, needed
from tillwright.web.admin.list_pages import Layout, ListPages
from tillwright.web.admin.office import Office, Reply, action
from tillwright.web.admin.submissions import Done

_ENDPOINT = (
    needed("url", "Address", "Beginning with https://"),
    commas("events", "Events", "Such as order.placed, refund.*, or * for all", required=True),
    Field("description", "Description"),
    check("active", "Switched on"),
)


def replay(office: Office) -> Reply:
    delivery = office.shop.webhooks.replay(office.key)
    return Done(at("/admin/webhooks/edit", id=delivery.endpoint_id), "It will be sent again.")


def _log(office: Office, webhook: Webhook) -> Layout:
    found = office.shop.webhooks.deliveries(webhook.id, cursor=office.cursor, limit=30)
    rows = [
        (
            Link(delivery.event_type, None, office.when(delivery.created_at)),
            Badge(delivery.state),
            delivery.error or delivery.status_code,
            delivery.attempts,
            Do("Replay", at("/admin/webhooks/replay", id=delivery.id)),
        )
        for delivery in found.items
    ]
    heads = ["Event", "Status", "Answer", Right("Attempts"), ""]
    return {"below": [Table(heads, rows, "Nothing has been sent lately.", "Deliveries", found.next_cursor)]}


_WEBHOOKS = ListPages(
    path="/admin/webhooks",
    title="Webhooks",
    noun="webhook",
    group="webhooks",
    name="url",
    lead="Tell other systems when something happens in the shop.",
    start=lambda office: {"active": True, "events": ["*"]},
    sections=lambda office, new: [Section("", _ENDPOINT)],
    heads=["Address", "Description", "Events", "Status"],
    row=lambda office, hook: (hook.description, ", ".join(hook.events), Badge("active" if hook.active else "off")),
    around=_log,
    deleting="Nothing more is sent to it.",
)

ROUTES = (*_WEBHOOKS.routes(), *action("/admin/webhooks/replay", replay))
