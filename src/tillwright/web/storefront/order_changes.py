"""What shoppers may do to an order until it is packed: cancel it, or correct its address."""

from typing import Any

from litestar import Response

from tillwright.after_sale.views import ShopperOrder
from tillwright.errors import Conflict, InvalidInput, Refusal
from tillwright.web import problems
from tillwright.web.pages import Tone
from tillwright.web.storefront import address_form as fields
from tillwright.web.storefront import orders
from tillwright.web.storefront.forms import WHOLE_FORM, Form
from tillwright.web.storefront.shopper import Shopper

_CHANGED = "This order has changed since that page was opened"


def cancel_form(shopper: Shopper) -> Response[Any]:
    order = _order(shopper)
    if not order.can_cancel:
        return _to_order(shopper, _why_not(order), "caution")
    news = orders.news_of(shopper, order)
    try:
        preview = shopper.shop.orders.preview_cancellation(order.id)
    except Conflict as refusal:
        return _to_order(shopper, _in_words(refusal), "caution")
    return orders.page(
        shopper,
        "order_cancel.html",
        order,
        _reference(shopper),
        news=news,
        preview=preview,
        version=order.fingerprint,
    )


def cancel(shopper: Shopper) -> Response[Any]:
    order = _order(shopper)
    history = orders.news_of(shopper, order).history
    is_repeat = not history.within("open", "packed") and any(n.cause == "by_shopper" for n in history.credit_notes)
    if not is_repeat and not order.can_cancel:
        return _to_order(shopper, _why_not(order), "caution")
    try:
        order = shopper.shop.store.cancel_order(_reference(shopper), **_as_seen(shopper))
    except Refusal as refusal:
        if refusal.code == "key_required":
            return _to_order(shopper, _why_not(order), "caution")
        if refusal.code == "order_changed":
            return _to_order(shopper, f"{_CHANGED}, so it is not canceled. Check it again.", "caution", "/cancel")
        return _to_order(shopper, f"Your order is not canceled. {_in_words(refusal)}", "bad")
    is_whole = order.state == "canceled"
    return _to_order(shopper, "Your order is canceled." if is_whole else "The rest of your order is canceled.")


def address_form(shopper: Shopper) -> Response[Any]:
    order = _order(shopper)
    if not (order.can_change and order.shipping_address):
        return _to_order(shopper, _why_not(order), "caution")
    news = orders.news_of(shopper, order)
    if (form := shopper.returned_form()) is None:
        fields.fill(form := Form(), "address", news.history.shipping_address)
    home = order.shipping_address.country  # another would be taxed differently
    shown: dict[str, Any] = {
        "form": form,
        "layout": fields.layout(form, "address", home, [home]),
        "version": order.fingerprint,
    }
    return orders.page(shopper, "order_address.html", order, _reference(shopper), form.status, news=news, **shown)


def correct_address(shopper: Shopper) -> Response[Any]:
    order, form = _order(shopper), Form.posted(shopper.visit)
    if not (order.can_change and order.shipping_address):
        return _to_order(shopper, f"{_why_not(order)} Nothing was saved.", "caution")
    if "change_country" not in form.values and (address := fields.read(form, "address")):
        try:
            shopper.shop.store.correct_address(_reference(shopper), address, **_as_seen(shopper))
            return _to_order(shopper, "Your order will go to the address below.")
        except (Conflict, InvalidInput) as refusal:
            if refusal.code == "order_changed":
                form.fault(WHOLE_FORM, f"{_CHANGED}, so the address is not saved. Check it, and save it again.", 409)
            else:
                form.refuse(refusal)
    return shopper.back_to(orders.address(shopper, _reference(shopper), "/address"), form)


def _as_seen(shopper: Shopper) -> dict[str, Any]:
    seen, key = shopper.visit.text("version"), orders.key(shopper, _reference(shopper))
    return {"key": key, "customer_id": shopper.customer_id, "expected_fingerprint": seen}


def _why_not(order: ShopperOrder) -> str:
    if order.state == "canceled":
        return "This order is already canceled."
    if order.shipments or any(line.units.get("packed") for line in order.lines):
        return "We have already packed this order, so it can no longer be changed here. Please get in touch."
    if order.needs_key:
        return orders.USE_THE_EMAIL
    return "This order cannot be changed that way here. Please get in touch."


def _in_words(refusal: Refusal) -> str:
    if refusal.code in ("payment_processing", "operation_in_progress") or problems.status_of(refusal) >= 500:
        return "A payment for this order is still being processed. Try again once it is done."
    return refusal.message


def _reference(shopper: Shopper) -> str:
    return shopper.visit.path("order_id")


def _order(shopper: Shopper) -> ShopperOrder:
    return orders.find(shopper, _reference(shopper))


def _to_order(shopper: Shopper, notice: str, tone: Tone = "good", below: str = "") -> Response[Any]:
    return shopper.visit.redirect(orders.address(shopper, _reference(shopper), below), notice, tone)
