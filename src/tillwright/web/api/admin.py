"""`/api/admin`: everything staff can do, for the holder of an API key."""

from functools import partial
from typing import Any

from tillwright.facade.after_sale import Orders, Refunds, Returns, Shipments
from tillwright.facade.operations import Alerts, Events, Jobs
from tillwright.facade.selling import Accounts
from tillwright.facade.setup import (
    Collections,
    Customers,
    Keys,
    Locations,
    Products,
    Profile,
    Promotions,
    ShippingMethods,
    Skus,
    TaxRates,
)
from tillwright.staff.permissions import Permission
from tillwright.web.api.endpoint import Endpoint

ROOT = "/api/admin"
ORDER, SHIPMENT, RETURN = (
    ROOT + "/orders/{order_id}",
    ROOT + "/shipments/{shipment_id}",
    ROOT + "/returns/{return_id}",
)
# Any change to an order may go on to capture, void or refund.
_act = partial(Endpoint, "POST", pool="provider")


def resource(name: str, key: str, group: Any, needs: Permission | None = None) -> list[Endpoint]:
    """Whichever of list, create, get, update and delete the group has."""
    many, one = f"{ROOT}/{name}", f"{ROOT}/{name}/{{{key}}}"
    shapes: dict[str, tuple[Any, str]] = {
        "list": ("GET", many),
        "create": ("POST", many),
        "get": ("GET", one),
        "update": ("PATCH", one),
        "delete": ("DELETE", one),
    }
    return [
        Endpoint(method, path, getattr(group, action), creates=action == "create", needs=needs)
        for action, (method, path) in shapes.items()
        if hasattr(group, action)
    ]


ENDPOINTS = (
    Endpoint("GET", f"{ROOT}/shop", Profile.get, needs="manage"),
    Endpoint("PATCH", f"{ROOT}/shop", Profile.update, needs="manage"),
    *resource("locations", "code", Locations),
    *resource("products", "product_id", Products),
    Endpoint("POST", ROOT + "/products/{product_id}/variants", Products.add_variant, creates=True),
    *resource("collections", "slug", Collections),
    *resource("skus", "sku", Skus),
    Endpoint("POST", ROOT + "/skus/{sku}/adjustments", Skus.adjust_stock, creates=True),
    Endpoint("POST", ROOT + "/skus/{sku}/transfers", Skus.transfer_stock, creates=True),
    Endpoint("GET", ROOT + "/skus/{sku}/movements", Skus.movements),
    Endpoint("POST", f"{ROOT}/tax-class-changes", Skus.set_tax_class, pool="heavy"),
    Endpoint("GET", f"{ROOT}/tax-classes", TaxRates.classes),
    Endpoint("POST", f"{ROOT}/tax-classes", TaxRates.add_class, creates=True),
    *resource("tax-rates", "rate_id", TaxRates),
    *resource("shipping-methods", "code", ShippingMethods),
    *resource("promotions", "promotion_id", Promotions),
    Endpoint("GET", ROOT + "/promotions/{promotion_id}/uses", Promotions.times_used),
    Endpoint("GET", ROOT + "/promotions/{promotion_id}/codes", Promotions.codes, needs="download"),
    Endpoint(
        "POST",
        ROOT + "/promotions/{promotion_id}/codes",
        Promotions.generate_codes,
        creates=True,
        pool="heavy",
    ),
    Endpoint("GET", f"{ROOT}/customer-groups", Customers.groups),
    Endpoint("POST", f"{ROOT}/customer-groups", Customers.add_group, creates=True),
    *resource("customers", "customer_id", Customers),
    Endpoint("POST", ROOT + "/customers/{customer_id}/tokens", Accounts.mint_session, creates=True),
    *resource("keys", "key_id", Keys, needs="manage"),
    Endpoint("DELETE", ROOT + "/keys/{key_id}", Keys.revoke, needs="manage"),
    *resource("orders", "order_id", Orders),
    Endpoint("GET", f"{ORDER}/timeline", Orders.timeline),
    Endpoint("GET", f"{ORDER}/explanation", Orders.explain),
    Endpoint("GET", f"{ORDER}/alerts", Alerts.for_order),
    _act(f"{ORDER}/mark-paid", Orders.mark_paid),
    _act(f"{ORDER}/capture", Orders.capture),
    _act(f"{ORDER}/review", Orders.resolve_review),
    _act(f"{ORDER}/address", Orders.correct_address),
    _act(f"{ORDER}/ready", Orders.mark_ready),
    _act(f"{ORDER}/cancellations", Orders.cancel, creates=True),
    Endpoint("POST", f"{ORDER}/cancellations/preview", Orders.preview_cancellation, needs="view"),
    Endpoint("GET", f"{ORDER}/suggested-shipments", Shipments.suggest),
    _act(f"{ORDER}/shipments", Shipments.create, creates=True),
    Endpoint("GET", SHIPMENT, Shipments.get),
    Endpoint("PATCH", SHIPMENT, Shipments.update_tracking, pool="provider"),
    Endpoint("DELETE", SHIPMENT, Shipments.discard, pool="provider"),
    *(_act(f"{SHIPMENT}/{s}", getattr(Shipments, s)) for s in ("dispatch", "collect", "deliver", "lose", "reship")),
    _act(f"{ORDER}/returns", Returns.create, creates=True),
    _act(f"{ORDER}/unannounced-returns", Returns.receive_unannounced, creates=True),
    Endpoint("POST", f"{ORDER}/unannounced-returns/preview", Returns.preview_unannounced, needs="view"),
    Endpoint("GET", f"{ROOT}/returns", Returns.list),
    Endpoint("GET", RETURN, Returns.get),
    *(
        _act(f"{RETURN}/{step}", getattr(Returns, step))
        for step in ("approve", "reject", "ship", "receive", "inspect", "refund", "exchange")
    ),
    Endpoint("POST", f"{RETURN}/refund/preview", Returns.preview_refund, needs="view"),
    _act(f"{ORDER}/refunds", Refunds.create, creates=True),
    Endpoint("POST", f"{ORDER}/refunds/preview", Refunds.preview, needs="view"),
    Endpoint("GET", ROOT + "/refunds/{refund_id}", Refunds.get),
    _act(ROOT + "/refunds/{refund_id}/reissue", Refunds.reissue),
    _act(ROOT + "/refunds/{refund_id}/mark-paid", Refunds.mark_paid),
    Endpoint("GET", f"{ROOT}/alerts", Alerts.list),
    Endpoint("POST", ROOT + "/alerts/{alert_id}/dismiss", Alerts.dismiss),
    Endpoint("GET", f"{ROOT}/events", Events.feed),
    Endpoint("GET", f"{ROOT}/activity", Events.activity),
    Endpoint("GET", f"{ROOT}/jobs", Jobs.status),
    Endpoint("POST", ROOT + "/subscribers/{subscriber}/skip", Jobs.skip_event),
    Endpoint("GET", f"{ROOT}/dead-tasks", Jobs.dead_tasks),
    Endpoint("POST", ROOT + "/dead-tasks/{task_id}/retry", Jobs.retry_task),
    Endpoint("DELETE", ROOT + "/dead-tasks/{task_id}", Jobs.discard_task),
)
