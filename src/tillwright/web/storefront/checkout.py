"""The steps before paying: who the order is for, and how it will reach them."""

from contextlib import suppress
from typing import Any

from litestar import Response

from tillwright.carts.details import ShippingOption
from tillwright.carts.views import Cart
from tillwright.errors import InvalidInput
from tillwright.values.addresses import Address
from tillwright.values.fields import MAX_TOTAL
from tillwright.web.storefront import address_form
from tillwright.web.storefront.forms import WHOLE_FORM, Form, whole_number
from tillwright.web.storefront.shopper import Shopper


def buyable(shopper: Shopper) -> Cart | None:
    cart = shopper.cart
    return cart if cart and any(line.problem in (None, "short") for line in cart.lines) else None


def leave_empty_pickup_point(shopper: Shopper) -> bool:
    """A cart sees only its pickup point's stock, so one that has none of it would be a dead end. True if it was."""
    cart = shopper.cart
    if cart is None or buyable(shopper) or not cart.email or all(line.problem != "sold_out" for line in cart.lines):
        return False
    _update(shopper, cart, {"pickup_point": None})
    return buyable(shopper) is not None


def options(shopper: Shopper, cart: Cart) -> list[ShippingOption]:
    """Without an address, only collection is open."""
    offered = shopper.shop.carts.shipping_methods(cart.id, customer_id=shopper.customer_id).items
    return [option for option in offered if option.pickup or cart.shipping_address]


def details(shopper: Shopper) -> Response[Any]:
    if (cart := buyable(shopper)) is None:
        return shopper.visit.redirect("/cart")
    form, home = shopper.returned_form() or _filled(shopper, cart), shopper.profile.country
    return shopper.render(
        "checkout_details.html",
        form.status,
        form=form,
        can_collect=any(option.pickup for option in options(shopper, cart)),
        address_book=shopper.address_book,
        layouts={
            "shipping": address_form.layout(form, "shipping", home, _countries_delivered_to(shopper)),
            "billing": address_form.layout(form, "billing", home),
        },
        payment_methods=shopper.shop.checkout.payment_methods(),
        change=shopper.look_at_total(),
    )


def save_details(shopper: Shopper) -> Response[Any]:
    if (cart := buyable(shopper)) is None:
        return shopper.visit.redirect("/cart")
    form = Form.posted(shopper.visit)
    if "change_country" in form.values:
        return shopper.back_to("/checkout", form)
    changes = _read_details(shopper, cart, form)
    if not form.errors:
        if form.get("remember"):  # first, so that the cart knows the address for one of the book's
            _remember(shopper, changes["shipping_address"] or changes["billing_address"])
        try:
            _set_email(shopper, cart, changes["email"])
            _update(shopper, cart, changes)
        except InvalidInput as refusal:
            form.refuse(refusal)
    if form.errors:
        return shopper.back_to("/checkout", form)
    return shopper.visit.redirect("/checkout/delivery" if cart.requires_shipping else "/checkout/review")


def _read_details(shopper: Shopper, cart: Cart, form: Form) -> dict[str, Any]:
    form.check_email("email")
    collected = cart.requires_shipping and form.get("receive") == "collect"
    delivered = cart.requires_shipping and not collected
    billed = not cart.requires_shipping or bool(form.get("bill_elsewhere"))  # with nothing to ship, tax follows it
    if collected and not form.get("name"):
        form.fault("name", "Enter the name of whoever will collect it.")
    changes = {
        "email": form.get("email"),
        "name": form.get("name") if collected else None,
        "shipping_address": _address(shopper, form, "shipping") if delivered else None,
        "billing_address": _address(shopper, form, "billing") if billed else None,
        "note": form.get("note").replace("\r\n", "\n") or None,
    }
    return changes | ({"shipping_method": None, "pickup_point": None} if delivered and cart.pickup_point else {})


