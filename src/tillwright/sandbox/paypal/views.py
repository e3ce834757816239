"""Stored objects as PayPal's API and its events show them."""

from datetime import UTC, datetime
from types import MappingProxyType

from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import money
from tillwright.sandbox.paypal.ledger import AUTHORIZATION, CAPTURE, DISPUTE, ORDER, REFUND, Ledger, new_id
from tillwright.sandbox.wire import Json

PAYER_ID = "TESTSHPPER222"
PATHS = MappingProxyType(
    {
        ORDER: "/v2/checkout/orders",
        AUTHORIZATION: "/v2/payments/authorizations",
        CAPTURE: "/v2/payments/captures",
        REFUND: "/v2/payments/refunds",
        DISPUTE: "/v1/customer/disputes",
    }
)


def moment(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def link(rel: str, href: str) -> Json:
    return {"href": href, "rel": rel, "method": "GET"}


def show(ledger: Ledger, record: Record) -> Json:
    if record.kind == ORDER:
        return _order(ledger, record)
    order = ledger.order_of(record)
    if record.kind == DISPUTE:
        return _dispute(order, record)
    related = {"order_id": order.id} | ({"authorization_id": record["parent"]} if record.kind == CAPTURE else {})
    # A refund names only its capture.
    return _payment(order, record) | ({} if record.kind == REFUND else {"supplementary_data": {"related_ids": related}})


def minimal(shown: Json) -> Json:
    return {name: shown[name] for name in ("id", "status", "links")}


def announce(ledger: Ledger, event_type: str, record: Record) -> None:
    ledger.events.append(
        {
            "id": f"WH-{new_id()}-{new_id()}",
            "event_version": "1.0",
            "create_time": moment(ledger.now),
            "resource_type": record.kind,
            "event_type": event_type,
            "resource": show(ledger, record),
        }
    )


def _times(record: Record) -> Json:
    return {"create_time": moment(record["created"]), "update_time": moment(record["updated"])}


def _order(ledger: Ledger, order: Record) -> Json:
    kinds = {"authorizations": AUTHORIZATION, "captures": CAPTURE, "refunds": REFUND}
    payments = {name: [_payment(order, each) for each in ledger.all(order, kind)] for name, kind in kinds.items()}
    unit = {"reference_id": "default", **order["unit"]}
    links = [link("self", f"{order['site']}{PATHS[ORDER]}/{order.id}")]
    if order["status"] == "COMPLETED":
        unit["payments"] = {name: made for name, made in payments.items() if made}
    elif order["status"] == "PAYER_ACTION_REQUIRED":
        links.append(link("payer-action", f"{order['site']}/checkoutnow?token={order.id}"))
    shown = {"id": order.id, "intent": "AUTHORIZE", "status": order["status"], "payment_source": {"paypal": {}}}
    payer = {"payer": {"payer_id": PAYER_ID}} if order["funding"] else {}
    return shown | payer | {"purchase_units": [unit], "links": links} | _times(order)


def _payment(order: Record, record: Record) -> Json:
    parent = {AUTHORIZATION: ORDER, CAPTURE: AUTHORIZATION, REFUND: CAPTURE}[record.kind]
    shown = {"id": record.id, "status": record["status"], "amount": money.shown(record["amount"], order["currency"])}
    for label in ("custom_id", "invoice_id"):  # the order's, unless it was given its own
        if value := record.body.get(label) or order["unit"].get(label):
            shown[label] = value
    if record["status"] == "PENDING":
        shown["status_details"] = {"reason": "ECHECK" if record.kind == REFUND else "PENDING_REVIEW"}
    if record.kind == AUTHORIZATION:
        shown["expiration_time"] = moment(record["expires"])
    if record.kind == CAPTURE:
        shown["final_capture"] = record["final"]
    links = [
        link("self", f"{order['site']}{PATHS[record.kind]}/{record.id}"),
        link("up", f"{order['site']}{PATHS[parent]}/{record['parent']}"),
    ]
    return shown | {"links": links} | _times(record)


def dispute_summary(order: Record, dispute: Record) -> Json:
    return {
        "dispute_id": dispute.id,
        "reason": dispute["reason"],
        "status": dispute["status"],
        "dispute_life_cycle_stage": dispute["stage"],
        "dispute_amount": money.shown(dispute["amount"], order["currency"]),
        **_times(dispute),
    }


def _dispute(order: Record, dispute: Record) -> Json:
    shown = dispute_summary(order, dispute) | {"disputed_transactions": [{"seller_transaction_id": dispute["parent"]}]}
    if code := dispute["outcome"]:
        refunded = {"amount_refunded": money.shown(lost, order["currency"])} if (lost := dispute["given_back"]) else {}
        shown["dispute_outcome"] = {"outcome_code": code, **refunded}
    return shown
