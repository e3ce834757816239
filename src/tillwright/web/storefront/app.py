"""Every address of the storefront."""

from collections.abc import Callable
from typing import Any, Literal

from litestar import Litestar, Response

from tillwright.errors import Refusal
from tillwright.runtime import templating
from tillwright.web import problems
from tillwright.web.pages import Route, Visit, pages_app
from tillwright.web.site import Pool, Site
from tillwright.web.storefront import (
    account,
    browsing,
    cart,
    checkout,
    codes,
    drafts,
    email_links,
    gift_cards,
    order_changes,
    orders,
    pay_order,
    paying,
    signing_in,
    theme,
)
from tillwright.web.storefront.shopper import Shopper, SignInFirst

Page = Callable[[Shopper], Response[Any]]


def _route(method: Literal["GET", "POST"], path: str, page: Page, pool: Pool = "quick", *, csrf: bool = True) -> Route:
    def for_shopper(visit: Visit) -> Response[Any]:
        shopper = Shopper(visit)
        if csrf and shopper.sent_anothers_form():
            return visit.redirect("/account", "That page was opened for another account. Nothing was changed.", "bad")
        try:
            with problems.answering_a_shopper():
                return page(shopper)
        except SignInFirst as needed:
            return signing_in.ask_to_sign_in(shopper, needed)
        except Refusal as refusal:
            if method == "GET" or not csrf:
                raise
            return _turned_down(shopper, path, refusal)

    return Route(method, path, for_shopper, pool, csrf=csrf)


def _turned_down(shopper: Shopper, path: str, refusal: Refusal) -> Response[Any]:
    """A form's refusal that has no field to stand beside. It too ends in a redirect."""
    if refusal.code == "already_paid":
        return shopper.visit.redirect(f"/orders/{refusal.fields['order_id']}", "You have already ordered this cart.")
    has_page = any((route.method, route.path) == ("GET", path) for route in ROUTES)
    is_outage = problems.status_of(refusal) >= 500
    message = "We could not do that just now, and nothing was changed. Try again." if is_outage else refusal.message
    return shopper.visit.redirect(shopper.here if has_page else "/", message, "bad")


ROUTES = (
    Route("GET", "/static/shop.css", theme.stylesheet, csrf=False),
    _route("GET", "/", browsing.home),
    _route("GET", "/collections", browsing.collections),
    _route("GET", "/collections/{slug:str}", browsing.collection),
    _route("GET", "/products", browsing.products),
    _route("GET", "/search", browsing.products),
    _route("GET", "/products/{slug:str}", browsing.product),
    _route("POST", "/products/{slug:str}", browsing.add_to_cart),
    _route("POST", "/currency", cart.choose_currency),
    _route("GET", "/cart", cart.show),
    _route("POST", "/cart", cart.save, "provider"),
    _route("GET", "/cart/resume", email_links.offer_saved_cart),
    _route("POST", "/cart/resume", email_links.restore_saved_cart),
    _route("GET", "/checkout", checkout.details),
    _route("POST", "/checkout", checkout.save_details, "provider"),
    _route("GET", "/checkout/delivery", checkout.delivery),
    _route("POST", "/checkout/delivery", checkout.save_delivery, "provider"),
    _route("GET", "/checkout/review", paying.review),
    _route("POST", "/checkout/review", paying.pay, "provider"),
    _route("POST", "/checkout/codes", codes.save, "provider"),
    _route("GET", "/cart/success", paying.come_back, "provider"),
    _route("GET", "/orders/{order_id:str}", orders.show),
    _route("GET", "/orders/{order_id:str}/documents/{document_id:str}", orders.document),
    _route("GET", "/orders/{order_id:str}/return", orders.return_form),
    _route("POST", "/orders/{order_id:str}/return", orders.request_return, "provider"),
    _route("GET", "/orders/{order_id:str}/cancel", order_changes.cancel_form),
    _route("POST", "/orders/{order_id:str}/cancel", order_changes.cancel, "provider"),
    _route("GET", "/orders/{order_id:str}/address", order_changes.address_form),
    _route("POST", "/orders/{order_id:str}/address", order_changes.correct_address, "provider"),
    _route("GET", "/orders/{order_id:str}/pay", pay_order.show, "provider"),
    _route("POST", "/orders/{order_id:str}/pay", pay_order.pay, "provider"),
    _route("GET", "/drafts/{link:str}", drafts.show, "provider"),
    _route("POST", "/drafts/{link:str}/details", drafts.save_details, "provider"),
    _route("POST", "/drafts/{link:str}/delivery", drafts.save_delivery, "provider"),
    _route("POST", "/drafts/{link:str}/gift-cards", drafts.change_gift_cards, "provider"),
    _route("POST", "/drafts/{link:str}/pay", drafts.pay, "provider"),
    _route("GET", gift_cards.PAGE, gift_cards.balance_form),
    _route("POST", gift_cards.PAGE, gift_cards.check_balance),
    _route("GET", "/account/sign-in", signing_in.sign_in_form),
    _route("POST", "/account/sign-in", signing_in.sign_in, "heavy"),
    _route("GET", "/account/register", signing_in.register_form),
    _route("POST", "/account/register", signing_in.register, "heavy"),
    _route("POST", "/account/sign-out", signing_in.sign_out),
    _route("GET", "/account/forgot", signing_in.forgot_form),
    _route("POST", "/account/forgot", signing_in.request_reset),
    _route("GET", "/account/reset", signing_in.reset_form),
    _route("POST", "/account/reset", signing_in.reset, "heavy"),
    _route("GET", "/account", account.order_history),
    _route("GET", "/account/verify", account.verify_form),
    _route("POST", "/account/verify", account.verify),
    _route("POST", "/account/verify/again", account.request_verification),
    _route("GET", "/account/details", account.details),
    _route("POST", "/account/details", account.save_details),
    _route("POST", "/account/password", account.change_password, "heavy"),
    _route("GET", "/account/addresses", account.addresses),
    _route("POST", "/account/addresses", account.rearrange_addresses),
    _route("GET", "/account/addresses/edit", account.address_form),
    _route("POST", "/account/addresses/edit", account.save_address),
    _route("GET", "/unsubscribe", email_links.offer_to_unsubscribe),
    # Mail programs post here with no cookie (RFC 8058). The token in the address is the whole authority.
    _route("POST", "/unsubscribe", email_links.unsubscribe, csrf=False),
)


def create(site: Site) -> Litestar:
    return pages_app(site, templating.environment(site.shop.ctx.settings, "tillwright.web.storefront"), ROUTES, _error)


def _error(visit: Visit, status: int, message: str) -> Response[Any]:
    return Shopper(visit).render("error.html", status, status=status, message=message)