def delivery(shopper: Shopper) -> Response[Any]:
    if (cart := buyable(shopper)) is None or not cart.email or not cart.requires_shipping:
        return shopper.visit.redirect("/checkout")
    offered = sorted(options(shopper, cart), key=lambda option: (option.pickup, option.price))
    if not offered and not cart.shipping_address:
        return shopper.visit.redirect("/checkout")
    # Someone who gave an address is never put down for collection unless they choose it.
    suitable = [option.code for option in offered if not (option.pickup and cart.shipping_address)]
    method = next((each.code for each in offered if each.code == cart.shipping_method), next(iter(suitable), ""))
    form = shopper.returned_form() or Form({"method": method, f"point.{method}": cart.pickup_point or ""})
    return shopper.render(
        "checkout_delivery.html",
        form.status,
        form=form,
        options=offered,
        undeliverable=not suitable,
        change=shopper.look_at_total(),
    )


def read_delivery(form: Form, offered: list[ShippingOption]) -> tuple[ShippingOption | None, str | None]:
    """The method and pickup point that were chosen. With no method, the form says what is wrong."""
    option = next((each for each in offered if each.code == form.get("method")), None)
    point = form.get(f"point.{option.code}") if option and option.pickup else None
    if option is None:
        form.fault("method", "Choose one of these.")
    elif option.pickup and all(each.code != point for each in option.pickup_points):
        form.fault(f"point.{option.code}", "Choose where to collect your order.")
        return None, None
    return option, point


def save_delivery(shopper: Shopper) -> Response[Any]:
    if (cart := buyable(shopper)) is None:
        return shopper.visit.redirect("/cart")
    form = Form.posted(shopper.visit)
    option, point = read_delivery(form, options(shopper, cart))
    if option:
        _compare_with_page(shopper, form, option)
        _update(shopper, cart, {"shipping_method": option.code, "pickup_point": point})
        if not leave_empty_pickup_point(shopper):
            return shopper.visit.redirect("/checkout/review")
        form.fault(f"point.{option.code}", "None of your order is in stock there.", 409)
    return shopper.back_to("/checkout/delivery", form)


def _compare_with_page(shopper: Shopper, form: Form, option: ShippingOption) -> None:
    """The shopper chose the method at the price that their page showed."""
    if form.get("currency") == shopper.currency:
        with suppress(InvalidInput):
            shopper.note_change(whole_number(form.get(f"total.{option.code}"), 0, MAX_TOTAL), option.total)


def _set_email(shopper: Shopper, cart: Cart, email: str) -> None:
    """Apart from the other details, because an offer that is lost by it is not the shopper's choice."""
    if email != cart.email:
        after = shopper.shop.carts.update(cart.id, {"email": email}, customer_id=shopper.customer_id)
        shopper.note_change(cart.totals.total, after.totals.total)
        shopper.keep(after)


def _update(shopper: Shopper, cart: Cart, changes: dict[str, Any]) -> None:
    shopper.keep(shopper.shop.carts.update(cart.id, changes, customer_id=shopper.customer_id))


def _countries_delivered_to(shopper: Shopper) -> set[str]:
    """None are named where a method goes anywhere."""
    methods = [m for m in shopper.shop.shipping_methods.list(limit=250).items if m.active and not m.pickup]
    named = {area.country for method in methods for area in method.zone}
    return set() if "*" in named or not all(method.zone for method in methods) else named


def _filled(shopper: Shopper, cart: Cart) -> Form:
    collecting = cart.pickup_point and not cart.shipping_address
    form = Form({"email": cart.email or "", "note": cart.note or "", "receive": "collect" if collecting else "deliver"})
    form.values["name"] = cart.name or ""
    form.values["bill_elsewhere"] = "on" if cart.billing_address else ""
    book = shopper.address_book
    for prefix, address in (("shipping", cart.shipping_address), ("billing", cart.billing_address)):
        saved = address_form.key(address) if address else next(iter(book), "")
        if saved in book:
            form.values[f"{prefix}.saved"] = saved
        else:
            address_form.fill(form, prefix, address)
    return form


def _address(shopper: Shopper, form: Form, prefix: str) -> Address | None:
    if not (saved := form.get(f"{prefix}.saved")):
        return address_form.read(form, prefix)
    if saved not in shopper.address_book:
        form.fault(WHOLE_FORM, "That address has since been changed or removed. Choose again.")
    return shopper.address_book.get(saved)


def _remember(shopper: Shopper, address: Address | None) -> None:
    if (account := shopper.account) and address and address not in account.addresses:
        with suppress(InvalidInput):  # a full address book is no reason to stop a purchase
            shopper.shop.accounts.update(account.id, {"addresses": (*account.addresses, address)})
