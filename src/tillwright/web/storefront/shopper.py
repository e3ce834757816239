"""Who is visiting, which cart is theirs, and what every page shows around its own content."""

from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from litestar import Response
from markupsafe import Markup

from tillwright.accounts.account import Account
from tillwright.accounts.sessions import Session
from tillwright.carts.views import Cart
from tillwright.checkout.timing import KEY_SHOWN
from tillwright.customers.tokens import LIFETIMES
from tillwright.errors import InvalidInput, NotFound, NotSignedIn
from tillwright.gift_cards import balances
from tillwright.invoices.presentation import formats
from tillwright.values.addresses import Address
from tillwright.values.money import format_money
from tillwright.web.asgi import SLASH
from tillwright.web.pages import Visit
from tillwright.web.storefront import address_form, theme, totals_seen
from tillwright.web.storefront.forms import Form
from tillwright.web.storefront.totals_seen import Change, Seen

_CART, _SESSION = "tillwright_cart", "tillwright_customer"
_SEEN, _FORM = "tillwright_total", "tillwright_form"
_KEYS, _KEYS_KEPT = "tillwright_orders", 5
_WHOSE = "_customer"
_FORM_BYTES = 2_800  # proxies commonly allow a reply 4 KB of headers in all
_CART_SECONDS = 90 * 86_400
_COLLECTIONS_IN_MENU = 6
_format_money = lru_cache(maxsize=4096)(format_money)  # a long cart shows the same few prices over and over


class SignInFirst(Exception):
    """The page is for customers, and nobody is signed in."""

    def __init__(self, why: str | None = None, status: int = 200) -> None:
        self.why, self.status = why, status


