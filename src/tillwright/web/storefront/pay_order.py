"""The page behind an order's payment link."""

from contextlib import suppress
from typing import Any

from litestar import Response

from tillwright.after_sale.views import ShopperOrder
from tillwright.checkout.records import Checkout
from tillwright.errors import InvalidInput, NotFound, Refusal
from tillwright.notifications import amount_owed
from tillwright.notifications.amount_owed import Owed
from tillwright.payments.records import Payment
from tillwright.values.fields import MAX_TOTAL
from tillwright.values.ids import is_newer
from tillwright.web.storefront import forms, link_pages, orders
from tillwright.web.storefront.shopper import Shopper


def show(shopper: Shopper) -> Response[Any]:
    if (order := _order(shopper)) is None:
        return link_pages.render(shopper, "link_ended.html", 404, why="unknown")
    checkout, reachable = link_pages.came_back(shopper, order.id)
    if checkout and not checkout.order_id:
        return link_pages.unconfirmed(shopper, checkout, reachable, _address(shopper, "/pay"))
    if checkout:
        order = _order(shopper) or order
    owed = amount_owed.on_order(shopper.shop.ctx, order.id)
    return link_pages.render(
        shopper,
        "pay_order.html",
        currency=order.currency,
        order=order,
        owed=owed,
        made=checkout and _payment_made(owed, checkout),
        is_overdue=owed.pay_by is not None and owed.pay_by < shopper.shop.ctx.clock(),
        choices=[each for each in link_pages.ways_to_pay(shopper, order.currency) if each.has_page],
        order_page=_address(shopper),
        this_page=_address(shopper, "/pay"),
    )


def pay(shopper: Shopper) -> Response[Any]:
    if (order := _order(shopper)) is None:
        return shopper.visit.redirect(_address(shopper, "/pay"))
    visit, page, method = shopper.visit, _address(shopper, "/pay"), shopper.visit.text("payment_method")
    try:
        seen = forms.whole_number(visit.text("expected_amount"), 1, MAX_TOTAL)
        started = shopper.shop.checkout.pay_order(
            order.id,
            expected_amount=seen,
            idempotency_key=f"{visit.once}:{method}",
            key=orders.key(shopper, order.id),
            payment_method=method or None,
            customer_id=shopper.customer_id,
            client=shopper.client,
        )
    except InvalidInput:
        return visit.redirect(page, "That page was out of date. Check this one and try again.", "caution")
    except Refusal as refusal:
        if refusal.code == "already_paid":
            return visit.redirect(page, "There was nothing left to pay, so no new payment was started.", "caution")
        if refusal.code == "amount_changed":
            was, now = (shopper.money(amount, order.currency) for amount in (seen, refusal.fields["to_pay"]))
            return visit.redirect(page, f"The amount to pay was {was}, and is now {now}. Check it again.", "caution")
        return visit.redirect(page, link_pages.why_not_opened(refusal), "bad")
    return visit.redirect(started.payment_url or f"{page}{'&' if '?' in page else '?'}checkout={started.id}")


def _payment_made(owed: Owed, checkout: Checkout) -> Payment | None:
    """The first of its amount and method since it began: only one of an order's pages is open at a time."""
    later = (each for each in owed.order.payments if each.by_link and is_newer(each.id, checkout.id))
    return next((p for p in later if (p.amount, p.method) == (checkout.to_pay, checkout.payment_method)), None)


def _address(shopper: Shopper, below: str = "") -> str:
    return orders.address(shopper, shopper.visit.path("order_id"), below)


def _order(shopper: Shopper) -> ShopperOrder | None:
    reference = shopper.visit.path("order_id")
    with suppress(NotFound, InvalidInput):
        return shopper.shop.store.order(reference, key=orders.key(shopper, reference), customer_id=shopper.customer_id)
    return None
