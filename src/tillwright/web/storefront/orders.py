"""An order: where it is, its documents, and sending some of it back."""

from typing import Any
from urllib.parse import quote

from litestar import Response

from tillwright.after_sale.views import ShopperOrder
from tillwright.errors import InvalidInput, NotFound, Refusal
from tillwright.notifications import order_news
from tillwright.notifications.order_news import OrderNews
from tillwright.values.fields import Units
from tillwright.web.storefront import forms, order_story
from tillwright.web.storefront.forms import WHOLE_FORM, Form
from tillwright.web.storefront.shopper import Shopper, SignInFirst

USE_THE_EMAIL = "To change this order or return items, use the link in our latest email about it, or get in touch."


def show(shopper: Shopper) -> Response[Any]:
    return render(shopper, shopper.visit.path("order_id"))


def render(shopper: Shopper, reference: str, *, just_placed: bool = False) -> Response[Any]:
    order = find(shopper, reference, just_placed=just_placed)
    documents = shopper.shop.invoices.for_order(order.id)
    return page(shopper, "order.html", order, reference, documents=documents, just_placed=just_placed)


def document(shopper: Shopper) -> Response[Any]:
    order = find(shopper, shopper.visit.path("order_id"))
    return shopper.visit.html(shopper.shop.invoices.html(order.id, shopper.visit.path("document_id")))


def return_form(shopper: Shopper) -> Response[Any]:
    reference, form = shopper.visit.path("order_id"), shopper.returned_form() or Form()
    order = find(shopper, reference)
    if order.needs_key and not order.returnable:
        return shopper.visit.redirect(address(shopper, reference), USE_THE_EMAIL, "caution")
    return page(shopper, "return.html", order, reference, form.status, form=form)


def request_return(shopper: Shopper) -> Response[Any]:
    reference, form, wanted = shopper.visit.path("order_id"), Form.posted(shopper.visit), []
    find(shopper, reference)
    form.values = {name: typed for name, typed in form.values.items() if typed != "0"}
    for name, typed in form.values.items():
        try:
            if name.startswith("quantity.") and (quantity := forms.whole_number(typed or "0", 0)):
                wanted.append(Units(name.removeprefix("quantity."), quantity))
        except InvalidInput as refusal:
            form.refuse(refusal, name)
    if not wanted and not form.errors:
        form.fault(WHOLE_FORM, "Choose at least one item to return.")
    if form.errors:
        return shopper.back_to(address(shopper, reference, "/return"), form)
    try:
        shopper.shop.store.request_return(
            reference,
            tuple(wanted),
            reason=form.get("reason").replace("\r\n", "\n"),
            key=key(shopper, reference),
            idempotency_key=shopper.visit.once,
            customer_id=shopper.customer_id,
        )
    except Refusal as refusal:
        form.refuse(refusal)
        return shopper.back_to(address(shopper, reference, "/return"), form)
    return shopper.visit.redirect(address(shopper, reference), "We have your return request, and will reply here.")


def key(shopper: Shopper, reference: str) -> str | None:
    return shopper.order_keys.get(reference) or _key_in_address(shopper)


def _key_in_address(shopper: Shopper) -> str | None:
    return shopper.visit.query("key")[:255] or None


def address(shopper: Shopper, reference: str, below: str = "") -> str:
    """By the same id, number and key as the order was opened with, so that a link gives no more than its page did."""
    given = _key_in_address(shopper)
    return f"/orders/{quote(reference)}{below}{f'?key={quote(given)}' if given else ''}"


def find(shopper: Shopper, reference: str, *, just_placed: bool = False) -> ShopperOrder:
    try:
        return shopper.shop.store.order(reference, key=key(shopper, reference), customer_id=shopper.customer_id)
    except NotFound:
        if shopper.account:
            raise
        lead = "Your order is placed. To see it," if just_placed else "We could not find that order. If it is yours,"
        why = f"{lead} sign in or use the link in its confirmation email."
        raise SignInFirst(why, 200 if just_placed else 404) from None


def news_of(shopper: Shopper, order: ShopperOrder) -> OrderNews:
    return order_news.of_orders(shopper.shop.ctx, [order.id])[order.id]


def page(
    shopper: Shopper,
    template: str,
    order: ShopperOrder,
    reference: str,
    status: int = 200,
    news: OrderNews | None = None,
    **context: Any,
) -> Response[Any]:
    def order_url(below: str = "") -> str:
        return shopper.visit.url(address(shopper, reference, below))

    news, methods = news or news_of(shopper, order), shopper.shop.profile.payment_methods(order.currency)
    return shopper.render(
        template,
        status,
        order=order,
        news=news,
        story=order_story.of(shopper.shop.ctx, news.history),
        standings=order_news.STANDINGS,
        method=methods.get(order.payment_method or ""),
        methods=methods,
        can_pay_online=any(method.has_page and not method.obstacle for method in methods.values()),
        lines={line.id: line for line in order.lines},
        order_url=order_url,
        use_the_email=USE_THE_EMAIL,
        **context,
    )
