"""What to pass to each use case that the API offers. Words after a use case's name tell its variations apart."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from benchmarks import catalog
from benchmarks.buying import new_key
from benchmarks.large_shop.history import REGULAR
from benchmarks.wide.stage import PASSWORD, Stage, restocked

Given = tuple[tuple[Any, ...], dict[str, Any]]
Arguments = dict[str, Callable[[Stage], Given]]


def given(*args: Any, **kwargs: Any) -> Given:
    return args, kwargs


def _nothing(_: Stage) -> Given:
    return given()


def _ago(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)


def _rules(name: str, group: str, changes: dict[str, Any]) -> Arguments:
    return {
        f"{name}.list": _nothing,
        f"{name}.create": lambda s: given(s.new_rule(group)),
        f"{name}.get": lambda s: given(s.rule(group)),
        f"{name}.update": lambda s: given(s.rule(group), changes),
        f"{name}.delete": lambda s: given(s.rule(group)),
    }


_SHOPPING: Arguments = {
    "Store.products": _nothing,
    "Store.products a common word": lambda s: given(q="oak"),
    "Store.products one letter": lambda s: given(q="s"),
    "Store.products three words": lambda s: given(q="tall oak mug"),
    "Store.products no match": lambda s: given(q="fill zebra"),
    "Store.products in a collection": lambda s: given(collection=s.a_collection),
    "Store.product": lambda s: given("bench-item-500"),
    "Store.collections": _nothing,
    "Store.order": lambda s: given(s.an_order),
    "Store.request_return": lambda s: given(*s.sent_order()),
    "Store.cancel_order": lambda s: given(order := s.buyer.order(), key=s.order_key(order)),
    "Store.correct_address": lambda s: given(
        s.a_waiting_order, catalog.ADDRESS._asdict() | {"name": new_key()}, key=s.order_key(s.a_waiting_order)
    ),
    "Carts.create": lambda s: given(lines=s.buyer.lines()),
    "Carts.get": lambda s: given(s.a_cart),
    "Carts.update": lambda s: given(s.buyer.cart().id, {"email": s.email()}),
    "Carts.add_line": lambda s: given(s.buyer.cart().id, s.a_sold_sku),
    "Carts.add_line 100 lines": lambda s: given(s.buyer.cart(100).id, s.a_sold_sku),
    "Carts.update_line": lambda s: given((cart := s.buyer.cart()).id, cart.lines[0].id, 5),
    "Carts.remove_line": lambda s: given((cart := s.buyer.cart()).id, cart.lines[0].id),
    "Carts.apply_coupon": lambda s: given(s.buyer.cart().id, catalog.COUPON_CODE),
    "Carts.remove_coupon": lambda s: given(s.buyer.cart(code=True).id, catalog.COUPON_CODE),
    "Carts.apply_gift_card": lambda s: given(s.buyer.cart().id, s.gift_card().code),
    "Carts.remove_gift_card": lambda s: given(
        (cart := s.shop.carts.apply_gift_card(s.buyer.cart().id, s.gift_card().code)).id, cart.gift_cards[0].id
    ),
    "Carts.shipping_methods": lambda s: given(s.a_cart),
    "Checkouts.payment_methods": _nothing,
    "Checkouts.start by card": lambda s: given(
        (cart := s.buyer.cart(code=True)).id, expected_total=cart.totals.total, idempotency_key=new_key()
    ),
    "Checkouts.start by transfer": lambda s: given(
        (cart := s.buyer.cart(code=True)).id,
        expected_total=cart.totals.total,
        idempotency_key=new_key(),
        payment_method="manual",
    ),
    "Checkouts.preview": lambda s: given(s.buyer.cart().id),
    "Checkouts.get": lambda s: given(s.buyer.start(s.buyer.cart(), card=None).id),
    "Checkouts.abandon": lambda s: given(s.buyer.start(s.buyer.cart()).id),
    "Checkouts.confirm": lambda s: given(s.paid_checkout()),
}

_ACCOUNTS: Arguments = {
    "Accounts.register": lambda s: given(s.email(), PASSWORD),
    "Accounts.sign_in": lambda s: given(s.a_customer.email, PASSWORD),
    "Accounts.sign_out": lambda s: given(s.shop.accounts.mint_session(s.a_customer.id).token),
    "Accounts.mint_session": lambda s: given(s.a_customer.id),
    "Accounts.get": lambda s: given(s.a_customer.id),
    "Accounts.update": lambda s: given(s.a_customer.id, {"name": new_key()}),
    "Accounts.cart": lambda s: given(s.a_customer.id),
    "Accounts.orders": lambda s: given(s.a_customer.id),
    "Accounts.request_password_reset": lambda s: given(s.a_customer.email),
    "Accounts.reset_password": lambda s: given(s.emailed_token(s.rule("customers"), "reset"), PASSWORD),
    "Accounts.change_password": lambda s: given(s.a_customer.id, PASSWORD, PASSWORD),
    "Accounts.request_verification": lambda s: given(s.rule("customers")),
    "Accounts.verify_email": lambda s: given(who := s.rule("customers"), s.emailed_token(who, "verify")),
    "Privacy.export": lambda s: given(s.a_customer.email),
    "Privacy.erase": lambda s: given(s.customer().email),
}

_SETTING_UP: Arguments = {
    **_rules("Collections", "collections", {"title": "Changed"}),
    **_rules("Customers", "customers", {"name": "Changed"}),
    **_rules("Locations", "locations", {"name": "Changed"}),
    **_rules("Promotions", "promotions", {"name": "Changed"}),
    **_rules("ShippingMethods", "shipping_methods", {"name": "Changed"}),
    **_rules("TaxRates", "tax_rates", {"on_shipping": False}),
    **_rules("Webhooks", "webhooks", {"description": "Changed"}),
    "Customers.list a common beginning": lambda s: given(q="s"),
    "Customers.list no match": lambda s: given(q="zebra"),
    "Profile.get": _nothing,
    "Profile.payment_methods": _nothing,
    "Profile.update": lambda s: given({"tagline": ""}),
    "Products.list": _nothing,
    "Products.list a common word": lambda s: given(q="oak"),
    "Products.list not for sale": lambda s: given(active=False),
    "Products.create": lambda s: given(s.new_product()),
    "Products.get": lambda s: given(s.product().id),
    "Products.update": lambda s: given(s.product().id, {"title": "Changed"}),
    "Products.add_variant": lambda s: given(s.product().id, s.new_variant()),
    "Products.delete": lambda s: given(s.product().id),
    "Skus.list": _nothing,
    "Skus.get": lambda s: given(s.a_sold_sku),
    "Skus.update": lambda s: given(s.sku(), {"prices": {"GBP": 1200}}),
    "Skus.delete": lambda s: given(s.sku()),
    "Skus.adjust_stock": lambda s: given(s.a_sold_sku, change=1),
    "Skus.transfer_stock": lambda s: given(s.a_sold_sku, from_location="main", to_location=s.a_depot, quantity=1),
    "Skus.movements": lambda s: given(s.a_sold_sku),
    "Skus.set_tax_class": lambda s: given("reduced", skus=[s.sku()]),
    "TaxRates.classes": _nothing,
    "TaxRates.add_class": lambda s: given("wide"),
    "Customers.groups": _nothing,
    "Customers.add_group": lambda s: given("wide"),
    "Promotions.times_used": lambda s: given(s.a_promotion),
    "Promotions.codes": lambda s: given(s.a_promotion),
    "Promotions.generate_codes": lambda s: given(s.rule("promotions"), count=100),
    "Keys.list": _nothing,
    "Keys.create": lambda s: given("wide"),
    "Keys.revoke": lambda s: given(s.shop.keys.create("wide").id),
}

_AFTER_SALE: Arguments = {
    "Orders.list": _nothing,
    "Orders.list in a common state": lambda s: given(state="fulfilled"),
    "Orders.list in a rare state": lambda s: given(state="partially_fulfilled"),
    "Orders.list under review": lambda s: given(needs_review=True),
    "Orders.list to ship": lambda s: given(to_ship=True),
    "Orders.list owed back": lambda s: given(owed_back=True),
    "Orders.list one shopper's": lambda s: given(q=REGULAR),
    "Orders.list one letter": lambda s: given(q="s"),
    "Orders.list one letter in a rare state": lambda s: given(q="s", state="partially_fulfilled"),
    "Orders.list one customer's": lambda s: given(customer_id=s.a_customer.id),
    "Orders.list a past week": lambda s: given(placed_from=_ago(100), placed_before=_ago(93)),
    "Orders.get": lambda s: given(s.an_order),
    "Orders.timeline": lambda s: given(s.an_order),
    "Orders.explain": lambda s: given(s.an_order),
    "Orders.mark_paid": lambda s: given(s.buyer.order(card=None)),
    "Orders.capture": lambda s: given(s.buyer.order()),
    "Orders.resolve_review": lambda s: given(s.flagged_order(), "cancel"),
    "Orders.correct_address": lambda s: given(s.a_waiting_order, catalog.ADDRESS._asdict() | {"name": new_key()}),
    "Orders.mark_ready": lambda s: given(s.pickup_order()),
    "Orders.preview_cancellation": lambda s: given(s.a_waiting_order),
    "Orders.cancel": lambda s: given(s.buyer.order()),
    "Orders.preview_edit": lambda s: given(s.a_waiting_order, add=[{"sku": s.a_sold_sku}]),
    "Orders.edit": lambda s: given(s.buyer.order(), add=[{"sku": s.a_sold_sku}], idempotency_key=new_key()),
    "Orders.get_edit": lambda s: given(
        s.shop.orders.edit(s.buyer.order(), shipping_price=0, idempotency_key=new_key()).id
    ),
    "Orders.add_note": lambda s: given(s.buyer.order(), "Wide"),
    "Orders.remove_note": lambda s: given(s.shop.orders.add_note(s.a_waiting_order, "Wide").id),
    "Shipments.suggest": lambda s: given(s.a_waiting_order),
    "Shipments.create": lambda s: given(s.buyer.order()),
    "Shipments.get": lambda s: given(s.shop.orders.get(s.an_order).shipments[0].id),
    "Shipments.update_tracking": lambda s: given(s.shipment().id, {"carrier": "Sample Post"}),
    "Shipments.discard": lambda s: given(s.shipment().id),
    "Shipments.mark_ready": lambda s: given(s.shop.shipments.create(s.pickup_order()).id),
    "Shipments.dispatch": lambda s: given(s.shipment().id),
    "Shipments.collect": lambda s: given(s.shop.orders.mark_ready(s.pickup_order()).id),
    "Shipments.deliver": lambda s: given(s.shipment("dispatch").id),
    "Shipments.lose": lambda s: given(s.shipment("dispatch").id),
    "Shipments.reship": lambda s: given(s.shipment("dispatch", "lose").id),
    "Returns.list": _nothing,
    "Returns.list in a rare state": lambda s: given(state="rejected"),
    "Returns.get": lambda s: given(s.return_after("create").id),
    "Returns.create": lambda s: given(*s.sent_order()),
    "Returns.receive_unannounced": lambda s: given((sent := s.shipment("dispatch")).order_id, restocked(sent)),
    "Returns.preview_unannounced": lambda s: given((sent := s.shipment("dispatch")).order_id, restocked(sent)),
    "Returns.approve": lambda s: given(s.return_after("create").id),
    "Returns.reject": lambda s: given(s.return_after("create").id),
    "Returns.ship": lambda s: given(s.return_after("approve").id),
    "Returns.receive": lambda s: given(s.return_after("ship").id),
    "Returns.inspect": lambda s: given((received := s.return_after("receive")).id, restocked(received)),
    "Returns.preview_refund": lambda s: given(s.return_after("inspect").id),
    "Returns.refund": lambda s: given(s.return_after("inspect").id),
    "Returns.preview_exchange": lambda s: given(s.return_after("inspect").id, add=[{"sku": s.a_sold_sku}]),
    "Returns.exchange": lambda s: given(s.return_after("inspect").id),
    "Returns.exchange for other goods": lambda s: given(s.return_after("inspect").id, add=[{"sku": s.a_sold_sku}]),
    "Refunds.preview": lambda s: given(s.an_order, amount=100),
    "Refunds.create": lambda s: given(s.sent_order()[0], amount=100, idempotency_key=new_key()),
    "Refunds.get": lambda s: given(s.shop.orders.get(s.an_order).refunds[0].id),
    "Refunds.mark_paid": lambda s: given(s.failed_refund()),
    "Refunds.reissue": lambda s: given(s.failed_refund()),
    "Invoices.for_order": lambda s: given(s.an_order),
}

_OPERATING: Arguments = {
    "Alerts.list": _nothing,
    "Alerts.for_order": lambda s: given(s.an_order),
    "Alerts.dismiss": lambda s: given(s.alert()),
    "Events.feed": _nothing,
    "Events.activity": _nothing,
    "Jobs.status": _nothing,
    "Jobs.skip_event": lambda s: given(*s.stuck_event()),
    "Jobs.dead_tasks": _nothing,
    "Jobs.retry_task": lambda s: given(s.dead_task()),
    "Jobs.discard_task": lambda s: given(s.dead_task()),
    "Mail.list_redacted": _nothing,
    "Mail.get": lambda s: given(s.a_message),
    "Webhooks.deliveries": lambda s: given(s.a_delivery.endpoint_id),
    "Webhooks.replay": lambda s: given(s.a_delivery.id),
}

_GIFT_CARDS: Arguments = {
    "Store.gift_card_balance": lambda s: given(s.gift_card().code),
    "Accounts.store_credit": lambda s: given(s.a_customer.id),
    "GiftCards.create": lambda s: given({"amount": 2500, "currency": "GBP"}, idempotency_key=new_key()),
    "GiftCards.give_credit": lambda s: given(s.rule("customers"), amount=500, currency="GBP", reason="Wide"),
    "GiftCards.adjust": lambda s: given(s.gift_card().id, amount=-100, reason="Wide"),
    "GiftCards.find": lambda s: given(s.gift_card().code),
    "GiftCards.list": _nothing,
    "GiftCards.list by ending": lambda s: given(ending=s.gift_card().ending),
    "GiftCards.list in a rare state": lambda s: given(state="frozen"),
    "GiftCards.owed": _nothing,
    "GiftCards.update": lambda s: given(s.gift_card().id, {"note": "Changed"}),
    "GiftCards.send": lambda s: given(s.gift_card().id, email=s.email()),
    **{
        f"GiftCards.{name}": lambda s: given(s.gift_card().id)
        for name in ("get", "ledger", "disable", "enable", "replace_code")
    },
}

_DRAFTS: Arguments = {
    "Drafts.list": _nothing,
    "Drafts.create": lambda s: given(s.new_draft()),
    "Drafts.update": lambda s: given(s.draft().id, {"discount": {"percent": "10"}}),
    "Drafts.place": lambda s: given((draft := s.draft()).id, expected_total=draft.totals.total),
    **{f"Drafts.{name}": lambda s: given(s.draft().id) for name in ("get", "send", "delete")},
    "Orders.send_payment_link": lambda s: given(s.buyer.order(card=None)),
    "Checkouts.pay_order": lambda s: given(
        (order := s.shop.orders.get(s.buyer.order(card=None))).id,
        expected_amount=order.money.to_pay,
        idempotency_key=new_key(),
    ),
}

ARGUMENTS = _DRAFTS | _GIFT_CARDS | _SHOPPING | _ACCOUNTS | _SETTING_UP | _AFTER_SALE | _OPERATING