class Shopper:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.shop = visit, visit.site.shop
        self.profile = self.shop.profile.get()
        self.guest_cart_id = visit.request.cookies.get(_CART, "")[:255] or None
        self._token = visit.request.cookies.get(_SESSION)
        self.account = self._account()
        self.cart = self._own_cart()
        self._change = totals_seen.on_arrival(visit.unpack(_SEEN, Seen), self.cart)

    def _account(self) -> Account | None:
        with suppress(NotSignedIn, InvalidInput):
            return self.shop.accounts.authenticate(self._token) if self._token else None
        return None

    def _own_cart(self) -> Cart | None:
        if self.account:
            return self.shop.accounts.cart(self.account.id)
        with suppress(NotFound, InvalidInput):
            return self.shop.carts.get(self.guest_cart_id) if self.guest_cart_id else None
        return None

    @property
    def customer_id(self) -> str | None:
        return self.account.id if self.account else None

    @property
    def address_book(self) -> dict[str, Address]:
        return {address_form.key(address): address for address in (self.account.addresses if self.account else ())}

    @property
    def currency(self) -> str:
        return self.cart.currency if self.cart else self.profile.currency

    @property
    def client(self) -> str:
        return self.visit.site.client(self.visit.request)

    @property
    def here(self) -> str:
        """This page's address below the mount point, to come back to."""
        request = self.visit.request
        query = urlencode(list(request.query_params.multi_items()))
        return quote(request.scope["path"]) + (f"?{query}" if query else "")

    @cached_property
    def has_gift_cards(self) -> bool:
        return balances.any_to_check(self.shop.ctx)

    @property
    def can_be_emailed(self) -> bool:
        return self.profile.sandbox or self.shop.mail.is_configured()

    def is_still_signed_in(self) -> bool:
        return self._account() is not None

    def require_account(self) -> Account:
        if self.account is None:
            raise SignInFirst
        return self.account

    def require_cart(self) -> Cart:
        """Makes one if need be, and renews a guest's cookie."""
        cart = self.cart or self.shop.carts.create(client=self.client)
        self.keep(cart)
        return cart

    def keep(self, cart: Cart) -> None:
        """Takes the cart as the shopper's own change has left it."""
        if self.cart and self.cart.currency != cart.currency:
            self._change = None
        self.cart = cart
        self.look_at_total()
        if self.account is None:
            self.visit.set_cookie(_CART, cart.id, _CART_SECONDS)

    @cached_property
    def order_keys(self) -> dict[str, str]:
        """By id, of the orders that this browser has just placed as a guest."""
        return self.visit.unpack(_KEYS, dict[str, str]) or {}

    def keep_order_key(self, order_id: str, key: str) -> None:
        """In a cookie and not for long, since an address would stay in the history for the browser's next user."""
        if order_id not in self.order_keys:
            self.order_keys = dict([*self.order_keys.items(), (order_id, key)][-_KEYS_KEPT:])
            self.visit.set_cookie(_KEYS, self.visit.pack(self.order_keys), int(KEY_SHOWN.total_seconds()))

    def note_change(self, shown: int, now: int) -> None:
        """For a total that moves during the shopper's own request, but not by their choice. Call before `keep`."""
        self._change = totals_seen.moved(self._change, shown, now)

    def look_at_total(self, *, carry_on: bool = True) -> Change | None:
        """Notes the total as seen, and gives any change to it that was not the shopper's doing."""
        cart, change = self.cart, self._change if carry_on else None
        seen = self.visit.pack(Seen(cart.currency, cart.totals.total, change)) if cart and cart.lines else None
        if seen != self.visit.request.cookies.get(_SEEN) or self.visit.request.method == "POST":
            self.visit.set_cookie(_SEEN, seen, _CART_SECONDS)
        return self._change

    def forget_total(self) -> None:
        self.visit.set_cookie(_SEEN, None)

    def back_to(self, address: str, form: Form) -> Response[Any]:
        """Redirects to the page that shows the form again, so that Back and Reload never ask to resend it."""
        path = unquote(urlsplit(address).path)
        packed = (self.visit.pack((path, shorter)) for shorter in form.to_show_again())
        self.visit.set_cookie(_FORM, next((text for text in packed if len(text) <= _FORM_BYTES), None), 60)
        return self.visit.redirect(address)

    def returned_form(self) -> Form | None:
        """What `back_to` sent to this page, once."""
        path, form = self.visit.unpack(_FORM, tuple[str, Form]) or (None, None)
        if path != self.visit.request.scope["path"].replace(SLASH, "/"):
            return None
        self.visit.set_cookie(_FORM, None)
        return form

    def begin(self, session: Session) -> None:
        self.visit.set_cookie(_SESSION, session.token, int(LIFETIMES["session"].total_seconds()))
        self.visit.set_cookie(_CART, None)

    def sign_out(self) -> None:
        if self.account and self._token:
            self.shop.accounts.sign_out(self._token)
        for cookie in (_SESSION, _SEEN, _FORM, _KEYS):
            self.visit.set_cookie(cookie, None)

    def currencies(self) -> list[str]:
        """The shop's own, and any other in which it can charge for delivery."""
        methods = [method for method in self.shop.shipping_methods.list(limit=250).items if method.active]
        priced = [m.prices for m in methods] + [band.prices for m in methods for band in m.by_weight]
        return sorted({self.profile.currency, self.currency}.union(*priced))

    def money(self, amount: int, currency: str | None = None) -> str:
        return _format_money(amount, currency or self.currency, self.profile.locale)

    def guard(self) -> Markup:
        """A form's hidden fields also say whose page it is on."""
        whose = Markup('<input type="hidden" name="{}" value="{}">').format(_WHOSE, self.customer_id)
        return self.visit.guard() + whose if self.account else self.visit.guard()

    def sent_anothers_form(self) -> bool:
        return self.account is not None and self.visit.text(_WHOSE) not in ("", self.account.id)

    def _held(self) -> set[str]:
        """SKUs that the shopper's own checkout may be holding, which to anyone else are sold out."""
        lines = self.cart.lines if self.cart and self.cart.checkout_id else []
        return {line.sku for line in lines if line.problem in (None, "short")}

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response[Any]:
        profile = self.profile
        around = formats(profile.locale, profile.time_zone, self.currency) | {
            "shop": profile,
            "palette": theme.palette(profile.accent_color, profile.background_color),
            "stylesheet": theme.stylesheet_url(self.visit),
            "menu": self.shop.store.collections(limit=_COLLECTIONS_IN_MENU),
            "has_gift_cards": self.has_gift_cards,
            "account": self.account,
            "cart": self.cart,
            "held": self._held(),
            "currency": self.currency,
            "currencies": self.currencies() if status == 200 and self.visit.request.method == "GET" else [],
            "here": self.here,
            "q": "",
            "form": Form(),
            "money": self.money,
            "guard": self.guard,
        }
        return self.visit.render(template, status, **around | context)
