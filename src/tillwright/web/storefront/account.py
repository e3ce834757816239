"""A signed-in customer's orders, details and address book."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from litestar import Response

from tillwright.accounts import recovery
from tillwright.errors import InvalidInput, NotSignedIn, Refusal, TooManyAttempts
from tillwright.gift_cards.records import last_moment_before
from tillwright.notifications import order_news
from tillwright.values.addresses import Address
from tillwright.web.storefront import address_form as fields
from tillwright.web.storefront import forms, signing_in
from tillwright.web.storefront.forms import WHOLE_FORM, Form
from tillwright.web.storefront.shopper import Shopper


def order_history(shopper: Shopper) -> Response[Any]:
    orders = shopper.shop.accounts.orders(shopper.require_account().id, cursor=shopper.visit.query("after") or None)
    news = order_news.of_orders(shopper.shop.ctx, [order.id for order in orders.items])
    credit = [
        (c, last_moment_before(c.expires_at)) for c in shopper.shop.accounts.store_credit(shopper.require_account().id)
    ]
    return shopper.render("account_orders.html", orders=orders, news=news, credit=credit)


def verify_form(shopper: Shopper) -> Response[Any]:
    """Only asks, since mail scanners open links too."""
    token = shopper.visit.query("token")
    return _if_link_is_no_use(shopper, token) or shopper.render("verify.html", token=token)


def verify(shopper: Shopper) -> Response[Any]:
    token = shopper.visit.text("token")
    try:
        shopper.shop.accounts.verify_email(shopper.require_account().id, token)
    except InvalidInput as refusal:
        return _if_link_is_no_use(shopper, token) or shopper.visit.redirect("/account", refusal.message, "bad")
    return shopper.visit.redirect("/account", "Your email address is confirmed.")


def _if_link_is_no_use(shopper: Shopper, token: str) -> Response[Any] | None:
    account = shopper.shop.accounts.get(shopper.require_account().id)  # afresh, after the first click of two
    owner, dead = recovery.link_owner(shopper.shop.ctx, token, "verify"), "That link has been used or has expired."
    if owner == account.id:
        return None
    if owner:
        return shopper.visit.redirect("/account", "That link is for another account. Sign in to that one.", "bad")
    if account.email_verified:
        return shopper.visit.redirect("/account", f"{dead} {account.email} is already confirmed.", "caution")
    return shopper.visit.redirect("/account", f"{dead} Ask for a new one.", "bad")


def request_verification(shopper: Shopper) -> Response[Any]:
    account = shopper.require_account()
    if account.email_verified:
        return shopper.visit.redirect("/account", f"{account.email} is already confirmed.", "caution")
    if not shopper.can_be_emailed:
        return shopper.visit.redirect("/account", signing_in.NO_EMAIL, "bad")
    try:
        shopper.shop.accounts.request_verification(account.id, client=shopper.client)
    except TooManyAttempts as refusal:
        return shopper.visit.redirect("/account", f"No link was sent. {refusal.message}", "bad")
    return shopper.visit.redirect("/account", f"A new link is on its way to {account.email}.")


def details(shopper: Shopper) -> Response[Any]:
    account, form = shopper.require_account(), shopper.returned_form() or Form()
    form.values = {"name": account.name, "phone": account.phone} | form.values
    return shopper.render("account_details.html", form.status, form=form)


def save_details(shopper: Shopper) -> Response[Any]:
    account, form = shopper.require_account(), Form.posted(shopper.visit)
    try:
        shopper.shop.accounts.update(account.id, {"name": form.get("name"), "phone": form.get("phone")})
    except InvalidInput as refusal:
        form.refuse(refusal)
        return shopper.back_to("/account/details", form)
    return shopper.visit.redirect("/account/details", "Your details are saved.")


def change_password(shopper: Shopper) -> Response[Any]:
    visit, form, session = shopper.visit, Form.posted(shopper.visit), None
    try:
        if shopper.account:
            current = forms.password(visit, "current_password")
            session = shopper.shop.accounts.change_password(
                shopper.account.id, current, forms.new_password(visit), client=shopper.client
            )
    except Refusal as refusal:
        form.refuse(refusal)
    if session is None and shopper.is_still_signed_in():
        return shopper.back_to("/account/details", form)
    if session is None:  # the first click of two may have changed it, which ends this session
        with suppress(NotSignedIn, InvalidInput):
            if recovery.has_just_changed_password(shopper.shop.ctx, form.get("email")):
                session = signing_in.with_password(shopper, form.get("email"))
    if session is None:
        onward = f"/account/sign-in?{urlencode({'next': '/account/details'})}"
        return visit.redirect(onward, "Your session has ended. Sign in again to change your password.", "bad")
    shopper.begin(session)
    return visit.redirect("/account/details", "Your password is changed, and other devices are signed out.")


def addresses(shopper: Shopper) -> Response[Any]:
    shopper.require_account()
    return shopper.render("account_addresses.html", address_book=shopper.address_book)


def rearrange_addresses(shopper: Shopper) -> Response[Any]:
    book, default = shopper.address_book, shopper.visit.text("make_default")
    if default and default not in book:
        return _out_of_date(shopper)
    book.pop(shopper.visit.text("remove"), None)
    _store(shopper, [book[key] for key in sorted(book, key=lambda key: key != default)])
    return shopper.visit.redirect("/account/addresses", "Your address book is updated.")


def address_form(shopper: Shopper) -> Response[Any]:
    account, form = shopper.require_account(), shopper.returned_form()
    if form is None:
        form = Form({"key": shopper.visit.query("key"), "address.name": account.name})
        fields.fill(form, "address", shopper.address_book.get(form.get("key")))
    if form.get("key") and form.get("key") not in shopper.address_book:
        return _out_of_date(shopper)
    layout = fields.layout(form, "address", shopper.profile.country)
    return shopper.render("account_address.html", form.status, form=form, layout=layout)


def save_address(shopper: Shopper) -> Response[Any]:
    form, book = Form.posted(shopper.visit), shopper.address_book
    key, page = form.get("key")[:64], "/account/addresses/edit"
    if "change_country" in form.values or (address := fields.read(form, "address")) is None:
        return shopper.back_to(f"{page}?{urlencode({'key': key})}", form)
    if key and key not in book and address not in book.values():
        return _out_of_date(shopper)
    try:
        _store(shopper, list((book | {key: address}).values()))
    except InvalidInput:
        form.fault(WHOLE_FORM, "Your address book is full. Remove an address first.")
        return shopper.back_to(page, form)
    return shopper.visit.redirect("/account/addresses", "The address is saved.")


def _out_of_date(shopper: Shopper) -> Response[Any]:
    message = "That address has since been changed or removed. This is your address book as it stands."
    return shopper.visit.redirect("/account/addresses", message, "caution")


def _store(shopper: Shopper, book: list[Address]) -> None:
    shopper.shop.accounts.update(shopper.require_account().id, {"addresses": list(dict.fromkeys(book))})
