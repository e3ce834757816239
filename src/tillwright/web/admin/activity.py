"""Who did what."""

from collections.abc import Mapping
from types import MappingProxyType

from tillwright.runtime.outbox.events import Event
from tillwright.web.admin import wording
from tillwright.web.admin.blocks import Link, Table, at
from tillwright.web.admin.office import Office, Reply, view

# By how an event's type begins, the page of its subject.
_PAGES = MappingProxyType(
    {
        "product": "/admin/products/edit",
        "stock": "/admin/stock/item",
        "collection": "/admin/collections/edit",
        "promotion": "/admin/promotions/edit",
        "shipping_method": "/admin/shipping/edit",
        "tax_rate": "/admin/tax/edit",
        "location": "/admin/locations/edit",
        "customer": "/admin/customers/edit",
        "draft": "/admin/drafts/edit",
        "gift_card": "/admin/gift-cards/edit",
        "webhook": "/admin/webhooks/edit",
    }
)


def activity(office: Office) -> Reply:
    found = office.shop.events.activity(cursor=office.cursor)
    numbers = office.shop.reports.order_numbers([event.subject for event in found.items])
    rows = [
        (
            Link(wording.happening(event), None, ", ".join(map(wording.label, event.data.get("fields", ())))),
            _subject(event, numbers),
            event.actor,
            office.when(event.at),
        )
        for event in found.items
    ]
    table = Table(["What", "To", "Who", "When"], rows, "Nobody has done anything yet.", cursor=found.next_cursor)
    return office.page("Activity", table, lead="What staff and API keys have done.")


def _subject(event: Event, numbers: Mapping[str, int]) -> Link:
    if event.subject in numbers:
        return Link(f"Order #{numbers[event.subject]}", f"/admin/orders/{event.subject}")
    kind, _, verb = event.type.partition(".")
    name = next((event.data[key] for key in ("title", "name", "email") if key in event.data), event.subject)
    return Link(name, at(_PAGES[kind], id=event.subject) if kind in _PAGES and verb != "deleted" else None)


ROUTES = view("/admin/activity", activity)
