"""Registering, signing in and out, and recovering a password."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from litestar import Response

from tillwright.accounts import recovery
from tillwright.accounts.sessions import Session
from tillwright.carts.views import Cart
from tillwright.errors import NotSignedIn, Refusal
from tillwright.values.addresses import check_email
from tillwright.web.storefront import forms
from tillwright.web.storefront.forms import Form
from tillwright.web.storefront.shopper import Shopper, SignInFirst

NO_EMAIL = "This shop cannot send email at present, so no link was sent. Please get in touch."


def ask_to_sign_in(shopper: Shopper, needed: SignInFirst) -> Response[Any]:
    back = shopper.here if shopper.visit.request.method == "GET" else "/account"
    if needed.why and back == shopper.here:
        return shopper.render(
            "sign_in.html", needed.status, form=Form({"next": back}), notice=needed.why, tone="caution"
        )
    return shopper.visit.redirect(f"/account/sign-in?{urlencode({'next': back})}")


def sign_in_form(shopper: Shopper) -> Response[Any]:
    return _entrance(shopper, "sign_in.html")


def register_form(shopper: Shopper) -> Response[Any]:
    return _entrance(shopper, "register.html")


def sign_in(shopper: Shopper) -> Response[Any]:
    form, before = Form.posted(shopper.visit), shopper.cart
    try:
        return _welcome(shopper, before, with_password(shopper, form.get("email")), "You are signed in.")
    except Refusal as refusal:
        form.refuse(refusal)
        return _again(shopper, "/account/sign-in", form)


def with_password(shopper: Shopper, email: str) -> Session:
    password = forms.password(shopper.visit)
    return shopper.shop.accounts.sign_in(email, password, cart_id=shopper.guest_cart_id, client=shopper.client)


def register(shopper: Shopper) -> Response[Any]:
    form, before = Form.posted(shopper.visit), shopper.cart
    try:
        session = shopper.shop.accounts.register(
            form.get("email"),
            forms.new_password(shopper.visit),
            name=form.get("name"),
            cart_id=shopper.guest_cart_id,
            client=shopper.client,
        )
        return _welcome(shopper, before, session, "Your account is ready.")
    except Refusal as refusal:
        taken = refusal.code == "email_taken"
        form.refuse(refusal, "email" if taken else None)
    if taken:  # perhaps by the first click of two
        with suppress(NotSignedIn):
            return _welcome(shopper, before, with_password(shopper, form.get("email")), "Your account is ready.")
    return _again(shopper, "/account/register", form)


def sign_out(shopper: Shopper) -> Response[Any]:
    shopper.sign_out()
    return shopper.visit.redirect("/", "You are signed out.")


def forgot_form(shopper: Shopper) -> Response[Any]:
    form = shopper.returned_form() or Form()
    return shopper.render("forgot.html", form.status, form=form)


def request_reset(shopper: Shopper) -> Response[Any]:
    form = Form.posted(shopper.visit)
    if not shopper.can_be_emailed:
        return shopper.visit.redirect("/account/forgot", NO_EMAIL, "bad")
    try:
        shopper.shop.accounts.request_password_reset(check_email(form.get("email")), client=shopper.client)
    except Refusal as refusal:
        form.refuse(refusal)
        return shopper.back_to("/account/forgot", form)
    return shopper.visit.redirect("/account/sign-in", "If that email has an account, a reset link is on its way to it.")


def reset_form(shopper: Shopper) -> Response[Any]:
    form = shopper.returned_form() or Form({"token": shopper.visit.query("token")})
    if recovery.link_owner(shopper.shop.ctx, form.get("token"), "reset") is None:
        return _dead_reset_link(shopper)
    return shopper.render("reset.html", form.status, form=form)


def reset(shopper: Shopper) -> Response[Any]:
    form, before = Form.posted(shopper.visit), shopper.cart
    try:
        session = shopper.shop.accounts.reset_password(
            form.get("token"), forms.new_password(shopper.visit), cart_id=shopper.guest_cart_id, client=shopper.client
        )
    except Refusal as refusal:
        if refusal.fields.get("field") == "token":
            return _dead_reset_link(shopper)
        form.refuse(refusal)
        return shopper.back_to(f"/account/reset?{urlencode({'token': form.get('token')[:255]})}", form)
    return _welcome(shopper, before, session, "Your password is changed.")


def _dead_reset_link(shopper: Shopper) -> Response[Any]:
    advice = "If you have just chosen a password, sign in with it. Otherwise ask for a new link."
    return shopper.visit.redirect("/account/sign-in", f"That link has been used or has expired. {advice}", "bad")


def _entrance(shopper: Shopper, template: str) -> Response[Any]:
    onward = forms.local_path(shopper.visit.query("next"), "/account")
    form = shopper.returned_form() or Form({"next": onward})
    return shopper.visit.redirect(onward) if shopper.account else shopper.render(template, form.status, form=form)


def _again(shopper: Shopper, path: str, form: Form) -> Response[Any]:
    return shopper.back_to(f"{path}?{urlencode({'next': forms.local_path(form.get('next'), '/account')})}", form)


def _welcome(shopper: Shopper, before: Cart | None, session: Session, notice: str) -> Response[Any]:
    """Goes to the cart instead of onward if the merge has changed it."""
    shopper.begin(session)
    onward = forms.local_path(shopper.visit.text("next"), "/account")
    was, now = ({line.sku: line.quantity for line in cart.lines} if cart else {} for cart in (before, session.cart))
    if shopper.guest_cart_id and was != now and "/account/verify" not in onward:
        merged = "We combined this cart with the one saved in your account, keeping the larger quantity of each item."
        return shopper.visit.redirect("/cart", f"{notice} {merged}")
    return shopper.visit.redirect(onward, notice)
