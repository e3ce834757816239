"""The cart page. It is one form, so that every button keeps the quantities and code typed into it."""

from typing import Any

from litestar import Response

from tillwright.carts.views import Cart
from tillwright.errors import Conflict, InvalidInput, NotFound
from tillwright.web.storefront import checkout, codes, forms
from tillwright.web.storefront.forms import Form
from tillwright.web.storefront.shopper import Shopper


def show(shopper: Shopper) -> Response[Any]:
    form, left_pickup = shopper.returned_form() or Form(), checkout.leave_empty_pickup_point(shopper)
    change = shopper.look_at_total(carry_on=False)
    return shopper.render("cart.html", form.status, form=form, left_pickup=left_pickup, change=change)


def save(shopper: Shopper) -> Response[Any]:
    visit, faults = shopper.visit, Form()
    if (cart := shopper.cart) is None:
        return visit.redirect("/cart")
    wanted = _quantities(Form.posted(visit))
    missed = [line_id for line_id, typed in wanted.items() if not _set_quantity(shopper, cart, line_id, typed, faults)]
    shopper.keep(cart := codes.carry_out(shopper, shopper.cart or cart, faults))
    code_is_fine = not visit.text("code") or all(coupon.applied for coupon in cart.coupons)
    if faults.errors:
        return shopper.back_to("/cart", faults)
    if missed:
        return visit.redirect(
            "/cart", "Your cart had changed since that page was opened. This is how it stands.", "caution"
        )
    if visit.text("check_out") and code_is_fine:
        return visit.redirect("/checkout")
    return visit.redirect("/cart", "Your cart is updated." if wanted else None)


def _quantities(form: Form) -> dict[str, str]:
    """By line, only those that the shopper changed, so that an old page does not undo what another tab did."""
    typed = {name.removeprefix("quantity."): text for name, text in form.values.items() if name.startswith("quantity.")}
    changed = {line_id: text for line_id, text in typed.items() if text != form.get(f"shown.{line_id}")}
    line_id, _, quantity = form.get("set").partition(":")
    return changed | ({line_id: quantity} if line_id else {})


def _set_quantity(shopper: Shopper, cart: Cart, line_id: str, typed: str, faults: Form) -> bool:
    """False if the line has gone, and the shopper still wants some of it."""
    name = f"quantity.{line_id}"
    try:
        quantity = forms.whole_number(typed, 0)
        shopper.keep(shopper.shop.carts.update_line(cart.id, line_id, quantity, customer_id=shopper.customer_id))
    except NotFound:
        return quantity == 0
    except (InvalidInput, Conflict) as refusal:
        if refusal.code == "already_paid":
            raise
        faults.values[name] = typed
        faults.refuse(refusal, name)
    return True


def choose_currency(shopper: Shopper) -> Response[Any]:
    currency, carts = shopper.visit.text("currency"), shopper.shop.carts
    if currency not in shopper.currencies():
        raise InvalidInput("This shop does not sell in that currency.")
    shopper.keep(carts.update(shopper.require_cart().id, {"currency": currency}, customer_id=shopper.customer_id))
    return shopper.visit.redirect(forms.local_path(shopper.visit.text("next"), "/"), f"Prices are now in {currency}.")
