"""The page behind a draft's link: supplying what it lacks, and paying for it."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any
from urllib.parse import quote

from litestar import Response

from tillwright.carts import stored_cart
from tillwright.carts.details import ShippingOption
from tillwright.checkout.records import Checkout
from tillwright.drafts import manage
from tillwright.drafts.views import Draft
from tillwright.errors import (
    CartChanged,
    InvalidInput,
    NotFound,
    OutOfStock,
    PriceChanged,
    Refusal,
    Unavailable,
)
from tillwright.values.fields import MAX_TOTAL
from tillwright.web.storefront import address_form, codes, forms, link_pages, orders
from tillwright.web.storefront.checkout import read_delivery
from tillwright.web.storefront.forms import Form
from tillwright.web.storefront.shopper import Shopper

Action = Callable[[Shopper, Draft, Form], Response[Any]]


def show(shopper: Shopper) -> Response[Any]:
    link = shopper.visit.path("link")
    returned, reachable = link_pages.came_back(shopper, stored_cart.id_in(link), link)
    if returned and returned.order_id:
        return _to_order(shopper, returned.order_id, returned)
    draft = _draft(shopper)
    if returned and (returned.state == "open" or not reachable or (draft and not draft.order_id)):
        return link_pages.unconfirmed(shopper, returned, reachable, _address(shopper))
    if draft is None:
        deleted = manage.was_deleted(shopper.shop.ctx, quote(stored_cart.id_in(link)))
        return link_pages.render(
            shopper, "link_ended.html", 410 if deleted else 404, why="deleted" if deleted else "unknown"
        )
    if draft.order_id:
        return _to_order(shopper, draft.order_id)
    if not draft.lines:
        return link_pages.render(shopper, "link_ended.html", why="empty")
    return _step(shopper, draft)


def _step(shopper: Shopper, draft: Draft) -> Response[Any]:
    """The one that was asked for, or else the first that is needed."""
    options, asked = _options(shopper, draft), shopper.visit.query("step")
    ships = draft.requires_shipping or bool(options)  # a pickup point may have none of it
    usable = sorted((o for o in options if o.pickup or draft.shipping_address), key=lambda o: (o.pickup, o.price))
    is_short = any(line.problem for line in draft.lines)
    has_place = draft.shipping_address or (draft.pickup_point if ships else draft.billing_address)
    if asked == "delivery" and usable and draft.email:
        step = "delivery"
    elif asked == "details" or not (is_short or (draft.email and has_place)):
        step = "details"
    else:
        step = "delivery" if ships and not is_short and not _has_delivery(draft, options) else "review"
    form, address = shopper.returned_form() or Form(_filled(draft, usable)), "shipping" if ships else "billing"
    context: dict[str, Any] = {"draft": draft, "ships": ships, "options": usable, "asks_email": _asks_email(draft)}
    if step == "details":
        context |= {"prefix": address, "layout": address_form.layout(form, address, shopper.profile.country)}
    if step == "review":
        choices = link_pages.ways_to_pay(shopper, draft.currency)
        form.values.setdefault("payment_method", choices[0].name if choices else "")
        context |= {"offer": shopper.shop.checkout.preview(draft.id), "choices": choices}
    return link_pages.render(
        shopper,
        f"draft_{step}.html",
        form.status,
        currency=draft.currency,
        form=form,
        page=_address(shopper),
        **context,
    )


def _asks_email(draft: Draft) -> bool:
    return draft.email_by_link or not draft.email


def _has_delivery(draft: Draft, options: list[ShippingOption]) -> bool:
    chosen = next((option for option in options if option.code == draft.shipping_method), None)
    return chosen is not None and bool(draft.pickup_point if chosen.pickup else draft.shipping_address)


def _filled(draft: Draft, options: list[ShippingOption]) -> dict[str, str]:
    method = draft.shipping_method or next((option.code for option in options if not option.pickup), "")
    collecting = draft.pickup_point and not draft.shipping_address
    form = Form({"name": draft.name or "", "receive": "collect" if collecting else "deliver", "method": method})
    address_form.fill(form, "shipping", draft.shipping_address)
    address_form.fill(form, "billing", draft.billing_address or draft.shipping_address)
    return form.values | {"email": draft.email or "", f"point.{method}": draft.pickup_point or ""}


def _on_open_draft(act: Action) -> Callable[[Shopper], Response[Any]]:
    """Whatever has become of the draft since the form was shown, its page says."""

    @wraps(act)
    def page(shopper: Shopper) -> Response[Any]:
        visit, here, draft = shopper.visit, _address(shopper), _draft(shopper)
        try:
            if draft and (not draft.order_id or act is _pay):  # a double click is answered as the first was
                return act(shopper, draft, Form.posted(visit))
        except Unavailable:
            return visit.redirect(here, "We could not do that just now, and nothing was changed. Try again.", "bad")
        except Refusal as refusal:
            if not (isinstance(refusal, NotFound) or refusal.code == "already_paid"):
                return visit.redirect(here, refusal.message, "bad")
        return visit.redirect(here)

    return page


def _save_details(shopper: Shopper, draft: Draft, form: Form) -> Response[Any]:
    again, collects = f"{_address(shopper)}?step=details", form.get("receive") == "collect"
    if "change_country" in form.values:
        return shopper.back_to(again, form)
    changes: dict[str, Any] = {"email": form.get("email")} if _asks_email(draft) else {}
    if collects:
        changes |= {"name": form.get("name"), "shipping_address": None}
        if not form.get("name"):
            form.fault("name", "Enter the name of whoever will collect it.")
    elif "shipping.country" in form.values:
        changes["shipping_address"] = address_form.read(form, "shipping")
        changes |= {"shipping_method": None, "pickup_point": None} if draft.pickup_point else {}
    else:
        changes["billing_address"] = address_form.read(form, "billing")
    if not form.errors:
        try:
            shopper.shop.carts.update(draft.id, changes)
            return shopper.visit.redirect(_address(shopper) + ("?step=delivery" if collects else ""))
        except InvalidInput as refusal:
            form.refuse(refusal)
    return shopper.back_to(again, form)


def _save_delivery(shopper: Shopper, draft: Draft, form: Form) -> Response[Any]:
    option, point = read_delivery(form, _options(shopper, draft))
    if option:
        shopper.shop.carts.update(draft.id, {"shipping_method": option.code, "pickup_point": point})
        return shopper.visit.redirect(_address(shopper))
    return shopper.back_to(f"{_address(shopper)}?step=delivery", form)


def _change_gift_cards(shopper: Shopper, draft: Draft, form: Form) -> Response[Any]:
    faults = Form()  # without the code, which is kept out of cookies
    codes.carry_out(shopper, draft, faults)
    return shopper.back_to(_address(shopper), faults)


def _pay(shopper: Shopper, draft: Draft, form: Form) -> Response[Any]:
    visit, here, method = shopper.visit, _address(shopper), form.get("payment_method") or None
    try:
        seen = forms.whole_number(form.get("expected_total"), 0, MAX_TOTAL)
        started = shopper.shop.checkout.start(
            draft.id,
            expected_total=seen,
            idempotency_key=f"{visit.once}:{method}",
            expected_fingerprint=form.get("expected_fingerprint"),
            payment_method=method,
            if_short="fail",
            client=shopper.client,
        )
    except InvalidInput:
        return visit.redirect(here, "That page was out of date. Check this one and try again.", "caution")
    except (CartChanged, PriceChanged, OutOfStock):
        was = f"It came to {shopper.money(seen, draft.currency)} then. " if seen != draft.totals.total else ""
        words = f"This order has changed since you opened it. {was}Nothing has been ordered or charged."
        return visit.redirect(here, words, "caution")
    except Refusal as refusal:
        is_told = isinstance(refusal, NotFound) or refusal.code in ("already_paid", "empty_cart")
        return visit.redirect(here, None if is_told else link_pages.why_not_opened(refusal), "bad")
    return visit.redirect(started.payment_url or f"{here}?checkout={started.id}")


save_details, save_delivery = _on_open_draft(_save_details), _on_open_draft(_save_delivery)
change_gift_cards, pay = _on_open_draft(_change_gift_cards), _on_open_draft(_pay)


def _to_order(shopper: Shopper, order_id: str, paid: Checkout | None = None) -> Response[Any]:
    """A customer's order opens to them, and to whoever has just paid for it. The draft's link is not enough."""
    try:
        shopper.shop.store.order(order_id, customer_id=shopper.customer_id)
    except NotFound:
        if paid and paid.key:
            return shopper.visit.redirect(f"/orders/{order_id}?key={paid.key}", "Thank you for your order.")
        return link_pages.render(shopper, "link_ended.html", why="ordered", page=_address(shopper))
    if paid:
        return orders.render(shopper, order_id, just_placed=True)
    return shopper.visit.redirect(f"/orders/{order_id}", "This has already been ordered.")


def _options(shopper: Shopper, draft: Draft) -> list[ShippingOption]:
    return shopper.shop.carts.shipping_methods(draft.id).items


def _draft(shopper: Shopper) -> Draft | None:
    with suppress(NotFound, InvalidInput):
        return manage.open_link(shopper.shop.ctx, shopper.visit.path("link"))
    return None


def _address(shopper: Shopper) -> str:
    return f"/drafts/{quote(shopper.visit.path('link'), safe='')}"
